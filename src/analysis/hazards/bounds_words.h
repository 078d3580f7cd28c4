// The wording of the findings about where an access or a call may go. Text is returned by value.
#pragma once

#include "analysis/hazards/finding.h"

// Whether a finding's cause is one of those that are worded here.
static inline bool bounds_words_cover(const Finding *finding) {
    return finding->cause >= CAUSE_PAST_ROW && finding->cause <= CAUSE_UNCOOPERATIVE;
}

// Returns a sentence on what happened. `thread` names the thread, and `verb` its kind of access.
Text bounds_words_account(const Finding *finding, const char *thread, const char *verb);

// Returns a sentence on how to fix it.
Text bounds_words_advice(const Finding *finding);

// Returns the subscripts of a finding with CAUSE_PAST_ROW as the source has them: "tile[2][8]".
Text bounds_words_subscripts(const Finding *finding);
