// Keeps track of which bytes of device memory have been given a value, across copies and launches.
// The record is each region's `set`, which the region owns.
#pragma once

#include "analysis/hazards/footprint.h"
#include "runtime/core/buffers.h"

// Starts a new buffer as unset, if the runtime follows the host and can follow the buffer.
void unwritten_begin(const Runtime *runtime, SimRegion *region);

// Notes that a call has failed which was given an address. The call's finding then stands for the
// gaps in that buffer, and in all that is made from it. This too may do nothing.
void unwritten_note_failure(const Runtime *runtime, uint64_t address);

// The rest is only for a runtime that follows the host.

// Notes that rows have been copied, so each byte is set if its source was. If unset bytes have gone
// to the host, it warns of them.
void unwritten_note_copy(const Runtime *runtime, BufferRows to, BufferRows from);

// Notes that every byte of the rows has been given a value.
void unwritten_note_fill(const Runtime *runtime, BufferRows rows);

// Notes which buffers a launch was given, and which it wrote. The simulator has marked the bytes.
void unwritten_note_launch(Runtime *runtime, const SimLaunch *launch, const Footprint *footprint,
                           const LaunchRecord *record);

// Whether any byte of the rows has no value. They must be in a buffer.
bool unwritten_has_any(BufferRows rows);
