// Keeps a scene's kernels running on a background thread, for the settings last asked for.
#pragma once

#include "device/run.h"
#include "scenes/state.h"

// The buffers that a frame shows.
typedef struct {
    Settings settings; // its time may be behind, while the next run is under way
    Run run;
    uint64_t version;
    Error error;
    bool is_finished; // well or badly; `error` may be read only then
} Picture;

typedef struct Session Session;

Session *session_open(Device *device);
void session_close(Session *session);

// Starts the work if need be, cancelling any other, and waits for it up to `seconds`.
// The picture may be partly done, and lasts until the next call.
const Picture *session_picture(Session *session, const Settings *settings, double seconds);

// Gives work that is under way some more time.
void session_wait(Session *session, double seconds);

bool session_is_busy(const Session *session);
