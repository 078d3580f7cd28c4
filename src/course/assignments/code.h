// Reads a lecturer's C++ just well enough to find its comments, and the names that are its own.
#pragma once

#include "base/words.h"

// Makes some lines into one with no comments, and with no space at its ends. It works in place.
void code_drop_comments(char *code);

// Lists once each name that the code declares, or uses as a member. It leaves out those that the
// code tests with #ifdef or the like. The names are in the arena, and the caller frees the list.
Words code_own_names(const char *code, Arena *arena);
