// The life of a Runtime as a whole, which CUDA calls a context: its start, a reset, and the
// program's end. The caller owns the Runtime, and the Runtime owns everything made through it.
#pragma once

#include "runtime/core/runtime.h"

typedef struct {
    RuntimeHost host;
    const RuntimeConfig *config; // is copied
    int toolkit_version;         // such as 13000 for CUDA 13.0
    RunTotals *totals;           // zero at the start of the run; must outlive the Runtime
} ContextSetup;

void context_open(Runtime *runtime, const ContextSetup *setup);
void context_close(Runtime *runtime);

// Frees all buffers, streams and events, and gives the limits and the modules' variables their
// first values. A sticky error stays: after a fault in a kernel, only a new process can use the
// device.
cudaError_t context_reset(Runtime *runtime);

// Call these as the program exits. They tell the user of the buffers that were never freed, and of
// output that is lost because the program never waited for it.
void context_report_leaks(const Runtime *runtime);
void context_report_lost_output(const Runtime *runtime);

// Reports the warnings that were held back in case later calls explained them. Call it as the
// program ends.
void context_report_doubts(Runtime *runtime);
