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

void state_fit_to_launch(SceneState *view) {
    Dim3 extent = settings_extent(&view->settings);
    view->zoom = MIN(view->zoom, settings_most_zoom(&view->settings));
    view->first_layer = MIN(view->first_layer, extent.z - 1);
    view->point = (Dim3){MIN(view->point.x, extent.x - 1), MIN(view->point.y, extent.y - 1),
                         MIN(view->point.z, extent.z - 1)};
}
