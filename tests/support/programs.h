// What the tests of users' programs share. The frames that it returns last until the next call.
#pragma once

#include "support/support.h"

#define EXAMPLES TESTS_SOURCE "/../assets/examples/"

int programs_set_up(void **headless); // for cmocka
int programs_tear_down(void **headless);

// Opens a program with some options. program_try gives the error in place of failing the test.
Frame *program_draw(Headless *headless, const char *path, const char *options);
Error program_try(const char *path, const char *options);

// Draws a state, after capturing any launch that it asks for.
Frame *program_redraw(Headless *headless, State *state);

Frame *program_click(Headless *headless, const Frame *frame, Box box);
Frame *program_press(Headless *headless, const Frame *frame, int key);
void program_says(Headless *headless, const char *path, const char *options, const char *words);

// These find the first text that has some words, and the cell of an array that has an index.
Box text_box(const Frame *frame, const char *words);
Box cell_box(const Frame *frame, const char *array, int64_t index);
