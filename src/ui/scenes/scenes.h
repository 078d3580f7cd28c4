// The scenes. Each is a file or a folder here, and ui/app/scenes.c has their table.
#pragma once

#include "ui/settings/scene.h"

extern const Scene index_scene, matmul_scene, color_scene, vector_scene, matvec_scene, stride_scene,
    transpose_scene, reduce_scene, histogram_scene, gpu_scene, program_scene;
