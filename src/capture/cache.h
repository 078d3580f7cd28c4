// The captures that are on show, or may be soon. One thread owns the cache.
#pragma once

#include "base/listener.h"
#include "capture/capture.h"

typedef struct {
    const ProgramSpec *spec;
    int launch; // from 1
    // An earlier capture of the same program, or NULL. It has the facts about the whole run, so
    // this run can end as soon as it has made the launch.
    const Capture *sibling;
    bool is_quiet;   // the program's own output is dropped
    bool takes_last; // of the launches, if there are fewer than `launch`
    Listener listener;
} CaptureJob;

// Gets a capture that the cache lacks. Any thread may call it, and the caller frees the capture.
typedef Capture *(*CaptureMaker)(const CaptureJob *job, Error *error);

// With a maker and a listener, and the rest zero, it is empty.
typedef struct {
    CaptureMaker make;
    Listener listener;
    bool is_quiet;
    ARRAY(Capture *) list;
} CaptureCache;

// Makes the capture unless the cache has it already. It lasts until it is dropped.
const Capture *capture_cache_get(CaptureCache *captures, const ProgramSpec *spec, int launch,
                                 Error *error);

// NULL unless the cache has that launch, and no file of the program has changed since. Launch 0
// stands for any.
const Capture *capture_cache_find(const CaptureCache *captures, const ProgramSpec *spec,
                                  int launch);

void capture_cache_drop(CaptureCache *captures, int index);
void capture_cache_free(CaptureCache *captures);
