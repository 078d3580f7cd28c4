// Writes one student's results into the job's folder, and recalls those of an earlier run from it.
// The job must have a folder.
#pragma once

#include "course/grading/job.h"

// One submission that is being marked. It borrows all that it points to.
typedef struct {
    const Identity *who;
    const Words *sources;
    uint64_t digest; // of the submission, and of all else that decides its marks
    Marks *marks;
} MarkedWork;

// Fills in the marks from an earlier run, if that had the same digest and its results are all still
// there. It returns whether it has.
bool results_recall_marks(const ClassJob *job, const MarkedWork *work);

// Writes a student's feedback, and saves their marks for a later run.
bool results_write_student(const ClassJob *job, const MarkedWork *work, const Trial *trial,
                           const Trial *reference, Error *error);

// Writes the marks of a job's only submission where Gradescope looks for them.
bool results_write_for_gradescope(const ClassJob *job, const Marks *marks, Error *error);
