// A folder of grades, which one run of `grade` after another adds to.
#pragma once

#include "course/grading/gradebook.h"

// The owner closes it, after a failure too.
typedef struct {
    const char *path;
    const Assignment *assignment;
    uint64_t assignment_digest; // changes with the assignment's text and files
    Gradebook book;
    int lock; // a descriptor that keeps other runs out, or 0
} GradesFolder;

// Makes the folder if it is new, and reads its gradebook. It fails if the folder cannot be written
// to, has another assignment's grades, or has a table that would be lost.
bool folder_open(GradesFolder *folder, const char *path, const Assignment *assignment,
                 Error *error);

// Writes the gradebook, and the tables that are made from it.
bool folder_save(const GradesFolder *folder, Error *error);

void folder_close(GradesFolder *folder);

// Says whether a name is that of a file which grading itself may put in the folder.
bool folder_reserves(const char *name);
