// The element view, which shows what one cell was made from, or what it fed.
#include "ui/state/cursor.h"
#include "ui/views/layout.h"
#include "ui/views/patches.h"
#include "ui/views/source.h"
#include "ui/views/views.h"

// A cell's marks, in rising order.
enum { IN_BLOCK = 1, ZERO_FILL, CHOSE, ZERO_FLOWS, FLOWS, SELECTED, LEVELS };
enum {
    STAGE_GAP = 140,
    OVERHANG = 24,
    CARD_ROW = 50,
    CARD_HEIGHT = CARD_EXTRA + 2 * CARD_ROW + 14,
    MOST_CORNER_CELLS = 9
};

typedef struct {
    Frame *frame;
    const Explained *explained;
    const Explanation *explanation;
    const BlockContents *contents;
    BufferLayout layout;
    int before; // a buffer that is updated in place, whose earlier values have the last extra; or
                // -1
} ElementView;

typedef struct {
    const ElementView *view;
    const BufferPanel *panel;
    int buffer, shared; // one of these is -1
    bool shows_before;
    Patches patches;
    Dim3 least, most; // around the cells that matter
    int matters;      // their level
} Marks;

static void mark(Marks *marks, int64_t index, int level) {
    Dim3 cell = panel_cell_of(marks->panel, index);
    int matters = level == ZERO_FLOWS ? FLOWS : level < CHOSE ? 0 : level;
    if (marks->patches.levels)
        patches_set(&marks->patches, cell, level);
    if (matters > marks->matters)
        marks->least = marks->most = cell;
    marks->matters = MAX(marks->matters, matters);
    if (matters && matters == marks->matters) {
        marks->least = dim3_least(marks->least, cell);
        marks->most = dim3_most(marks->most, cell);
    }
}

static void mark_cells(Marks *marks, const RelatedCells *cells) {
    for (const RelatedCell *it = cells->items; it < cells->items + cells->count; it++)
        if (explained_buffer_of(marks->view->explained, it->array) == marks->buffer)
            mark(marks, it->index, it->role == SLICE_FLOWS ? FLOWS : it->role ? CHOSE : IN_BLOCK);
}

static int count_of(const BlockContents *contents, int shared) {
    return ptx_shape_count(&contents->arrays.list[shared].region.shape);
}

static void mark_buffer(Marks *marks) {
    const ElementView *view = marks->view;
    const Explained *explained = view->explained;
    bool shows_inputs = marks->shows_before || marks->panel->stage == STAGE_INPUT ||
                        !explained->is_written ||
                        view->frame->run->plan.buffers[marks->buffer].writer <
                            view->frame->run->plan.buffers[MAX(explained->buffer, 0)].writer,
         shows_outputs = !marks->shows_before;
    if (explained->is_written ? shows_inputs : shows_outputs)
        mark_cells(marks, &view->explanation->related);
    if (shows_outputs)
        mark_cells(marks, &view->contents->outputs);
    for (int i = 0; shows_inputs && i < view->contents->arrays.count; i++)
        for (const SharedCell *it = view->contents->cells[i];
             it < view->contents->cells[i] + count_of(view->contents, i); it++)
            if (it->state == SHARED_COPY &&
                explained_buffer_of(explained, it->array) == marks->buffer)
                mark(marks, it->index, IN_BLOCK);
    if (marks->buffer == explained->buffer &&
        marks->shows_before == (!explained->is_written && view->before == marks->buffer))
        mark(marks, explained->index, SELECTED);
}

static void mark_shared(Marks *marks) {
    const ElementView *view = marks->view;
    for (int i = 0; i < count_of(view->contents, marks->shared); i++) {
        const SharedCell *cell = &view->contents->cells[marks->shared][i];
        bool is_zero = cell->state == SHARED_ZERO_FILL;
        mark(marks, i,
             cell->role == SLICE_FLOWS ? is_zero ? ZERO_FLOWS : FLOWS
             : cell->role              ? CHOSE
             : is_zero                 ? ZERO_FILL
                                       : cell->state != SHARED_UNWRITTEN);
    }
    if (marks->shared == view->explained->shared)
        mark(marks, view->explained->index, SELECTED);
}

static void relabel(const void *context, Dim3 cell, CellLabel *label) {
    const Marks *marks = context;
    const Explained *explained = marks->view->explained;
    int64_t index = cells_index(&marks->panel->area, cell);
    int level = patches_level(&marks->patches, cell);
    if (index < 0 || panel_has_own_colors(marks->panel) || marks->panel->is_gray)
        return;
    if (marks->shared >= 0 &&
        marks->view->contents->cells[marks->shared][index].state != SHARED_UNWRITTEN) {
        *label = label_number(marks->view->contents->cells[marks->shared][index].value, 0);
    } else if (marks->shows_before) {
        const SimRegion *region = explained->instance->regions[marks->buffer];
        uint64_t bits = 0;
        memcpy(&bits, region->bytes + index * region->shape.bytes, (size_t)region->shape.bytes);
        *label = label_element(region->shape, bits, 0);
    }
    if (level == SELECTED && index == explained->index && !marks->panel->names &&
        !explained_is_unset(explained))
        *label = label_number(explained->value, 0);
    label->color = level >= FLOWS ? marks->view->frame->theme->card : level ? 0 : label->color;
}

// Outlines the inside of a tile, around which is its halo. Returns whether it has one.
static bool outline_inside(const Marks *marks) {
    const BlockContents *contents = marks->view->contents;
    Patches inside = patches_open(&marks->panel->area);
    bool has_halo = false;
    for (int i = 0; marks->shared >= 0 && i < count_of(contents, marks->shared); i++) {
        const SharedCell *cell = &contents->cells[marks->shared][i];
        has_halo |= cell->is_halo;
        patches_set(&inside, panel_cell_of(marks->panel, i),
                    !cell->is_halo && cell->state == SHARED_COPY);
    }
    if (has_halo)
        patches_outline(marks->view->frame, &inside, 1, marks->view->frame->theme->green, 5);
    patches_close(&inside);
    return has_halo;
}

// A tile that reaches past its input's edge has a hatched strip there, for its zeros.
static void mark_overhang(const Marks *marks) {
    const ElementView *view = marks->view;
    const CellArea *cells = &marks->panel->area;
    for (int i = 0; i < view->contents->arrays.count && !cells->more_layers; i++) {
        Dim3 size = view->layout.extras[i].area.array.size;
        Dim3 corner = {0};
        int copies = 0;
        int zeros = 0;
        bool is_shifted = true; // the tile is a rectangle of this input
        for (int j = 0; j < count_of(view->contents, i); j++) {
            const SharedCell *cell = &view->contents->cells[i][j];
            zeros += cell->state == SHARED_ZERO_FILL;
            if (cell->state != SHARED_COPY)
                continue;
            Dim3 from = panel_cell_of(marks->panel, cell->index);
            Dim3 own = dim3_at(j, size);
            Dim3 shift = {.x = from.x - own.x, .y = from.y - own.y};
            is_shifted &= explained_buffer_of(view->explained, cell->array) == marks->buffer &&
                          (!copies++ || dim3_equal(shift, corner));
            corner = shift;
        }
        Box all = cells_box(cells);
        Box tile = box_intersect(cells_span(cells, corner.x, corner.y, size.x, size.y),
                                 box_inset(all, -OVERHANG, -OVERHANG / 2.0F));
        if (is_shifted && copies && zeros && view->frame->shown->zoom == 1)
            draw_shape(&view->frame->draw, tile,
                       (Shape){.fill = view->frame->theme->card,
                               .stroke = marks->panel->color,
                               .line = 3,
                               .is_hatched = true});
    }
}

// If the writer's block fills a rectangle of the output, and the grid is made of those, draws their
// borders.
static void draw_block_borders(const Marks *marks) {
    const Explained *explained = marks->view->explained;
    const RelatedCells *outputs = &marks->view->contents->outputs;
    const Launch *launch = &explained->instance->main_launch;
    const CellArea *cells = &marks->panel->area;
    if (marks->buffer != explained->buffer || marks->shows_before || !outputs->count ||
        !launch->is_apart || cells->array.shape.dim_count != 2 || cells->x.cell < LABEL_HEIGHT)
        return;
    Dim3 first = panel_cell_of(marks->panel, outputs->items->index);
    Dim3 last = panel_cell_of(marks->panel, outputs->items[outputs->count - 1].index);
    Dim3 patch = {last.x - first.x + 1, last.y - first.y + 1, 1};
    if (patch.x < 1 || dim3_volume(patch) != outputs->count || first.x % patch.x ||
        first.y % patch.y || !dim3_equal(dim3_cover(cells->array.size, patch), launch->grid))
        return;
    for (int i = 0; i < dim3_volume(launch->grid); i++) {
        Dim3 at = dim3_times(dim3_at(i, launch->grid), patch);
        cells_mark(marks->view->frame, cells,
                   box_inset(cells_span(cells, at.x, at.y, patch.x, patch.y), -0.75F, -0.75F),
                   (Shape){.stroke = marks->view->frame->theme->muted, .line = 1.5F});
    }
}

static void find_marks(Marks *marks) {
    (marks->shared >= 0 ? mark_shared : mark_buffer)(marks);
}

static void draw_panel(Marks marks, BufferPanel *whole) {
    Frame *frame = marks.view->frame;
    const Theme *theme = frame->theme;
    const Shape hatch = {.fill = theme->card, .is_hatched = true};
    const Shape shapes[LEVELS] = {{0},
                                  {.fill = theme_tint(theme, whole->color, 0.28F)},
                                  hatch,
                                  {.fill = theme_tint(theme, theme->yellow, 0.75F)},
                                  hatch,
                                  {.fill = whole->color},
                                  {.fill = marks.shared >= 0 ? theme->ink : whole->color}};
    BufferPanel panel;
    marks.panel = whole;
    find_marks(&marks);
    if (marks.matters)
        panel_focus(whole, marks.least, marks.most, true);
    if (whole->scale.kind == SCALE_TINT && !whole->is_gray &&
        whole->area.x.cell >= LABEL_HEIGHT) // so that the marks stand out
        whole->scale.to = theme_tint(theme, whole->color, 0.11F);
    for (int pass = 0; panel_pass(frame, whole, pass, &panel); pass++) {
        marks.panel = &panel;
        marks.patches = patches_open(&panel.area);
        find_marks(&marks);
        if (pass == 0 && marks.shared < 0 && panel.stage == STAGE_INPUT)
            mark_overhang(&marks);
        panel_paint(frame, &panel);
        if (!panel_has_own_colors(&panel) && !panel.is_gray)
            patches_fill(frame, &marks.patches, shapes);
        if (pass == 0)
            draw_block_borders(&marks);
        if (marks.shared < 0)
            panel_outline(frame, &panel, &marks.patches, IN_BLOCK, panel.color);
        bool has_halo = outline_inside(&marks);
        if (marks.shared >= 0 || panel_has_own_colors(&panel) || panel.is_gray)
            panel_outline(frame, &panel, &marks.patches, ZERO_FLOWS, theme->ink);
        panel_label(frame, &panel, relabel, &marks);
        if (pass == 0)
            panel_name(frame, whole,
                       !has_halo && marks.shared >= 0 &&
                               marks.view->contents->was_refilled[marks.shared]
                           ? "shared, as last used"
                           : "");
        patches_close(&marks.patches);
    }
}

// Draws an arrow across the gap between two stages, with the line that moves the values.
static void draw_arrow(Frame *frame, Box from, Box to, int line, int last_line, Color color) {
    Box both = box_intersect(from, to);
    bool is_sideways = to.x - box_right(from) > STAGE_GAP - 1 && both.h > 2 * PANEL_HEADING;
    if (!line || box_is_empty(from) || box_is_empty(to) ||
        (!is_sideways && (to.y - box_bottom(from) < 0.25F * STAGE_GAP || both.w < STAGE_GAP)))
        return;
    Point start = is_sideways
                      ? (Point){box_right(from) + 12, box_center(both).y + PANEL_HEADING / 2.0F}
                      : (Point){box_center(both).x, box_bottom(from) + 4};
    Point end = is_sideways ? (Point){to.x - 12, start.y} : (Point){start.x, to.y};
    draw_line(&frame->draw, start, end, 5, color);
    widget_arrow_head(&frame->draw, start, end, 18, 4.5F, color);
    draw_text(&frame->draw,
              is_sideways ? (Box){start.x - 8, start.y - 42, end.x - start.x + 16, 32}
                          : (Box){start.x + 16, start.y, STAGE_GAP, end.y - start.y},
              (TextStyle){.face = FACE_TEXT,
                          .size = SIZE_BODY,
                          .color = frame->theme->muted,
                          .align = is_sideways ? ALIGN_CENTER : ALIGN_LEFT},
              last_line > line ? text_format("lines %d–%d", line, last_line).s
                               : text_format("line %d", line).s);
}

static void draw_arrows(const ElementView *view) {
    const Box *stages = view->layout.stages;
    const Theme *theme = view->frame->theme;
    int line = view->explained->is_written && view->explained->shared < 0
                   ? view->explanation->store->place.line
                   : 0;
    bool has_shared = !box_is_empty(stages[STAGE_SHARED]);
    int first = 0;
    int last = 0;
    for (int i = 0; i < view->contents->arrays.count; i++) {
        int own = view->contents->lines[i];
        first = own && (!first || own < first) ? own : first;
        last = MAX(last, own);
    }
    if (has_shared)
        draw_arrow(view->frame, stages[STAGE_INPUT], stages[STAGE_SHARED], first, last,
                   view->layout.extras->color);
    draw_arrow(view->frame, stages[has_shared ? STAGE_SHARED : STAGE_INPUT], stages[STAGE_OUTPUT],
               line, line, theme->green);
}

static void draw_card(const ElementView *view, Box box) {
    DrawList *draw = &view->frame->draw;
    const Formula *formula = &view->explanation->formula;
    Box inside = widget_card(draw, box, explained_writer(view->explained).s);
    Box row = cut_top(&inside, CARD_ROW);
    if (!view->explained->is_written) {
        draw_text(draw, row, (TextStyle){.face = FACE_TEXT, .size = 26},
                  "The marked cells depend on it. Click one to see all that it is made from.");
        return;
    }
    Excerpt source = source_at(view->frame->settings, view->explained->module, formula->place);
    source_span(draw, &row, source, formula->place.line);
    cut_left(&inside, draw_width(draw, (TextStyle){.face = FACE_MONO, .size = SIZE_LARGE},
                                 text_format("%d  ", formula->place.line).s));
    if (formula->count)
        source_formula(draw, cut_top(&inside, CARD_ROW), formula, view->explained->value,
                       ALIGN_LEFT);
    else if (!ptx_same_place(formula->place, view->explanation->store->place))
        draw_text(draw, cut_top(&inside, CARD_ROW),
                  (TextStyle){.face = FACE_TEXT, .size = 26, .color = draw->theme->muted},
                  text_format("It is stored on line %d.", view->explanation->store->place.line).s);
}

// Returns the buffer that both gives values and gets them, or -1.
static int find_updated(const ElementView *view) {
    const Explained *explained = view->explained;
    const PlanBuffer *buffers = view->frame->run->plan.buffers;
    const RelatedCells *related = &view->explanation->related;
    if (!explained->is_written)
        return buffers[explained->buffer].is_updated ? explained->buffer : -1;
    for (const RelatedCell *it = related->items; it < related->items + related->count; it++) {
        int buffer = explained_buffer_of(explained, it->array);
        if (buffer >= 0 && (buffers[buffer].is_updated || buffer == explained->buffer))
            return buffer;
    }
    return -1;
}

static void add_extras(ElementView *view) {
    BufferLayout *layout = &view->layout;
    const BlockContents *contents = view->contents;
    for (int i = 0; i < contents->arrays.count; i++) {
        int source = -1;
        for (int j = 0; j < count_of(contents, i) && source < 0; j++)
            if (contents->cells[i][j].state == SHARED_COPY)
                source = explained_buffer_of(view->explained, contents->cells[i][j].array);
        layout_add_shared(view->frame, layout, &contents->arrays.list[i],
                          source >= 0 && layout->panels[source].stage == STAGE_INPUT ? source : -1);
        for (int j = 0; j < count_of(contents, i); j++)
            if (contents->cells[i][j].is_halo)
                layout->extras[i].note = (Word){"shared; halo outside green"};
    }
    if ((view->before = find_updated(view)) < 0)
        return;
    BufferPanel *after = &layout->panels[view->before];
    BufferPanel *before = &layout->extras[layout->extra_count++];
    *before = panel_of_region(view->explained->instance->regions[view->before], STAGE_INPUT,
                              view->frame->theme->blue, MAX(after->digits, 1));
    before->area.array.nth = 0;
    before->area.array.size =
        panel_has_own_colors(after) ? before->area.array.size : after->area.array.size;
    before->note = (Word){"before"};
    after->note = (Word){"after"};
}

// A small table of constants stands beside the card, which leaves the picture more room.
static void cut_corner(ElementView *view, Box *card) {
    Frame *frame = view->frame;
    for (int i = 0; i < layout_count(frame); i++) {
        BufferPanel *panel = &view->layout.panels[i];
        Dim3 size = panel->area.array.size;
        if (!frame->run->plan.buffers[i].is_constant || size.y > 5 || size.x > MOST_CORNER_CELLS ||
            size.z > 1 || card->w < 1200)
            continue;
        panel->note = (Word){""};
        float width =
            MAX(MAX(label_width(MIN(panel->digits, 5)) + 4, 46) * (float)size.x,
                draw_width(&frame->draw, panel_name_type(panel), panel->area.array.name) + 4);
        layout_pack_panels(frame, &panel, 1, cut_left(card, width));
        cut_left(card, 2 * GAP);
        panel->is_hidden = true;
    }
}

static void list_sources(const ElementView *view) {
    const RelatedCells *related = &view->explanation->related;
    for (int i = 0; view->explained->is_written && i < related->count; i++) {
        int buffer = explained_buffer_of(view->explained, related->items[i].array);
        if (buffer >= 0)
            *ARRAY_PUSH(&view->frame->sources) =
                (SourceCell){.array = view->layout.panels[buffer].area.array.name,
                             .index = related->items[i].index};
    }
}

static void draw_explained(Frame *frame, const Explained *explained) {
    ElementView view = {
        .frame = frame,
        .explained = explained,
        .explanation = &explained->explanation,
        .contents = &explained->explanation.contents,
        .layout = layout_begin(frame),
    };
    BufferLayout *layout = &view.layout;
    Box box = frame->content;
    Box card;
    layout->magnifies = true;
    layout->stage_gap = STAGE_GAP;
    add_extras(&view);
    if (frame_cut_card(frame, &box, CARD_SOURCE, CARD_HEIGHT, &card)) {
        cut_corner(&view, &card);
        draw_card(&view, card);
    }
    layout_arrange(frame, layout, box, (Point){0});
    for (int i = 0; i < layout_count(frame); i++) {
        layout->panels[i].is_hidden = false;
        draw_panel((Marks){.view = &view, .buffer = i, .shared = -1}, &layout->panels[i]);
    }
    for (int i = 0; i < layout->extra_count; i++)
        draw_panel(
            i < view.contents->arrays.count
                ? (Marks){.view = &view, .buffer = -1, .shared = i}
                : (Marks){.view = &view, .buffer = view.before, .shared = -1, .shows_before = true},
            &layout->extras[i]);
    draw_arrows(&view);
    list_sources(&view);
    frame->caption = explained_caption(explained);
    if (*explanation_list(view.explanation, SLICE_CHOSE).s && !view.explanation->stray_count &&
        !view.explanation->unset_count)
        text_append(&frame->caption, " Those are yellow.");
    text_append(&frame->caption, "%s",
                explained_warning(&frame->shown->settings, frame->from.queries).s);
    int earlier = explained_earlier(explained).launch;
    if (earlier)
        text_append(&frame->caption, " Enter follows it back to launch %d.", earlier);
}

static void draw(Frame *frame) {
    const Error *failure = NULL;
    const Explained *explained = cursor_explained(frame->shown, frame->from.queries, &failure);
    if (explained) {
        draw_explained(frame, explained);
        return;
    }
    BufferLayout layout = layout_open(frame, frame->content, (Point){0});
    for (int i = 0; i < layout_count(frame); i++) {
        panel_paint(frame, &layout.panels[i]);
        panel_name(frame, &layout.panels[i], "");
        panel_label(frame, &layout.panels[i], NULL, NULL);
    }
    frame->caption = text_format("Following the values in the simulator…");
    if (failure)
        frame->refusal = *failure;
}

static const Hint hints[] = {{"Click", "explain a cell"},
                             {"Enter", "go to its store"},
                             {"F", "flow"},
                             {"s", "step"},
                             {"Esc", "result"},
                             {0}};

const View element_view = {
    .name = "element", .key = 'I', .draw = draw, .hints = hints, .follows_element = true};
