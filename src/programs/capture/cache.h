// The captures that are on show, or may be soon. One thread owns the cache.
#pragma once

#include "base/listener.h"
#include "programs/capture/capture.h"

typedef struct {
    const ProgramSpec *spec;
    int launch; // the number of the launch to capture, from 1
    // An earlier capture of the same program, or NULL. It already has the facts about the whole
    // run, so this run can stop as soon as the wanted launch has been captured.
    const Capture *sibling;
    bool is_quiet;   // the program's own output is dropped
    bool takes_last; // capture the last launch if the program has fewer than `launch`
    Listener listener;
} CaptureJob;

// Gets a capture that the cache lacks. Any thread may call it, and the caller frees the capture.
typedef Capture *(*CaptureMaker)(const CaptureJob *job, Error *error);

// To make an empty cache, set `make` and `listener` and zero the rest.
typedef struct {
    CaptureMaker make;
    Listener listener;
    bool is_quiet; // the output of programs is never shown
    ARRAY(Capture *) list;
} CaptureCache;

// Returns the cached capture, making it first if needed. The cache owns the capture, which stays
// valid until it is dropped.
const Capture *capture_cache_get(CaptureCache *captures, const ProgramSpec *spec, int launch,
                                 Error *error);

// Returns the cached capture of a launch, or NULL if there is none or one of the program's files
// has changed since it was made. A `launch` of 0 matches any launch.
const Capture *capture_cache_find(const CaptureCache *captures, const ProgramSpec *spec,
                                  int launch);

// Frees the capture of this index. The last capture of the list takes its place.
void capture_cache_drop(CaptureCache *captures, int index);
void capture_cache_free(CaptureCache *captures);
