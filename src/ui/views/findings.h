// How findings are shown.
#pragma once

#include "ui/queries/check.h"
#include "ui/views/frame.h"
#include "ui/views/source.h"

// Returns the colour of a finding's `party` if `which` is 0, and of its `other` thread if it is 1.
static inline Color findings_location_color(const Theme *theme, int which) {
    return which ? theme->ink : theme->purple;
}

// Replaces the highlighted source lines with the finding's lines.
void findings_light_lines(const Theme *theme, const Finding *finding, SourceNotes *notes);

// Draws a card for finding `number`, counted from 1, and cuts its space from the bottom of
// `column`.
void findings_cut_card(Frame *frame, Box *column, const Check *check, int number);

// Draws the result view of a kernel that has a bug, or whose findings were asked for.
void findings_draw_result(Frame *frame);
