// Draws the block's shared arrays, with their names and their contents at the current step.
#include "views/patches.h"
#include "views/stepping.h"

#include <math.h>

enum {
    NAME_HEIGHT = 36,
    LEGEND_HEIGHT = 34,
    PANEL_GAP = 22,
    LARGEST_CELL = 80,
    SMALLEST_SQUARE = 3,
    LONGEST_STRETCH = 9
};
enum { FILLED = 1, ZERO_FILL, TOUCHED, TOUCHED_ZERO, READ_UNSET, SELECTED, LEVELS };

static bool is_shown(const SimRegion *region) {
    return region->space == PTX_SPACE_SHARED && region->size > 0;
}

bool stepping_has_shared(const Stepping *stepping) {
    return stepping->block->shared_bytes > 0;
}

// Makes a panel for each shared array, in the colour of the buffer that the array is copied from.
static void gather(Stepping *stepping) {
    const SimBlock *block = stepping->block;
    for (int i = 0; i < block->launch->linked->variables.count &&
                    stepping->shared_panel_count < MOST_SHARED_PANELS;
         i++) {
        const SimRegion *region = &block->variables[i];
        if (!is_shown(region))
            continue;
        int bytes = region->shape.bytes ? region->shape.bytes : 4,
            count = (int)DIVIDE_UP(region->size, (uint32_t)bytes);
        int cols = ptx_shape_cols(&region->shape) ? ptx_shape_cols(&region->shape)
                                                  : MIN(count, count >= 64 ? 32 : 16);
        int buffer = instance_buffer_of(stepping->focus->instance,
                                        replay_source_of(stepping->focus->replay, region));
        stepping->shared_panels[stepping->shared_panel_count++] = (SharedPanel){
            region,
            {{.count = cols}, {.count = DIVIDE_UP(count, cols)}, -1},
            buffer >= 0 ? stepping->layout.panels[buffer].color : stepping->frame->theme->blue,
            bytes};
    }
}

// Places arrays that are too large for square cells, such as long thin tiles, by giving each an
// equal part of the room. Returns the height used.
static float stretch(Stepping *stepping, Box room, bool is_beside) {
    float count = (float)stepping->shared_panel_count,
          width = (room.w - PANEL_GAP * (count - 1)) / count;
    float height = room.h / count;
    for (SharedPanel *shared = stepping->shared_panels;
         shared < stepping->shared_panels + stepping->shared_panel_count; shared++) {
        Box box = is_beside ? cut_left(&room, width) : cut_top(&room, height);
        cut_left(&room, is_beside ? PANEL_GAP : 0);
        cut_top(&box, NAME_HEIGHT);
        Axis *x = &shared->view.x, *y = &shared->view.y;
        Point cell = {MIN(box.w / (float)x->count, LONGEST_STRETCH),
                      MIN(box.h / (float)y->count, LONGEST_STRETCH)};
        *x = (Axis){AXIS_K, x->count, box.x, cell.x * (float)x->count, .cell = cell.x};
        *y = (Axis){AXIS_K, y->count, box.y, cell.y * (float)y->count, .cell = cell.y};
    }
    return is_beside ? room.h : height * count;
}

// Places the panels side by side or one above another, whichever makes the cells larger. Returns
// the height used.
static float place(Stepping *stepping, Box room) {
    float count = (float)stepping->shared_panel_count, cols = 0, rows = 0, most_cols = 1,
          most_rows = 1;
    for (const SharedPanel *shared = stepping->shared_panels;
         shared < stepping->shared_panels + stepping->shared_panel_count; shared++) {
        cols += (float)shared->view.x.count;
        rows += (float)shared->view.y.count;
        most_cols = MAX(most_cols, (float)shared->view.x.count);
        most_rows = MAX(most_rows, (float)shared->view.y.count);
    }
    float beside =
        MIN((room.w - PANEL_GAP * (count - 1)) / cols, (room.h - NAME_HEIGHT) / most_rows);
    float above = MIN(room.w / most_cols, (room.h - NAME_HEIGHT * count) / rows);
    if (MAX(beside, above) < SMALLEST_SQUARE && count > 0)
        return stretch(stepping, room, 2 * most_rows > most_cols);
    float cell = MIN(MAX(beside, above), LARGEST_CELL);
    float gap = beside >= above ? (room.w - cell * cols - PANEL_GAP * (count - 1)) / (count + 1)
                                : (room.w - cell * most_cols) / 2;
    Point at = {room.x + gap, room.y + NAME_HEIGHT};
    for (SharedPanel *shared = stepping->shared_panels;
         shared < stepping->shared_panels + stepping->shared_panel_count; shared++) {
        Axis *x = &shared->view.x, *y = &shared->view.y;
        *x = (Axis){AXIS_K, x->count, at.x, cell * (float)x->count, .cell = cell};
        *y = (Axis){AXIS_K, y->count, at.y, cell * (float)y->count, .cell = cell};
        at = beside >= above ? (Point){at.x + x->length + gap + PANEL_GAP, at.y}
                             : (Point){at.x, at.y + y->length + NAME_HEIGHT};
    }
    return beside >= above ? NAME_HEIGHT + cell * most_rows : NAME_HEIGHT * count + cell * rows;
}

typedef struct {
    const Stepping *stepping;
    const SharedPanel *shared;
    Patches patches;
} Drawing;

static CellLabel label_cell(const void *cell, Dim3 at, const void *context) {
    (void)cell;
    const Drawing *drawing = context;
    const SharedPanel *shared = drawing->shared;
    uint32_t offset = (uint32_t)((at.y * shared->view.x.count + at.x) * shared->cell_bytes);
    int level = patches_level(&drawing->patches, at);
    if (!level || offset + (uint32_t)shared->cell_bytes > shared->region->size)
        return (CellLabel){0};
    uint64_t bits = 0;
    memcpy(&bits, shared->region->bytes + offset, MIN((size_t)shared->cell_bytes, sizeof bits));
    bool is_unset =
        !origins_at(replay_origins(drawing->stepping->focus->replay), shared->region, offset).kind;
    return (CellLabel){is_unset ? (Word){"?"}
                                : panel_number(element_number(shared->region->shape, bits)),
                       level >= READ_UNSET ? drawing->stepping->frame->theme->card : 0};
}

// Sets the level of each cell of a shared array. Returns a mask with a bit for each level used.
static unsigned set_levels(Drawing *drawing) {
    const Stepping *stepping = drawing->stepping;
    const SimRegion *region = drawing->shared->region;
    const SharedOrigins *origins = replay_origins(stepping->focus->replay);
    unsigned used = 0;
    for (uint32_t offset = 0; offset < region->size;
         offset += (uint32_t)drawing->shared->cell_bytes) {
        Origin origin = origins_at(origins, region, offset);
        int level = origin.kind == ORIGIN_ZERO_FILL ? ZERO_FILL : origin.kind ? FILLED : 0;
        patches_set(&drawing->patches, stepping_spot(stepping, region, offset).cell, level);
        used |= 1U << level;
    }
    for (int i = 0; i < stepping->trace.touches.count; i++) {
        const Touch *touch = &stepping->trace.touches.items[i];
        if (touch->region != region || touch->is_bad)
            continue;
        bool is_zero =
            origins_at(origins, region, (uint32_t)touch->offset).kind == ORIGIN_ZERO_FILL;
        int level = touch->is_unset ? READ_UNSET
                    : is_zero       ? TOUCHED_ZERO
                    : touch->thread == stepping->selected.thread && !stepping->finding ? SELECTED
                                                                                       : TOUCHED;
        patches_set(&drawing->patches, stepping_spot(stepping, region, touch->offset).cell, level);
        used |= 1U << level;
    }
    return used;
}

static Shape zero_fill(const Theme *theme) {
    return (Shape){theme->card, .is_hatched = true};
}

static unsigned draw_shared_panel(const Stepping *stepping, const SharedPanel *shared) {
    Frame *frame = stepping->frame;
    const Theme *theme = frame->theme;
    Box box = cells_box(&shared->view);
    draw_text(&frame->draw, (Box){box.x, box.y - NAME_HEIGHT, MAX(box.w, 60), NAME_HEIGHT - 4},
              (Type){FACE_MONO_STRONG, 26, shared->color}, shared->region->name);
    layout_blank(frame, &shared->view, theme->card);
    Drawing drawing = {stepping, shared, patches_open(&shared->view)};
    unsigned used = set_levels(&drawing);
    const Shape shapes[LEVELS] = {{0},
                                  {theme_tint(theme, shared->color, 0.2F)},
                                  zero_fill(theme),
                                  {theme_tint(theme, shared->color, 0.42F)},
                                  zero_fill(theme),
                                  {theme->ink},
                                  {shared->color}};
    patches_fill(frame, &drawing.patches, shapes);
    patches_outline(frame, &drawing.patches, TOUCHED, shared->color, 4);
    cells_label(frame, &shared->view, label_cell, &drawing);
    patches_close(&drawing.patches);
    return used;
}

void stepping_draw_shared(Stepping *stepping) {
    Frame *frame = stepping->frame;
    Box spare = stepping->layout.spare;
    Text heading = text_format("Shared memory of %s", stepping_block_name(stepping).s);
    bool fits =
        draw_width(&frame->draw, (Type){FACE_STRONG, SIZE_SMALL}, heading.s) <= spare.w - 44;
    gather(stepping);
    float around = CARD_EXTRA + LEGEND_HEIGHT + 10;
    float height = around + place(stepping, (Box){0, 0, spare.w - 44, spare.h - around});
    Box inside = widget_card(&frame->draw, box_inset(spare, 0, (spare.h - height) / 2),
                             fits ? heading.s : "Shared memory");
    Box legend = cut_bottom(&inside, LEGEND_HEIGHT);
    cut_bottom(&inside, 10);
    place(stepping, inside);
    unsigned used = 0;
    for (int i = 0; i < stepping->shared_panel_count; i++)
        used |= draw_shared_panel(stepping, &stepping->shared_panels[i]);
    if (used & 1U << READ_UNSET)
        widget_swatch(&frame->draw, &legend, (Shape){frame->theme->ink}, "read, never written");
    if (!(used & (1U | 1U << ZERO_FILL)))
        widget_swatch(&frame->draw, &legend,
                      (Shape){theme_tint(frame->theme, stepping->shared_panels[0].color, 0.2F)},
                      "all written");
    if (used & 1U << ZERO_FILL)
        widget_swatch(&frame->draw, &legend, widget_hatch(frame->theme), "zero fill");
    if (used & 1U)
        widget_swatch(&frame->draw, &legend, (Shape){frame->theme->card, frame->theme->hatch, 1.5F},
                      "not written");
}
