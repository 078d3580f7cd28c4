// A *scene* is a subject to explore, and this is the only list of them. It stands above them all,
// so that the code which they share needs to include none of them. The last shows a user's program,
// and is the only one that cannot be opened by name. To add a scene, put it before that one, and
// raise `named_count`.
#include "ui/app/scenes.h"

#include "ui/scenes/scenes.h"

const SceneTable app_scenes = {
    .named_count = 10,
    .scenes = {&index_scene, &matmul_scene, &color_scene, &vector_scene, &matvec_scene,
               &stride_scene, &transpose_scene, &reduce_scene, &histogram_scene, &gpu_scene,
               &program_scene},
};
