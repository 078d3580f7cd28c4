// The captures that are on show, or may be. One thread owns it.
#pragma once

#include "program/capture.h"

// Zero, with a listener, is empty.
typedef struct {
    Listener listener;
    const char *lesson; // its path, if the programs are a lesson's
    ARRAY(Capture *) list;
} CaptureCache;

// Runs the program, unless it has that launch already. The capture lasts until it is dropped.
const Capture *capture_cache_get(CaptureCache *captures, const ProgramSpec *spec, int launch,
                                 Error *error);

// NULL unless it has that launch of the program as it now is. Launch 0 is any.
const Capture *capture_cache_find(const CaptureCache *captures, const ProgramSpec *spec,
                                  int launch);

void capture_cache_drop(CaptureCache *captures, int index);
void capture_cache_free(CaptureCache *captures);
