// Reads the *label* that Canvas or Moodle puts in the name of each file or folder of a download, to
// say whose it is.
#pragma once

#include "base/path.h"
#include "base/text.h"

typedef enum { SYSTEM_NONE, SYSTEM_CANVAS, SYSTEM_MOODLE } CourseSystem;

typedef struct {
    CourseSystem system; // SYSTEM_NONE if there is no label; the other fields are then empty
    Text student;
    Word id; // the system's own number for the student; empty if the download does not give it
    bool is_late;
    int depth;     // which part of the path has the label, from 0
    Path own_path; // the file's path as the student knew it
} Label;

// Reads the label of the first part of a path that has one, from the part `least_depth` on.
Label label_read(const char *path, int least_depth);
