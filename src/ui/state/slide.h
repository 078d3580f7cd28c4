// One page of a lesson, as the state holds it. What a slide points to belongs to the lesson.
#pragma once

#include "ui/draw/bitmap.h"
#include "ui/settings/element_ref.h"
#include "ui/settings/settings.h"

enum { MOST_PARAGRAPHS = 8, MOST_LABELS = 4, MOST_QUOTED_LAUNCHES = 8 };

// Words that point at a part of a view: some lines of the source, an array, or some of its cells.
typedef struct {
    int first_line, last_line; // 0 for an array
    ElementRef from, to;       // opposite corners; with no indices, the whole array
    const char *words;
} SlideLabel;

// A launch of a program whose figures a slide quotes, beside the launch that it shows.
typedef struct {
    const char *options; // as they are written in the quote
    const void *base;    // the capture that those options start from
    Settings settings;   // the launch that they lead to
} QuotedLaunch;

// What a lesson shows with the view, or in place of it. Its texts may quote figures from the run:
// see ui/app/quote.h.
typedef struct {
    int number, count; // the slide's number, and how many there are; both are 0 with no lesson
    Text title, caption, question;
    Settings asked_of; // the launch whose figures the question quotes
    const char *notes; // for the speaker, or NULL

    // A slide that has paragraphs or an image shows those in place of a view.
    const char *paragraphs[MOST_PARAGRAPHS];
    int paragraph_count;
    const Bitmap *image;

    SlideLabel labels[MOST_LABELS];
    int label_count;

    QuotedLaunch quoted[MOST_QUOTED_LAUNCHES];
    int quoted_count;
} Slide;

static inline bool slide_has_view(const Slide *slide) {
    return !slide->paragraph_count && !slide->image;
}
