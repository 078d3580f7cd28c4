// Writes what a canvas shows to files, by the ending of their name.
#pragma once

#include "course/lessons/presentation.h"
#include "frontends/gl/canvas.h"

typedef enum { EXPORT_PNG, EXPORT_SVG, EXPORT_PDF, EXPORT_GIF, EXPORT_MP4 } ExportKind;

typedef struct {
    const char *path;
    ExportKind kind;
    bool is_numbered; // each picture gets a file of its own
    double seconds;   // of a played run; 0 for the usual
    // A lesson, or NULL. Where the kind has pages it gives all of its own, unless one is asked for.
    Presentation *presentation;
    bool is_one_page;
    Listener listener;
    OptionContext context; // for capturing another launch
} Export;

// Sets the kind, and fails now if the file could not be written later.
bool export_check(Export *export, Error *error);

// An earlier file of the same name stays whole until the new one is.
bool export_run(const Export *export, Canvas *canvas, Error *error);
