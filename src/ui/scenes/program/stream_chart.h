// Where each activity of a program's run goes in the streams view. A chart is plain data, which
// points into a capture.
//
// The host and each stream have a *lane*, which is a row of the chart. Time runs across it in
// *steps*. A launch or a copy takes one step, and starts as soon as its order lets it, so whatever
// is in one column may run at the same time.
#pragma once

#include "programs/capture/capture.h"
#include "ui/draw/box.h"

enum { STREAM_CHART_MOST_ROWS = 8 };

typedef struct {
    const Capture *capture;
    const Activity *activities; // all of the run's, in the order of the program's calls
    int count;
    const Activity *selected; // a launch, or NULL

    uint32_t steps;                // in the whole run
    uint32_t first_step, end_step; // those in view, up to but not including `end_step`
    float step_width;

    int lanes[STREAM_CHART_MOST_ROWS]; // by row, in rising order
    int row_count;
    int hidden_lanes;

    // stream_chart_place sets these.
    Box area; // of the rows, without their labels
    float row_height;
} StreamChart;

// Chooses the steps that fit in a width, around the launch with that number, and the lanes to show.
StreamChart stream_chart_of(const Capture *capture, int selected_launch, float width);

// Puts the rows in the middle of `room`.
void stream_chart_place(StreamChart *chart, Box room);

// Returns a lane's row, or -1 if it is not shown.
int stream_chart_row(const StreamChart *chart, int lane);

// Returns the x at which a step begins. A step that is out of view is at the nearer edge.
float stream_chart_x(const StreamChart *chart, uint32_t step);

// Returns an activity's box, which is empty if it is out of view.
Box stream_chart_box(const StreamChart *chart, const Activity *activity);

// Whether a finding is of a kind that the chart shows: a race between streams, or a missing wait.
bool stream_chart_shows_finding(const Finding *finding);

// Returns the finding of a race between an activity and an earlier one. It is NULL if there is no
// such race, or if a comment in the program allows it.
const Finding *stream_chart_race(const StreamChart *chart, const Activity *later);

// Returns the earlier activity of that race.
const Activity *stream_chart_rival(const StreamChart *chart, const Activity *later);
