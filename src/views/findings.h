// How findings are shown.
#pragma once

#include "queries/check.h"
#include "views/frame.h"
#include "views/source.h"

// For a finding's party, and then the other.
static inline Color findings_party_color(const Theme *theme, int which) {
    return which ? theme->ink : theme->purple;
}

// Replaces the lit lines with the finding's.
void findings_light_lines(const Theme *theme, const Finding *finding, SourceNotes *notes);

// A card for a finding, counted from 1, which takes its room from the bottom.
void findings_cut_card(Frame *frame, Box *column, const Check *check, int number);

// The result view of a kernel that has a bug, or whose findings were asked for.
void findings_draw_result(Frame *frame);
