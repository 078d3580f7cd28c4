// The launches that make the scenes' inputs. Each function returns a launch for a scene to put in
// its plan, and `buffer` is the index in that plan of the buffer to fill.
#pragma once

#include "ui/settings/settings.h"

// Fills a matrix with a noisy sine wave whose values are from 0 to 4. The wave's phase advances by
// `per_row` half turns for each row, and by `per_col` for each column.
Launch fill_matrix(const Settings *settings, int buffer, Dim3 size, float per_row, float per_col,
                   double half_turns_per_second);

// Fills a vector with whole numbers from `low` to `high`. If `signs` is set, some are negated.
Launch fill_numbers(int buffer, int length, int low, int high, bool signs);

// Launches a kernel of fill_vector.cu whose only arguments are the buffer and its length.
Launch fill_vector(const char *kernel, int buffer, int length);
