// Usually each thread is drawn on the output's cell that it writes. If a launch's threads have no
// such cells, they are drawn *apart*: one panel has a cell for each block, and another has a cell
// for each thread of the selected block.
//
// The blocks and the threads are treated as arrays that have no buffer, so that they are packed,
// painted and clicked on as any other panel is. A grid or a block of two or three dimensions keeps
// its shape. One of a single dimension is folded into rows, and for threads a row is a warp.
#include "ui/views/launch_panels.h"

#include "analysis/hazards/finding.h"
#include "ui/state/cursor.h"
#include "ui/views/panel.h"

enum {
    USUAL_BLOCK_ROW = 64,
    LEAST_COLS_PER_ROW = 4, // A folded grid is at least this many times as wide as it is high.
    MOST_NUMBERED_BLOCKS = 16,
};

// The room in each heading before its note.
enum { BLOCKS_NAME_WIDTH = 130, THREADS_NAME_WIDTH = 160 };

// Describes the panel for a grid or for a block.
static BufferPanel launch_panel(const char *name, Dim3 shape, int longest_row, int digits) {
    int count = (int)dim3_volume(shape);
    CellArray array = {.name = name, .shape = {.dims = {count}, .dim_count = 1}, .size = shape};
    if (shape.y * shape.z <= 1)
        array.size = (Dim3){MIN(count, longest_row), DIVIDE_UP(count, longest_row), 1};
    return (BufferPanel){
        .area = {.buffer = -1, .array = array},
        .stage = STAGE_LAUNCH,
        .digits = digits,
    };
}

static int longest_block_row(int blocks) {
    int cols = USUAL_BLOCK_ROW;
    while (blocks / cols > cols / LEAST_COLS_PER_ROW)
        cols *= 2;
    return cols;
}

// Returns the digits of the last block's number. Only a short row of blocks shows numbers, and for
// any other grid this returns 0.
static int block_digits(Dim3 grid) {
    if (dim3_volume(grid) != grid.x || grid.x > MOST_NUMBERED_BLOCKS)
        return 0;
    return (int)strlen(text_value(grid.x - 1).s);
}

static float note_width(const Frame *frame, const char *note) {
    return draw_width(&frame->draw, widget_note_style(frame->theme), note);
}

// Adds the panel of blocks, if the threads are drawn apart and there are several blocks.
void layout_add_blocks(const Frame *frame, BufferLayout *layout) {
    const Launch *launch = plan_main_launch(&frame->run->plan);
    Dim3 grid = launch->grid;
    int count = (int)dim3_volume(grid);
    if (!launch->is_apart || count == 1)
        return;

    BufferPanel *blocks = &layout->blocks;
    *blocks = launch_panel("Blocks", grid, longest_block_row(count), block_digits(grid));
    blocks->area.shows = CELLS_BLOCKS;

    // The note names the selected block. The heading has room for the last block's name, so that
    // the layout does not change with the selection.
    panel_set_note(blocks, finding_index(cursor_thread(frame->shown).block, grid).s);
    blocks->heading_width = BLOCKS_NAME_WIDTH + note_width(frame, finding_index(count - 1, grid).s);
}

// Adds the panel of threads, if they are drawn apart. `digits` is the length of the values that
// they will show, and `note` is the text that their heading needs room for.
void layout_add_threads(const Frame *frame, BufferLayout *layout, int digits, const char *note) {
    const Launch *launch = plan_main_launch(&frame->run->plan);
    if (!launch->is_apart)
        return;

    const char *name = layout->blocks.is_hidden ? "Threads" : "Its threads";
    layout->threads = launch_panel(name, launch->block, WARP_SIZE, digits);
    layout->threads.area.shows = CELLS_THREADS;
    layout->threads.heading_width = THREADS_NAME_WIDTH + note_width(frame, note);
}

static void label_block(const void *context, Dim3 cell, CellLabel *label) {
    const BufferPanel *blocks = context;
    if (blocks->digits)
        label->text = text_value(cell.x);
}

static void mark_selected_block(Frame *frame, const BufferPanel *blocks) {
    const Theme *theme = frame->theme;
    Dim3 cell = panel_cell_of(blocks, cursor_thread(frame->shown).block);
    Shape mark = {
        .fill = theme_tint(theme, theme->green, 0.35F), .stroke = theme->green, .line = 3};
    Box box;
    if (cells_find(&blocks->area, cell, &box))
        cells_mark(frame, &blocks->area, box, mark);
}

// Draws the blocks, and the heading and empty cells for the threads.
void layout_draw_launch(Frame *frame, const BufferLayout *layout, const char *threads_note) {
    const BufferPanel *blocks = &layout->blocks;
    if (!blocks->is_hidden) {
        panel_name(frame, blocks, "");
        panel_paint(frame, blocks);
        mark_selected_block(frame, blocks);
        panel_label(frame, blocks, label_block, blocks);
    }
    panel_name(frame, &layout->threads, threads_note);
    panel_paint(frame, &layout->threads);
}

// Returns the panel in which each thread has a cell: the output, unless they are drawn apart.
const BufferPanel *layout_threads(const Frame *frame, const BufferLayout *layout) {
    const Plan *plan = &frame->run->plan;
    return plan_main_launch(plan)->is_apart ? &layout->threads : &layout->panels[plan_output(plan)];
}

// Returns a thread's `nth` cell in that panel. A thread that writes several outputs has several.
Dim3 layout_thread_cell(const BufferLayout *layout, const Launch *launch, LaunchThread thread,
                        int nth) {
    if (!launch->is_apart)
        return launch_nth_cell(launch, thread, nth);
    bool has_threads_panel = layout->threads.area.array.name;
    return has_threads_panel ? panel_cell_of(&layout->threads, thread.thread) : (Dim3){0};
}

// Returns the number, in its block, of the thread that a cell of that panel belongs to.
int layout_thread_at(const BufferLayout *layout, const Launch *launch, Dim3 cell) {
    if (!launch->is_apart)
        return launch_thread_at(launch, cell).thread;
    return (int)dim3_linear(cell, layout->threads.area.array.size);
}
