// Lays out the three matrices of a product, so that a row of A and a column of B meet in C.
#include "ui/views/layout.h"

enum { A, B, C };
enum { MATRIX_GAP = 28, ROWS_GAP = PANEL_HEADING + 8, THINNEST = 40, LARGEST_CELL = 100 };
enum { CORNER_WIDTH = 400, CORNER_HEIGHT = 290, LAUNCH_HEIGHT = 170 };

// Returns the cell size at which two axes, of `first` and `second` cells, fit in `room` together. A
// short axis keeps its minimum length, which leaves less room for the other.
static double fit_pair(float room, int first, float least, int second) {
    return MIN(MIN(room / (float)(first + second), (room - THINNEST) / (float)first),
               (room - MAX(least, THINNEST)) / (float)second);
}

static Axis fixed_axis(const Frame *frame, AxisId id, int count, double fit) {
    return axis_make(frame, id, count, fit, THINNEST, MAX((float)(count * fit), THINNEST));
}

// Returns the corner that the extras need: side by side with their numbers, if they are small.
static Point corner_for(const BufferLayout *layout, Box room) {
    Point need = {0};
    for (const BufferPanel *panel = layout->extras; panel < layout->extras + layout->extra_count;
         panel++) {
        Dim3 size = panel->area.array.size;
        need.x += MAX(label_width(MIN(panel->digits, 3)), LABEL_HEIGHT + 1) * (float)size.x + 30;
        need.y = MAX(need.y, (float)((LABEL_HEIGHT + 1) * size.y + PANEL_HEADING));
    }
    Point usual = {MIN(CORNER_WIDTH, 0.5F * room.w), MIN(CORNER_HEIGHT, 0.4F * room.h)};
    return need.x <= 0.6F * room.w && need.y <= 0.5F * room.h
               ? (Point){MAX(usual.x, need.x), MAX(0.7F * usual.y, need.y) + 16}
               : usual;
}

void layout_product(Frame *frame, BufferLayout *layout, Box room, Point spare, const int abc[3]) {
    const Plan *plan = &frame->run->plan;
    BufferPanel *others[LAYOUT_MOST_EXTRAS] = {&layout->blocks, &layout->threads};
    if (!layout->blocks.is_hidden || !layout->threads.is_hidden)
        layout_pack_panels(frame, others, 2, cut_top(&room, LAUNCH_HEIGHT));
    for (int i = 0; i < layout->extra_count; i++)
        others[i] = &layout->extras[i];
    Dim3 size = plan->buffers[abc[C]].size;
    Dim3 extent = plan_main_launch(plan)->is_apart ? size : settings_extent(frame->settings);
    int k = plan->buffers[abc[A]].size.x;
    // In a wide room, the matrices leave a whole side for the extras.
    float side =
        room.w - 3 * MATRIX_GAP -
        (room.h - PANEL_HEADING - ROWS_GAP) * (float)(k + extent.x) / (float)(k + extent.y);
    bool has_side = layout->extra_count && side > 0.42F * room.w;
    if (has_side)
        layout_pack_panels(frame, others, layout->extra_count,
                           cut_left(&room, MIN(side, 0.62F * room.w)));
    else if (layout->extra_count)
        spare = corner_for(layout, room);
    double across = fit_pair(room.w - MATRIX_GAP, k, spare.x, extent.x);
    double down = MIN(MIN(across, LARGEST_CELL), fit_pair(room.h - PANEL_HEADING - ROWS_GAP, k,
                                                          spare.y - PANEL_HEADING, extent.y));
    // Cells are square, unless a little more width makes room for their numbers.
    double need = label_width(MIN(layout->panels[abc[C]].digits, 4));
    across = down >= LABEL_HEIGHT && down < need ? MIN(across, need) : down;
    Axis cols = fixed_axis(frame, AXIS_X, extent.x, across);
    Axis rows = fixed_axis(frame, AXIS_Y, extent.y, down);
    Axis k_across = fixed_axis(frame, AXIS_K, k, across);
    Axis k_down = fixed_axis(frame, AXIS_K, k, down);
    Box corner = {.w = MAX(k_across.length, spare.x),
                  .h = MAX(k_down.length + PANEL_HEADING, spare.y)};
    corner.x = room.x + (room.w - corner.w - MATRIX_GAP - cols.length) / 2;
    corner.y = room.y + (room.h - corner.h - ROWS_GAP - rows.length) / 2;
    k_across.start = box_right(corner) - k_across.length;
    cols.start = box_right(corner) + MATRIX_GAP;
    k_down.start = box_bottom(corner) - k_down.length;
    rows.start = box_bottom(corner) + ROWS_GAP;
    const Axis axes[][2] = {
        {k_across, axis_shorten(rows, size.y)}, {axis_shorten(cols, size.x), k_down}, {cols, rows}};
    for (int i = A; i <= C; i++) {
        BufferPanel *panel = &layout->panels[abc[i]];
        panel->area.x = axes[i][0];
        panel->area.y = axes[i][1];
        panel->heading_width = i == A ? 0 : box_right(room) - cols.start;
    }
    BufferPanel *a = &layout->panels[abc[A]];
    float name = draw_width(&frame->draw, panel_name_type(a), a->area.array.name) + 2;
    a->gutter = MIN(MAX(name - k_across.length, 0), k_across.start - room.x); // for a long name
    a->heading_width = k_across.length + a->gutter + MATRIX_GAP - 6;
    layout->spare = corner;
    corner.w += corner.x - room.x;
    corner.x = room.x;
    if (layout->extra_count && !has_side)
        layout_pack_panels(frame, others, layout->extra_count, corner);
}
