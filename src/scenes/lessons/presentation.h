// A lesson being shown: which page it is on, and its file, which may change meanwhile.
#pragma once

#include "scenes/lessons/lesson.h"

#include <sys/stat.h>

typedef struct {
    const char *name; // the caller's
    Lesson lesson;
    int page; // from 0
    bool is_file;
    struct stat file; // when it was last read
    ThemeKind theme;  // the presenter's
    Speeds saved;     // the presenter's, for slides that name none
    CaptureCache *captures;
} Presentation;

// `page` counts from 1, and 0 is the first too. The caller closes it, after a failure too.
bool presentation_open(Presentation *presentation, const char *name, int page, State *state,
                       CaptureCache *captures, Error *error);
void presentation_close(Presentation *presentation);

// Makes the state exactly that page's, but for the screen and how the presenter wants it to look.
void presentation_show(Presentation *presentation, int page, State *state);

// True if the key was the lesson's. Any other is for keys_apply.
bool presentation_key(Presentation *presentation, int key, State *state);

// Reads the file again if it has changed, and returns whether it had. After a mistake the notice
// names its line, and the lesson stays as it was.
bool presentation_reload(Presentation *presentation, State *state);
