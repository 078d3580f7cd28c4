// Draws the threads of the block *in focus*, which is the selected one, at the current step. The
// *replay* is that block's run in the simulator. A set of Patches gives each cell a *level*, which
// is 0 if the cell is unmarked.
//
// Usually each thread is drawn on the cell of the output that it computes, or on several if it has
// a tile of them. If threads have no such cells they are drawn *apart*, in a panel of their own.
//
// A cell shows its thread's *accumulator*: the variable in which the output is built up. The cell
// darkens as that grows. Marks for what the thread did in this step lie over that shade.
#include "ui/views/threads.h"

#include "ui/views/marked_panel.h"

#include <math.h>

// The marks on a thread's cells. A cell shows the last of them that applies.
enum { MARK_ACTED = 1, MARK_SELECTED, MARK_OUT_OF_BOUNDS, MARK_LEVELS };

// The only level of the Patches that just hold a set of cells.
enum { IN_SET = 1 };

// The tint of green goes up from PALEST_SHADE by SHADE_RANGE, in SHADES steps.
enum { SHADES = 16 };
#define PALEST_SHADE 0.1F
#define SHADE_RANGE 0.5F

typedef struct {
    const Stepping *stepping;
    const CellArea *area;
    Patches members; // the cells of the block's threads
    Patches marks;
    Patches written; // the cells of the output that the block has stored
} ThreadsDrawing;

static int count_threads(const Stepping *stepping) {
    return (int)dim3_volume(stepping->launch->block);
}

static bool has_thread_tiles(const Stepping *stepping) {
    return stepping->launch->thread_tiles.cols > 0;
}

// Returns the `nth` cell of a thread of the block in focus.
static Dim3 cell_of(const Stepping *stepping, int thread, int nth) {
    LaunchThread own = {.block = stepping->selected.block, .thread = thread};
    return layout_thread_cell(&stepping->layout, stepping->launch, own, nth);
}

// Whether a thread's cell exists. That of a thread past the edge of the output does not.
static bool cell_exists(const Stepping *stepping, Dim3 cell) {
    const Plan *plan = &stepping->frame->run->plan;
    Dim3 size = plan->buffers[plan_output(plan)].size;
    return stepping->launch->is_apart || (cell.x < size.x && cell.y < size.y && cell.z < size.z);
}

// Gives a level to all of a thread's cells.
static void mark_thread(const Stepping *stepping, Patches *patches, int thread, int level) {
    for (int nth = 0; nth < launch_cells_per_thread(stepping->launch); nth++)
        patches_set(patches, cell_of(stepping, thread, nth), level);
}

// Returns the value of the accumulator for a cell, or NaN if it has none at this step.
static double accumulator_at(const Stepping *stepping, Dim3 cell) {
    const char *name = stepping->frame->run->plan.accumulator.name;
    if (!name)
        return NAN;

    int thread = layout_thread_at(&stepping->layout, stepping->launch, cell);
    if (has_thread_tiles(stepping)) { // the accumulator is an array, with an element for each cell
        int nth = launch_nth_of(stepping->launch, cell);
        Variable element;
        if (!variables_element(stepping->block, thread, name, nth, &element))
            return NAN;
        return element_number(element.shape, element.bits);
    }

    Variables variables = variables_of(stepping->block, thread);
    const Variable *accumulator = variables_find(&variables, name);
    return accumulator ? element_number(accumulator->shape, accumulator->bits) : NAN;
}

// Returns a cell's accumulator, or else what has been stored in the cell so far, or else NaN.
static double value_at(const ThreadsDrawing *drawing, Dim3 cell) {
    double accumulator = accumulator_at(drawing->stepping, cell);
    if (!isnan(accumulator))
        return accumulator;

    const SimInstance *instance = drawing->stepping->focus->instance;
    int output = plan_output(&instance->run.plan);
    const SimRegion *region = instance->regions[output];
    if (!region || !region->shape.kind || !patches_level(&drawing->written, cell))
        return NAN;

    int64_t index = dim3_linear(cell, instance->run.plan.buffers[output].size);
    return element_number(region->shape, region_element_bits(region, index));
}

// Returns a cell's shade, from 1 to SHADES, or 0 for none. Outputs get darker as their values grow.
// Threads that are drawn apart have one shade, and none once they have returned.
static int shade_of(const ThreadsDrawing *drawing, int thread, Dim3 cell) {
    const Stepping *stepping = drawing->stepping;
    if (stepping->launch->is_apart)
        return variables_group_of(stepping->block, thread) ? 1 : 0;
    if (!cell_exists(stepping, cell))
        return 0;

    float high = stepping->layout.panels[plan_output(&stepping->frame->run->plan)].scale.high;
    double fraction = fmin(fmax(value_at(drawing, cell) / high, 0), 1); // 0 if the value is NaN
    return 1 + (int)(fraction * (SHADES - 1));
}

static void draw_shades(const ThreadsDrawing *drawing) {
    const Stepping *stepping = drawing->stepping;
    const Theme *theme = stepping->frame->theme;
    Shape fills[SHADES + 1];
    for (int i = 0; i <= SHADES; i++) {
        float tint = PALEST_SHADE + SHADE_RANGE * (float)i / SHADES;
        fills[i] = (Shape){.fill = theme_tint(theme, theme->green, tint)};
    }

    Patches shades = patches_open(drawing->area);
    for (int thread = 0; thread < count_threads(stepping); thread++)
        for (int nth = 0; nth < launch_cells_per_thread(stepping->launch); nth++) {
            Dim3 cell = cell_of(stepping, thread, nth);
            patches_set(&shades, cell, shade_of(drawing, thread, cell));
        }
    patches_fill(stepping->frame, &shades, fills);
    patches_close(&shades);
}

// Marks the selected thread, and threads that went out of bounds. Threads that took part in the
// step are marked too, if the step is one instruction or the threads are drawn apart. When they are
// apart and the step has accesses, only making one of those counts as taking part.
static void find_marks(ThreadsDrawing *drawing) {
    const Stepping *stepping = drawing->stepping;
    const Trace *trace = &stepping->trace;
    bool is_apart = stepping->launch->is_apart;
    bool marks_accessors = is_apart && trace->accesses.count > 0;
    bool marks_runners = !marks_accessors && (is_apart || stepping->grain == GRAIN_INSTRUCTION);

    if (marks_runners)
        for (int thread = 0; thread < count_threads(stepping); thread++)
            if (stepping_thread_runs(stepping, thread) &&
                cell_exists(stepping, cell_of(stepping, thread, 0)))
                mark_thread(stepping, &drawing->marks, thread, MARK_ACTED);

    for (int i = 0; i < trace->accesses.count; i++) {
        const TracedAccess *access = &trace->accesses.items[i];
        if (access->is_bad)
            mark_thread(stepping, &drawing->marks, access->thread, MARK_OUT_OF_BOUNDS);
        else if (marks_accessors)
            mark_thread(stepping, &drawing->marks, access->thread, MARK_ACTED);
    }

    if (!stepping->finding)
        mark_thread(stepping, &drawing->marks, stepping->selected.thread, MARK_SELECTED);
}

static void fill_marks(const ThreadsDrawing *drawing) {
    Frame *frame = drawing->stepping->frame;
    const Shape fills[MARK_LEVELS] = {
        [MARK_ACTED] = {.fill = color_fade(frame->theme->yellow, 0.4F)},
        [MARK_SELECTED] = {.fill = frame->theme->green},
        [MARK_OUT_OF_BOUNDS] = {.fill = frame->theme->ink},
    };
    patches_fill(frame, &drawing->marks, fills);
}

// Whether any of the block's shared arrays is filled with copies from global memory.
static bool copies_a_tile(const Replay *replay) {
    for (int i = 0; i < replay_shared(replay)->count; i++)
        if (replay_source_of(replay, i))
            return true;
    return false;
}

// Whether the block has a *halo*: a rim of threads that load the edge of a tile, but have no
// output. Thread 0 is at a corner, so it would be one of them. A block with only one output is a
// reduction, and not the inside of a tile.
static bool has_halo(const Stepping *stepping) {
    const Replay *replay = stepping->focus->replay;
    if (!stepping->launch->is_apart || !copies_a_tile(replay) || replay_has_output(replay, 0))
        return false;

    int writers = 0;
    int loaders = 0;
    for (int thread = 0; thread < count_threads(stepping); thread++) {
        if (replay_has_output(replay, thread))
            writers++;
        else if (!replay_is_idle(replay, thread))
            loaders++;
    }
    return loaders > 0 && writers > 1;
}

// Outlines the threads that have outputs, which leaves the halo outside the line.
static void outline_inside_of_halo(const ThreadsDrawing *drawing) {
    const Stepping *stepping = drawing->stepping;
    Patches inside = patches_open(drawing->area);
    for (int thread = 0; thread < count_threads(stepping); thread++)
        if (replay_has_output(stepping->focus->replay, thread))
            patches_set(&inside, cell_of(stepping, thread, 0), IN_SET);
    patches_outline(stepping->frame, &inside, IN_SET, stepping->frame->theme->ink, 3);
    patches_close(&inside);
}

// Outlines the threads that wait at a barrier.
static void outline_waiting(const ThreadsDrawing *drawing) {
    const Stepping *stepping = drawing->stepping;
    Patches waiting = patches_open(drawing->area);
    for (int thread = 0; thread < count_threads(stepping); thread++) {
        const SimGroup *group = variables_group_of(stepping->block, thread);
        if (group && group->wait == SIM_AT_BARRIER)
            mark_thread(stepping, &waiting, thread, IN_SET);
    }
    patches_outline(stepping->frame, &waiting, IN_SET, stepping->frame->theme->purple, 5);
    patches_close(&waiting);
}

static void outline_selected_warp(const ThreadsDrawing *drawing) {
    const Stepping *stepping = drawing->stepping;
    Patches warp = patches_open(drawing->area);
    for (int thread = 0; thread < count_threads(stepping); thread++)
        if (thread / WARP_SIZE == stepping->selected.thread / WARP_SIZE)
            mark_thread(stepping, &warp, thread, IN_SET);
    patches_outline(stepping->frame, &warp, IN_SET, stepping->frame->theme->ink, 2);
    patches_close(&warp);
}

static void draw_outlines(const ThreadsDrawing *drawing) {
    const Stepping *stepping = drawing->stepping;
    if (has_halo(stepping))
        outline_inside_of_halo(drawing);
    patches_outline(stepping->frame, &drawing->members, IN_SET, stepping->frame->theme->green, 4);
    outline_waiting(drawing);
    if (has_thread_tiles(stepping))
        outline_selected_warp(drawing);
}

// Labels each cell of the block with its value so far. One that has none is left empty, or gets "!"
// if its thread went out of bounds.
static void relabel(const void *context, Dim3 cell, CellLabel *label) {
    const ThreadsDrawing *drawing = context;
    if (!patches_level(&drawing->members, cell))
        return;

    int mark = patches_level(&drawing->marks, cell);
    Color color = mark >= MARK_SELECTED ? drawing->stepping->frame->theme->card : 0;
    double value = cell_exists(drawing->stepping, cell) ? value_at(drawing, cell) : NAN;
    if (!isnan(value))
        *label = label_number(value, color);
    else if (mark == MARK_OUT_OF_BOUNDS)
        *label = (CellLabel){.text = {"!"}, .color = color};
    else
        *label = (CellLabel){0};
}

// Points at the selected thread, if its cell is too small for its fill to be noticed.
static void point_at_selected(const ThreadsDrawing *drawing) {
    const Stepping *stepping = drawing->stepping;
    const CellArea *area = drawing->area;
    if (stepping->finding || has_thread_tiles(stepping) || area->more_layers)
        return;

    Dim3 cell = cell_of(stepping, stepping->selected.thread, 0);
    bool is_small = MIN(area->x.cell, area->y.cell) < SIZE_SMALL;
    bool is_in_view = patches_bin(&drawing->marks, cell) >= 0;
    if (is_small && is_in_view)
        cells_mark_point(stepping->frame, area, cell.x, cell.y, stepping->frame->theme->ink);
}

// Returns the note for the heading above the threads.
static Text note_of(const Stepping *stepping) {
    ThreadTally tally = trace_tally_threads(stepping->block);
    if (tally.waiting)
        return text_format("%s of %s wait", text_count((uint64_t)tally.waiting).s,
                           text_count((uint64_t)tally.live).s);
    if (stepping->launch->is_apart)
        return text_format("%s", has_halo(stepping) ? "the rim is halo" : THREADS_NOTE);

    Dim3 selected = cell_of(stepping, stepping->selected.thread, 0);
    if (!tally.live || isnan(accumulator_at(stepping, selected)))
        return stepping_block_name(stepping);
    return text_format("%s so far, in %s", stepping->frame->run->plan.accumulator.name,
                       stepping_block_name(stepping).s);
}

// Draws the threads on the output, which has been painted already, or else in their own panel.
void threads_draw(const Stepping *stepping) {
    Frame *frame = stepping->frame;
    const BufferPanel *panel = layout_threads(frame, &stepping->layout);
    ThreadsDrawing drawing = {
        .stepping = stepping,
        .area = &panel->area,
        .members = patches_open(&panel->area),
        .marks = patches_open(&panel->area),
        .written = patches_open(&panel->area),
    };
    for (int thread = 0; thread < count_threads(stepping); thread++)
        mark_thread(stepping, &drawing.members, thread, IN_SET);
    find_marks(&drawing);

    if (stepping->launch->is_apart) {
        layout_draw_launch(frame, &stepping->layout, note_of(stepping).s);
    } else {
        stepping_mark_written(stepping, &drawing.written, IN_SET);
        panel_name(frame, panel, note_of(stepping).s);
    }

    draw_shades(&drawing);
    fill_marks(&drawing);
    draw_outlines(&drawing);
    panel_label(frame, panel, relabel, &drawing);
    point_at_selected(&drawing);

    patches_close(&drawing.members);
    patches_close(&drawing.marks);
    patches_close(&drawing.written);
}
