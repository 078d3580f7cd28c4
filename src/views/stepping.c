#include "views/stepping.h"

#include "state/cursor.h"

static void tell_of_position(const Stepping *stepping, int step) {
    static const char *const endings[] = {"", ", stuck", ", cut short"};
    stepping->frame->position = text_format(
        "%s %s of %s%s%s", stepping->grain ? grain_names[stepping->grain] : "step",
        text_count((uint64_t)step).s,
        text_count((uint64_t)outline_steps(stepping->outline, stepping->grain)).s,
        endings[stepping->outline->ending], stepping->launch->blocks_meet ? ", run alone" : "");
}

static Replay *attach_replay(Stepping *stepping) {
    Replay *replay = stepping->focus->replay;
    stepping->launch = &stepping->focus->instance->main_launch;
    stepping->block = replay_block(replay);
    stepping->outline = replay_outline(replay);
    return replay;
}

bool stepping_open_at(Stepping *stepping, Frame *frame, const Settings *settings, unsigned does) {
    SceneState view = *frame->view;
    view.settings = *settings;
    Dim3 extent = settings_extent(settings);
    view.point.z = MIN(view.point.z, extent.z - 1);
    *stepping = (Stepping){frame, cursor_focus(&view, settings, frame->from.queries, NULL),
                           .selected = cursor_thread(&view), .grain = GRAIN_STATEMENT};
    const Trace *trace =
        stepping->focus && attach_replay(stepping) ? focus_first(stepping->focus, does) : NULL;
    if (trace)
        stepping->trace = *trace;
    return trace;
}

bool stepping_open(Stepping *stepping, Frame *frame) {
    const SceneState *view = frame->view;
    const Error *failure = NULL;
    *stepping =
        (Stepping){frame, cursor_focus(view, &view->settings, frame->from.queries, &failure),
                   .selected = cursor_thread(view)};
    if (!stepping->focus) {
        frame->caption =
            failure ? text_format("There is nothing to step through: %s.", failure->message)
                    : text_format("Running the block in the simulator…");
        return false;
    }
    Replay *replay = attach_replay(stepping);
    stepping->grain = view->cursor.grain;
    int step = CLAMP(view->cursor.step, 1, outline_steps(stepping->outline, stepping->grain));
    stepping->ticks = outline_ticks(stepping->outline, stepping->grain, step);
    trace_record(&stepping->trace, replay, stepping->ticks, stepping->selected.thread);
    tell_of_position(stepping, step);
    if (view->cursor.finding && !view->cursor.move_count)
        stepping->check = query_ask(frame->from.queries, &check_query, &view->settings, NULL);
    if (stepping->check && view->cursor.finding <= stepping->check->inspection.findings.count)
        stepping->finding = &stepping->check->inspection.findings.items[view->cursor.finding - 1];
    return true;
}

void stepping_close(Stepping *stepping) {
    trace_free(&stepping->trace);
}

Spot stepping_spot(const Stepping *stepping, const SimRegion *region, int64_t offset) {
    if (!region || offset < 0 || offset >= region->size)
        return (Spot){0};
    for (const SharedPanel *shared = stepping->shared_panels;
         shared < stepping->shared_panels + stepping->shared_panel_count; shared++)
        if (shared->region == region) {
            int index = (int)(offset / shared->cell_bytes), cols = shared->view.x.count;
            return (Spot){&shared->view, {index % cols, index / cols}, shared->color};
        }
    const SimInstance *instance = stepping->focus->instance;
    int buffer = instance_buffer_of(instance, region);
    if (buffer < 0)
        return (Spot){0};
    const BufferPanel *panel = &stepping->layout.panels[buffer];
    return (Spot){&panel->view,
                  dim3_at(offset / region->shape.bytes, instance->run.plan.buffers[buffer].size),
                  panel->color};
}

Spot stepping_thread_spot(const Stepping *stepping, LaunchThread thread) {
    return (Spot){layout_threads(stepping->frame, &stepping->layout),
                  launch_cell_of(stepping->launch, thread), stepping->frame->theme->green};
}

void stepping_mark_written(const Stepping *stepping, Patches *patches, int level) {
    const SimRegion *region = stepping->focus->instance->regions[patches->view->buffer];
    const uint8_t *at;
    for (int i = 0, width; (at = replay_write(stepping->focus->replay, i, &width)); i++)
        for (int byte = 0; (uintptr_t)at - (uintptr_t)region->bytes < region->size && byte < width;
             byte += region->shape.bytes)
            patches_set(patches, stepping_spot(stepping, region, at + byte - region->bytes).cell,
                        level);
}

Text stepping_block_name(const Stepping *stepping) {
    return text_format("block %s",
                       finding_index(stepping->selected.block, stepping->launch->grid).s);
}
