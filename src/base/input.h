// Reads a file whole.
#pragma once

#include <stddef.h>

// With a zero byte after it, and the caller frees it. NULL leaves the cause in errno. `size` may be
// NULL.
char *input_read(const char *path, size_t *size);
