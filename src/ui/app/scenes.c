#include "ui/app/scenes.h"

#include "ui/scenes/scenes.h"

const SceneTable app_scenes = {
    .named_count = 10,
    .scenes = {&index_scene, &matmul_scene, &color_scene, &vector_scene, &matvec_scene,
               &stride_scene, &transpose_scene, &reduce_scene, &histogram_scene, &gpu_scene,
               &program_scene},
};
