// An element of an array, and its value, as people read them.
#pragma once

#include "base/text.h"
#include "sim/block.h"

typedef struct {
    const char *array; // NULL for an address that is in none
    PtxSpace space;
    PtxShape shape;
    uint32_t size;  // of the array, in bytes
    int64_t offset; // in bytes, which may lie outside it; with no array, the address
} Element;

// Where the array's type is not known, elements are taken to be `width` bytes.
Element element_at(const SimRegion *region, int64_t offset, uint32_t width);

static inline int64_t element_index(const Element *element) {
    int64_t bytes = element->shape.bytes;
    return (element->offset - (element->offset < 0 ? bytes - 1 : 0)) / bytes;
}

// "as[1][2]" in shared memory, as the source has it; "A[row 5][col 6]" or "out[7]" in global.
Text element_name(const Element *element);

// An array in a sentence: a shared one gets brackets, lest a name like `as` read as a word.
Text element_array_name(const SimRegion *region);

// The low bytes of `bits`, as a value of that shape's type.
double element_number(PtxShape shape, uint64_t bits);
Word element_value(PtxShape shape, uint64_t bits);

// A wide access takes several elements at once. This is the size of one.
uint32_t element_bytes(const SimRegion *region, uint32_t width);

// Some of what a lane is about to store.
uint64_t element_stored(const SimAccess *access, int lane, uint32_t first_byte, uint32_t bytes);
