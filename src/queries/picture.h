// The buffers that a frame shows, filled by the scene's kernels in the background.
#pragma once

#include "queries/scheduler.h"

typedef struct {
    Settings settings; // its time may be behind, while the next run is under way
    Run run;
    uint64_t version; // changes when the buffers are filled anew
    Error error;
    bool is_finished; // well or badly; `error` may be read only then
} Picture;

// Pictures have a scheduler of their own, so that they never wait for a count. With that and the
// devices, and the rest zero, this is ready. The scheduler owns the pictures.
typedef struct {
    Scheduler *scheduler;
    const Devices *devices;
    Settings finished, coming; // a scene of NULL is none
    Picture empty;             // shown while cancelled work winds down
} Pictures;

// Starts the kernels if need be, and waits for them as scheduler_work does. The picture may be
// partly done, and lasts until the scheduler next works.
const Picture *pictures_get(Pictures *pictures, const Settings *settings, double seconds,
                            bool patient);

// A finished Picture, for a frame that shows several.
extern const QueryKind thumbnail_query;
