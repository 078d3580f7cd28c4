// What the name of a student's file says about it.
#pragma once

#include "base/path.h"

#include <stdbool.h>

// Returns a name without the .txt that some editors add to a source, as in hw1.cu.txt.
Path file_name_without_txt(const char *name);

// Returns the last part of a path, without the number that Canvas or a browser gives to a second
// copy. So hw1-1.cu and "hw1 (1).cu" become hw1.cu.
Path file_name_unnumbered(const char *path);

// A *source* is compiled. *Code* is a source or a header, with or without an added .txt.
bool file_name_is_source(const char *name);
bool file_name_is_code(const char *name);

// Says whether a file or folder was made by a tool, and is no part of a student's work.
bool file_name_is_clutter(const char *name);

// Says whether a path has a word such as "old" or "backup" in it.
bool file_name_says_old(const char *path);
