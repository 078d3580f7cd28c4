// The whole program as a lane for the host and for each stream. Work stands as far left as its
// order lets it, so whatever is in one column may run at the same time.
#include "ui/scenes/program/program.h"
#include "ui/views/views.h"

#include <math.h>
#include <stdlib.h>

enum { LABEL_WIDTH = 190, NARROWEST_STEP = 150, WIDEST_STEP = 330, STRIP_HEIGHT = 64 };
enum { TALLEST_LANE = 150, MOST_LANES = 8, SOURCE_ROW = 42 };

typedef struct {
    Frame *frame;
    const Capture *capture;
    const Activity *all;
    int count;
    const Activity *selected; // may be NULL
    uint32_t steps, first_step, end_step;
    int lanes[MOST_LANES], lane_count, hidden_lanes;
    Box area; // of the lanes, without their labels
    float step_width, lane_height;
} Chart;

static int selected_launch(const SceneState *state) {
    int wanted = state->wanted_launch;
    return wanted ? wanted : (int)program_capture_of(&state->settings)->record.number;
}

static bool open_launch(SceneState *state, int launch, Error *error) {
    bool is_selected = program_select_launch(state, launch, error);
    state->element = is_selected ? (ElementRef){0} : state->element;
    state->view = is_selected ? &result_view : state->view;
    return is_selected;
}

static bool is_in_view(const Chart *chart, const Activity *activity) {
    return activity->end > chart->first_step && activity->start < chart->end_step;
}

static int row_of(const Chart *chart, int lane) {
    for (int row = 0; row < chart->lane_count; row++)
        if (chart->lanes[row] == lane)
            return row;
    return -1;
}

static void add_lane(Chart *chart, int lane) {
    if (row_of(chart, lane) >= 0 || chart->lane_count == MOST_LANES)
        return;
    int row = chart->lane_count++;
    for (; row > 0 && chart->lanes[row - 1] > lane; row--)
        chart->lanes[row] = chart->lanes[row - 1];
    chart->lanes[row] = lane;
}

// If there are too many lanes, those of the selected launch and of races are kept first.
static void choose_lanes(Chart *chart) {
    add_lane(chart, HOST_LANE);
    add_lane(chart, chart->selected ? chart->selected->lane : HOST_LANE);
    int last = HOST_LANE;
    bool has_default = false;
    for (int pass = 0; pass < 3; pass++)
        for (const Activity *it = chart->all; it < chart->all + chart->count; it++) {
            if (pass == 2 || (is_in_view(chart, it) && (pass == 1 || it->races_with)))
                add_lane(chart, it->lane);
            last = MAX(last, it->lane);
            has_default |= it->lane == DEFAULT_LANE;
        }
    chart->hidden_lanes = chart->lane_count < MOST_LANES ? 0 : last + has_default - MOST_LANES;
}

static Chart chart_of(Frame *frame, float width) {
    const Capture *capture = program_capture_of(frame->settings);
    Chart chart = {
        .frame = frame,
        .capture = capture,
        .all = capture->history.activities.items,
        .count = capture->history.activities.count,
        .steps = 1,
    };
    for (const Activity *it = chart.all; it < chart.all + chart.count; it++) {
        chart.steps = MAX(chart.steps, it->end);
        if (it->kind == ACTIVITY_LAUNCH && it->amount <= selected_launch(frame->shown))
            chart.selected = it;
    }
    uint32_t shown = MIN(chart.steps, (uint32_t)MAX(width / NARROWEST_STEP, 1));
    uint32_t centre = chart.selected ? chart.selected->start : 0;
    chart.first_step = MIN(centre - MIN(centre, shown / 2), chart.steps - shown);
    chart.end_step = chart.first_step + shown;
    chart.step_width = MIN(width / (float)shown, WIDEST_STEP);
    choose_lanes(&chart);
    return chart;
}

static float step_x(const Chart *chart, uint32_t step) {
    return chart->area.x +
           chart->step_width *
               (float)(CLAMP(step, chart->first_step, chart->end_step) - chart->first_step);
}

// It is empty if the activity is out of view.
static Box box_of(const Chart *chart, const Activity *activity) {
    int row = row_of(chart, activity->lane);
    if (row < 0 || !is_in_view(chart, activity))
        return (Box){0};
    float left = step_x(chart, activity->start);
    return box_inset((Box){left, chart->area.y + (float)row * chart->lane_height,
                           step_x(chart, activity->end) - left, chart->lane_height},
                     5, MAX(6, 0.14F * (chart->lane_height - 40)));
}

static Color color_of(const Theme *theme, const Activity *activity) {
    return activity->kind == ACTIVITY_LAUNCH   ? theme->green
           : activity->kind == ACTIVITY_ACCESS ? theme->orange
                                               : theme->blue;
}

static void draw_lanes(const Chart *chart) {
    DrawList *draw = &chart->frame->draw;
    for (int row = 0; row < chart->lane_count; row++) {
        int lane = chart->lanes[row];
        Box box = {chart->area.x - LABEL_WIDTH, chart->area.y + (float)row * chart->lane_height,
                   chart->area.w + LABEL_WIDTH, chart->lane_height};
        if (row)
            draw_shape(draw, (Box){box.x, box.y - 1, box.w, 2},
                       (Shape){.fill = chart->frame->theme->edge});
        draw_text(draw, cut_left(&box, LABEL_WIDTH - 14),
                  (TextStyle){.face = FACE_STRONG, .size = 30},
                  lane == HOST_LANE      ? "host"
                  : lane == DEFAULT_LANE ? "default"
                                         : text_format("stream %d", lane - DEFAULT_LANE).s);
    }
}

static void draw_words(const Chart *chart, Box box, const char *name, const char *detail) {
    DrawList *draw = &chart->frame->draw;
    float size = box.h > 84 ? 30 : 24;
    box = box_inset(box, 8, MAX(box.h / 2 - 1.15F * size, 0));
    draw_text(draw, cut_top(&box, box.h / 2),
              (TextStyle){.face = FACE_STRONG, .size = size, .align = ALIGN_CENTER}, name);
    draw_text(draw, box, (TextStyle){.face = FACE_TEXT, .size = size - 4, .align = ALIGN_CENTER},
              detail);
}

static void draw_wait(const Chart *chart, const Activity *wait, Box box, int line) {
    Frame *frame = chart->frame;
    draw_shape(&frame->draw, box, widget_hatch(frame->theme));
    Box label = box_inset(box, MAX(box.w - 120, 0) / 2, MAX(box.h - 66, 0) / 2);
    draw_shape(&frame->draw, label, (Shape){.fill = frame->theme->card, .radius = 8});
    draw_words(chart, label, "waits", text_format("line %d", line).s);
    int row = row_of(chart, wait->awaited);
    int own = row_of(chart, wait->lane);
    if (wait->lane == HOST_LANE || row < 0 || row == own || wait->end > chart->end_step)
        return;
    float x = step_x(chart, wait->end);
    widget_arrow(&frame->draw,
                 (Point){x - 16, chart->area.y + ((float)row + 0.5F) * chart->lane_height},
                 box.h / 2, (Point){x + 22, box_center(box).y}, box.h / 2, frame->theme->ink);
}

static const char *kernel_of(const Chart *chart, const Activity *launch) {
    const Words *kernels = &chart->capture->kernels;
    return launch->amount >= 1 && launch->amount <= kernels->count
               ? kernels->items[launch->amount - 1]
               : "launch";
}

static void draw_work(const Chart *chart, const Activity *work, Box box, int line) {
    static const char *const names[ACTIVITY_KINDS] = {
        [ACTIVITY_COPY_IN] = "copy in", "copy out", "copy", "memset", "free", "library",
        [ACTIVITY_ACCESS] = "touches"};
    Frame *frame = chart->frame;
    const Theme *theme = frame->theme;
    Color color = work->has_error ? theme->vermilion : color_of(theme, work);
    bool is_launch = work->kind == ACTIVITY_LAUNCH, is_selected = work == chart->selected;
    draw_shape(&frame->draw, box,
               (Shape){
                   .fill = theme_tint(theme, color, is_selected ? 0.4F : 0.18F),
                   .stroke = is_selected ? theme->ink : color,
                   .line = is_selected ? 5 : 2,
                   .radius = 10,
               });
    Text place = text_format("line %d", line);
    Text detail = text_format("%s · %s",
                              is_launch ? text_format("#%lld", (long long)work->amount).s
                                        : text_bytes((uint64_t)work->amount).s,
                              work->has_error ? "error" : place.s);
    bool fits = is_launch || (work->amount &&
                              draw_width(&frame->draw, (TextStyle){.face = FACE_TEXT, .size = 22},
                                         detail.s) < box.w - 16);
    draw_words(chart, box, is_launch ? kernel_of(chart, work) : names[work->kind],
               fits ? detail.s : place.s);
    if (is_launch)
        *ARRAY_PUSH(&frame->links) =
            (Link){.box = box, .follow = open_launch, .value = (int)work->amount};
}

// Returns NULL if the activity has no race, or if a comment allows it.
static const Finding *finding_of(const Chart *chart, const Activity *later) {
    const History *history = &chart->capture->history;
    int line = later->races_with ? history_place(history, later->site).line : -1;
    for (const Finding *it = history->findings.items;
         it < history->findings.items + history->findings.count; it++)
        if ((it->kind == FINDING_STREAM_RACE || it->kind == FINDING_MISSING_WAIT) &&
            it->location.line == line)
            return it;
    return NULL;
}

static const Activity *earlier_of(const Chart *chart, const Activity *later) {
    const Activity *earlier = later;
    while (earlier > chart->all && earlier->number != later->races_with)
        earlier--;
    return earlier;
}

static void draw_race(const Chart *chart, const Activity *later) {
    DrawList *draw = &chart->frame->draw;
    const Theme *theme = chart->frame->theme;
    Box ends[] = {box_of(chart, later), box_of(chart, earlier_of(chart, later))};
    for (int i = 0; i < COUNT_OF(ends); i++)
        if (!box_is_empty(ends[i]))
            draw_shape(draw, box_inset(ends[i], -4, -4),
                       (Shape){.fill = 0, .stroke = theme->vermilion, .line = 5, .radius = 14});
    if (box_is_empty(ends[0]) || box_is_empty(ends[1]))
        return;
    Box upper = ends[ends[1].y < ends[0].y];
    Box lower = ends[ends[1].y >= ends[0].y];
    Point from = {box_center(upper).x, box_bottom(upper) + 2};
    Point to = {box_center(lower).x, lower.y - 2};
    draw_line(draw, from, to, 6, theme->vermilion);
    Box badge = box_inset((Box){.x = (from.x + to.x) / 2, .y = (from.y + to.y) / 2}, -42, -15);
    draw_shape(draw, badge, (Shape){.fill = theme->vermilion, .radius = 15});
    draw_text(
        draw, badge,
        (TextStyle){.face = FACE_STRONG, .size = 24, .color = RGB(0xffffff), .align = ALIGN_CENTER},
        "race");
}

// The whole run in a strip, with the part in view outlined. A click goes to the launch there.
static void draw_strip(const Chart *chart, Box box) {
    Frame *frame = chart->frame;
    const Theme *theme = frame->theme;
    draw_text(&frame->draw, cut_left(&box, LABEL_WIDTH),
              (TextStyle){.face = FACE_TEXT, .size = 24, .color = theme->muted}, "all of the run");
    draw_shape(&frame->draw, box, (Shape){.fill = theme->faint});
    float each = box.w / (float)chart->steps;
    float linked = box.x;
    float drawn[ACTIVITY_KINDS] = {0};
    for (int is_wrong = 0; is_wrong < 2; is_wrong++)
        for (const Activity *it = chart->all; it < chart->all + chart->count; it++) {
            Box mark = {box.x + each * (float)it->start, box.y,
                        MAX(0.85F * each, 2 + 2 * (float)is_wrong), box.h};
            if (is_wrong ? !it->has_error && !finding_of(chart, it)
                         : it->kind == ACTIVITY_WAIT || fabsf(mark.x - drawn[it->kind]) < 1.5F)
                continue;
            drawn[it->kind] = mark.x;
            if (it->kind == ACTIVITY_LAUNCH && !is_wrong && box_right(mark) > linked) {
                *ARRAY_PUSH(&frame->links) =
                    (Link){.box = {linked, box.y, box_right(mark) - linked, box.h},
                           .follow = program_select_launch,
                           .value = (int)it->amount};
                linked = box_right(mark);
            }
            Box half = cut_top(&mark, box.h / 2);
            draw_shape(&frame->draw, it->kind == ACTIVITY_LAUNCH ? mark : half,
                       (Shape){.fill = is_wrong ? theme->vermilion
                                                : theme_tint(theme, color_of(theme, it), 0.6F)});
        }
    Box seen = {box.x + each * (float)chart->first_step, box.y,
                each * (float)(chart->end_step - chart->first_step), box.h};
    draw_shape(&frame->draw, box_inset(seen, -4, -5),
               (Shape){.fill = 0, .stroke = theme->ink, .line = 3, .radius = 4});
}

static void draw_source_line(const Chart *chart, Box row, uint64_t site) {
    FindingLocation place = history_place(&chart->capture->history, site);
    const SourceFile *file = capture_source(chart->capture, place.path);
    const char *line = file && place.line ? file->text : "";
    for (int number = 1; number < place.line; number++)
        line = text_next_line(line);
    line += strspn(line, " ");
    DrawList *draw = &chart->frame->draw;
    draw_text(draw, cut_left(&row, 80),
              (TextStyle){.face = FACE_MONO,
                          .size = 28,
                          .color = chart->frame->theme->muted,
                          .align = ALIGN_RIGHT},
              text_value(place.line).s);
    cut_left(&row, 30);
    draw_text(draw, row, (TextStyle){.face = FACE_MONO, .size = 28},
              text_format("%.*s", (int)MIN(strcspn(line, "\n"), 300), line).s);
}

// The race that is nearest to the selected launch, or NULL.
static const Activity *nearest_race(const Chart *chart) {
    const Activity *nearest = NULL;
    const Activity *from = chart->selected ? chart->selected : chart->all;
    for (const Activity *it = chart->all; it < chart->all + chart->count; it++)
        if (finding_of(chart, it) && (!nearest || labs(it - from) < labs(nearest - from)))
            nearest = it;
    return nearest;
}

static void cut_card(const Chart *chart, Box *box) {
    Frame *frame = chart->frame;
    const Activity *race = nearest_race(chart);
    if (!race) {
        frame->caption = text_format(
            "Whatever is in one column may run at the same time. Click a launch to open it.");
        if (chart->selected)
            draw_source_line(
                chart,
                widget_card(&frame->draw, cut_bottom(box, CARD_EXTRA + SOURCE_ROW),
                            text_format("Launch %lld", (long long)chart->selected->amount).s),
                chart->selected->site);
        return;
    }
    const Finding *finding = finding_of(chart, race);
    TextStyle type = {.face = FACE_TEXT, .size = SIZE_LARGE};
    Text account = finding_account(finding, (Dim3){0}, (Dim3){0});
    float height =
        1.25F * SIZE_LARGE * (float)widget_line_count(&frame->draw, box->w - 44, type, account.s) +
        12;
    Box inside = widget_card(&frame->draw, cut_bottom(box, CARD_EXTRA + height + 2 * SOURCE_ROW),
                             text_format("%s, an error", finding_kind_name(finding->kind)).s);
    widget_paragraph(&frame->draw, cut_top(&inside, height), type, account.s);
    draw_source_line(chart, cut_top(&inside, SOURCE_ROW), finding->other.site);
    draw_source_line(chart, inside, finding->location.site);
    frame->caption = finding_advice(finding);
}

static void draw(Frame *frame) {
    Box box = frame->content;
    Chart chart = chart_of(frame, box.w - LABEL_WIDTH - 44);
    frame->title = text_format("The host and its streams");
    frame->subtitle =
        text_format("launch %d of %d", selected_launch(frame->shown), chart.capture->launch_count);
    cut_card(&chart, &box);
    cut_bottom(&box, GAP);
    Text heading = text_format("Each piece of work takes one step, from left to right");
    if (chart.hidden_lanes > 0)
        text_append(&heading, " · %s left out",
                    text_plural((uint64_t)chart.hidden_lanes, "stream").s);
    if (chart.capture->history.is_cut)
        text_append(&heading, " · only the first %s calls are shown",
                    text_count(MOST_ACTIVITIES).s);
    box = widget_card(&frame->draw, box, heading.s);
    if (chart.end_step - chart.first_step < chart.steps)
        draw_strip(&chart, box_inset(cut_bottom(&box, STRIP_HEIGHT), 0, 12));
    cut_left(&box, LABEL_WIDTH);
    chart.lane_height = MIN(box.h / (float)chart.lane_count, TALLEST_LANE);
    chart.area = box_inset(box, 0, (box.h - chart.lane_height * (float)chart.lane_count) / 2);
    draw_lanes(&chart);
    for (int is_wait = 0; is_wait < 2; is_wait++)
        for (const Activity *it = chart.all; it < chart.all + chart.count; it++)
            if ((it->kind == ACTIVITY_WAIT) == is_wait && !box_is_empty(box_of(&chart, it)))
                (is_wait ? draw_wait
                         : draw_work)(&chart, it, box_of(&chart, it),
                                      history_place(&chart.capture->history, it->site).line);
    for (const Activity *it = chart.all; it < chart.all + chart.count; it++)
        if (finding_of(&chart, it))
            draw_race(&chart, it);
}

static bool check(const SceneState *state, Error *error) {
    return program_capture_of(&state->settings) ||
           error_set(error, ERROR_NOT_APPLICABLE, "streams are shown for your own program");
}

static bool choose(SceneState *state, Choice choice, Error *error) {
    const Capture *capture = program_capture_of(&state->settings);
    if (choice == CHOOSE_NEXT || choice == CHOOSE_PREVIOUS)
        return program_next_launch(state, choice == CHOOSE_NEXT ? 1 : -1, error);
    int count = capture->stored.count;
    int last = count ? capture->stored.items[count - 1] : capture->launch_count;
    return program_select_launch(state,
                                 choice == CHOOSE_LAST ? last
                                 : count               ? capture->stored.items[0]
                                                       : 1,
                                 error);
}

static const Hint hints[] = {{"← →", "launch"}, {"h", "open it"}, {0}};

const View streams_view = {
    .name = "streams", .key = 'h', .draw = draw, .hints = hints, .check = check, .choose = choose};
