// Packs and unpacks a struct with one function, which names each field in turn. Pointers and sizes
// are never copied as they are, so what a 64-bit program packs, WebAssembly can unpack.
#pragma once

#include "base/packet.h"

enum { TRANSFER_ALIGNMENT = 16 };

typedef struct {
    Packet *packet;
    bool is_taking;    // it unpacks fields from the packet; otherwise it packs them into it
    bool is_cut_short; // the packet had too few bytes
} Transfer;

// Packs or unpacks a field that holds no pointer, size_t or long.
void transfer_value(Transfer *transfer, void *value, size_t size);
#define TRANSFER(transfer, field) transfer_value(transfer, &(field), sizeof(field))

// These pack or unpack what a pointer points to, and return the pointer to store in the field. An
// unpacked pointer points into the packet, at a multiple of TRANSFER_ALIGNMENT. NULL stays NULL.
void *transfer_bytes(Transfer *transfer, const void *bytes, size_t size);
const char *transfer_string(Transfer *transfer, const char *text);

// Opens a loop over an ARRAY, whose body transfers item `i`. When unpacking, the array must start
// empty, and each iteration adds a zeroed item to it. The loop ends early if the packet does.
// NOLINTBEGIN(bugprone-macro-parentheses): it declares `i`
#define TRANSFER_EACH(transfer, array, i)                                                          \
    for (int i = 0, count_ = transfer_count(transfer, (array).count);                              \
         (i) < count_ && !(transfer)->is_cut_short &&                                              \
         (!(transfer)->is_taking || ARRAY_PUSH(&(array)));                                         \
         (i)++)
// NOLINTEND(bugprone-macro-parentheses)

// Packs `count` and returns it, or else unpacks a count and returns that.
int transfer_count(Transfer *transfer, int count);
