// Texture and surface objects. An object's handle is the address of a buffer of the kind
// BUFFER_TEXTURE, so allocations_free destroys it.
#pragma once

#include "runtime/core/arrays.h"

#include <texture_types.h>

// `storage` is a CUDA array, or describes linear or pitched memory as if it were one.
cudaError_t textures_make(Runtime *runtime, uint64_t *handle, const TexelArray *storage,
                          const struct cudaTextureDesc *how);

// `array` is NULL if the program gave some other kind of resource, which is an error.
cudaError_t textures_make_surface(Runtime *runtime, uint64_t *handle, const TexelArray *array);
