// What a student is told of their marks. It has nothing of the reference's source, and of a hidden
// case it tells only whether that passed. A Feedback borrows all that it points to.
#pragma once

#include "course/grading/marks.h"

#include <stdio.h>

typedef struct {
    const Assignment *assignment;
    const char *name; // of the submission
    const Marks *marks;
} Feedback;

// Returns words such as "7 of 10 points".
Text feedback_score(Feedback feedback);

// Returns a case's title with its arguments, or words such as "Hidden case 2".
Text feedback_title(const Assignment *assignment, int index);

// Returns a case's hint, if the way in which the case failed calls for it. Otherwise it is empty.
const char *feedback_hint(Feedback feedback, int index);

// Prints the feedback for a terminal.
void feedback_print(FILE *stream, Feedback feedback);

// Writes the feedback in the format of Gradescope's results.json.
bool feedback_write_json(const char *path, Feedback feedback, Error *error);

// Writes the feedback as a web page, which a front end does. The page shows the launches that the
// submission's trial has captured if a case failed, or with `always_shows`.
typedef bool FeedbackPageWriter(const char *path, Feedback feedback, const Words *sources,
                                const Trial *trial, const Trial *reference, bool always_shows,
                                Error *error);
