// Texture and surface objects. An object's handle is the address of a buffer of the kind
// BUFFER_TEXTURE, so allocations_free destroys it.
#pragma once

#include "runtime/core/arrays.h"

#include <texture_types.h>

// `handle` is set only if these succeed.
cudaError_t textures_make(Runtime *runtime, uint64_t *handle,
                          const struct cudaResourceDesc *resource,
                          const struct cudaTextureDesc *how);
cudaError_t textures_make_surface(Runtime *runtime, uint64_t *handle,
                                  const struct cudaResourceDesc *resource);
