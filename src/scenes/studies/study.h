// Facts about a launch that take a while to find, such as counts and times. A frame asks for what
// it wants to show. A background thread works on what is missing, and answers are remembered.
#pragma once

#include "device/choice.h"
#include "scenes/state.h"

typedef struct {
    const Devices *devices;
    Settings settings;
    const atomic_bool *cancel;
    LaunchThread about;
} Question;

typedef struct {
    size_t size; // of the answer, which starts as zero
    bool (*find)(const Question *question, void *answer, Error *error);
    void (*release)(void *answer); // NULL if it owns nothing; called after a failure too
    // One that is needed sooner interrupts the others. No frame is held back for a slow one.
    enum { STUDY_URGENT = -1, STUDY_QUICK, STUDY_SLOW } pace;
    int most_kept; // for large answers, unless the frames still ask for more
} StudyKind;

typedef struct Study Study;

Study *study_open(const Devices *devices);
void study_close(Study *study);

// Forgets what the last frame wanted.
void study_begin_frame(Study *study);

// The answer, which lasts until the next study_work. NULL if it is not known yet, or could not be
// found; `failure` may be NULL, and is set only in the second case.
void *study_ask_about(Study *study, const StudyKind *kind, const Settings *settings,
                      LaunchThread about, const Error **failure);

static inline const void *study_ask(Study *study, const StudyKind *kind, const Settings *settings,
                                    const Error **failure) {
    return study_ask_about(study, kind, settings, (LaunchThread){0}, failure);
}

// Works on what this frame wanted, and drops what it didn't. Waits up to `seconds`, and for slow
// kinds only if `patient`. True if there is a new answer.
bool study_work(Study *study, double seconds, bool patient);

bool study_is_busy(const Study *study);

// The error, if the GPU has failed during a study.
const Error *study_gpu_error(const Study *study);
