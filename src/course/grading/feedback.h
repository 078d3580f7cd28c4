// What a student is told. It has nothing of the reference's source, and of a hidden case only
// whether it passed.
#pragma once

#include "course/grading/marks.h"

#include <stdio.h>

typedef struct {
    const Assignment *assignment;
    const char *name;
    const Marks *marks;
} Feedback;

// "7 of 10 points"
Text feedback_score(Feedback feedback);

// The case's title with its arguments, or "Hidden case 2".
Text feedback_title(const Assignment *assignment, int index);

// The assignment's hint, if the way in which the case failed calls for it. Otherwise empty.
const char *feedback_hint(Feedback feedback, int index);

void feedback_print(FILE *stream, Feedback feedback);

// Gradescope's results.json.
bool feedback_write_json(const char *path, Feedback feedback, Error *error);

// Writes the feedback as a page. The page shows the launches that the trial captured if a case
// failed, or with `always_shows`.
typedef bool FeedbackPageWriter(const char *path, Feedback feedback, const Words *sources,
                                const Trial *trial, const Trial *reference, bool always_shows,
                                Error *error);
