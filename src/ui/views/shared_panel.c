// Draws the block's shared arrays, with their contents at the current step.
#include "ui/views/patches.h"
#include "ui/views/stepping.h"

enum { STALE = 1, FILLED, ZERO_FILL, TOUCHED, TOUCHED_ZERO, READ_UNSET, SELECTED, LEVELS };

void stepping_add_shared(Stepping *stepping) {
    const Replay *replay = stepping->focus->replay;
    for (int i = 0; i < replay_shared(replay)->count; i++) {
        layout_add_shared(
            stepping->frame, &stepping->layout, &replay_shared(replay)->list[i],
            instance_buffer_of(stepping->focus->instance, replay_source_of(replay, i)));
    }
}

typedef struct {
    const Stepping *stepping;
    const BufferPanel *panel;
    const SimRegion *region;
    bool is_tile; // it is only ever filled with copies
    Patches patches;
} Drawing;

static Origin origin_of(const Drawing *drawing, int64_t index) {
    return origins_at(replay_origins(drawing->stepping->focus->replay), drawing->region,
                      (uint32_t)(index * drawing->region->shape.bytes));
}

static void relabel(const void *context, Dim3 cell, CellLabel *label) {
    const Drawing *drawing = context;
    const Theme *theme = drawing->stepping->frame->theme;
    PtxShape shape = drawing->region->shape;
    int64_t index = cells_index(&drawing->panel->area, cell);
    int level = patches_level(&drawing->patches, cell);
    if (!level || index < 0)
        return;
    uint64_t bits = 0;
    memcpy(&bits, drawing->region->bytes + index * shape.bytes, (size_t)shape.bytes);
    Color color = level >= READ_UNSET ? theme->card : level == STALE ? theme->hatch : 0;
    *label = origin_of(drawing, index).kind ? label_element(shape, bits, color)
                                            : (CellLabel){.text = {"?"}, .color = color};
}

// Sets the level of each cell, and counts the cells at each level. While a tile is being filled
// again, the cells that still have their last values are stale.
static void set_levels(Drawing *drawing, int counts[LEVELS]) {
    const Stepping *stepping = drawing->stepping;
    int count = ptx_shape_count(&drawing->region->shape);
    int now = replay_origins(stepping->focus->replay)->barriers;
    bool is_being_filled = false;
    for (int i = 0; i < count && drawing->is_tile; i++)
        is_being_filled |= origin_of(drawing, i).kind && origin_of(drawing, i).barriers == now;
    for (int i = 0; i < count; i++) {
        Origin origin = origin_of(drawing, i);
        int level = !origin.kind                               ? 0
                    : is_being_filled && origin.barriers < now ? STALE
                    : origin.kind == ORIGIN_ZERO_FILL          ? ZERO_FILL
                                                               : FILLED;
        patches_set(&drawing->patches, panel_cell_of(drawing->panel, i), level);
        counts[level]++;
    }
    for (const TracedAccess *touch = stepping->trace.accesses.items;
         touch < stepping->trace.accesses.items + stepping->trace.accesses.count; touch++) {
        if (touch->region != drawing->region || touch->is_bad)
            continue;
        int64_t index = touch->offset / drawing->region->shape.bytes;
        int level = touch->is_unset                                      ? READ_UNSET
                    : origin_of(drawing, index).kind == ORIGIN_ZERO_FILL ? TOUCHED_ZERO
                    : touch->thread == stepping->selected.thread && !stepping->finding ? SELECTED
                                                                                       : TOUCHED;
        patches_set(&drawing->patches, panel_cell_of(drawing->panel, index), level);
        counts[level]++;
    }
}

// The note begins with "shared" if the heading has room for that.
static Text note_of(const Frame *frame, const BufferPanel *panel, const int counts[LEVELS]) {
    int written = counts[FILLED] + counts[ZERO_FILL];
    int all = written + counts[STALE] + counts[0];
    Text state = counts[READ_UNSET] ? text_format("? is unset")
                 : written < all
                     ? text_format("%s of %s %s", text_count((uint64_t)written).s,
                                   text_count((uint64_t)all).s, counts[STALE] ? "new" : "set")
                     : text_format("%s", counts[ZERO_FILL] ? "hatch: zero fill" : "");
    Text full = text_format("shared%s%s", *state.s ? "; " : "", state.s);
    float room = panel->heading_width - 16 -
                 draw_width(&frame->draw, panel_name_type(panel), panel->area.array.name);
    return draw_width(&frame->draw, (TextStyle){.face = FACE_TEXT, .size = 22}, full.s) <= room
               ? full
               : state;
}

void stepping_draw_shared(const Stepping *stepping, int index) {
    Frame *frame = stepping->frame;
    const Theme *theme = frame->theme;
    const Replay *replay = stepping->focus->replay;
    const BufferPanel *panel = &stepping->layout.extras[index];
    const Shape zero_fill = {.fill = theme->card, .is_hatched = true};
    const Shape shapes[LEVELS] = {[FILLED] = {.fill = theme_tint(theme, panel->color, 0.2F)},
                                  zero_fill,
                                  {.fill = theme_tint(theme, panel->color, 0.42F)},
                                  zero_fill,
                                  {.fill = theme->ink},
                                  {.fill = panel->color}};
    BufferPanel part;
    for (int pass = 0; panel_pass(frame, panel, pass, &part); pass++) {
        Drawing drawing = {
            .stepping = stepping,
            .panel = &part,
            .region = &replay_shared(replay)->list[index].region,
            .is_tile = replay_source_of(replay, index),
            .patches = patches_open(&part.area),
        };
        int counts[LEVELS] = {0};
        set_levels(&drawing, counts);
        if (pass == 0)
            panel_name(frame, panel, note_of(frame, panel, counts).s);
        panel_paint(frame, &part);
        patches_fill(frame, &drawing.patches, shapes);
        patches_outline(frame, &drawing.patches, TOUCHED, panel->color, 4);
        panel_label(frame, &part, relabel, &drawing);
        patches_close(&drawing.patches);
    }
}
