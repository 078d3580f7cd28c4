// Packs and unpacks a struct with one function, which names each field in turn. Pointers and sizes
// are never copied as they are, so what a 64-bit program packs, WebAssembly can unpack.
#pragma once

#include "base/packet.h"

enum { TRANSFER_ALIGNMENT = 16 };

typedef struct {
    Packet *packet;
    bool is_taking;    // the fields are read from the packet; otherwise they are added to it
    bool is_cut_short; // the packet had too few bytes
} Transfer;

// For a field that holds no pointer, size_t or long.
void transfer_value(Transfer *transfer, void *value, size_t size);
#define TRANSFER(transfer, field) transfer_value(transfer, &(field), sizeof(field))

// These return the pointer to store in the field. What is taken points into the packet, and bytes
// start at a multiple of TRANSFER_ALIGNMENT in it. NULL stays NULL.
void *transfer_bytes(Transfer *transfer, const void *bytes, size_t size);
const char *transfer_string(Transfer *transfer, const char *text);

// The head of a loop over an ARRAY, whose body transfers item `i`. When taking, the array starts
// empty.
// NOLINTBEGIN(bugprone-macro-parentheses): it declares `i`
#define TRANSFER_EACH(transfer, array, i)                                                          \
    for (int i = 0, count_ = transfer_count(transfer, (array).count);                              \
         (i) < count_ && !(transfer)->is_cut_short &&                                              \
         (!(transfer)->is_taking || ARRAY_PUSH(&(array)));                                         \
         (i)++)
// NOLINTEND(bugprone-macro-parentheses)
int transfer_count(Transfer *transfer, int count);
