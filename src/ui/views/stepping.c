#include "ui/views/stepping.h"

#include "ui/state/cursor.h"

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
    SceneState shown = *frame->shown;
    shown.settings = *settings;
    Dim3 extent = settings_extent(settings);
    shown.point.z = MIN(shown.point.z, extent.z - 1);
    *stepping = (Stepping){
        .frame = frame,
        .focus = cursor_focus(&shown, settings, frame->from.queries, NULL),
        .selected = cursor_thread(&shown),
        .grain = GRAIN_STATEMENT,
    };
    const Trace *trace =
        stepping->focus && attach_replay(stepping) ? focus_first(stepping->focus, does) : NULL;
    if (trace)
        stepping->trace = *trace;
    return trace;
}

bool stepping_open(Stepping *stepping, Frame *frame) {
    const SceneState *shown = frame->shown;
    const Error *failure = NULL;
    *stepping =
        (Stepping){.frame = frame,
                   .focus = cursor_focus(shown, &shown->settings, frame->from.queries, &failure),
                   .selected = cursor_thread(shown)};
    if (!stepping->focus) {
        frame->caption =
            failure ? text_format("There is nothing to step through: %s.", failure->message)
                    : text_format("Running the block in the simulator…");
        return false;
    }
    Replay *replay = attach_replay(stepping);
    stepping->grain = shown->cursor.grain;
    int step = CLAMP(shown->cursor.step, 1, outline_steps(stepping->outline, stepping->grain));
    stepping->ticks = outline_ticks(stepping->outline, stepping->grain, step);
    trace_record(&stepping->trace, replay, stepping->ticks, stepping->selected.thread);
    tell_of_position(stepping, step);
    if (shown->cursor.missed_line)
        error_set(&frame->refusal, ERROR_BAD_VALUE, "line %d does not run in this block",
                  shown->cursor.missed_line);
    if (shown->cursor.finding && !shown->cursor.move_count)
        stepping->check = query_ask(frame->from.queries, &check_query, &shown->settings, NULL);
    if (stepping->check && shown->cursor.finding <= stepping->check->inspection.findings.count)
        stepping->finding = &stepping->check->inspection.findings.items[shown->cursor.finding - 1];
    return true;
}

void stepping_close(Stepping *stepping) {
    trace_free(&stepping->trace);
}

Spot stepping_spot(const Stepping *stepping, const SimRegion *region, int64_t offset) {
    if (!region || offset < 0 || offset >= region->size)
        return (Spot){0};
    const SharedArrays *shared = replay_shared(stepping->focus->replay);
    int buffer = instance_buffer_of(stepping->focus->instance, region);
    const BufferPanel *panel = buffer >= 0 ? &stepping->layout.panels[buffer] : NULL;
    for (int i = 0; i < MIN(shared->count, stepping->layout.extra_count); i++)
        panel = &shared->list[i].region == region ? &stepping->layout.extras[i] : panel;
    if (!panel || !panel->area.array.name)
        return (Spot){0};
    return (Spot){.panel = panel,
                  .cell = panel_cell_of(panel, offset / region->shape.bytes),
                  .color = panel->color};
}

Spot stepping_thread_spot(const Stepping *stepping, LaunchThread thread) {
    return (Spot){
        .panel = layout_threads(stepping->frame, &stepping->layout),
        .cell = layout_thread_cell(&stepping->layout, stepping->launch, thread, 0),
        .color = stepping->frame->theme->green,
    };
}

void stepping_mark_written(const Stepping *stepping, Patches *patches, int level) {
    const SimRegion *region = stepping->focus->instance->regions[patches->area->buffer];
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
