// The copies between a program's host and its buffers. Those to the host are the outputs by which
// a harness is graded. A HostCopy borrows its name, its layout and its bytes.
#pragma once

#include "runtime/records/records.h"

// All the copies of a run may have this many bytes.
#define COPIES_MOST_BYTES ((size_t)64 << 20)

typedef struct {
    uint64_t buffer;       // the buffer's address
    uint32_t offset;       // of the first byte, in the buffer
    uint32_t width, pitch; // of a row, in bytes
    uint32_t height;
    const char *name; // of the buffer, as the last kernel that was given it has it
    PtxShape element;
    PtxLayout layout;     // has fields if each row is whole structs
    uint64_t site;        // identifies the host's code that made a copy to the host
    int harness_line;     // that code's line if it is a harness's, or else 0; set after the run
    int64_t writer;       // the last launch that wrote to the buffer, or 0
    const uint8_t *bytes; // the rows end to end; NULL for a copy from the host
    const uint8_t *unset; // 1 for each of the bytes that nothing has written; NULL if none
} HostCopy;

// Adds a copy to the end of a packet.
void host_copy_pack(Packet *packet, HostCopy copy);

// Takes the next copy, which points into the packet. False at the end, or if it makes no sense.
bool host_copy_unpack(Packet *packet, HostCopy *copy);

// All the copies of a run, with the packet that they point into. Zero is empty, and its owner frees
// it.
typedef struct {
    Packet packet;
    ARRAY(HostCopy) list;
} HostCopies;

// Unpacks copies that were packed end to end. It keeps a copy of the bytes.
HostCopies host_copies_unpack(const void *bytes, size_t size);
void host_copies_free(HostCopies *copies);

// Returns the first copy to the host that the harness made, or else the first of all, or NULL.
const HostCopy *host_copies_first_output(const HostCopies *copies);
