// The launches that make the scenes' inputs.
#pragma once

#include "model/settings.h"

// A wave from 0 to 4, with so many half turns for each row and column.
Launch fill_matrix(const Settings *settings, int buffer, Dim3 size, float per_row, float per_col,
                   double half_turns_per_second);

// Whole numbers from `low` to `high`, some of them negated if `signs`.
Launch fill_numbers(int buffer, int length, int low, int high, bool signs);

// A kernel of fill_vector.cu that takes only the buffer and its length.
Launch fill_vector(const char *kernel, int buffer, int length);
