// Counts what a launch's threads and warps do, by watching it in the simulator.
#pragma once

#include "sim/block.h"

typedef struct {
    struct {
        uint64_t total;
        uint64_t idle;      // touch no global memory
        uint64_t no_output; // make no global store or atomic
    } threads;
    struct {
        uint64_t total;
        uint64_t full, divergent, idle; // none, some or all of their threads are idle
    } warps;
} Counts;

// An observer that adds to `counts`, which must outlive the launch.
SimObserver counters_observer(Counts *counts);
