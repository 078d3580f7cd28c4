// Threads, warps and blocks: which thread owns which cell of a picture.
#include "kernels/owner.h"
#include "ui/queries/check.h"
#include "ui/scenes/scenes.h"
#include "ui/state/cursor.h"
#include "ui/views/layout.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum { OWNERS }; // the index of the only buffer
enum { CARDS_WIDTH = 740, LEGEND_HEIGHT = 50, MOST_LAYERS = 8, THINNEST = 110, LARGEST_CELL = 110 };

static void plan(const Settings *settings, Plan *plan) {
    Dim3 size = settings->size;
    plan->buffers[plan->buffer_count++] =
        (PlanBuffer){.name = "out", .size = size, .element_bytes = sizeof(Owner)};
    plan->launches[plan->launch_count++] = (Launch){
        .kernel = {.name = "index_map"},
        .grid = dim3_cover(size, settings->block),
        .block = settings->block,
        .args = {arg_buffer(OWNERS), arg_int(size.x), arg_int(size.y), arg_int(size.z)},
    };
}

// The thread under the pointer.
typedef struct {
    Dim3 cell, block, thread;
    int warp, lane, lane_count;
    bool is_inside, is_known;
    Owner owner;    // what the kernel recorded for the cell, if `is_inside`
    SimLanes lanes; // the lanes of its warp that are inside the picture
} Pointed;

typedef struct {
    Frame *frame;
    Dim3 size, block, grid;
    bool is_deep, is_flat;
    PaintOwners paint;
    Pointed pointed;
} Index;

static bool is_inside(const Index *index, Dim3 cell) {
    return cell.x < index->size.x && cell.y < index->size.y && cell.z < index->size.z;
}

static Dim3 cell_of_lane(const Index *index, int lane) {
    Dim3 corner = dim3_times(index->pointed.block, index->block);
    Dim3 thread = dim3_at(index->pointed.warp * WARP_SIZE + lane, index->block);
    return (Dim3){corner.x + thread.x, corner.y + thread.y, corner.z + thread.z};
}

static void find_pointed(Index *index) {
    Dim3 block = index->block;
    Pointed *it = &index->pointed;
    Dim3 at = it->cell = cursor_cell(index->frame->shown);
    it->block = (Dim3){at.x / block.x, at.y / block.y, at.z / block.z};
    it->thread = (Dim3){at.x % block.x, at.y % block.y, at.z % block.z};
    int number = (int)dim3_linear(it->thread, block);
    it->warp = number / WARP_SIZE;
    it->lane = number % WARP_SIZE;
    it->lane_count = MIN((int)dim3_volume(block) - it->warp * WARP_SIZE, WARP_SIZE);
    it->is_inside = is_inside(index, at);
    // An idle thread leaves no record, but any working lane of its warp has the warp's ballot.
    for (int lane = 0; !is_inside(index, at) && lane < it->lane_count; lane++)
        at = cell_of_lane(index, lane);
    it->is_known = !is_inside(index, at) || cells_read(index->frame, OWNERS, at, 1, 1, &it->owner);
    it->lanes = it->owner.lanes;
}

static PaintOwners choose_paint(const Index *index) {
    const Theme *theme = index->frame->theme;
    Dim3 block = index->block;
    int threads = (int)dim3_volume(block);
    int show = index->frame->shown->colors;
    int64_t ends[] = {[OWNER_THREAD_X] = block.x,
                      [OWNER_THREAD_Y] = block.y,
                      [OWNER_LANE] = MIN(threads, WARP_SIZE),
                      [OWNER_ELEMENT] = dim3_volume(index->size)};
    PaintOwners paint = {.show = show,
                         .block_threads = threads,
                         .grid_rows = index->grid.y,
                         .top = (float)MAX(ends[show] - 1, 1)};
    const Color turns[OWNER_COLORS] = {theme->sky,    theme->orange, theme->green,
                                       theme->yellow, theme->purple, theme->blue};
    for (int i = 0; i < OWNER_COLORS; i++)
        paint.colors[i] = show != OWNER_CLASS
                              ? theme_tint(theme, turns[i], 0.55F)
                              : theme_tint(theme, i < 2 ? theme->blue : theme->vermilion,
                                           (i < 2 ? 0.36F : 0.6F) * (i % 2 ? 0.65F : 1));
    return paint;
}

static bool uses_viridis(int show) {
    return show != OWNER_CLASS && show != OWNER_BLOCK && show != OWNER_WARP;
}

static CellLabel label_cell(const void *cell, Dim3 at, const void *context) {
    (void)at;
    if (!cell)
        return (CellLabel){0};
    const Index *index = context;
    Owner owner;
    memcpy(&owner, cell, sizeof owner);
    Dim3 thread = dim3_at(owner.thread, index->block);
    const unsigned numbers[] = {
        [OWNER_CLASS] = owner.thread % WARP_SIZE, [OWNER_BLOCK] = owner.block,
        [OWNER_THREAD_X] = (unsigned)thread.x,    [OWNER_THREAD_Y] = (unsigned)thread.y,
        [OWNER_WARP] = owner.thread / WARP_SIZE,  [OWNER_LANE] = owner.thread % WARP_SIZE,
        [OWNER_ELEMENT] = owner.element};
    double number = numbers[index->paint.show];
    return (CellLabel){
        .text = text_value(number),
        .color = uses_viridis(index->paint.show) ? cells_ink_on(number / index->paint.top) : 0};
}

// Outlines the cells of the selected thread's warp in this layer, one edge at a time.
static void outline_warp(const Index *index, const CellArea *area) {
    Frame *frame = index->frame;
    const Pointed *it = &index->pointed;
    Shape edge = {.fill = frame->theme->purple};
    for (int lane = 0; lane < it->lane_count; lane++) {
        Dim3 cell = cell_of_lane(index, lane);
        Dim3 block = index->block;
        if (cell.z != area->layer)
            continue;
        Box box = box_inset(cells_span(area, cell.x, cell.y, 1, 1), -2, -2);
        int x = cell.x % block.x;
        int y = cell.y % block.y;
        if (x == 0 || lane == 0)
            cells_mark(frame, area, (Box){box.x, box.y, 4, box.h}, edge);
        if (x == block.x - 1 || lane == it->lane_count - 1)
            cells_mark(frame, area, (Box){box_right(box) - 4, box.y, 4, box.h}, edge);
        if (y == 0 || lane < block.x)
            cells_mark(frame, area, (Box){box.x, box.y, box.w, 4}, edge);
        if (y == block.y - 1 || lane + block.x >= it->lane_count)
            cells_mark(frame, area, (Box){box.x, box_bottom(box) - 4, box.w, 4}, edge);
    }
    if (it->cell.z == area->layer)
        cells_mark_point(frame, area, it->cell.x, it->cell.y, frame->theme->ink);
}

static void draw_layer(const Index *index, Box room, double fit, int layer, bool is_alone) {
    Frame *frame = index->frame;
    Dim3 extent = dim3_times(index->grid, index->block);
    CellArea area = {
        .x = axis_make(frame, AXIS_X, extent.x, fit, THINNEST, room.w),
        .y = axis_make(frame, AXIS_Y, extent.y, fit, THINNEST, room.h),
        .buffer = OWNERS,
        .layer = layer,
    };
    area.x.start = room.x + (room.w - area.x.length) / 2;
    area.y.start = room.y + (room.h - area.y.length) / 2;
    Cells style = cells_style(frame, &area);
    style.block_line_width = 3;
    if (area.x.cell * area.y.cell * frame->draw.scale > 12)
        style.warp_line =
            color_fade(frame->theme->ink, index->paint.show == OWNER_CLASS ? 0.2F : 0.5F);
    cells_paint(frame, &area, "paint_owners", arg_struct(&index->paint, sizeof index->paint),
                style);
    cells_label(frame, &area, label_cell, index);
    outline_warp(index, &area);
    if (is_alone)
        cells_name_blocks(frame, &area, index->block);
    else
        draw_text(
            &frame->draw,
            (Box){room.x, area.y.start - BLOCK_LABEL_HEIGHT, room.w, BLOCK_LABEL_HEIGHT},
            (TextStyle){
                .face = FACE_MONO, .size = 22, .color = frame->theme->muted, .align = ALIGN_CENTER},
            text_format("z=%d, block z=%d", layer, layer / index->block.z).s);
}

// Draws the layers of a 3D launch side by side, in as many columns as makes them largest.
static void draw_layers(const Index *index, Box box) {
    Dim3 extent = dim3_times(index->grid, index->block);
    int first = index->frame->shown->first_layer;
    int count = MIN(extent.z - first, MOST_LAYERS);
    float left = extent.z > 1 ? GAP : cells_block_label_width(index->frame, index->grid.y);
    int across = 1;
    double best = 0;
    for (int tried = 1; tried <= MIN(count, 3); tried++) {
        int down = DIVIDE_UP(count, tried);
        double fit = MIN((box.w / (float)tried - left) / (float)extent.x,
                         (box.h / (float)down - BLOCK_LABEL_HEIGHT - 6) / (float)extent.y);
        if (fit > best) {
            best = fit;
            across = tried;
        }
    }
    int down = DIVIDE_UP(count, across);
    for (int i = 0; i < count; i++) {
        int row = i / across;
        Box room = {box.x + box.w * (float)(i % across) / (float)across,
                    box.y + box.h * (float)row / (float)down, box.w / (float)across,
                    box.h / (float)down};
        cut_left(&room, left);
        cut_top(&room, BLOCK_LABEL_HEIGHT + 6);
        draw_layer(index, room, MIN(best, LARGEST_CELL), first + i, extent.z == 1);
    }
}

static void draw_legend(const Index *index, Box line) {
    static const char *const meanings[] = {
        "Warps", "Colour: block", "threadIdx.x", "threadIdx.y", "Colour: warp of the block",
        "Lane",  "Linear index"};
    Frame *frame = index->frame;
    const PaintOwners *paint = &index->paint;
    widget_span(&frame->draw, &line,
                (TextStyle){.face = FACE_STRONG, .size = 23, .color = frame->theme->muted},
                meanings[paint->show]);
    cut_left(&line, 24);
    if (paint->show == OWNER_CLASS) {
        widget_swatch(&frame->draw, &line, (Shape){.fill = paint->colors[0]}, "full");
        widget_swatch(&frame->draw, &line, (Shape){.fill = paint->colors[2]}, "divergent");
    } else if (uses_viridis(paint->show)) {
        cells_legend(frame, &line, MIN(line.w - 210, 480), (PaintScale){.kind = SCALE_VIRIDIS}, "0",
                     text_count((uint64_t)paint->top).s);
        cut_left(&line, 28);
    }
    widget_swatch(&frame->draw, &line, widget_hatch(frame->theme), "idle thread");
}

static void draw_formulas(const Index *index, Box box) {
    Frame *frame = index->frame;
    const Pointed *it = &index->pointed;
    Box inside = widget_card(&frame->draw, box,
                             frame->shown->pointing == POINT_HOVERED ? "Under the pointer"
                                                                     : "The marked thread");
    const int blocks[] = {it->block.x, it->block.y, it->block.z};
    const int sides[] = {index->block.x, index->block.y, index->block.z};
    const int threads[] = {it->thread.x, it->thread.y, it->thread.z};
    const int cells[] = {it->cell.x, it->cell.y, it->cell.z};
    int axes = index->is_deep ? 3 : index->is_flat ? 1 : 2;
    float row = MIN(inside.h / (2.3F * (float)axes + 1.1F), 44);
    float size =
        MIN(floorf(inside.w / (FONT_MONO_ADVANCE *
                               (float)(40 + snprintf(NULL, 0, "%d", MAX(cells[0], cells[1]))))),
            27);
    for (int i = 0; i < axes; i++) {
        char axis = "xyz"[i];
        draw_text(&frame->draw, cut_top(&inside, row),
                  (TextStyle){.face = FACE_MONO, .size = size, .color = frame->theme->muted},
                  text_format("%s = blockIdx.%c*blockDim.%c + threadIdx.%c",
                              (const char *[]){"col", "row", "z  "}[i], axis, axis, axis)
                      .s);
        draw_text(&frame->draw, cut_top(&inside, row), (TextStyle){.face = FACE_MONO, .size = size},
                  text_format("    = %8d  * %5d     + %6d = %d", blocks[i], sides[i], threads[i],
                              cells[i])
                      .s);
        cut_top(&inside, 0.3F * row);
    }
    Dim3 at = it->cell;
    Dim3 whole = index->size;
    Text last = index->is_deep ? text_format("element (%d*%d + %d)*%d + %d = ", at.z, whole.y, at.y,
                                             whole.x, at.x)
                : index->is_flat ? text_format("element ")
                                 : text_format("element %d*%d + %d = ", at.y, whole.x, at.x);
    text_append(&last, "%s", it->is_known ? text_count(it->owner.element).s : "…");
    if (!it->is_inside)
        last = at.x >= whole.x   ? text_format("idle: col %d >= width %d", at.x, whole.x)
               : at.y >= whole.y ? text_format("idle: row %d >= height %d", at.y, whole.y)
                                 : text_format("idle: z %d >= depth %d", at.z, whole.z);
    draw_text(&frame->draw, cut_top(&inside, row),
              (TextStyle){.face = FACE_MONO_STRONG, .size = size}, last.s);
}

static void draw_lanes(const Index *index, Box box) {
    DrawList *draw = &index->frame->draw;
    const Theme *theme = draw->theme;
    const Pointed *it = &index->pointed;
    int working = sim_lane_count(it->lanes);
    Text heading = text_format("Warp %d of this block", it->warp);
    if (it->is_known)
        text_append(&heading, ": %d of %d lanes work", working, it->lane_count);
    if (it->lane_count < WARP_SIZE)
        text_append(&heading, ", %d unused", WARP_SIZE - it->lane_count);
    Box inside = widget_card(draw, box, heading.s);
    Box numbers = cut_bottom(&inside, 30);
    Color color = working == it->lane_count ? theme_tint(theme, theme->blue, 0.36F)
                                            : theme_tint(theme, theme->vermilion, 0.6F);
    float width = inside.w / WARP_SIZE;
    for (int lane = 0; lane < WARP_SIZE; lane++) {
        Box cell = box_inset(cut_left(&inside, width), 1, 4);
        Shape shape = lane >= it->lane_count || !it->is_known
                          ? (Shape){.stroke = theme->faint, .line = 1.5F}
                      : it->lanes >> lane & 1 ? (Shape){.fill = color}
                                              : widget_hatch(theme);
        draw_shape(draw, cell, shape);
        if (lane == it->lane)
            draw_shape(
                draw, cell,
                (Shape){.fill = it->is_inside ? theme->ink : 0, .stroke = theme->ink, .line = 3});
        int away = lane > it->lane ? lane - it->lane : it->lane - lane;
        if (away == 0 || ((lane % 16 == 0 || lane == WARP_SIZE - 1) && away > 1))
            draw_text(draw, (Box){cell.x - 10, numbers.y, cell.w + 20, numbers.h},
                      (TextStyle){.face = away ? FACE_MONO : FACE_MONO_STRONG,
                                  .size = 22,
                                  .color = away ? theme->muted : 0,
                                  .align = ALIGN_CENTER},
                      text_format("%d", lane).s);
    }
}

static void draw_counts(const Index *index, Box box, const Counts *counts, const Error *failure) {
    DrawList *draw = &index->frame->draw;
    const Theme *theme = draw->theme;
    if (!counts) {
        widget_paragraph(
            draw, widget_card(draw, box, failure ? "Not counted" : "Counting in the simulator…"),
            (TextStyle){0}, failure ? failure->message : "");
        return;
    }
    Text heading = text_format(
        "%s: %s, %s, %s idle", counts_are_exact(counts) ? "Counted" : "Estimated",
        text_plural(counts->warps.total, "warp").s, text_plural(counts->threads.total, "thread").s,
        text_count(counts->threads.idle).s);
    Word full = text_count(counts->warps.full);
    Word divergent = text_count(counts->warps.divergent);
    Word idle = text_count(counts->warps.idle);
    Bar bars[] = {{.label = "full",
                   .figure = full.s,
                   .amount = (double)counts->warps.full,
                   .shape = {.fill = theme_tint(theme, theme->blue, 0.36F)}},
                  {
                      .label = "divergent",
                      .figure = divergent.s,
                      .amount = (double)counts->warps.divergent,
                      .shape = {.fill = theme_tint(theme, theme->vermilion, 0.6F)},
                  },
                  {.label = "idle",
                   .figure = idle.s,
                   .amount = (double)counts->warps.idle,
                   .shape = widget_hatch(theme)}};
    widget_bars(draw, widget_card(draw, box, heading.s), bars, COUNT_OF(bars));
}

// Whether the picture's right (or bottom) edge makes any warp diverge. This counts a launch whose
// picture is enlarged so that the other edge splits no warp. Returns -1 until the count is known.
static int edge_cuts(const Index *index, bool right) {
    Dim3 extent = dim3_times(index->grid, index->block);
    Settings alone = settings_at_time_zero(index->frame->settings);
    alone.size = right ? (Dim3){index->size.x, extent.y, 1} : (Dim3){extent.x, index->size.y, 1};
    if (dim3_equal(alone.size, extent))
        return 0;
    const Counts *counts = check_counts(index->frame->from.queries, &alone, NULL);
    return counts ? counts->warps.divergent > 0 : -1;
}

static Text class_caption(const Index *index, const Counts *counts) {
    if (!counts)
        return text_format("A warp diverges when only some of its threads are inside the picture.");
    if (counts->threads.idle == 0)
        return text_format("No warp diverges: the blocks cover the picture exactly.");
    uint64_t divergent = counts->warps.divergent;
    if (divergent == 0)
        return text_format("No warp diverges: the %s past the edge make up whole warps.",
                           text_plural(counts->threads.idle, "idle thread").s);
    const char *them = divergent == 1 ? "it" : "them";
    Text text =
        text_format("%s diverge%s: ", text_plural(divergent, "warp").s, divergent == 1 ? "s" : "");
    int right = index->is_deep ? -1 : edge_cuts(index, true);
    int bottom = index->is_deep ? -1 : edge_cuts(index, false);
    if (right < 0 || bottom < 0 || right == bottom)
        text_append(&text, "the picture's edges cut through %s.", them);
    else if (index->is_flat)
        text_append(&text, "the end of the data cuts through %s.", them);
    else
        text_append(&text, "the %s edge cuts through %s. The %s edge cuts none.",
                    right ? "right" : "bottom", them, right ? "bottom" : "right");
    return text;
}

static Text caption(const Index *index, const Counts *counts) {
    Dim3 block = index->block;
    switch (index->paint.show) {
    case OWNER_BLOCK:
        return text_format(
            "The grid has %s of %s. It is rounded up, so that it covers the picture.",
            text_plural((uint64_t)dim3_volume(index->grid), "block").s,
            text_plural((uint64_t)dim3_volume(block), "thread").s);
    case OWNER_THREAD_X:
        return text_format(
            "threadIdx.x picks the column. It counts from 0 to %d across each block.", block.x - 1);
    case OWNER_THREAD_Y:
        return text_format("threadIdx.y picks the row. It counts from 0 to %d down each block.",
                           block.y - 1);
    case OWNER_WARP:
        if (WARP_SIZE % block.x == 0 && block.x * block.y >= WARP_SIZE)
            return text_format("A warp is 32 threads in a row, x first: here, %s of its block.",
                               text_plural((uint64_t)(WARP_SIZE / block.x), "row").s);
        return text_format(
            "A warp is 32 threads of one block, taken along x first, then y, then z.");
    case OWNER_LANE:
        return text_format("A lane is a thread's place in its warp. Lanes run along x first, then "
                           "wrap to the next row.");
    case OWNER_ELEMENT:
        return text_format(
            "Memory holds the picture row by row, so neighbours in x are neighbours in memory.");
    default: return class_caption(index, counts);
    }
}

static Index index_of(Frame *frame) {
    const Settings *settings = frame->settings;
    Index index = {.frame = frame,
                   .size = settings->size,
                   .block = settings->block,
                   .grid = plan_main_launch(&frame->run->plan)->grid};
    index.is_deep = index.size.z > 1 || index.block.z > 1;
    index.is_flat = !index.is_deep && index.size.y == 1 && index.block.y == 1;
    index.paint = choose_paint(&index);
    return index;
}

static void draw(Frame *frame) {
    Index index = index_of(frame);
    find_pointed(&index);
    const Error *failure = NULL;
    const Counts *counts = check_counts(frame->from.queries, frame->settings, &failure);

    // A 1D launch is one long row, which needs the page's whole width.
    Box box = frame->content;
    Box formulas;
    Box cards;
    bool shows_thread = frame_shows(frame, CARD_THREAD),
         shows_counts = frame_shows(frame, CARD_COUNTS);
    if (!shows_thread && !shows_counts) {
        formulas = cards = (Box){0};
    } else if (index.is_flat) {
        cards = cut_bottom(&box, 420);
        cut_bottom(&box, GAP);
        formulas = cut_left(&cards, (cards.w - GAP) / 2);
        cut_left(&cards, GAP);
    } else {
        cards = cut_right(&box, CARDS_WIDTH);
        cut_right(&box, 40);
        formulas = cut_top(&cards, cards.h * (index.is_deep ? 0.48F : 0.41F));
        cut_top(&cards, GAP);
    }
    draw_legend(&index, cut_bottom(&box, LEGEND_HEIGHT));
    cut_bottom(&box, 6);
    draw_layers(&index, box);
    if (shows_thread) {
        draw_formulas(&index, formulas);
        draw_lanes(&index, cut_top(&cards, MIN(0.38F * cards.h, 200)));
        cut_top(&cards, GAP);
    }
    if (shows_counts && frame_is_asking(frame))
        frame_hold_back(frame, cards);
    else if (shows_counts)
        draw_counts(&index, cards, counts, failure);

    frame->caption = caption(&index, counts);
}

static void set_title(Frame *frame) {
    Index index = index_of(frame);
    frame->title = text_format("Threads, warps and blocks");
    frame->subtitle = text_format("width=%d height=%d", index.size.x, index.size.y);
    if (index.is_deep)
        text_append(&frame->subtitle, " depth=%d", index.size.z);
    text_append(&frame->subtitle, "   block %s   grid %s", frame_xyz(index.block, index.is_deep).s,
                frame_xyz(index.grid, index.is_deep).s);
}

static Dim3 default_cell(const Settings *settings) {
    Dim3 size = settings->size;
    return (Dim3){.x = MAX(size.x - 6, size.x / 2), .y = (size.y + 1) / 3};
}

static void arrange(Frame *frame, BufferLayout *layout, Box room, Point spare) {
    Index index = index_of(frame);
    layout_pack(frame, layout, room, spare);
    BufferPanel *panel = &layout->panels[OWNERS];
    panel->area.layer = cursor_cell(frame->shown).z;
    panel->painter = "paint_owners";
    panel->how = arg_struct(&index.paint, sizeof index.paint);
}

const Scene index_scene = {
    .name = "index",
    .summary = "which thread, warp and block owns each cell",
    .kernels = (const char *const[]){"map", NULL},
    .colors = (const char *const[]){"class", "block", "thread-x", "thread-y", "warp", "lane",
                                    "linear", NULL},
    .block = {16, 16, 1},
    .size = {76, 62, 1},
    .size_syntax = "WIDTHxHEIGHT[xDEPTH]",
    .fewest_sides = 2,
    .most_sides = 3,
    .longest_side = 1 << 25,
    .has_deep_blocks = true,
    .plan = plan,
    .draw = draw,
    .hints = {{"m", "colour by"},
              {"+ -", "block size"},
              {"[ ]", "picture size"},
              {"s", "step"},
              {"Wheel", "zoom"}},
    .set_title = set_title,
    .default_cell = default_cell,
    .arrange = arrange,
};
