// A lesson: a text file of slides, read into a page for each press. docs/lessons.md has the format.
#pragma once

#include "ui/options/request.h"

enum {
    LESSON_FORMAT = 2,
    LESSON_MOST_BYTES = 1 << 20,
    LESSON_MOST_IMAGE_BYTES = 16 << 20,
    LESSON_MOST_PAGES = 2000,
    LESSON_LONGEST_TITLE = 160
};

typedef struct {
    Slide slide;
    int scene;
    SceneState view;
    bool is_playing, is_dark;
    unsigned hidden_cards;
} Page;

// Zero is empty.
typedef struct {
    Text title;
    ARRAY(Page) pages;
    Arena arena; // what its slides point to
} Lesson;

// An error starts with the name and the line. The caller frees the lesson, after a failure too.
// The programs that it shows are run, into the context's captures.
bool lesson_parse(Lesson *lesson, const char *name, const char *bytes, size_t size,
                  OptionContext context, Error *error);
void lesson_free(Lesson *lesson);

// Those that are built in. The list ends with NULL.
extern const char *const lesson_names[];
Text lesson_title(const char *name);

// Reads a picture that a lesson names. Returns NULL on an error.
const Bitmap *lesson_read_image(const char *name, OptionContext context, Arena *arena,
                                Error *error);

// A built-in one, or else a file.
bool lesson_load(Lesson *lesson, const char *name, OptionContext context, Error *error);
bool lesson_is_built_in(const char *name, const NamedFiles *files);

// Adds the view to the end of a file, or makes the file.
bool lesson_append(const char *path, NamedFiles *files, const State *state, const char *title,
                   Error *error);
