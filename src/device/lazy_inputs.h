// Fills a run's inputs piece by piece, just before each piece is first read. One block of a launch
// of any size can then be run at once. Any thread may use the same LazyInputs.
#pragma once

#include "device/run.h"

typedef struct LazyInputs LazyInputs;

// The run is on the simulator, and `regions` says where each of its buffers is. Both must last
// until the caller closes the result.
LazyInputs *lazy_inputs_open(const Run *run, const SimRegion *const *regions);
void lazy_inputs_close(LazyInputs *lazy); // it may be NULL

// Returns an observer that fills whatever a launch is about to access.
const SimObserver *lazy_inputs_observer(const LazyInputs *lazy);

// Makes sure that one byte of a buffer has been filled. It does nothing for an output.
void lazy_inputs_fill(LazyInputs *lazy, int buffer, size_t offset);
