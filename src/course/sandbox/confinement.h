// A *confinement* is what the process of a trial gives up before it touches a submission, where
// there is no bubblewrap to do that for it. All that the process starts is confined too.
#pragma once

#include "base/error.h"
#include "base/words.h"

#include <sys/types.h>

// It gives up nothing when zeroed. The strings belong to whoever added them.
typedef struct {
    uid_t user;            // the user to become, which only root can; or 0
    bool uses_landlock;    // it reads only what is `readable`, and writes only in its own folder
    bool filters_calls;    // it can make no connection, and cannot leave its session
    bool clears_variables; // it keeps nothing of the environment
    Words readable;
    Words secrets; // whole paths that must stay out of reach, even inside a readable folder
} Confinement;

// The PATH of a trial that keeps nothing of the environment.
#define CONFINED_PATH "/usr/local/bin:/usr/bin:/bin"

// Says whether this kernel can filter a process's system calls.
bool confinement_can_filter(void);

// Confines the caller for good. It must have one thread. `folder` is the one that it may write to.
bool confinement_enter(const Confinement *confinement, const char *folder, Error *error);

// Returns those secrets that the caller can reach after all. The caller frees the list.
Words confinement_find_exposed(const Confinement *confinement);
