// The host writes to managed and pinned memory unseen, so such memory counts as set. But a host may
// be able to tell that its program has never touched a buffer at all. Then it is unset for its
// first launch.
#pragma once

#include "runtime/core/buffers.h"

// Starts to watch a new buffer, if it is of such a kind and the runtime checks.
void untouched_watch(const Runtime *runtime, const SimRegion *region);

// The first makes the untouched buffers in a launch's arguments unset, and the second ends that.
void untouched_begin_launch(const Runtime *runtime, const SimLaunch *launch);
void untouched_end_launch(const Runtime *runtime, const SimLaunch *launch);
