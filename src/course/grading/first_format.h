// Reads a folder of grades in format 1, which has no gradebook of its own.
#pragma once

#include "course/grading/gradebook.h"

// Fills in an empty gradebook. It returns false if the folder's grades.csv is not of that format.
bool first_format_read(Gradebook *book, const char *folder);
