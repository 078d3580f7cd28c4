// Draws the three cards beside a picture in which each thread has one cell. They go from one
// thread, to its warp, to all the warps of the launch. A warp is *full* if all its threads are
// inside the picture, *idle* if none is, and otherwise *divergent*. A lane is *unused* if the block
// ends before it. The selected thread *is known* once its block has run.
#include "ui/scenes/index/cards.h"

#include "ui/scenes/common.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { TALLEST_FORMULA_ROW = 44, LARGEST_FORMULA_TEXT = 27 };
enum { FORMULA_CHARACTERS = 40 }; // in the longest line, without its result
enum { LANE_NUMBERS_HEIGHT = 30, NUMBERED_LANE_STEP = 16 };

// Heights in rows of text. Each axis has two rows and a gap, and the element has the last row.
#define AXIS_GAP_ROWS 0.3F
#define AXIS_ROWS 2.3F
#define ELEMENT_ROWS 1.1F

// The numbers in one axis's formula.
typedef struct {
    const char *result_name; // three characters, so that the formulas line up
    char axis;
    int block_index, block_side, thread_index;
} AxisFormula;

// Draws a formula, and below it the same with numbers. Both are cut from the top of `box`.
static void cut_formula(DrawList *draw, Box *box, float row, float size, AxisFormula formula) {
    char axis = formula.axis;
    int result = formula.block_index * formula.block_side + formula.thread_index;
    Text symbols = text_format("%s = blockIdx.%c*blockDim.%c + threadIdx.%c", formula.result_name,
                               axis, axis, axis);
    Text numbers = text_format("    = %8d  * %5d     + %6d = %d", formula.block_index,
                               formula.block_side, formula.thread_index, result);

    TextStyle muted = {.face = FACE_MONO, .size = size, .color = draw->theme->muted};
    draw_text(draw, cut_top(box, row), muted, symbols.s);
    draw_text(draw, cut_top(box, row), (TextStyle){.face = FACE_MONO, .size = size}, numbers.s);
    cut_top(box, AXIS_GAP_ROWS * row);
}

// Gives the test of the kernel's guard that stops an idle thread.
static Text why_idle(Dim3 cell, Dim3 size) {
    if (cell.x >= size.x)
        return text_format("idle: col %d >= width %d", cell.x, size.x);
    if (cell.y >= size.y)
        return text_format("idle: row %d >= height %d", cell.y, size.y);
    return text_format("idle: z %d >= depth %d", cell.z, size.z);
}

// Works out a thread's index in memory, as in "element 21*76 + 70 = 1,666".
static Text element_formula(const IndexDrawing *drawing, const SelectedThread *selected) {
    Dim3 at = selected->cell;
    Dim3 size = drawing->size;
    Text text = text_format("element ");
    if (drawing->dimensions == 3)
        text_append(&text, "(%d*%d + %d)*%d + %d = ", at.z, size.y, at.y, size.x, at.x);
    else if (drawing->dimensions == 2)
        text_append(&text, "%d*%d + %d = ", at.y, size.x, at.x);
    text_append(&text, "%s", selected->is_known ? text_count(selected->element).s : "…");
    return text;
}

// Returns the largest size of text at which the formulas for a cell fit in a width.
static float formula_text_size(float width, Dim3 cell) {
    size_t digits = strlen(text_format("%d", MAX(cell.x, cell.y)).s);
    float size = floorf(width / (FONT_MONO_ADVANCE * (float)(FORMULA_CHARACTERS + digits)));
    return MIN(size, LARGEST_FORMULA_TEXT);
}

// Draws the formulas that give the selected thread its cell, with the thread's numbers put in.
void index_draw_formulas(const IndexDrawing *drawing, const SelectedThread *selected, Box box) {
    DrawList *draw = &drawing->frame->draw;
    bool is_hovered = drawing->frame->shown->pointing == POINT_HOVERED;
    Box inside = widget_card(draw, box, is_hovered ? "Under the pointer" : "The marked thread");
    float rows = AXIS_ROWS * (float)drawing->dimensions + ELEMENT_ROWS;
    float row = MIN(inside.h / rows, TALLEST_FORMULA_ROW);
    float size = formula_text_size(inside.w, selected->cell);

    static const char *const result_names[] = {"col", "row", "z  "};
    const int block_indices[] = {selected->block.x, selected->block.y, selected->block.z};
    const int block_sides[] = {drawing->block.x, drawing->block.y, drawing->block.z};
    const int thread_indices[] = {selected->thread.x, selected->thread.y, selected->thread.z};
    for (int i = 0; i < MIN(drawing->dimensions, COUNT_OF(result_names)); i++) {
        AxisFormula formula = {
            .result_name = result_names[i],
            .axis = "xyz"[i],
            .block_index = block_indices[i],
            .block_side = block_sides[i],
            .thread_index = thread_indices[i],
        };
        cut_formula(draw, &inside, row, size, formula);
    }

    Text element = selected->is_inside ? element_formula(drawing, selected)
                                       : why_idle(selected->cell, drawing->size);
    TextStyle strong = {.face = FACE_MONO_STRONG, .size = size};
    draw_text(draw, cut_top(&inside, row), strong, element.s);
}

static Shape lane_shape(const Theme *theme, const SelectedThread *selected, int lane) {
    if (lane >= selected->lane_count || !selected->is_known)
        return (Shape){.stroke = theme->faint, .line = 1.5F};

    bool is_working = selected->working_lanes >> lane & 1;
    if (!is_working)
        return widget_hatch(theme);

    bool is_full = sim_lane_count(selected->working_lanes) == selected->lane_count;
    return (Shape){.fill = is_full ? index_full_color(theme) : index_divergent_color(theme)};
}

// Numbers the selected lane. The first, middle and last lanes have numbers too, unless those would
// run into the selected lane's.
static void number_lane(DrawList *draw, Box box, int lane, int selected_lane) {
    bool is_selected = lane == selected_lane;
    bool is_landmark = lane % NUMBERED_LANE_STEP == 0 || lane == WARP_SIZE - 1;
    bool has_room = abs(lane - selected_lane) > 1;
    if (!is_selected && !(is_landmark && has_room))
        return;

    TextStyle style = {
        .face = is_selected ? FACE_MONO_STRONG : FACE_MONO,
        .size = WIDGET_NOTE_SIZE,
        .color = is_selected ? 0 : draw->theme->muted,
        .align = ALIGN_CENTER,
    };
    draw_text(draw, box, style, text_format("%d", lane).s);
}

// Draws the lanes of the selected thread's warp, each as working, idle or unused.
void index_draw_lanes(DrawList *draw, const SelectedThread *selected, Box box) {
    const Theme *theme = draw->theme;
    Text heading = text_format("Warp %d of this block", selected->warp);
    if (selected->is_known)
        text_append(&heading, ": %d of %d lanes work", sim_lane_count(selected->working_lanes),
                    selected->lane_count);
    if (selected->lane_count < WARP_SIZE)
        text_append(&heading, ", %d unused", WARP_SIZE - selected->lane_count);
    Box inside = widget_card(draw, box, heading.s);

    Box numbers = cut_bottom(&inside, LANE_NUMBERS_HEIGHT);
    float width = inside.w / WARP_SIZE;
    Shape mark = {.fill = selected->is_inside ? theme->ink : 0, .stroke = theme->ink, .line = 3};
    for (int lane = 0; lane < WARP_SIZE; lane++) {
        Box cell = box_inset(cut_left(&inside, width), 1, 4);
        draw_shape(draw, cell, lane_shape(theme, selected, lane));
        if (lane == selected->lane)
            draw_shape(draw, cell, mark);

        Box below = {cell.x - 10, numbers.y, cell.w + 20, numbers.h};
        number_lane(draw, below, lane, selected->lane);
    }
}

static Bar warps_bar(const char *label, uint64_t warps, const Word *figure, Shape shape) {
    return (Bar){.label = label, .figure = figure->s, .amount = (double)warps, .shape = shape};
}

// Draws a chart of the launch's full, divergent and idle warps.
void index_draw_counts(DrawList *draw, const Counts *counts, Box box) {
    const Theme *theme = draw->theme;
    Text heading = text_format(
        "%s: %s, %s, %s idle", counts_are_exact(counts) ? "Counted" : "Estimated",
        text_plural(counts->warps.total, "warp").s, text_plural(counts->threads.total, "thread").s,
        text_count(counts->threads.idle).s);

    Word full = text_count(counts->warps.full);
    Word divergent = text_count(counts->warps.divergent);
    Word idle = text_count(counts->warps.idle);
    Shape full_shape = {.fill = index_full_color(theme)};
    Shape divergent_shape = {.fill = index_divergent_color(theme)};
    Bar bars[] = {
        warps_bar("full", counts->warps.full, &full, full_shape),
        warps_bar("divergent", counts->warps.divergent, &divergent, divergent_shape),
        warps_bar("idle", counts->warps.idle, &idle, widget_hatch(theme)),
    };
    widget_bars(draw, widget_card(draw, box, heading.s), bars, COUNT_OF(bars));
}
