// Launches a kernel. A launch that a GPU would refuse is reported as a finding, since its error is
// the one that programs most often fail to look at.
#pragma once

#include "runtime/core/streams.h"

// What stands between <<< and >>>, and where.
typedef struct {
    Dim3 grid, block;
    uint64_t shared_bytes; // of dynamic shared memory
    StreamHandle stream;
    bool is_cooperative;
    bool may_start_early; // before its stream's last kernel has ended, as a dependent launch may
    Site site;
} LaunchConfiguration;

// Checks a launch of the kernel with that stub. Then it runs the launch, or adds it to the graph
// that its stream is being captured into. `arguments` points to each argument, and all are copied.
cudaError_t launches_submit(Runtime *runtime, uint64_t stub, const LaunchConfiguration *how,
                            void *const *arguments);
