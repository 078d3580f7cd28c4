// The files built into the program: kernels, shaders and fonts. They are never freed.
#pragma once

#include <stddef.h>

typedef struct Embedded {
    const char *name;        // as in the source tree, or "kernels/NAME.ptx" and ".fatbin"
    const char *bytes, *end; // a zero byte follows, so text files are C strings
} Embedded;

// NULL if there is no such file.
const Embedded *embedded_find(const char *name);

static inline size_t embedded_size(const Embedded *file) {
    return (size_t)(file->end - file->bytes);
}
