#include "app/scenes.h"

#include "scenes/scenes.h"

const SceneTable app_scenes = {10,
                               {&index_scene, &matmul_scene, &color_scene, &vector_scene,
                                &matvec_scene, &stride_scene, &transpose_scene, &reduce_scene,
                                &histogram_scene, &gpu_scene, &program_scene}};
