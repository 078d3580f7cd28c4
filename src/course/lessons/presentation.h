// A lesson being shown: which page it is on, and its file, which may change meanwhile.
#pragma once

#include "course/lessons/lesson.h"

#include <stdio.h>
#include <sys/stat.h>

typedef struct {
    const char *name; // the caller's
    Lesson lesson;
    int page; // from 0
    bool is_file;
    struct stat file; // when it was last read
    OptionContext context;
    // The presenter's choices, which hold wherever a slide makes none.
    ThemeKind theme;
    unsigned hidden_cards;
    SceneOwn own[MOST_SCENES];
    FILE *notes; // where the speaker's notes are printed as each page is shown, or NULL
} Presentation;

// `page` counts from 1, and 0 is the first too. The caller closes it, after a failure too.
bool presentation_open(Presentation *presentation, const char *name, int page, State *state,
                       OptionContext context, Error *error);
void presentation_close(Presentation *presentation);

// Makes the state exactly that page's, but for the screen and how the presenter wants it to look.
void presentation_show(Presentation *presentation, int page, State *state);

// True if the key was the lesson's. Any other is for keys_apply.
bool presentation_key(Presentation *presentation, int key, State *state);

// Reads the file again if it has changed, and returns whether it had. After a mistake the notice
// names its line, and the lesson stays as it was.
bool presentation_reload(Presentation *presentation, State *state);

// Adds the view as a slide to the end of the lesson's file. With no presentation, or one that is
// built in, it goes to warpglass.lesson. The notice says what happened. Returns the file's
// path, or NULL if nothing was added.
const char *presentation_add_slide(Presentation *presentation, NamedFiles *files, State *state,
                                   const char *title);
