#include "ui/views/layout.h"

#include "analysis/hazards/finding.h"
#include "ui/state/cursor.h"
#include "ui/views/source.h"

#include <stdio.h>
#include <stdlib.h>

enum { MOST_READ_CELLS = 1024, USUAL_DIGITS = 3, LONGEST_BLOCK_ROW = 64, LEAST_CARDS_WIDTH = 640 };
enum {
    MOST_NUMBERED_CELLS = 1024, // more than these seldom have room for their numbers
    DARKEST_GRAY_PICTURE = 32,  // the least that a picture's brightest pixel can be
};

// These say how much of a panel's colour its greatest value gets.
#define USUAL_TINT 0.3F
#define STRONG_TINT 0.6F

// Returns the characters that the longest of a buffer's numbers needs, or 0 if its cells show none.
// A small buffer whose range is not known is read to find out.
static int digits_of(Frame *frame, int index) {
    const PlanBuffer *buffer = &frame->run->plan.buffers[index];
    Dim3 size = buffer->size;
    if (buffer->kind == PTX_OPAQUE || buffer->channels)
        return 0;
    if (plan_buffer_is_known(buffer))
        return number_range_digits(buffer->known.range);
    if (dim3_volume(size) > MOST_READ_CELLS)
        return USUAL_DIGITS;

    void *cells = memory_alloc((size_t)dim3_volume(size), (size_t)buffer->element_bytes);
    bool is_read = cells_read(frame, index, (Dim3){0}, size.x, size.y, cells);
    NumberRange range = {0};
    for (int i = 0; is_read && i < size.x * size.y; i++)
        number_range_add(&range, element_number(plan_buffer_element(buffer),
                                                plan_buffer_bits(buffer, cells, i)));
    free(cells);
    return is_read ? number_range_digits(range) : USUAL_DIGITS;
}

// Returns the name of an element's type, as C would have it.
static Text type_name(PtxShape element) {
    static const char *const reals[] = {[2] = "half", [4] = "float", [8] = "double"};
    static const char *const integers[] = {[1] = "char", [2] = "short", [4] = "int", [8] = "long"};
    switch (element.kind) {
    case PTX_REAL: return text_format("%s", reals[element.bytes]);
    case PTX_BFLOAT: return (Text){"bfloat16"};
    case PTX_BOOLEAN: return (Text){"bool"};
    case PTX_POINTER: return (Text){"pointer"};
    case PTX_UNSIGNED: return text_format("unsigned %s", integers[element.bytes]);
    default: return text_format("%s", integers[element.bytes]);
    }
}

// Returns a buffer's type, such as float[8][12] or rgb[48][64].
static Text array_type(const PlanBuffer *buffer) {
    PtxShape shape = plan_buffer_shape(buffer);
    Text text = type_name(shape);
    if (shape.is_picture) {
        text = text_format("%s", buffer->channels == 3 ? "rgb" : "rgba");
        shape.dim_count--;
    }
    for (int i = 0; i < shape.dim_count; i++)
        text_append(&text, "[%d]", shape.dims[i]);
    return text;
}

// A large matrix of bytes is taken for a grayscale picture, unless its values are all small, as
// those of labels or counts would be.
static bool looks_gray(const PlanBuffer *buffer) {
    bool is_byte_matrix = buffer->kind == PTX_UNSIGNED && buffer->element_bytes == 1 &&
                          !buffer->length && !buffer->channels;
    return is_byte_matrix && dim3_volume(buffer->size) > MOST_NUMBERED_CELLS &&
           buffer->known.range.most >= DARKEST_GRAY_PICTURE;
}

// Fits a panel's colours to the values of a buffer that is known, and notes its type.
static void fit_to_known_values(const Theme *theme, const PlanBuffer *buffer, BufferPanel *panel) {
    NumberRange range = buffer->known.range;
    panel->scale.low = range.least;
    panel->scale.high = range.most > range.least ? range.most : 1;
    // Cells that are too small for numbers show their values by colour alone, so it is stronger.
    if (dim3_volume(buffer->size) > MOST_NUMBERED_CELLS)
        panel->scale.to = theme_tint(theme, panel->color, STRONG_TINT);

    panel->is_gray = looks_gray(buffer);
    if (panel->is_gray)
        panel->scale = (PaintScale){
            .kind = SCALE_TINT,
            .high = UINT8_MAX,
            .from = RGB(0x000000),
            .to = RGB(0xffffff),
        };
    snprintf(panel->note.s, sizeof panel->note.s, "%.31s", array_type(buffer).s);
}

static BufferPanel buffer_panel(Frame *frame, int index, Color color) {
    const Plan *plan = &frame->run->plan;
    const PlanBuffer *buffer = &plan->buffers[index];
    CellArray array = {
        .name = buffer->name,
        .shape = plan_buffer_shape(buffer),
        .space = PTX_SPACE_GLOBAL,
        .size = buffer->size,
        .nth = ELEMENT_LAST_VALUE,
    };
    BufferPanel panel = {
        .area = {.buffer = index, .array = array},
        .color = color,
        .scale = {.kind = SCALE_TINT,
                  .high = 1,
                  .from = frame->theme->card,
                  .to = theme_tint(frame->theme, color, USUAL_TINT)},
        .stage = plan_is_input(plan, index) ? STAGE_INPUT : STAGE_OUTPUT,
        .digits = digits_of(frame, index),
    };
    if (plan_buffer_is_known(buffer))
        fit_to_known_values(frame->theme, buffer, &panel);
    return panel;
}

BufferLayout layout_begin(Frame *frame) {
    const Theme *theme = frame->theme;
    const Plan *plan = &frame->run->plan;
    const Color input_colors[] = {theme->blue, theme->vermilion, theme->purple};
    BufferLayout layout = {.blocks.is_hidden = true, .threads.is_hidden = true};

    int inputs = 0;
    for (int i = 0; i < plan->buffer_count; i++) {
        Color color = theme->green;
        if (plan_is_input(plan, i))
            color = plan->buffers[i].is_constant ? theme->vermilion
                                                 : input_colors[inputs++ % COUNT_OF(input_colors)];
        layout.panels[i] = buffer_panel(frame, i, color);
    }
    return layout;
}

// A grid or a block keeps its shape. One that has a single dimension is folded into rows.
static BufferPanel launch_panel(const char *name, Dim3 shape, int longest_row, int digits) {
    int count = (int)dim3_volume(shape);
    Dim3 size = shape.y * shape.z > 1
                    ? shape
                    : (Dim3){MIN(count, longest_row), DIVIDE_UP(count, longest_row), 1};
    return (BufferPanel){
        .area = {.buffer = -1,
                 .array = {.name = name, .shape = {.dims = {count}, .dim_count = 1}, .size = size}},
        .digits = digits};
}

void layout_add_blocks(const Frame *frame, BufferLayout *layout) {
    const Launch *launch = plan_main_launch(&frame->run->plan);
    int count = (int)dim3_volume(launch->grid);
    int cols = LONGEST_BLOCK_ROW;
    if (!launch->is_apart || count == 1)
        return;
    while (count / cols > cols / 4)
        cols *= 2;
    layout->blocks = launch_panel("Blocks", launch->grid, cols,
                                  count == launch->grid.x && count <= 16 ? 1 + (count > 10) : 0);
    layout->blocks.area.shows = CELLS_BLOCKS;
    snprintf(layout->blocks.note.s, sizeof layout->blocks.note.s, "%.31s",
             finding_index(cursor_thread(frame->shown).block, launch->grid).s);
    layout->blocks.heading_width =
        130 + draw_width(&frame->draw, (TextStyle){.face = FACE_TEXT, .size = 22},
                         finding_index(count - 1, launch->grid).s);
}

void layout_add_threads(const Frame *frame, BufferLayout *layout, int digits, const char *note) {
    const Launch *launch = plan_main_launch(&frame->run->plan);
    if (!launch->is_apart)
        return;
    layout->threads = launch_panel("Its threads", launch->block, WARP_SIZE, digits);
    layout->threads.area.shows = CELLS_THREADS;
    if (layout->blocks.is_hidden)
        layout->threads.area.array.name = "Threads";
    layout->threads.heading_width =
        160 + draw_width(&frame->draw, (TextStyle){.face = FACE_TEXT, .size = 22}, note);
}

void layout_add_shared(const Frame *frame, BufferLayout *layout, const SharedArray *array,
                       int buffer) {
    BufferPanel *panel = &layout->extras[layout->extra_count++];
    *panel = panel_of_region(&array->region, STAGE_SHARED,
                             buffer >= 0 ? layout->panels[buffer].color : frame->theme->blue,
                             number_range_digits(array->range));
    panel->note = (Word){"shared"};
}

void layout_arrange(Frame *frame, BufferLayout *layout, Box room, Point spare) {
    frame->settings->scene->arrange(frame, layout, room, spare);
    LaunchThread at = cursor_thread(frame->shown);
    if (layout->blocks.is_hidden && layout->threads.is_hidden)
        return;
    Dim3 block = layout->blocks.is_hidden ? (Dim3){0} : panel_cell_of(&layout->blocks, at.block);
    Dim3 thread =
        layout->threads.is_hidden ? (Dim3){0} : panel_cell_of(&layout->threads, at.thread);
    panel_focus(&layout->blocks, block, block, false);
    panel_focus(&layout->threads, thread, thread, false);
}

CardBoxes layout_arrange_with_cards(Frame *frame, BufferLayout *layout, Excerpt source,
                                    unsigned cards, float height) {
    source = source_chosen(frame, source);
    Box box = frame->content;
    Box above = box;
    CardBoxes column = {.others = frame_cut_column(
                            frame, &box, MAX(source_width(source), LEAST_CARDS_WIDTH), cards)};
    CardBoxes band = {.source = cut_bottom(&above, MAX(source_height(source) + ROW, height))};
    BufferLayout other = *layout;
    layout_arrange(frame, layout, box, (Point){0});
    bool is_alone = (cards & ~frame->from.state->hidden_cards) == 1 << CARD_SOURCE;
    if (is_alone) { // then it can have larger text
        above = frame->content;
        band.source = cut_bottom(&above, 1.25F * source_height(source));
    }
    if (box_is_empty(column.others) || !frame_shows(frame, CARD_SOURCE) ||
        band.source.h > (is_alone ? 0.6F : 0.42F) * frame->content.h)
        return column;
    cut_bottom(&above, GAP);
    layout_arrange(frame, &other, above, (Point){0});
    if (other.score <= layout->score + (is_alone ? -0.5F : 0.5F))
        return column;
    *layout = other;
    if (is_alone)
        return (CardBoxes){
            .source =
                box_inset(band.source, MAX(band.source.w - 1.5F * source_width(source), 0) / 2, 0)};
    band.others = cut_right(&band.source, 0.46F * band.source.w);
    cut_right(&band.source, GAP);
    return band;
}

BufferLayout layout_open(Frame *frame, Box room, Point spare) {
    BufferLayout layout = layout_begin(frame);
    layout_arrange(frame, &layout, room, spare);
    return layout;
}

Dim3 layout_thread_cell(const BufferLayout *layout, const Launch *launch, LaunchThread thread,
                        int nth) {
    if (!launch->is_apart)
        return launch_nth_cell(launch, thread, nth);
    return layout->threads.area.array.name ? panel_cell_of(&layout->threads, thread.thread)
                                           : (Dim3){0};
}

int layout_thread_at(const BufferLayout *layout, const Launch *launch, Dim3 cell) {
    return launch->is_apart ? (int)dim3_linear(cell, layout->threads.area.array.size)
                            : launch_thread_at(launch, cell).thread;
}

static void label_block(const void *context, Dim3 cell, CellLabel *label) {
    const BufferPanel *blocks = context;
    if (blocks->digits)
        label->text = text_value(cell.x);
}

void layout_draw_launch(Frame *frame, const BufferLayout *layout, const char *threads_note) {
    const Theme *theme = frame->theme;
    const BufferPanel *blocks = &layout->blocks;
    Box focus;
    if (!blocks->is_hidden) {
        panel_name(frame, blocks, "");
        panel_paint(frame, blocks);
        if (cells_find(&blocks->area, panel_cell_of(blocks, cursor_thread(frame->shown).block),
                       &focus))
            cells_mark(frame, &blocks->area, focus,
                       (Shape){.fill = theme_tint(theme, theme->green, 0.35F),
                               .stroke = theme->green,
                               .line = 3});
        panel_label(frame, blocks, label_block, blocks);
    }
    panel_name(frame, &layout->threads, threads_note);
    panel_paint(frame, &layout->threads);
}
