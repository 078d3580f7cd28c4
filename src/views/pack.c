// Lays out a launch's blocks, threads and buffers in rows, as large as they fit.
#include "state/cursor.h"
#include "views/layout.h"

enum {
    LARGEST_CELL = 64,
    ROOMY_CELL = 40,
    NUMBERED_CELL = 26,
    THINNEST = 24,
    NARROWEST = 110,
    ACROSS_GAP = 28,
    DOWN_GAP = 8
};
enum {
    STRIP_HEIGHT = 34,
    TALLEST_THREADS = 170,
    MOST_ITEMS = PLAN_MOST_BUFFERS + 3,
    SQUEEZES = 90
};

typedef struct {
    CellView *view; // NULL for the spare box
    Dim3 size;      // in cells
    float least_width;
    Point cell;
    Box box; // includes the heading
} Item;

// Returns a cell's size after shrinking by `squeeze`, from 0 to 1. Large cells shrink first, then
// cells that are too small for numbers anyway, and then all cells.
static float squeezed(float cell, float squeeze) {
    float first = MIN(3 * squeeze, 1), second = CLAMP(3 * squeeze - 1, 0, 1),
          third = MAX(3 * squeeze - 2, 0);
    cell = cell >= NUMBERED_CELL ? MIN(cell, LARGEST_CELL + (NUMBERED_CELL - LARGEST_CELL) * first)
                                 : cell * (1 - 0.7F * second);
    return cell * (1 - 0.9F * third);
}

static void size_item(Item *item, Box room, Point spare, float squeeze) {
    float cols = (float)item->size.x, rows = (float)item->size.y;
    if (!item->view) {
        item->box = (Box){0, 0, spare.x, spare.y};
        return;
    }
    float cell = squeezed(MIN(room.w / cols, (room.h - PANEL_HEADING) / rows), squeeze);
    if (item->size.y == 1) // a single row takes little height, so its cells can stay large
        cell = MAX(cell, MIN(room.w / cols, ROOMY_CELL));
    item->cell = (Point){MAX(cell, THINNEST / cols), MAX(cell, THINNEST / rows)};
    if (item->view->shows == CELLS_BLOCKS)
        item->cell = (Point){MIN(room.w / cols, LARGEST_CELL), STRIP_HEIGHT};
    if (item->view->shows == CELLS_THREADS)
        item->cell = (Point){room.w / WARP_SIZE, MIN(room.w / WARP_SIZE, TALLEST_THREADS / rows)};
    float width = item->view->shows == CELLS_BUFFER
                      ? MAX(item->cell.x * cols, CLAMP(item->least_width, NARROWEST, room.w))
                      : room.w;
    item->box = (Box){0, 0, width, item->cell.y * rows + PANEL_HEADING};
}

// Places the items from left to right, wrapping into rows. Returns the height used.
static float flow(Item *items, int count, Box room) {
    float x = 0, y = 0, tallest = 0;
    for (Item *item = items; item < items + count; item++) {
        if (x > 0 && x + item->box.w > room.w + 0.5F) {
            y += tallest + DOWN_GAP;
            x = tallest = 0;
        }
        item->box.x = room.x + x;
        item->box.y = room.y + y;
        x += item->box.w + ACROSS_GAP;
        tallest = MAX(tallest, item->box.h);
    }
    return y + tallest;
}

static Axis axis_of(const Frame *frame, const Item *item, bool across) {
    int count = across ? item->size.x : item->size.y;
    float cell = across ? item->cell.x : item->cell.y, length = cell * (float)count;
    Axis axis = item->view->shows == CELLS_BUFFER
                    ? axis_make(frame, across ? AXIS_X : AXIS_Y, count, cell, 0, length)
                    : (Axis){AXIS_K, count, 0, length, item->box.w, cell};
    axis.start = across ? item->box.x : item->box.y + PANEL_HEADING;
    return axis;
}

static int list_items(Frame *frame, BufferLayout *layout, Point spare, Item *items) {
    const Theme *theme = frame->theme;
    const Plan *plan = &frame->run->plan;
    const Launch *launch = plan_main_launch(plan);
    int count = 0;
    layout->blocks = (CellView){.buffer = -1, .shows = CELLS_BLOCKS};
    layout->threads =
        (CellView){.buffer = -1, .layer = cursor_cell(frame->view).z, .shows = CELLS_THREADS};
    if (layout->wants_blocks)
        items[count++] = (Item){&layout->blocks, {(int)dim3_volume(launch->grid), 1}};
    if (layout->wants_threads)
        items[count++] = (Item){&layout->threads, launch_patch(launch)};
    if (spare.x > 0)
        items[count++] = (Item){0};
    for (int i = 0; i < plan->buffer_count; i++) {
        Color color = plan->buffers[i].writer >= plan_main_index(plan) ? theme->green
                      : i                                              ? theme->vermilion
                                                                       : theme->blue;
        layout->panels[i] = (BufferPanel){
            {.buffer = i}, color, {SCALE_TINT, 0, 1, theme->card, theme_tint(theme, color, 0.3F)}};
        items[count++] = (Item){&layout->panels[i].view,
                                i == plan_output(plan) && !launch->is_apart ? launch_extent(launch)
                                                                            : plan->buffers[i].size,
                                layout->least_widths[i]};
    }
    return count;
}

void layout_pack(Frame *frame, BufferLayout *layout, Box room, Point spare) {
    Item items[MOST_ITEMS];
    int count = list_items(frame, layout, spare, items);
    float height = room.h + 1;
    for (int squeeze = 0; squeeze <= SQUEEZES && height > room.h; squeeze++) {
        for (int i = 0; i < count; i++)
            size_item(&items[i], room, spare, (float)squeeze / SQUEEZES);
        height = flow(items, count, room);
    }
    for (Item *item = items; item < items + count; item++) {
        item->box.y += MAX(room.h - height, 0) / 2;
        if (!item->view) {
            layout->spare = item->box;
            continue;
        }
        item->view->x = axis_of(frame, item, true);
        item->view->y = axis_of(frame, item, false);
        if (item->view->buffer >= 0)
            layout->panels[item->view->buffer].heading_width = item->box.w;
    }
}
