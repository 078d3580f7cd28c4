#include "ui/state/state.h"

State state_default(const SceneTable *table) {
    State state = {.table = table, .width = 1920, .height = 1080};
    for (int i = 0; i <= table->named_count; i++)
        state.scenes[i] = (SceneState){.settings = settings_default(table->scenes[i]),
                                       .zoom = 1,
                                       .view = &result_view,
                                       .cursor.step = 1};
    return state;
}

void state_fit_to_launch(SceneState *shown) {
    Dim3 extent = settings_extent(&shown->settings);
    shown->zoom = MIN(shown->zoom, settings_most_zoom(&shown->settings));
    shown->first_layer = MIN(shown->first_layer, extent.z - 1);
    shown->point = (Dim3){MIN(shown->point.x, extent.x - 1), MIN(shown->point.y, extent.y - 1),
                          MIN(shown->point.z, extent.z - 1)};
}
