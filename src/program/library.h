// The captures that are on show, or may be. One thread owns it.
#pragma once

#include "program/capture.h"

// Zero, with a listener, is empty.
typedef struct {
    Listener listener;
    const char *lesson; // its path, if the programs are a lesson's
    ARRAY(Capture *) captures;
} Library;

// Runs the program, unless it has that launch already. The capture lasts until it is dropped.
const Capture *library_capture(Library *library, const ProgramSpec *spec, int launch, Error *error);

// NULL unless it has that launch of the program as it now is. Launch 0 is any.
const Capture *library_find(const Library *library, const ProgramSpec *spec, int launch);

void library_drop(Library *library, int index);
void library_free(Library *library);
