// Writes the results of grading into the job's folder, and recalls those of an earlier run from it.
// The job must have a folder.
#pragma once

#include "course/grading/class.h"

// One submission, as the folder of results knows it. It borrows all that it points to.
typedef struct {
    const char *name;
    const Words *sources;
    uint64_t digest; // of the submission, and of all else that decides its marks
    Marks *marks;
} Student;

// Makes the folder, and fails if it can't be written to.
bool results_prepare_folder(const ClassJob *job, Error *error);

// Fills in a student's marks from an earlier run, if that had the same digest and its results are
// all still there. It returns whether it has.
bool results_recall_marks(const ClassJob *job, const Student *student);

// Writes a student's feedback, and saves their marks for a later run.
bool results_write_student(const ClassJob *job, const Student *student, const Trial *trial,
                           const Trial *reference, Error *error);

// Writes the files that are about the whole class.
bool results_write_class(const ClassJob *job, const Class *class, Error *error);
