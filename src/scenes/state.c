#include "scenes/state.h"

#include "scenes/scene.h"

#include <string.h>

State state_default(void) {
    State state = {.width = 1920, .height = 1080};
    for (SceneId id = 0; id < SCENE_COUNT; id++) {
        const Scene *scene = scene_get(id);
        state.scenes[id] = (SceneState){{id, scene->kernel, scene->block, scene->size}, .zoom = 1};
    }
    return state;
}

bool state_play(State *state, int milliseconds) {
    if (!state->is_playing || state->is_blank || state->shows_help ||
        !scene_get(state->scene)->drifts)
        return false;
    int *time = &state_scene(state)->settings.milliseconds;
    *time = (*time + milliseconds) % (LAST_MILLISECOND + 1);
    return true;
}

bool settings_equal(const Settings *a, const Settings *b) {
    return memcmp(a, b, sizeof *a) == 0;
}

Settings settings_still(const Settings *settings) {
    Settings still = *settings;
    still.milliseconds = 0;
    return still;
}
