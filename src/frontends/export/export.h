// Writes what a canvas shows to files: one picture, a lesson's pages, or a scene as it plays. The
// ending of the path chooses the format. The caller owns all that an Export points to.
#pragma once

#include "course/lessons/presentation.h"
#include "frontends/gl/canvas.h"

typedef enum { EXPORT_PNG, EXPORT_SVG, EXPORT_PDF, EXPORT_GIF, EXPORT_MP4 } ExportKind;

typedef struct {
    const char *path;
    double seconds;             // the longest that a scene may play; 0 for the usual
    Presentation *presentation; // NULL with no lesson
    bool is_one_page;           // only the lesson's present page is wanted
    Listener listener;          // hears of progress, and may cancel
    OptionContext context;      // for capturing another launch of a program

    // export_check sets these from the path.
    ExportKind kind;
    bool is_numbered; // the path is like "frame-%03d.png", and each picture gets a file of its own
} Export;

// Call this first. It fails if the export makes no sense, or if its file could not be written.
bool export_check(Export *export, Error *error);

// Writes the files. An earlier file of the same name stays whole until the new one is.
bool export_run(const Export *export, Canvas *canvas, Error *error);
