// One launch of a user's program, with its memory, both forms of its kernel and its source. It is
// only data: it does not change once it is made, so any thread may read it, and showing it needs no
// compiler and no process.
#pragma once

#include "capture/spec.h"
#include "device/run.h"
#include "records/capture_record.h"

typedef struct {
    const CapturedRegion *captured;
    PtxShape element;
    Dim3 size;  // in cells
    int length; // of a vector, which `size` folds into rows; else 0
    float low, high;
} ShownBuffer;

// Tabs are spaces, and lines end with a newline alone.
typedef struct {
    const char *compiled, *shown, *text;
} SourceFile;

typedef struct Capture {
    ProgramSpec spec;
    ProgramArgs args; // the spec's
    Words files;      // of the user's, that it was made from
    uint64_t stamp;   // see capture_stamp

    int launch_count;
    Words kernels; // of the program's first launches

    Text stop_reason; // if the program did not end well

    CaptureRecord record;
    const char *kernel;
    PtxModule *ptx[FORM_COUNT];
    SimKernel *forms[FORM_COUNT];
    ARRAY(SourceFile) sources;

    // What shapes.h infers. Inputs come before outputs.
    ShownBuffer buffers[PLAN_MOST_BUFFERS];
    int buffer_count, hidden_count;
    bool has_own_cells;  // thread x, y writes column x and row y of the last buffer, and no more
    const char *running; // the variable that a thread stores there, or NULL
    int loop_turns;
    Text unknown_shapes; // names that --shape has and this launch has not

    Packet packet;
    Arena arena;
} Capture;

void capture_free(Capture *capture);

// It differs from the capture's own once one of the files has been saved again.
uint64_t capture_stamp(const Capture *capture);

// Memory as it was before the launch. Zero is none.
typedef struct {
    SimMemory *memory;
    ARRAY(uint8_t *) copies;
} CaptureMemory;

// The caller closes it, after a failure too, and before the capture is freed.
bool capture_open_memory(const Capture *capture, CaptureMemory *memory, Error *error);
void capture_close_memory(CaptureMemory *memory);

SimLaunch capture_launch(const Capture *capture, int form, const CaptureMemory *memory);

// A buffer's cells as floats. The caller frees them.
float *capture_values(const ShownBuffer *buffer, bool is_after);

// NULL for a file of the toolkit's.
const SourceFile *capture_source(const Capture *capture, const char *compiled);

// The nearest launch of another kernel, or else of the same. 0 if there is only this one.
int capture_default_compared(const Capture *capture);
