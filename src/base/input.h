// Reads a file whole, and notices when files change.
#pragma once

#include "base/packet.h"
#include "base/words.h"

#include <stdint.h>

// Returns a regular file's bytes, with a zero byte after them, and the caller frees them. On a
// failure it returns NULL, with the cause in errno. `size` may be NULL.
char *input_read(const char *path, size_t *size);

// Reads the start of a regular file that is open, up to `most` bytes. A zero byte follows them.
// The caller frees the packet's bytes.
Packet input_read_open(int file, size_t most);

// Returns a hash of the files' sizes and modification times, which changes when one of them is
// saved. It is 0 for no files.
uint64_t input_stamp(const Words *paths);
