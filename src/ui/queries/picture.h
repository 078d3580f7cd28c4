// A *picture* is the set of buffers that a frame shows, which the launch's kernels fill in the
// background.
#pragma once

#include "ui/queries/scheduler.h"

typedef struct {
    Settings settings; // their time may lag behind the state's while the next run is under way
    Run run;
    uint64_t version; // changes when the buffers are filled anew
    Error error;
    bool is_finished; // the run has succeeded or failed; `error` may be read only then
} Picture;

// Pictures have a scheduler of their own, so that they never wait behind another query. To
// initialise this struct, set its first three fields and zero the rest. The scheduler owns the
// pictures.
typedef struct {
    Scheduler *scheduler;
    const Devices *devices;
    // While the inputs drift, a frame shows the previous picture and does not wait for the next.
    // With a single thread, that lets the next picture's kernels run while OpenGL draws this one.
    bool is_pipelined;

    // The rest is for picture.c alone. Settings with a NULL scene stand for no picture.
    Settings finished; // those of the last picture to be finished
    Settings coming;   // those of the picture that is being made
    Picture empty;     // shown until the worker has stopped cancelled work and started the new run
} Pictures;

// Returns the picture for the settings. It starts the kernels if needed, and waits for them as
// scheduler_work does. The picture may be partly done, and is valid until the scheduler next works.
const Picture *pictures_get(Pictures *pictures, const Settings *settings, double seconds,
                            bool patient);

// Answers with a finished Picture, for a frame that shows several pictures.
extern const QueryKind thumbnail_query;
