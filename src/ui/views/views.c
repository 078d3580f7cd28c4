#include "ui/views/views.h"

#include "ui/views/findings.h"

const View *views_at(const SceneTable *table, int index) {
    static const View *const shared[] = {&result_view,  &step_view, &warp_view,   &compare_view,
                                         &element_view, &flow_view, &caches_view, &source_view};
    if (index < COUNT_OF(shared))
        return shared[index];
    index -= COUNT_OF(shared);
    for (int i = 0; i <= table->named_count; i++)
        for (const View *const *own = table->scenes[i]->views; *own; own++)
            if (index-- == 0)
                return *own;
    return NULL;
}

// Whether a view's step numbers mean nothing in any other.
static bool has_own_steps(const View *view) {
    return view == &flow_view || view == &caches_view;
}

bool views_open(State *state, const View *view, Error *error) {
    SceneState *shown = state_scene(state);
    if (view->check && !view->check(shown, error))
        return false;
    if (shown->pointing == POINT_HOVERED && view != &result_view)
        shown->pointing = POINT_PINNED;
    state->is_playing &= view == shown->view;
    if (view != shown->view && (has_own_steps(view) || has_own_steps(shown->view)))
        shown->cursor.numbered_step = 0;
    shown->view = view;
    return true;
}

void views_draw(Frame *frame) {
    const SceneState *shown = frame->shown;
    const Scene *scene = shown->settings.scene;
    scene->set_title(frame);
    if (shown->view->draw)
        shown->view->draw(frame);
    else if (shown->settings.bug || shown->cursor.finding)
        findings_draw_result(frame);
    else
        scene->draw(frame);
    if (frame->refusal.code)
        frame->caption = text_format("This cannot be shown: %s.", frame->refusal.message);
}

const Hint *views_hints(const Frame *frame) {
    static const Hint broken[] = {
        {"n", "next finding"}, {"e", "next bug"}, {"← →", "step"}, {"Esc", "result"}, {0}};
    const SceneState *shown = frame->shown;
    if (frame->hints)
        return frame->hints;
    if (shown->settings.bug && (shown->view == &result_view || shown->cursor.finding))
        return broken;
    return shown->view->hints ? shown->view->hints : shown->settings.scene->hints;
}
