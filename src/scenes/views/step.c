// The block in focus, a step at a time.
#include "scenes/views/patches.h"
#include "scenes/views/source.h"
#include "scenes/views/stepping.h"
#include "scenes/views/timeline.h"
#include "scenes/views/verdict.h"
#include "scenes/views/views.h"

#include <math.h>

enum { IN_BLOCK = 1, TOUCHED, SELECTED, STRAY, LEVELS };
enum { SPARE_WIDTH = 400, SPARE_HEIGHT = 310, MOST_ARROWS = 4, SHADES = 16 };

typedef struct {
    const Stepping *stepping;
    const Sheet *sheet;
    Patches patches;
} Drawing;

static bool is_output(const Drawing *drawing) {
    return drawing->sheet->view.buffer == plan_output(&drawing->stepping->frame->run->plan);
}

// The running value of a cell's thread, or else what has been stored there by now; else NaN.
static double output_value(const Stepping *stepping, Dim3 cell) {
    const Specimen *specimen = stepping->focus->specimen;
    int output = plan_output(&specimen->run.plan), tick,
        thread = launch_thread_at(stepping->launch, cell).thread;
    const char *name = scene_get(stepping->frame->settings->scene)->running;
    Variables variables = variables_of(stepping->block, thread);
    const Variable *running = name ? variables_find(&variables, name) : NULL;
    if (running)
        return element_number(running->shape, running->bits);
    const SimRegion *region = specimen->regions[output];
    const uint8_t *bytes =
        region->bytes +
        dim3_linear(cell, specimen->run.plan.buffers[output].size) * region->shape.bytes;
    if (!region->shape.kind || !replay_writer_of(stepping->focus->replay, bytes, &tick, &thread) ||
        tick >= stepping->ticks.to)
        return NAN;
    uint64_t bits = 0;
    memcpy(&bits, bytes, (size_t)region->shape.bytes);
    return element_number(region->shape, bits);
}

static bool is_in_output(const Stepping *stepping, Dim3 cell) {
    const Plan *plan = &stepping->frame->run->plan;
    Dim3 size = plan->buffers[plan_output(plan)].size;
    return cell.x < size.x && cell.y < size.y && cell.z < size.z;
}

static void relabel(const void *context, Dim3 cell, CellLabel *label) {
    const Drawing *drawing = context;
    const Stepping *stepping = drawing->stepping;
    int level = patches_level(&drawing->patches, cell);
    if (level)
        label->color = level >= SELECTED ? stepping->frame->theme->card : 0;
    if (is_output(drawing) && level && is_in_output(stepping, cell)) {
        double value = output_value(stepping, cell);
        label->text = isnan(value) ? (Word){""} : board_number(value);
    }
    if (level == STRAY && !*label->text.s)
        label->text = (Word){"!"};
}

// The block's outputs deepen in colour as their values grow.
static void shade_block(const Drawing *drawing) {
    const Stepping *stepping = drawing->stepping;
    Patches patches = patches_open(&drawing->sheet->view);
    for (int thread = 0; thread < dim3_volume(stepping->launch->block); thread++) {
        Dim3 cell =
            launch_cell_of(stepping->launch, (LaunchThread){stepping->selected.block, thread});
        if (is_in_output(stepping, cell))
            patches_set(
                &patches, cell,
                1 + (int)(fmin(fmax(output_value(stepping, cell) / drawing->sheet->scale.high, 0),
                               1) *
                          (SHADES - 1)));
    }
    Shape shapes[SHADES + 1];
    for (int i = 0; i <= SHADES; i++)
        shapes[i] = (Shape){theme_tint(stepping->frame->theme, drawing->sheet->color,
                                       0.1F + 0.5F * (float)i / SHADES)};
    patches_fill(stepping->frame, &patches, shapes);
    patches_close(&patches);
}

static void mark_block(Drawing *drawing) {
    const Stepping *stepping = drawing->stepping;
    Frame *frame = stepping->frame;
    Patches waiting = patches_open(&drawing->sheet->view),
            all = patches_open(&drawing->sheet->view);
    for (int thread = 0; thread < dim3_volume(stepping->launch->block); thread++) {
        Dim3 cell =
            launch_cell_of(stepping->launch, (LaunchThread){stepping->selected.block, thread});
        const SimGroup *group = variables_group_of(stepping->block, thread);
        bool ran = stepping->grain == GRAIN_INSTRUCTION &&
                   stepping->trace.ran[thread / WARP_SIZE] >> thread % WARP_SIZE & 1;
        patches_set(&all, cell, 1);
        patches_set(&waiting, cell, group && group->wait == SIM_AT_BARRIER);
        if (is_in_output(stepping, cell))
            patches_set(&drawing->patches, cell,
                        thread == stepping->selected.thread && !stepping->finding ? SELECTED
                        : ran                                                     ? TOUCHED
                                                                                  : IN_BLOCK);
    }
    const Theme *theme = frame->theme;
    Color color = drawing->sheet->color;
    patches_fill(
        frame, &drawing->patches,
        (Shape[LEVELS]){[TOUCHED] = {color_fade(theme->yellow, 0.55F)}, {color}, {theme->ink}});
    patches_outline(frame, &all, 1, color, 4);
    patches_outline(frame, &waiting, 1, theme->purple, 5);
    patches_close(&all);
    patches_close(&waiting);
}

// The cells of which shared memory holds copies.
static void outline_copies(const Drawing *drawing) {
    const Stepping *stepping = drawing->stepping;
    const Ledger *ledger = replay_ledger(stepping->focus->replay);
    Patches copied = patches_open(&drawing->sheet->view);
    for (uint32_t word = 0; word < stepping->block->shared_bytes / 4; word++) {
        const Origin *origin = &ledger->words[word];
        Spot spot = origin->kind == ORIGIN_COPY
                        ? stepping_spot(stepping, origin->region, origin->offset)
                        : (Spot){0};
        if (spot.view == &drawing->sheet->view)
            patches_set(&copied, spot.cell, 1);
    }
    patches_outline(stepping->frame, &copied, 1, drawing->sheet->color, 3);
    patches_close(&copied);
}

static void mark_touches(Drawing *drawing) {
    const Stepping *stepping = drawing->stepping;
    for (int i = 0; i < stepping->trace.touches.count; i++) {
        const Touch *touch = &stepping->trace.touches.items[i];
        if (!touch->is_bad &&
            touch->region != stepping->focus->specimen->regions[drawing->sheet->view.buffer])
            continue;
        Spot spot = touch->is_bad
                        ? stepping_thread_spot(
                              stepping, (LaunchThread){stepping->selected.block, touch->thread})
                        : stepping_spot(stepping, touch->region, touch->offset);
        if (spot.view == &drawing->sheet->view)
            patches_set(&drawing->patches, spot.cell,
                        touch->is_bad                                ? STRAY
                        : touch->thread == stepping->selected.thread ? SELECTED
                                                                     : TOUCHED);
    }
}

static Text output_note(const Stepping *stepping) {
    const char *running = scene_get(stepping->frame->settings->scene)->running;
    Census census = trace_census(stepping->block);
    if (census.waiting)
        return text_format("%s of %s wait", text_count((uint64_t)census.waiting).s,
                           text_plural((uint64_t)census.live, "thread").s);
    return text_format("%s%s%s", running && census.live ? running : "",
                       running && census.live ? " so far, in " : "",
                       stepping_block_name(stepping).s);
}

static void draw_sheet(const Stepping *stepping, const Sheet *sheet) {
    Frame *frame = stepping->frame;
    const Theme *theme = frame->theme;
    Drawing drawing = {stepping, sheet, patches_open(&sheet->view)};
    board_paint(frame, sheet);
    board_name(frame, sheet, is_output(&drawing) ? output_note(stepping).s : "");
    mark_touches(&drawing);
    if (is_output(&drawing)) {
        shade_block(&drawing);
        mark_block(&drawing);
    } else {
        patches_fill(
            frame, &drawing.patches,
            (Shape[LEVELS]){[TOUCHED] = {theme_tint(theme, sheet->color, 0.42F)}, {sheet->color}});
        outline_copies(&drawing);
        patches_outline(frame, &drawing.patches, TOUCHED, sheet->color, 4);
    }
    board_label(frame, sheet, relabel, &drawing);
    patches_close(&drawing.patches);
}

static bool centre_of(Spot spot, Point *centre, float *radius) {
    if (!spot.view || spot.cell.z != spot.view->layer)
        return false;
    Box cell = cells_span(spot.view, spot.cell.x, spot.cell.y, 1, 1);
    *centre = box_center(cell);
    *radius = MAX(MIN(cell.w, cell.h) * 0.46F, 5);
    return box_has(cells_box(spot.view), *centre);
}

static void connect(Frame *frame, Spot from, Spot to, Color color) {
    Point start, end;
    float start_gap, end_gap;
    if (centre_of(from, &start, &start_gap) && centre_of(to, &end, &end_gap))
        widget_arrow(&frame->draw, start, start_gap, end, end_gap, color);
}

// A copy goes from array to array, and anything else between the array and the thread's own cell.
static void draw_arrows(const Stepping *stepping) {
    const Trace *trace = &stepping->trace;
    Spot thread = stepping_thread_spot(stepping, stepping->selected);
    Origin copied = {0};
    int reads = 0;
    for (int i = trace->touches.count - 1; i >= 0; i--) {
        const Touch *touch = &trace->touches.items[i];
        if (touch->thread != stepping->selected.thread || touch->is_bad ||
            (touch->region == copied.region && touch->offset == copied.offset))
            continue;
        Spot spot = stepping_spot(stepping, touch->region, touch->offset);
        if (touch->origin.kind == ORIGIN_COPY) {
            copied = touch->origin;
            connect(stepping->frame, stepping_spot(stepping, copied.region, copied.offset), spot,
                    spot.color);
        } else if (touch->op->access != SIM_LOAD) {
            connect(stepping->frame, touch->origin.kind == ORIGIN_ZERO_FILL ? (Spot){0} : thread,
                    spot, spot.color);
        } else if (reads++ < (trace->lines.count > 1 ? MOST_ARROWS / 2 : MOST_ARROWS)) {
            connect(stepping->frame, spot, thread, spot.color);
        }
    }
    Point centre;
    float radius;
    if (centre_of(thread, &centre, &radius) && (radius < 9 || !is_in_output(stepping, thread.cell)))
        cells_mark_point(stepping->frame, thread.view, thread.cell.x, thread.cell.y,
                         stepping->frame->theme->ink);
}

static const SimRegion *region_named(const Stepping *stepping, const Element *element) {
    const Specimen *specimen = stepping->focus->specimen;
    for (int i = 0; element->array && i < stepping->shelf_count + specimen->run.plan.buffer_count;
         i++) {
        const SimRegion *region = i < stepping->shelf_count
                                      ? stepping->shelves[i].region
                                      : specimen->regions[i - stepping->shelf_count];
        if (region->space == element->space && strcmp(region->name, element->array) == 0)
            return region;
    }
    return NULL;
}

static void draw_parties(const Stepping *stepping) {
    Frame *frame = stepping->frame;
    const Finding *finding = stepping->finding;
    Spot element =
        stepping_spot(stepping, region_named(stepping, &finding->element), finding->element.offset);
    for (int i = 1; i >= 0; i--) {
        const Party *party = i ? &finding->other : &finding->party;
        if (!party->line)
            continue;
        Color color = verdict_party_color(frame->theme, i);
        Spot thread = stepping_thread_spot(stepping, (LaunchThread){party->block, party->thread});
        cells_mark_point(frame, thread.view, thread.cell.x, thread.cell.y, color);
        if (element.view)
            cells_mark_point(frame, element.view, element.cell.x, element.cell.y,
                             frame->theme->ink);
        connect(frame, party->access == SIM_LOAD ? element : thread,
                party->access == SIM_LOAD ? thread : element, color);
    }
}

// A long step lights the lines that do its work, if any do.
static void draw_source(const Stepping *stepping, Box box) {
    Frame *frame = stepping->frame;
    const Trace *trace = &stepping->trace;
    SourceNotes notes = {.counts = check_counts(frame->from.study, &frame->view->settings, NULL)};
    bool any_work = false;
    for (int i = 0; i < trace->lines.count; i++)
        any_work |= trace->lines.items[i].does_work;
    PtxPlace first = {0};
    for (const TracedLine *line = trace->lines.items;
         line < trace->lines.items + trace->lines.count; line++) {
        if (any_work && !line->does_work)
            continue;
        first = first.line ? first : line->place;
        if (line->place.file == first.file)
            source_light(&notes, line->place.line, frame->theme->highlight, 0);
    }
    if (stepping->finding)
        verdict_light_lines(frame->theme, stepping->finding, &notes);
    Text path =
        source_built_in(ptx_file_path(stepping->block->launch->program->module, first.file));
    source_card(&frame->draw, box, source_around(path.s, first.line), &notes);
}

static void draw_panel(const Stepping *stepping, Box panel) {
    Frame *frame = stepping->frame;
    timeline_draw(frame, cut_bottom(&panel, TIMELINE_HEIGHT), stepping->outline, stepping->ticks);
    cut_bottom(&panel, 6);
    if (stepping->finding) {
        verdict_cut_finding(frame, &panel, stepping->check, frame->view->cursor.finding);
        frame->caption = finding_advice(stepping->finding);
    } else {
        view_cut_traffic(frame, &panel);
        stepping_draw_thread(stepping, cut_bottom(&panel, THREAD_CARD_HEIGHT));
        cut_bottom(&panel, GAP);
        frame->caption = stepping_narrate(stepping);
    }
    draw_source(stepping, panel);
}

void view_draw_step(Frame *frame) {
    Box box = frame->content, panel = cut_right(&box, COUNTED_SOURCE_WIDTH);
    cut_right(&box, 32);
    Stepping stepping;
    bool is_ready = stepping_open(&stepping, frame);
    bool has_shared = is_ready && stepping_has_shared(&stepping);
    stepping.board =
        board_open(frame, box,
                   has_shared ? (Point){MIN(SPARE_WIDTH, 0.5F * box.w), SPARE_HEIGHT} : (Point){0});
    // The picture is the sound kernel's, so it says nothing of a broken one's earlier blocks.
    CellView *output = &board_output(frame, &stepping.board)->view;
    output->is_capped = true;
    output->cap = frame->view->settings.fault ? 0 : stepping.selected.block;
    if (has_shared)
        stepping_draw_shelves(&stepping);
    for (Sheet *sheet = stepping.board.sheets; sheet < stepping.board.sheets + board_count(frame);
         sheet++) {
        if (sheet->scale.kind == SCALE_TINT) // paler, so that the step stands out
            sheet->scale.to = theme_tint(frame->theme, sheet->color, 0.18F);
        if (is_ready)
            draw_sheet(&stepping, sheet);
        else
            board_paint(frame, sheet);
    }
    if (is_ready) {
        (stepping.finding ? draw_parties : draw_arrows)(&stepping);
        draw_panel(&stepping, panel);
    }
    stepping_close(&stepping);
}
