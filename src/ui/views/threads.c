// Draws the threads of the block in focus: their running values, which have just run, and which
// wait at a barrier.
#include "ui/views/patches.h"
#include "ui/views/stepping.h"

#include <math.h>

enum { RAN = 1, SELECTED, STRAY, LEVELS };
enum { SHADES = 16 };

typedef struct {
    const Stepping *stepping;
    const CellArea *area;
    Patches members, marks, written;
} Drawing;

static Dim3 cell_of(const Stepping *stepping, int thread, int nth) {
    return layout_thread_cell(&stepping->layout, stepping->launch,
                              (LaunchThread){.block = stepping->selected.block, .thread = thread},
                              nth);
}

// A thread past the edge of the output has no cell there.
static bool has_cell(const Stepping *stepping, Dim3 cell) {
    const Plan *plan = &stepping->frame->run->plan;
    Dim3 size = plan->buffers[plan_output(plan)].size;
    return stepping->launch->is_apart || (cell.x < size.x && cell.y < size.y && cell.z < size.z);
}

static double running_value(const Stepping *stepping, Dim3 cell) {
    const char *name = stepping->frame->run->plan.accumulator.name;
    int thread = layout_thread_at(&stepping->layout, stepping->launch, cell);
    if (!name)
        return NAN;
    Variable element;
    if (stepping->launch->thread_tiles.cols)
        return variables_element(stepping->block, thread, name,
                                 launch_nth_of(stepping->launch, cell), &element)
                   ? element_number(element.shape, element.bits)
                   : NAN;
    Variables variables = variables_of(stepping->block, thread);
    const Variable *running = variables_find(&variables, name);
    return running ? element_number(running->shape, running->bits) : NAN;
}

// Returns the running value of a cell's thread, or else what has been stored in the cell so far, or
// else NaN.
static double value_at(const Drawing *drawing, Dim3 cell) {
    const SimInstance *instance = drawing->stepping->focus->instance;
    int output = plan_output(&instance->run.plan);
    const SimRegion *region = instance->regions[output];
    double running = running_value(drawing->stepping, cell);
    if (!isnan(running) || !region || !region->shape.kind ||
        !patches_level(&drawing->written, cell))
        return running;
    uint64_t bits = 0;
    memcpy(&bits,
           region->bytes +
               dim3_linear(cell, instance->run.plan.buffers[output].size) * region->shape.bytes,
           (size_t)region->shape.bytes);
    return element_number(region->shape, bits);
}

static void mark_thread(const Stepping *stepping, Patches *patches, int thread, int level) {
    for (int nth = 0; level && nth < launch_cells_per_thread(stepping->launch); nth++)
        patches_set(patches, cell_of(stepping, thread, nth), level);
}

static void relabel(const void *context, Dim3 cell, CellLabel *label) {
    const Drawing *drawing = context;
    int mark = patches_level(&drawing->marks, cell);
    if (!patches_level(&drawing->members, cell))
        return;
    double value = has_cell(drawing->stepping, cell) ? value_at(drawing, cell) : NAN;
    Color color = mark >= SELECTED ? drawing->stepping->frame->theme->card : 0;
    *label = !isnan(value)   ? label_number(value, color)
             : mark == STRAY ? (CellLabel){.text = {"!"}, .color = color}
                             : (CellLabel){0};
}

// Returns a cell's shade. Outputs get darker as their values grow. Threads that are drawn apart
// have one shade, and none once they have returned.
static int shade_of(const Drawing *drawing, int thread, Dim3 cell) {
    const Stepping *stepping = drawing->stepping;
    if (stepping->launch->is_apart)
        return variables_group_of(stepping->block, thread) != NULL;
    float high = stepping->layout.panels[plan_output(&stepping->frame->run->plan)].scale.high;
    return has_cell(stepping, cell)
               ? 1 + (int)(fmin(fmax(value_at(drawing, cell) / high, 0), 1) * (SHADES - 1))
               : 0;
}

// Marks the selected thread, and threads that went out of bounds. Threads that took part in the
// step are marked too, if the step is one instruction or the threads are drawn apart.
static void find_marks(Drawing *drawing) {
    const Stepping *stepping = drawing->stepping;
    const Trace *trace = &stepping->trace;
    bool marks_workers = stepping->launch->is_apart && trace->accesses.count;
    bool marks_runners =
        !marks_workers && (stepping->grain == GRAIN_INSTRUCTION || stepping->launch->is_apart);
    for (int thread = 0; marks_runners && thread < dim3_volume(stepping->launch->block); thread++) {
        Dim3 cell = cell_of(stepping, thread, 0);
        mark_thread(stepping, &drawing->marks, thread,
                    has_cell(stepping, cell) &&
                        trace->ran[thread / WARP_SIZE] >> thread % WARP_SIZE & 1);
    }
    for (const TracedAccess *touch = trace->accesses.items;
         touch < trace->accesses.items + trace->accesses.count; touch++)
        if (touch->is_bad || marks_workers)
            mark_thread(stepping, &drawing->marks, touch->thread, touch->is_bad ? STRAY : RAN);
    if (!stepping->finding)
        mark_thread(stepping, &drawing->marks, stepping->selected.thread, SELECTED);
}

// In a block with a halo, the threads at the edges load a value but have no output. Returns how
// many they are, or 0 if the threads that have outputs are too few to be the inside of a tile.
static int count_halo(const Stepping *stepping) {
    const Replay *replay = stepping->focus->replay;
    int count = (int)dim3_volume(stepping->launch->block);
    int outputs = 0;
    int loaders = 0;
    for (int thread = 0; thread < count; thread++) {
        outputs += replay_has_output(replay, thread);
        loaders += !replay_has_output(replay, thread) && !replay_is_idle(replay, thread);
    }
    bool is_tiled = false;
    for (int i = 0; i < replay_shared(replay)->count; i++)
        is_tiled |= replay_source_of(replay, i) != NULL;
    return stepping->launch->is_apart && is_tiled && loaders && outputs > 1 &&
                   !replay_has_output(replay, 0)
               ? count - outputs
               : 0;
}

static void mark_halo(const Drawing *drawing) {
    const Stepping *stepping = drawing->stepping;
    Patches halo = patches_open(drawing->area);
    int count = count_halo(stepping) ? (int)dim3_volume(stepping->launch->block) : 0;
    for (int thread = 0; thread < count; thread++)
        patches_set(&halo, cell_of(stepping, thread, 0),
                    replay_has_output(stepping->focus->replay, thread));
    patches_outline(stepping->frame, &halo, 1, stepping->frame->theme->ink, 3);
    patches_close(&halo);
}

static void draw_marks(Drawing *drawing) {
    const Stepping *stepping = drawing->stepping;
    Frame *frame = stepping->frame;
    const Theme *theme = frame->theme;
    Patches shades = patches_open(drawing->area);
    Patches waiting = patches_open(drawing->area);
    Patches warp = patches_open(drawing->area);
    for (int thread = 0; thread < dim3_volume(stepping->launch->block); thread++) {
        const SimGroup *group = variables_group_of(stepping->block, thread);
        for (int nth = 0; nth < launch_cells_per_thread(stepping->launch); nth++) {
            Dim3 cell = cell_of(stepping, thread, nth);
            patches_set(&drawing->members, cell, 1);
            patches_set(&shades, cell, shade_of(drawing, thread, cell));
            patches_set(&waiting, cell, group && group->wait == SIM_AT_BARRIER);
            patches_set(&warp, cell,
                        stepping->launch->thread_tiles.cols &&
                            thread / WARP_SIZE == stepping->selected.thread / WARP_SIZE);
        }
    }
    Shape shapes[SHADES + 1];
    for (int i = 0; i <= SHADES; i++)
        shapes[i] =
            (Shape){.fill = theme_tint(theme, theme->green, 0.1F + 0.5F * (float)i / SHADES)};
    patches_fill(frame, &shades, shapes);
    find_marks(drawing);
    patches_fill(frame, &drawing->marks,
                 (Shape[LEVELS]){{0},
                                 {.fill = color_fade(theme->yellow, 0.4F)},
                                 {.fill = theme->green},
                                 {.fill = theme->ink}});
    mark_halo(drawing);
    patches_outline(frame, &drawing->members, 1, theme->green, 4);
    patches_outline(frame, &waiting, 1, theme->purple, 5);
    patches_outline(frame, &warp, 1, theme->ink, 2);
    patches_close(&warp);
    patches_close(&shades);
    patches_close(&waiting);
}

static Text note_of(const Stepping *stepping) {
    const char *running = stepping->frame->run->plan.accumulator.name;
    ThreadTally tally = trace_tally_threads(stepping->block);
    if (tally.waiting)
        return text_format("%s of %s wait", text_count((uint64_t)tally.waiting).s,
                           text_count((uint64_t)tally.live).s);
    if (stepping->launch->is_apart)
        return text_format("%s", count_halo(stepping) ? "the rim is halo" : "yellow ones act");
    return running && tally.live &&
                   !isnan(running_value(stepping, cell_of(stepping, stepping->selected.thread, 0)))
               ? text_format("%s so far, in %s", running, stepping_block_name(stepping).s)
               : stepping_block_name(stepping);
}

void stepping_draw_threads(const Stepping *stepping) {
    Frame *frame = stepping->frame;
    const BufferPanel *threads = layout_threads(frame, &stepping->layout);
    const CellArea *area = &threads->area;
    const BufferPanel *output = &stepping->layout.panels[plan_output(&frame->run->plan)];
    Drawing drawing = {.stepping = stepping,
                       .area = area,
                       .members = patches_open(area),
                       .marks = patches_open(area),
                       .written = patches_open(area)};
    if (!stepping->launch->is_apart)
        stepping_mark_written(stepping, &drawing.written, 1);
    if (stepping->launch->is_apart)
        layout_draw_launch(frame, &stepping->layout, note_of(stepping).s);
    else
        panel_name(frame, output, note_of(stepping).s);
    draw_marks(&drawing);
    panel_label(frame, threads, relabel, &drawing);
    Dim3 cell = cell_of(stepping, stepping->selected.thread, 0);
    if (!stepping->finding && !stepping->launch->thread_tiles.cols && !area->more_layers &&
        MIN(area->x.cell, area->y.cell) < SIZE_SMALL && patches_bin(&drawing.marks, cell) >= 0)
        cells_mark_point(frame, area, cell.x, cell.y, frame->theme->ink);
    patches_close(&drawing.members);
    patches_close(&drawing.marks);
    patches_close(&drawing.written);
}
