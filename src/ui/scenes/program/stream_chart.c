// An *activity* is one thing that the host or a stream does, such as a launch, a copy or a wait.
// The host and each stream have a *lane*, which is a row of the chart. Time runs across it in
// *steps*, and a launch or a copy takes one. A launch's `amount` is its number, and an activity's
// `races_with` is the number of an earlier one that it races with, or 0.
//
// The runtime has already given each activity its lane and its steps. A run may have thousands of
// steps and many streams, so this file chooses a window of steps and a few lanes that fit on the
// page, and turns those into boxes.
#include "ui/scenes/program/stream_chart.h"

enum { NARROWEST_STEP = 150, WIDEST_STEP = 330, TALLEST_ROW = 150 };

static bool is_in_window(const StreamChart *chart, const Activity *activity) {
    return activity->end > chart->first_step && activity->start < chart->end_step;
}

int stream_chart_row(const StreamChart *chart, int lane) {
    for (int row = 0; row < chart->row_count; row++)
        if (chart->lanes[row] == lane)
            return row;
    return -1;
}

// Gives a lane a row, in its place in the order, unless it has one or the chart is full.
static void add_lane(StreamChart *chart, int lane) {
    if (stream_chart_row(chart, lane) >= 0 || chart->row_count == STREAM_CHART_MOST_ROWS)
        return;

    int row = chart->row_count++;
    while (row > 0 && chart->lanes[row - 1] > lane) {
        chart->lanes[row] = chart->lanes[row - 1];
        row--;
    }
    chart->lanes[row] = lane;
}

// Returns how many lanes the run has. Its streams are numbered with no gaps, but the default stream
// counts only if it is used.
static int count_lanes(const StreamChart *chart) {
    int last = HOST_LANE;
    bool uses_default = false;
    for (int i = 0; i < chart->count; i++) {
        last = MAX(last, chart->activities[i].lane);
        if (chart->activities[i].lane == DEFAULT_LANE)
            uses_default = true;
    }
    return uses_default ? last + 1 : last;
}

// Adds lanes in order of need, until the chart is full: the host's, the selected launch's, those
// with a race in the window, those with anything in the window, and the rest.
static void choose_lanes(StreamChart *chart) {
    const Activity *all = chart->activities;
    add_lane(chart, HOST_LANE);
    if (chart->selected)
        add_lane(chart, chart->selected->lane);
    for (int i = 0; i < chart->count; i++)
        if (is_in_window(chart, &all[i]) && all[i].races_with)
            add_lane(chart, all[i].lane);
    for (int i = 0; i < chart->count; i++)
        if (is_in_window(chart, &all[i]))
            add_lane(chart, all[i].lane);
    for (int i = 0; i < chart->count; i++)
        add_lane(chart, all[i].lane);

    if (chart->row_count == STREAM_CHART_MOST_ROWS)
        chart->hidden_lanes = count_lanes(chart) - STREAM_CHART_MOST_ROWS;
}

// Takes as many steps as fit, with the selected launch in the middle unless it is near an end.
static void choose_window(StreamChart *chart, float width) {
    uint32_t fitting = (uint32_t)MAX(width / NARROWEST_STEP, 1);
    uint32_t count = MIN(chart->steps, fitting);
    uint32_t middle = chart->selected ? chart->selected->start : 0;
    uint32_t first = middle > count / 2 ? middle - count / 2 : 0;

    chart->first_step = MIN(first, chart->steps - count);
    chart->end_step = chart->first_step + count;
    chart->step_width = MIN(width / (float)count, WIDEST_STEP);
}

// Chooses the steps that fit in a width, around the launch with that number, and the lanes to show.
StreamChart stream_chart_of(const Capture *capture, int selected_launch, float width) {
    StreamChart chart = {
        .capture = capture,
        .activities = capture->history.activities.items,
        .count = capture->history.activities.count,
        .steps = 1,
    };

    // If the history ends before the selected launch, its last launch stands in for that one.
    for (int i = 0; i < chart.count; i++) {
        const Activity *activity = &chart.activities[i];
        chart.steps = MAX(chart.steps, activity->end);
        if (activity->kind == ACTIVITY_LAUNCH && activity->amount <= selected_launch)
            chart.selected = activity;
    }

    choose_window(&chart, width);
    choose_lanes(&chart);
    return chart;
}

// Puts the rows in the middle of `room`.
void stream_chart_place(StreamChart *chart, Box room) {
    float rows = (float)chart->row_count;
    chart->row_height = MIN(room.h / rows, TALLEST_ROW);
    chart->area = box_inset(room, 0, (room.h - chart->row_height * rows) / 2);
}

// Returns the x at which a step begins. A step that is out of view is at the nearer edge.
float stream_chart_x(const StreamChart *chart, uint32_t step) {
    uint32_t column = CLAMP(step, chart->first_step, chart->end_step) - chart->first_step;
    return chart->area.x + chart->step_width * (float)column;
}

Box stream_chart_box(const StreamChart *chart, const Activity *activity) {
    int row = stream_chart_row(chart, activity->lane);
    if (row < 0 || !is_in_window(chart, activity))
        return (Box){0};

    float left = stream_chart_x(chart, activity->start);
    float right = stream_chart_x(chart, activity->end);
    Box box = {left, chart->area.y + (float)row * chart->row_height, right - left,
               chart->row_height};
    float margin = MAX(6, 0.14F * (chart->row_height - 40)); // a tall row can spare more
    return box_inset(box, 5, margin);
}

bool stream_chart_shows_finding(const Finding *finding) {
    return finding->kind == FINDING_STREAM_RACE || finding->kind == FINDING_MISSING_WAIT;
}

// Returns the finding that reports an activity's race with an earlier one. It is NULL if there is
// no such race, or if a comment in the program allows it.
const Finding *stream_chart_race(const StreamChart *chart, const Activity *later) {
    if (!later->races_with)
        return NULL;

    const History *history = &chart->capture->history;
    int line = history_place(history, later->site).line;
    for (int i = 0; i < history->findings.count; i++) {
        const Finding *finding = &history->findings.items[i];
        if (stream_chart_shows_finding(finding) && finding->location.line == line)
            return finding;
    }
    return NULL;
}

// Returns the earlier activity of that race.
const Activity *stream_chart_rival(const StreamChart *chart, const Activity *later) {
    const Activity *earlier = later;
    while (earlier > chart->activities && earlier->number != later->races_with)
        earlier--;
    return earlier;
}
