// Warns of calls that are legal, but are almost surely slips. All of this is only for a runtime
// that follows the host.
#pragma once

#include "analysis/hazards/footprint.h"
#include "runtime/core/buffers.h"

// Looks at the value and the size in bytes that were given to a memset.
void slips_check_memset(const Runtime *runtime, int value, uint64_t size);

// Looks at a copy, and adds it to its buffers' histories. `destination` is the address of `to`.
void slips_note_copy(Runtime *runtime, BufferRows to, BufferRows from, uint64_t destination);

// Adds a memset to its buffer's history.
void slips_note_memset(Runtime *runtime, BufferRows rows);

// Adds a launch or a library's call to the histories of the buffers in its footprint.
void slips_note_work(Runtime *runtime, const Footprint *footprint);
