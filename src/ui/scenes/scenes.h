// The scenes. Each is a constant that is defined by a file or a folder here, and ui/app/scenes.c
// has their table. matvec.c is the example to copy for a new one.
#pragma once

#include "ui/settings/scene.h"

extern const Scene index_scene;
extern const Scene matmul_scene;
extern const Scene color_scene;
extern const Scene vector_scene;
extern const Scene matvec_scene;
extern const Scene stride_scene;
extern const Scene transpose_scene;
extern const Scene reduce_scene;
extern const Scene histogram_scene;
extern const Scene gpu_scene;
extern const Scene program_scene;
