// Lays out arrays in the order of the data's flow, in rows or in columns, as large as they fit.
//
// Each array has a level, from 0 to 1. At 0, a small array has just the room for its numbers, and a
// large one is a thumbnail. All the levels rise together as far as they can, and then one by one.
// If even level 0 does not fit, the largest arrays give up their numbers.
#include "ui/views/layout.h"

#include <math.h>

enum {
    LARGEST_CELL = 88,
    THINNEST = 24,
    SMALLEST_PICTURE = 130,
    ACROSS_GAP = 30,
    DOWN_GAP = 10,
    LAYER_GAP = 10,
    MOST_LAYERS = 8,
    MOST_NUMBERED = 1024, // cells
    ALWAYS_NUMBERED = 64,
    MOST_ITEMS = PLAN_MOST_BUFFERS + LAYOUT_MOST_EXTRAS + 3,
    HALVINGS = 6
};

typedef struct {
    BufferPanel *panel; // NULL for the spare box
    Stage stage;
    Dim3 size; // in cells, with the layers that are shown
    float name_width, heading_width;
    bool is_numbered, magnifies;
    bool is_tight; // it has given up its indices, and some room around its numbers
    int digits, layer_cols;
    float level;
    // These follow from the above:
    Point cell;
    float gutter, top, strip;
    Box box; // with the heading, from the corner of the room
} Item;

typedef struct {
    Item items[MOST_ITEMS];
    int count;
    Point room, spare;
    float stage_gap;
    bool in_columns;
    unsigned breaks; // a bit for each stage that begins a new row or column
    float shrink;    // of the arrays that have no numbers, if nothing else helps
    Point used;
    float score; // of the best choice: higher is better
    int wraps;   // how many times a row or column ended because it was full
} Packing;

static bool is_vector(const Item *item) {
    return item->panel->area.array.shape.dim_count == 1 && item->stage != STAGE_LAUNCH;
}

static float between(float from, float to, float part) {
    return from + (to - from) * part;
}

static Point cell_of(const Packing *packing, const Item *item, Point cells, Point room) {
    float fit = MIN(room.x / cells.x, room.y / cells.y);
    if (item->is_numbered) {
        float largest = item->panel->area.shows == CELLS_BLOCKS ? 36.0F
                        : item->stage == STAGE_LAUNCH           ? 46.0F
                                                                : LARGEST_CELL;
        float side = between(LABEL_HEIGHT + 1, CLAMP(fit, LABEL_HEIGHT + 1, largest), item->level);
        float narrowest =
            label_width(item->digits) + (float)(!item->is_tight                             ? 4
                                                : dim3_volume(item->size) > ALWAYS_NUMBERED ? 2
                                                                                            : 0);
        return (Point){
            MAX(MIN(MAX(side, narrowest * between(1, 1.3F, item->level)), room.x / cells.x),
                narrowest),
            side};
    }
    if (item->stage == STAGE_LAUNCH) // these only say where the focus is
        fit = MIN(MIN(fit, 30), (item->panel->area.shows == CELLS_BLOCKS ? 96 : 190) / cells.y);
    float least = MIN(fit, SMALLEST_PICTURE / sqrtf(cells.x * cells.y) /
                               (item->stage == STAGE_LAUNCH ? 1.6F : 1));
    float cell = packing->shrink * between(least, MIN(fit, LARGEST_CELL), item->level);
    return (Point){MAX(cell, THINNEST / cells.x), MAX(cell, THINNEST / cells.y)};
}

static void size_item(const Packing *packing, Item *item) {
    if (!item->panel) {
        item->box = (Box){0, 0, packing->spare.x, packing->spare.y};
        return;
    }
    Dim3 size = item->size;
    int layer_rows = DIVIDE_UP(size.z, item->layer_cols);
    bool has_indices =
             item->is_numbered && !item->is_tight && is_vector(item) && dim3_volume(size) > 1,
         has_layers = item->panel->area.array.size.z > 1;
    item->top = has_layers || (has_indices && size.y == 1) ? PANEL_INDICES : 0;
    item->gutter = has_indices && size.y > 1
                       ? 8 + label_width((int)strlen(text_value(size.x * (size.y - 1)).s))
                       : 0;
    item->strip = item->magnifies && !item->is_numbered && is_vector(item) ? PANEL_LENS_STRIP : 0;
    Point around = {item->gutter + LAYER_GAP * (float)(item->layer_cols - 1),
                    PANEL_HEADING + item->top * (float)layer_rows + item->strip};
    Point cells = {(float)(size.x * item->layer_cols), (float)(size.y * layer_rows)};
    item->cell =
        cell_of(packing, item, cells,
                (Point){packing->room.x - around.x, MAX(packing->room.y - around.y, THINNEST)});
    float heading = packing->shrink < 1 ? item->name_width : item->heading_width;
    item->box = (Box){0, 0, MAX(item->cell.x * cells.x + around.x, MIN(heading, packing->room.x)),
                      item->cell.y * cells.y + around.y};
}

static float *along(Packing *packing, Point *point, bool is_across) {
    return is_across == packing->in_columns ? &point->x : &point->y;
}

static float gap_before(const Packing *packing, const Item *item, bool is_sideways) {
    bool is_new_stage = item->stage != item[-1].stage && item[-1].stage != STAGE_LAUNCH;
    return is_sideways ? MAX(ACROSS_GAP, is_new_stage ? packing->stage_gap : 0)
                       : MAX(DOWN_GAP, is_new_stage ? 0.3F * packing->stage_gap : 0);
}

// Places the items one after another in rows or columns. Returns whether they fit.
static bool place(Packing *packing) {
    Point at = {0};
    packing->used = (Point){0};
    packing->wraps = 0;
    for (Item *item = packing->items; item < packing->items + packing->count; item++) {
        size_item(packing, item);
        Point size = {item->box.w, item->box.h};
        if (item > packing->items) {
            *along(packing, &at, false) += gap_before(packing, item, !packing->in_columns);
            bool is_break = item->stage != item[-1].stage && packing->breaks >> item->stage & 1,
                 is_full = *along(packing, &at, false) + *along(packing, &size, false) >
                           *along(packing, &packing->room, false) + 0.5F;
            packing->wraps += is_full && !is_break;
            if (is_break || is_full) {
                *along(packing, &at, false) = 0;
                *along(packing, &at, true) = *along(packing, &packing->used, true) +
                                             gap_before(packing, item, packing->in_columns);
            }
        }
        item->box.x = at.x;
        item->box.y = at.y;
        packing->used = (Point){MAX(packing->used.x, box_right(item->box)),
                                MAX(packing->used.y, box_bottom(item->box))};
        *along(packing, &at, false) += *along(packing, &size, false);
    }
    return packing->used.x <= packing->room.x + 0.5F && packing->used.y <= packing->room.y + 0.5F;
}

// Arrays of one size keep one scale.
static bool are_alike(const Item *a, const Item *b) {
    return a->panel && b->panel &&
           dim3_equal(a->panel->area.array.size, b->panel->area.array.size) &&
           a->is_numbered == b->is_numbered &&
           (a->stage == STAGE_LAUNCH) == (b->stage == STAGE_LAUNCH) &&
           (a->stage == STAGE_SHARED) == (b->stage == STAGE_SHARED);
}

// Raises the level of the items that are like one, or of all, as far as they fit with no new wrap.
static void raise_levels(Packing *packing, const Item *like, float most) {
    float low = like ? like->level : 0;
    float high = most;
    int wraps = packing->wraps;
    for (int i = 0; i <= HALVINGS + 1; i++) {
        float level = i == 0 ? high : i > HALVINGS ? low : (low + high) / 2;
        for (Item *item = packing->items; item < packing->items + packing->count; item++)
            item->level = !like || are_alike(item, like) ? level : item->level;
        bool fits = place(packing) && (!like || packing->wraps <= wraps);
        if (fits && i == 0)
            return;
        *(fits ? &low : &high) = level;
    }
}

// Takes the numbers from the array that can best spare them, or else shortens them. False if there
// is nothing left to take.
static bool give_up_numbers(Packing *packing) {
    Item *largest = NULL;
    int64_t most = 0;
    for (Item *item = packing->items; item < packing->items + packing->count; item++) {
        int64_t cells = dim3_volume(item->size);
        int64_t claim = item->stage == STAGE_LAUNCH   ? 4 * cells + ALWAYS_NUMBERED
                        : cells <= ALWAYS_NUMBERED    ? cells
                        : item->stage == STAGE_SHARED ? cells / 4 + ALWAYS_NUMBERED
                                                      : cells;
        if (item->is_numbered && item->digits > 3 && claim <= ALWAYS_NUMBERED)
            claim = ALWAYS_NUMBERED + 1;
        if (item->is_numbered && claim > most) {
            largest = item;
            most = claim;
        }
    }
    Item chosen = largest ? *largest : (Item){0};
    if (largest && largest->digits > (dim3_volume(largest->size) > ALWAYS_NUMBERED ? 4 : 3))
        largest->digits--;
    else if (largest && (is_vector(largest) || most <= ALWAYS_NUMBERED + 1) && !largest->is_tight)
        largest->is_tight = true;
    else if (largest && most <= ALWAYS_NUMBERED && packing->shrink > 0.5F)
        packing->shrink -= 0.25F;
    else if (largest)
        for (Item *item = packing->items; item < packing->items + packing->count; item++)
            item->is_numbered &= !are_alike(item, &chosen);
    return largest;
}

static float score_of(const Packing *packing) {
    float score = 40 * logf(packing->shrink) - 0.35F * (float)packing->wraps;
    for (const Item *item = packing->items; item < packing->items + packing->count; item++) {
        if (!item->panel)
            continue;
        float weight = item->stage == STAGE_LAUNCH ? 0.3F : item->stage == STAGE_SHARED ? 1.3F : 1;
        bool is_small = dim3_volume(item->size) <= ALWAYS_NUMBERED && item->stage != STAGE_LAUNCH;
        score += weight * (2 * logf(MIN(item->cell.y, 56)) +
                           (item->is_numbered ? (is_small ? 30.0F : 2.0F) +
                                                    0.3F * (float)(item->digits - item->is_tight)
                                              : 0));
        // It is easier to follow if each stage has a row or a column of its own, or all are in one.
        if (item > packing->items && item->stage != item[-1].stage &&
            item[-1].stage != STAGE_LAUNCH &&
            packing->in_columns == (item->box.x > item[-1].box.x + 1) &&
            (packing->breaks >> item->stage & 1))
            score += packing->stage_gap > 0 ? 0.9F : 0.3F;
    }
    return score;
}

static void fit(Packing *packing) {
    while (!place(packing) && (give_up_numbers(packing) || (packing->shrink *= 0.85F) > 0.05F)) {
    }
    raise_levels(packing, NULL, 1);
    float common = packing->items->level;
    for (int pass = 0; pass < 3; pass++)
        for (const Item *item = packing->items; item < packing->items + packing->count; item++) {
            int own = item->stage == STAGE_SHARED ? 0 : item->stage == STAGE_LAUNCH ? 2 : 1;
            if (item->panel && own == pass && item->level == common && common < 1)
                raise_levels(packing, item, item->is_numbered ? MIN(common + 0.45F, 1) : 1);
        }
}

// Tries rows and columns, with and without a break before each stage, and layers in one row or two.
static void choose(Packing *packing) {
    Packing best = *packing;
    float best_score = -INFINITY;
    unsigned stages = 0;
    bool has_layers = false;
    for (int i = 1; i < packing->count; i++)
        stages |= (unsigned)(packing->items[i].stage != packing->items[i - 1].stage)
                  << packing->items[i].stage;
    for (int i = 0; i < packing->count; i++)
        has_layers |= packing->items[i].size.z > 2;
    for (unsigned way = 0; way < (has_layers ? 4U : 2U) << STAGE_COUNT; way++) {
        Packing tried = *packing;
        tried.breaks = way % (1 << STAGE_COUNT);
        tried.in_columns = way >> STAGE_COUNT & 1;
        if (tried.breaks & ~stages)
            continue;
        for (Item *item = tried.items; item < tried.items + tried.count; item++)
            item->layer_cols = way >> STAGE_COUNT & 2 && item->size.z > 4
                                   ? DIVIDE_UP(item->size.z, 2)
                                   : item->size.z;
        fit(&tried);
        float score = score_of(&tried) - (place(&tried) ? 0 : 1000 + tried.used.x + tried.used.y);
        if (score > best_score + 0.01F) {
            best_score = score;
            best = tried;
        }
    }
    *packing = best;
    packing->score = best_score;
}

static void add_item(const Frame *frame, Packing *packing, BufferPanel *panel, bool magnifies) {
    const Plan *plan = &frame->run->plan;
    if (panel->is_hidden)
        return;
    // Threads past the edge of the output have cells too.
    bool has_threads = panel->area.buffer == plan_output(plan) && !plan_main_launch(plan)->is_apart;
    Dim3 size = has_threads ? launch_extent(plan_main_launch(plan)) : panel->area.array.size;
    size.x -= has_threads || panel->area.buffer < 0 ? 0 : plan->buffers[panel->area.buffer].padding;
    size.z = MIN(size.z, has_threads ? 1 : MOST_LAYERS);
    float name = draw_width(&frame->draw, panel_name_type(panel), panel->area.array.name) + 2;
    float note = *panel->note.s
                     ? 16 + draw_width(&frame->draw, (TextStyle){.face = FACE_TEXT, .size = 22},
                                       panel->note.s)
                     : 0;
    packing->items[packing->count++] = (Item){
        .panel = panel,
        .stage = panel->stage,
        .size = size,
        .name_width = name,
        .heading_width = MAX(name + note, panel->heading_width),
        .is_numbered = panel->digits && dim3_volume(size) <= (has_threads ? 2 : 1) * MOST_NUMBERED,
        .magnifies = magnifies,
        .digits = MIN(panel->digits, 7),
    };
}

static Axis axis_of(const Frame *frame, const Item *item, bool across) {
    int count = across ? item->size.x : item->size.y;
    float cell = across ? item->cell.x : item->cell.y;
    float length = cell * (float)count;
    return item->panel->area.buffer >= 0
               ? axis_make(frame, across ? AXIS_X : AXIS_Y, count, cell, 0, length)
               : (Axis){.id = AXIS_K,
                        .count = count,
                        .start = 0,
                        .length = length,
                        .room = length,
                        .cell = cell};
}

static void settle_item(const Frame *frame, const Item *item) {
    BufferPanel *panel = item->panel;
    CellArea *area = &panel->area;
    area->x = axis_of(frame, item, true);
    area->y = axis_of(frame, item, false);
    area->x.start = item->box.x + item->gutter;
    area->y.start = item->box.y + PANEL_HEADING + item->top;
    area->more_layers = item->size.z - 1;
    area->layer_cols = item->layer_cols;
    area->layer_step = (Point){area->x.length + LAYER_GAP, area->y.length + PANEL_INDICES};
    panel->heading_width = item->box.w;
    panel->gutter = item->gutter;
    panel->top = item->top;
    panel->has_lens_strip = item->strip > 0;
}

// Centres it all in the room, and each column or row along its length. Returns the box that it
// fills.
static Box settle(const Frame *frame, Packing *packing, Box room) {
    Box all =
        box_inset(room, MAX(room.w - packing->used.x, 0) / 2, MAX(room.h - packing->used.y, 0) / 2);
    for (Item *first = packing->items, *end; first < packing->items + packing->count; first = end) {
        float height = 0;
        for (end = first;
             end < packing->items + packing->count &&
             (packing->in_columns ? end->box.x == first->box.x : end->box.y == first->box.y);
             end++)
            height = MAX(height, packing->in_columns ? box_bottom(end->box) : end->box.h);
        for (Item *item = first; item < end; item++) {
            bool is_centred = packing->in_columns || packing->stage_gap > 0;
            item->box.x += all.x;
            item->box.y += all.y + (!is_centred           ? 0
                                    : packing->in_columns ? all.h - height
                                                          : height - item->box.h) /
                                       2;
            if (item->panel)
                settle_item(frame, item);
        }
    }
    return all;
}

Box layout_pack_panels(Frame *frame, BufferPanel *const *panels, int count, Box room) {
    Packing packing = {.room = {room.w, room.h}, .shrink = 1};
    for (int i = 0; i < count; i++)
        add_item(frame, &packing, panels[i], false);
    choose(&packing);
    return settle(frame, &packing, room);
}

void layout_pack(Frame *frame, BufferLayout *layout, Box room, Point spare) {
    Packing packing = {
        .room = {room.w, room.h}, .spare = spare, .stage_gap = layout->stage_gap, .shrink = 1};
    add_item(frame, &packing, &layout->blocks, false);
    add_item(frame, &packing, &layout->threads, false);
    for (Stage stage = STAGE_INPUT; stage < STAGE_COUNT; stage++) {
        for (int i = 0; i < layout_count(frame); i++)
            if (layout->panels[i].stage == stage)
                add_item(frame, &packing, &layout->panels[i], layout->magnifies);
        for (int i = 0; i < layout->extra_count; i++)
            if (layout->extras[i].stage == stage)
                add_item(frame, &packing, &layout->extras[i], layout->magnifies);
        if (stage == STAGE_SHARED && spare.x > 0)
            packing.items[packing.count++] =
                (Item){.panel = NULL, .stage = stage, .size = {1, 1, 1}};
    }
    choose(&packing);
    settle(frame, &packing, room);
    layout->score = packing.score;
    for (const Item *item = packing.items; item < packing.items + packing.count; item++) {
        if (item->panel)
            layout->stages[item->stage] = box_union(layout->stages[item->stage], item->box);
        else
            layout->spare = item->box;
    }
}
