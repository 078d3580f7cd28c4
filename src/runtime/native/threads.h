// What the runtime keeps for each of the program's threads: which stream its null stream means, and
// the launches that it has begun with <<<...>>>.
#pragma once

#include "runtime/core/launches.h"

#include <vector_types.h>

// Says whether, in the calling thread, the null stream now means that thread's own stream.
void threads_set_own_default(bool is_own);

// Returns the core's handle for a stream that the calling thread names. It needs the runtime's
// lock.
StreamHandle threads_stream(const Runtime *runtime, cudaStream_t stream);

// Returns the site of the launch that the calling thread is making. Call it once for each launch.
Site threads_take_launch_site(void);
