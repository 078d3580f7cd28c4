// Knows, for each byte of a block's registers and local memory, whether it is a copy of a byte of
// global memory, and of which. The owner frees a ByteSources.
#pragma once

#include "sim/block.h"

// What is known of one byte of a register or of local memory, in all the lanes of a warp.
typedef struct {
    SimLanes constants; // the lanes in which it is a copy of a constant or of a kernel argument
    SimLanes loaded;    // the lanes in which it is a copy of what a load gave
    int row;            // which of the `rows` says where those loads were, from 1; 0 if none yet
} ShadowByte;

typedef struct {
    uint64_t addresses[WARP_SIZE]; // by lane; 0 for a load out of bounds
} AddressRow;

typedef struct {
    ShadowByte *bytes; // for each warp: the bytes of its registers, then those of its local memory
    size_t register_bytes, bytes_a_warp, count;
    ARRAY(AddressRow) rows;
} ByteSources;

// Where one byte of one thread came from.
typedef struct {
    enum { BYTE_COMPUTED, BYTE_CONSTANT, BYTE_LOADED, BYTE_STRAY } kind;
    uint64_t address; // in global memory, if it was loaded
} ByteSource;

ByteSources byte_sources_open(const SimBlock *block);
void byte_sources_free(ByteSources *sources);

// Makes `to` the same as `from`. Both must have been opened for the same block.
void byte_sources_assign(ByteSources *to, const ByteSources *from);

// Returns a flag for each operation of a kernel: whether it can bear on what any store copies. The
// others need not be noted, and nor need their accesses. The caller frees the flags.
bool *byte_sources_find_relevant(const SimKernel *linked);

// Call the first before each operation that lockstep runs, and the others from an observer's hooks.
void byte_sources_note_operation(ByteSources *sources, const SimWarp *warp, const SimOp *op,
                                 SimLanes lanes);
void byte_sources_note_access(ByteSources *sources, const SimAccess *access);
void byte_sources_note_bad_access(ByteSources *sources, const SimWarp *warp, const SimFault *fault);

// Gives the source of each of the bytes that a lane's `st` instruction is about to store.
void byte_sources_of_store(const ByteSources *sources, const SimAccess *store, int lane,
                           ByteSource stored[SIM_WIDEST_ACCESS]);
