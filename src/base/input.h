// Reads a file whole, and notices when files change.
#pragma once

#include "base/packet.h"
#include "base/words.h"

#include <stdint.h>

// With a zero byte after it, and the caller frees it. NULL leaves the cause in errno. `size` may be
// NULL.
char *input_read(const char *path, size_t *size);

// Reads the start of a regular file that is open, up to `most` bytes. The caller frees the packet.
Packet input_read_open(int file, size_t most);

// A hash of the files' sizes and modification times, which changes when one of them is saved. It is
// 0 for no files.
uint64_t input_stamp(const Words *paths);
