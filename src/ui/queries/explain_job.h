// What the files that make an explanation share. Only explain.c, explain_output.c and
// explain_search.c include this. explain.c owns the job.
#pragma once

#include "analysis/backup.h"
#include "ui/queries/explain.h"

typedef struct {
    const QueryKey *key;
    Explained *answer;
    SimInstance *instance;
    Error *error;

    // Blocks are run several times, and each run must find memory as the launch found it. So both
    // these launches save what they overwrite in `backup`, which is restored after each run.
    SimLaunch optimised; // for finding blocks
    SimLaunch traced;    // for following values; it is usually the -G form
    Backup *backup;
    const SimKernel *debug; // the kernel's -G form
} ExplainJob;

// The blocks that write, or else read, the answer's element.
typedef struct {
    ARRAY(int64_t) blocks; // in ascending order
    LaunchThread last;     // the last thread to access the element, in the last of those blocks
    uint64_t steps;        // the most steps that a block had run when it accessed the element
    double value;          // the element's value after the writers, or before the readers, have run
} ElementUsers;

// These find the users of the answer's element, which is in a buffer. The caller frees
// `users->blocks.items`, after a failure too.
bool explain_find_writers(const ExplainJob *job, ElementUsers *users);
bool explain_find_readers(const ExplainJob *job, ElementUsers *users);

// Chooses an element of a buffer for a key that names none, as explain_ask_output describes.
bool explain_choose_output(const ExplainJob *job, int *buffer, int64_t *index);
