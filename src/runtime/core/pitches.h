// Finds programs that ignore the pitch of a buffer from cudaMallocPitch or cudaMalloc3D. The
// Runtime owns its Pitches.
#pragma once

#include "runtime/core/buffers.h"

typedef struct Pitches Pitches;

Pitches *pitches_open(void);
void pitches_close(Pitches *pitches);

// Starts to follow a new buffer, whose rows have `width` bytes, if those are padded.
void pitches_note_allocation(const Runtime *runtime, uint64_t address, uint64_t width);

// Notes a copy, or a memset, which has no source. Returns true if it has reported that the source
// was filled by another idea of where its rows are.
bool pitches_note_copy(const Runtime *runtime, BufferRows to, BufferRows from);

// Call these around a launch. The first returns its observer, and the second adds to its findings,
// or gives them their true cause.
SimObserver pitches_watch_launch(const Runtime *runtime);
void pitches_judge_launch(const Runtime *runtime, LaunchRecord *record);

// Call this after a launch that was not watched, and may have written any buffer.
void pitches_forget_layouts(const Runtime *runtime);
