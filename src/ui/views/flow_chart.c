#include "ui/views/flow_chart.h"

#include "ui/state/cursor.h"
#include "ui/views/labels.h"

#include <stdlib.h>

enum {
    HEADER = 40,
    TALLEST_CELL = 60,
    TALLEST_ROW = 150,
    LEAST_ROW = 44,
    LEAST_TALL_ROW = 68,
    WIDEST_CELL = 130,
    MOST_NUMBERED = 64,
    LONGEST_TAG = 6,
    MOST_CLEAR_LINKS = 160,
    LABELS_WIDTH = 460
};

typedef struct {
    Frame *frame;
    const FlowChart *chart;
    const Flow *flow;
    bool *is_ancestor; // by event
    bool *matters;     // by event: something outside the flow depends on it, or looked at it
    bool *is_on_path;  // by row and column: an ancestor's cell, where it is made or read
    Axis columns;
    int first_row, end_row;
    float top, row_height, cell_height;
    Color accent;
} Drawing;

const Flow *flow_chart_ask(const SceneState *shown, Scheduler *queries, const char *array,
                           const Error **failure) {
    const Settings *settings = &shown->settings;
    QueryKey key = {
        .settings = settings->scene->drifts ? *settings : settings_at_time_zero(settings),
        .about = {.block = MAX(cursor_thread(shown).block, 0)},
        .element = element_ref_of(array, (PtxShape){0}, 0, 0),
    };
    const BlockFlow *answer = query_ask_key(queries, &flow_query, &key, failure);
    return answer ? &answer->flow : NULL;
}

int flow_row_threads(const FlowRow *row) {
    int count = 0;
    for (int i = 0; i < COUNT_OF(row->working); i++)
        count += sim_lane_count(row->working[i]);
    return count;
}

bool flow_row_is_dense(const Flow *flow, int row) {
    int links = 0;
    int cells = 0;
    for (const int *cell = flow->rows.items[row].cells;
         cell < flow->rows.items[row].cells + flow->width; cell++)
        if (*cell >= 0 && flow->spots[*cell].row == row) {
            links += flow_event(flow, *cell)->link_count;
            cells++;
        }
    return links > MOST_CLEAR_LINKS && links > 2 * cells;
}

static bool diverges(const Flow *flow, const FlowRow *row, int warp) {
    int lanes = sim_lane_count(row->working[warp]);
    return lanes && lanes < MIN(flow->threads - warp * WARP_SIZE, WARP_SIZE);
}

int flow_row_divergent(const Flow *flow, const FlowRow *row) {
    int count = 0;
    for (int warp = 0; warp * WARP_SIZE < flow->threads; warp++)
        count += diverges(flow, row, warp);
    return count;
}

// A track that is much shorter than the other has wider cells.
static Axis columns_of(const Drawing *drawing, const FlowTrack *track) {
    Axis axis = drawing->columns;
    if (2 * track->count > drawing->flow->width || axis.cell >= TALLEST_CELL)
        return axis_shorten(axis, track->count);
    float cell = MIN(axis.length / (float)track->count, TALLEST_CELL);
    return (Axis){
        .id = AXIS_K,
        .count = track->count,
        .start = axis.start,
        .length = cell * (float)track->count,
        .room = axis.length,
        .cell = cell,
    };
}

static CellArea view_of(const Drawing *drawing, int row) {
    const FlowTrack *track = &drawing->flow->tracks[drawing->flow->rows.items[row].track];
    float top = drawing->top + drawing->row_height * (float)(row - drawing->first_row);
    return (CellArea){
        .x = columns_of(drawing, track),
        .y =
            {
                .id = AXIS_K,
                .count = 1,
                .start = top,
                .length = drawing->cell_height,
                .room = drawing->cell_height,
                .cell = drawing->cell_height,
            },
        .buffer = -1,
        .array =
            {
                .name = track->name,
                .shape = {.dims = {(int)track->first + track->count}, .dim_count = 1},
                .space = PTX_SPACE_SHARED,
                .size = {track->count, 1, 1},
                .first = track->first,
            },
    };
}

static bool is_made_in(const Drawing *drawing, int event, int row) {
    return event >= 0 && drawing->flow->spots[event].row == row;
}

static bool is_written_in(const Drawing *drawing, int event, int row) {
    return is_made_in(drawing, event, row) &&
           (drawing->chart->hides_idle ? drawing->matters[event]
                                       : !flow_event(drawing->flow, event)->is_unchanged);
}

static void find_what_matters(Drawing *drawing) {
    const Flow *flow = drawing->flow;
    for (int event = flow->record.events.count - 1; event >= 0; event--) {
        const FlowEvent *own = flow_event(flow, event);
        drawing->matters[event] |= !drawing->chart->hides_idle || !own->variable;
        for (int i = 0; drawing->matters[event] && i < own->link_count; i++)
            drawing->matters[flow_links(flow, event)[i].event] = true;
    }
}

static void find_path(Drawing *drawing) {
    const Flow *flow = drawing->flow;
    for (int row = 0; row < flow->rows.count; row++)
        for (int column = 0; column < flow->width; column++) {
            int event = flow->rows.items[row].cells[column];
            if (!is_made_in(drawing, event, row) || !drawing->is_ancestor[event])
                continue;
            drawing->is_on_path[row * flow->width + column] = true;
            for (int i = 0; i < flow_event(flow, event)->link_count; i++) {
                EventLink link = flow_links(flow, event)[i];
                int above = link.is_compared ? -1 : flow_source_row(flow, row, link.event);
                if (above >= 0)
                    drawing->is_on_path[above * flow->width + flow->spots[link.event].column] =
                        true;
            }
        }
}

// Gives the middle of a cell's top or bottom edge. False if the cell is out of view.
static bool edge_of(const Drawing *drawing, int row, int column, bool is_top, Point *point) {
    Box box;
    if (row < drawing->first_row)
        return false;
    CellArea area = view_of(drawing, row);
    if (!cells_find(&area, (Dim3){.x = column}, &box))
        return false;
    *point = (Point){box_center(box).x, is_top ? box.y - 1 : box_bottom(box) + 2};
    return true;
}

static void draw_links(const Drawing *drawing, int row, int event, bool on_path) {
    const Flow *flow = drawing->flow;
    const Theme *theme = drawing->frame->theme;
    float cell = (float)drawing->columns.cell;
    float thin = CLAMP(cell / 24, 0.5F, 2);
    Point from;
    Point to;
    for (int i = 0; i < flow_event(flow, event)->link_count; i++) {
        EventLink link = flow_links(flow, event)[i];
        int column = flow->spots[link.event].column;
        bool is_own = column == flow->spots[event].column;
        if ((drawing->is_ancestor[event] && !link.is_compared) != on_path ||
            (is_own && !on_path && (link.is_compared || drawing->chart->hides_idle)) ||
            !edge_of(drawing, flow_source_row(flow, row, link.event), column, false, &from) ||
            !edge_of(drawing, row, flow->spots[event].column, true, &to))
            continue;
        to.x += is_own ? 0 : (from.x < to.x ? -0.12F : 0.12F) * cell;
        Color color = on_path                      ? drawing->accent
                      : drawing->chart->hides_idle ? color_fade(theme->blue, 0.6F)
                      : link.is_compared           ? color_fade(theme->hatch, 0.55F)
                                                   : theme_tint(theme, theme->blue,
                                                      drawing->chart->selected < 0 ? 0.7F : 0.42F);
        float width = on_path ? CLAMP(cell / 8, 1, 3.5F) : thin;
        draw_line(&drawing->frame->draw, from, to, width, color);
        if (!link.is_compared && cell >= 20 && to.y - from.y >= 24)
            widget_arrow_head(&drawing->frame->draw, from, to, MIN(0.3F * cell, 15),
                              MIN(width, on_path ? 3 : 2), color);
    }
}

// A comparison that moved nothing is a bracket under the two cells, as in a sorting network.
static void draw_comparison(const Drawing *drawing, int row, int event) {
    const Flow *flow = drawing->flow;
    Point ends[2];
    for (int i = 0; i < 2; i++) {
        int source = flow_links(flow, event)[i].event;
        if (!edge_of(drawing, flow_source_row(flow, row, source), flow->spots[source].column, false,
                     &ends[i]))
            return;
    }
    int first = MIN(flow->spots[flow_links(flow, event)[0].event].column,
                    flow->spots[flow_links(flow, event)[1].event].column);
    float drop = (drawing->row_height - drawing->cell_height) * (0.3F + 0.07F * (float)(first % 8));
    const Point corners[] = {
        ends[0], {ends[0].x, ends[0].y + drop}, {ends[1].x, ends[0].y + drop}, ends[1]};
    for (int i = 0; i < 3; i++)
        draw_line(&drawing->frame->draw, corners[i], corners[i + 1],
                  CLAMP((float)drawing->columns.cell / 24, 0.5F, 1.5F),
                  color_fade(drawing->frame->theme->hatch, 0.7F));
}

typedef struct {
    const Drawing *drawing;
    int row;
} RowLabels;

static CellLabel label_of(const RowLabels *labels, int column) {
    const Drawing *drawing = labels->drawing;
    const Theme *theme = drawing->frame->theme;
    int row = labels->row;
    int event = drawing->flow->rows.items[row].cells[column];
    bool is_on_path = drawing->is_on_path[row * drawing->flow->width + column];
    if (event < 0 ||
        (drawing->chart->hides_idle && !is_written_in(drawing, event, row) && !is_on_path))
        return (CellLabel){0};
    return label_number(flow_event(drawing->flow, event)->value,
                        event == drawing->chart->selected && is_made_in(drawing, event, row)
                            ? theme->card
                        : is_written_in(drawing, event, row) ? 0
                                                             : theme->muted);
}

static CellLabel label_cell(const void *cell, Dim3 at, const void *context) {
    (void)cell;
    return label_of(context, at.x);
}

// Numbers that are too wide for their cells take turns on two lines.
static void stagger_labels(const RowLabels *labels, const CellArea *area) {
    int first;
    int end;
    axis_visible(&area->x, &first, &end);
    for (int column = first; column < end; column++) {
        CellLabel label = label_of(labels, column);
        Box box;
        if (!label_shorten(&label, (int)(2 * area->x.cell / label_width(1) - 0.3)) ||
            !cells_find(area, (Dim3){.x = column}, &box))
            continue;
        box = (Box){box.x - box.w / 2, box.y + (column % 2 ? box.h / 2 : 0), 2 * box.w, box.h / 2};
        // The first number must keep clear of the row's name.
        float overhang =
            label_width((int)strlen(label.text.s)) / 2 - (box_center(box).x - area->x.start);
        box.x += MAX(overhang - 4, 0);
        label.color = label.color == labels->drawing->frame->theme->card ? 0 : label.color;
        draw_text(
            &labels->drawing->frame->draw, box,
            (TextStyle){
                .face = FACE_MONO, .size = SIZE_SMALL, .color = label.color, .align = ALIGN_CENTER},
            label.text.s);
    }
}

// In a row too long for all its numbers, cells that are far enough apart get theirs on tags.
static bool tag_cells(const RowLabels *labels, const CellArea *area, bool only_path, bool draws) {
    const Drawing *drawing = labels->drawing;
    DrawList *draw = &drawing->frame->draw;
    float free_from = 0;
    int first;
    int end;
    for (axis_visible(&area->x, &first, &end); first < end; first++) {
        CellLabel label = label_of(labels, first);
        bool is_on_path = drawing->is_on_path[labels->row * drawing->flow->width + first];
        Box box;
        if (!(is_on_path ||
              (!only_path &&
               is_written_in(drawing, drawing->flow->rows.items[labels->row].cells[first],
                             labels->row))) ||
            !cells_find(area, (Dim3){.x = first}, &box) || !label_shorten(&label, LONGEST_TAG))
            continue;
        TextStyle type = {.face = FACE_MONO, .size = SIZE_SMALL, .align = ALIGN_CENTER};
        float width = draw_width(draw, type, label.text.s) + 6;
        box = (Box){CLAMP(box_center(box).x - width / 2, area->x.start,
                          area->x.start + area->x.length - width),
                    box.y, width, box.h};
        if (box.x < free_from)
            return false;
        free_from = box_right(box);
        if (!draws)
            continue;
        draw_shape(
            draw, box,
            (Shape){.fill = theme_tint(draw->theme,
                                       is_on_path ? drawing->accent : draw->theme->blue, 0.35F),
                    .radius = 4});
        draw_text(draw, box, type, label.text.s);
    }
    return true;
}

static void draw_labels(const Drawing *drawing, int row, const CellArea *area) {
    RowLabels labels = {.drawing = drawing, .row = row};
    int before = drawing->frame->draw.items.count;
    // Numbers that fill their cells would run together.
    CellArea spaced = *area;
    for (int i = 0; i < area->x.count; i++) {
        int length = MIN((int)strlen(label_of(&labels, i).text.s), LONGEST_TAG - 2);
        spaced.hides_labels |= length > 1 && area->x.cell < label_width(length) + 5;
    }
    cells_label(drawing->frame, &spaced, label_cell, &labels);
    if (drawing->frame->draw.items.count > before)
        return;
    if (area->x.count <= MOST_NUMBERED && area->x.cell >= label_width(1) &&
        area->y.cell >= 2 * SIZE_SMALL + 4 && !tag_cells(&labels, area, false, false))
        stagger_labels(&labels, area);
    else if (tag_cells(&labels, area, false, false) || tag_cells(&labels, area, true, false))
        tag_cells(&labels, area, !tag_cells(&labels, area, false, false), true);
}

static void draw_cells_of(const Drawing *drawing, int row) {
    Frame *frame = drawing->frame;
    const Theme *theme = frame->theme;
    const Flow *flow = drawing->flow;
    const FlowRow *own = &flow->rows.items[row];
    CellArea area = view_of(drawing, row);
    int first;
    int end;
    int *nths = arena_alloc(&frame->draw.arena, (size_t)flow->width * sizeof *nths);
    bool is_bordered = area.x.cell >= 8;
    if (box_is_empty(cells_box(&area)))
        return;
    draw_shape(&frame->draw, cells_box(&area),
               drawing->chart->hides_idle
                   ? widget_hatch(theme)
                   : (Shape){.fill = theme->card, .stroke = theme->edge, .line = 1.5F});
    frame->draw.clip = box_inset(cells_box(&area), -1, -1);
    for (axis_visible(&area.x, &first, &end); first < end; first++) {
        int event = own->cells[first];
        nths[first] = event < 0 ? -1 : flow->spots[event].nth;
        // Stripes keep the numbers of narrow cells apart.
        float stripe = area.x.cell < LABEL_HEIGHT || area.x.cell > 34 ? 0
                       : first % 2                                    ? -0.1F
                                                                      : 0.12F;
        Color fill =
            event >= 0 && event == drawing->chart->selected && is_made_in(drawing, event, row)
                ? drawing->accent
            : drawing->is_on_path[row * flow->width + first]
                ? theme_tint(theme, drawing->accent,
                             (drawing->chart->hides_idle ? 0.6F : 0.35F) + stripe)
            : is_written_in(drawing, event, row) ? theme_tint(theme, theme->blue, 0.26F + stripe)
            : is_made_in(drawing, event, row)    ? theme_tint(theme, theme->blue, 0.1F)
                                                 : 0;
        if (fill || (is_bordered && !drawing->chart->hides_idle))
            draw_shape(&frame->draw, box_inset(cells_span(&area, first, 0, 1, 1), -0.5F, 0),
                       (Shape){.fill = fill, .stroke = is_bordered ? theme->edge : 0, .line = 1});
    }
    frame->draw.clip = frame->draw.page;
    for (int warp = 0; area.x.count == flow->threads && warp * WARP_SIZE < flow->threads; warp++)
        if (drawing->chart->hides_idle && diverges(flow, own, warp) && !frame_is_asking(frame))
            cells_mark(frame, &area,
                       box_inset(cells_span(&area, warp * WARP_SIZE, 0, WARP_SIZE, 1), -1, -3),
                       (Shape){.stroke = theme->vermilion, .line = 3});
    area.array.nths = nths;
    draw_labels(drawing, row, &area);
    cells_register(frame, &area);
}

static Text left_label(const Flow *flow, const FlowRow *row) {
    return flow->track_count == 1
               ? text_format("%s", row->label.s)
               : text_format("%.12s: %s", flow->tracks[row->track].name, row->label.s);
}

static Text right_label(const Frame *frame, const FlowChart *chart, const FlowRow *row) {
    if (frame_is_asking(frame))
        return (Text){0};
    if (chart->hides_idle)
        return row->is_start ? (Text){0}
                             : text_format("%d divergent", flow_row_divergent(chart->flow, row));
    return flow_row_threads(row)
               ? text_format("%d of %d", flow_row_threads(row), chart->flow->threads)
               : (Text){0};
}

static void draw_row(const Drawing *drawing, Box box, int row) {
    DrawList *draw = &drawing->frame->draw;
    const Theme *theme = draw->theme;
    const FlowRow *own = &drawing->flow->rows.items[row];
    CellArea area = view_of(drawing, row);
    Box line = {box.x, area.y.start, box.w, area.y.length};
    if (own->follows_barrier && row > drawing->first_row && !drawing->chart->hides_idle) {
        float y = area.y.start - 0.84F * (drawing->row_height - drawing->cell_height);
        draw_line(draw, (Point){drawing->columns.start - 10, y},
                  (Point){drawing->columns.start + drawing->columns.length + 10, y}, 2,
                  color_fade(theme->purple, 0.6F));
    }
    draw_cells_of(drawing, row);
    draw_text(draw, cut_left(&line, drawing->columns.start - box.x - 6),
              (TextStyle){.face = FACE_MONO, .size = 26, .color = theme->muted},
              left_label(drawing->flow, own).s);
    cut_left(&line, drawing->columns.length + 12);
    bool is_poor = drawing->chart->hides_idle && flow_row_divergent(drawing->flow, own);
    draw_text(draw, line,
              (TextStyle){.face = FACE_TEXT,
                          .size = SIZE_BODY,
                          .color = is_poor ? theme->vermilion : theme->muted,
                          .align = ALIGN_RIGHT},
              right_label(drawing->frame, drawing->chart, own).s);
}

// Where the arrows would be a blot, only those of the selected value are drawn.
static void draw_row_links(const Drawing *drawing, int row) {
    const FlowRow *own = &drawing->flow->rows.items[row];
    for (int i = 0; i < own->compares.count; i++)
        draw_comparison(drawing, row, own->compares.items[i]);
    for (int on_path = flow_row_is_dense(drawing->flow, row); on_path < 2; on_path++)
        for (int column = 0; column < drawing->flow->width; column++)
            if (is_made_in(drawing, own->cells[column], row) &&
                drawing->matters[own->cells[column]])
                draw_links(drawing, row, own->cells[column], on_path);
}

static void draw_header(const Drawing *drawing, Box box) {
    DrawList *draw = &drawing->frame->draw;
    const FlowTrack *track =
        &drawing->flow->tracks[drawing->flow->rows.items[drawing->first_row].track];
    TextStyle type = {
        .face = FACE_MONO, .size = 22, .color = draw->theme->muted, .align = ALIGN_CENTER};
    Text name = text_format("%.14s%s", track->name, track->kind == TRACK_VARIABLE ? "" : "[]");
    draw_text(draw, (Box){box.x, box.y, drawing->columns.start - box.x - 6, box.h},
              (TextStyle){.face = FACE_MONO_STRONG, .size = 26, .color = draw->theme->blue},
              name.s);
    float end_x = drawing->columns.start + drawing->columns.length;
    float need = draw_width(draw, type, text_value((double)track->first + track->count).s) + 10;
    draw_text(draw, (Box){end_x + 12, box.y, box_right(box) - end_x - 12, box.h},
              (TextStyle){
                  .face = FACE_TEXT, .size = 22, .color = draw->theme->muted, .align = ALIGN_RIGHT},
              "at work");
    Axis columns = columns_of(drawing, track);
    int first;
    int end;
    int every = 1;
    while (every * columns.cell < need)
        every *= 2;
    axis_visible(&columns, &first, &end);
    for (int i = ROUND_UP(first, every); i < MIN(end, track->count); i += every) {
        float x = axis_at(&columns, i + 0.5);
        Word index = text_value((double)track->first + i);
        float half = draw_width(draw, type, index.s) / 2 + 0.5F;
        if (x - half >= columns.start - 6 && x + half <= end_x + 10)
            draw_text(draw, (Box){x - half, box.y, 2 * half, box.h}, type, index.s);
    }
}

// Leaves room for the rows' labels. Their type is smaller if the cells need the room.
static Axis columns_in(Frame *frame, Box box, const FlowChart *chart) {
    const Flow *flow = chart->flow;
    bool is_tight = flow->width > MOST_NUMBERED / 2;
    TextStyle left_type = {.face = FACE_MONO, .size = is_tight ? SIZE_SMALL : 26};
    TextStyle right_type = {.face = FACE_TEXT, .size = is_tight ? SIZE_SMALL : SIZE_BODY};
    float left = 0;
    float right = draw_width(&frame->draw, right_type, "at work");
    for (const FlowRow *row = flow->rows.items; row < flow->rows.items + flow->rows.count; row++) {
        left = MAX(left, draw_width(&frame->draw, left_type, left_label(flow, row).s));
        left = MAX(left, draw_width(&frame->draw, left_type,
                                    text_format("%.14s[]", flow->tracks[row->track].name).s));
        right = MAX(right, draw_width(&frame->draw, right_type, right_label(frame, chart, row).s));
    }
    cut_left(&box, left + (is_tight ? 10.0F : 40.0F));
    cut_right(&box, right + (is_tight ? 14.0F : 40.0F));
    float cell = MIN(box.w / (float)flow->width, WIDEST_CELL);
    Axis axis = axis_make(frame, AXIS_X, flow->width, cell, 0, cell * (float)flow->width);
    axis.start = box.x + (box.w - axis.length) / 2;
    return axis;
}

void flow_chart_draw(Frame *frame, Box box, const FlowChart *chart) {
    const Flow *flow = chart->flow;
    bool may_stagger = flow->width > MOST_NUMBERED / 2 && flow->width <= MOST_NUMBERED;
    box = box_inset(box, MAX(box.w - WIDEST_CELL * (float)flow->width - LABELS_WIDTH, 0) / 2, 0);
    Drawing drawing = {
        .frame = frame,
        .chart = chart,
        .flow = flow,
        .is_ancestor = flow_ancestors(flow, chart->selected),
        .matters = memory_alloc((size_t)flow->record.events.count + 1, sizeof(bool)),
        .is_on_path =
            memory_alloc((size_t)flow->rows.count * (size_t)flow->width + 1, sizeof(bool)),
        .columns = columns_in(frame, box, chart),
        .accent = chart->hides_idle ? frame->theme->green : frame->theme->vermilion,
    };
    Box header = cut_top(&box, chart->has_indices ? HEADER : 0);
    int shown = MIN(flow->rows.count, MAX((int)(box.h / (chart->hides_idle ? LABEL_HEIGHT + 6
                                                         : may_stagger     ? LEAST_TALL_ROW
                                                                           : LEAST_ROW)),
                                          2));
    int last = chart->end_row         ? chart->end_row
               : chart->selected >= 0 ? flow->spots[chart->selected].row + 1
                                      : 0;
    drawing.first_row = CLAMP(last - shown, 0, flow->rows.count - shown);
    drawing.end_row = MIN(drawing.first_row + shown, chart->end_row ? chart->end_row : INT_MAX);
    drawing.cell_height = CLAMP((chart->hides_idle ? 0.58F : 0.46F) * box.h / (float)shown,
                                LABEL_HEIGHT, TALLEST_CELL);
    if (!chart->hides_idle && may_stagger) // room for two lines of numbers
        drawing.cell_height =
            MAX(drawing.cell_height, MIN(2 * SIZE_SMALL + 4, 0.66F * box.h / (float)shown));
    drawing.row_height = MIN((box.h - drawing.cell_height) / (float)MAX(shown - 1, 1),
                             shown > 3 ? TALLEST_ROW : 2 * TALLEST_ROW);
    float spare = box.h - drawing.cell_height - drawing.row_height * (float)(shown - 1);
    drawing.top = box.y + spare / 2;
    header.y += spare / 2;
    find_what_matters(&drawing);
    find_path(&drawing);
    if (chart->has_indices)
        draw_header(&drawing, header);
    for (int row = drawing.first_row; row < drawing.end_row; row++)
        draw_row_links(&drawing, row);
    for (int row = drawing.first_row; row < drawing.end_row; row++)
        draw_row(&drawing, box, row);
    if (chart->has_indices)
        frame->position = shown < flow->rows.count || chart->end_row
                              ? text_format("rows %d to %d of %d", drawing.first_row + 1,
                                            drawing.end_row, flow->rows.count)
                              : (Text){0};
    free(drawing.is_ancestor);
    free(drawing.matters);
    free(drawing.is_on_path);
}
