// The files built into the program: kernels, shaders, fonts and lessons. They are never freed.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <string.h>

// A file in memory. Bundles hold their files in this form too.
typedef struct Embedded {
    const char *name;        // as in the source tree, or "kernels/NAME.ptx" and ".fatbin"
    const char *bytes, *end; // a zero byte follows, so text files are C strings
} Embedded;

// Returns NULL if there is no such file.
const Embedded *embedded_find(const char *name);

// Returns each file in turn, from index 0, and NULL after the last.
const Embedded *embedded_at(int index);

static inline size_t embedded_size(const Embedded *file) {
    return (size_t)(file->end - file->bytes);
}

static inline bool embedded_has_same_bytes(const Embedded *a, const Embedded *b) {
    return embedded_size(a) == embedded_size(b) &&
           memcmp(a->bytes, b->bytes, embedded_size(a)) == 0;
}

// Has the assembler include a file, and declares the arrays `symbol` and `symbol_end` round it.
// NOLINTBEGIN(bugprone-macro-parentheses): it declares `symbol`
#define EMBEDDED_FILE(symbol, path)                                                                \
    __asm__(".pushsection .rodata\n.balign 16\n" #symbol ":\n.incbin \"" path "\"\n" #symbol       \
            "_end:\n.byte 0\n.popsection");                                                        \
    __attribute__((visibility("hidden"))) extern const char symbol[], symbol##_end[];
// NOLINTEND(bugprone-macro-parentheses)
