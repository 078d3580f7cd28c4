// Builds a user's program, or finds an earlier build of it in the cache.
//
// A build is a folder with the executable `program`. For the simulator, each source that may have
// kernels is a *module*, and module N also leaves N.ptx, N.debug.ptx (from -G) and N.usage (what
// ptxas says of its kernels' registers and shared memory).
#pragma once

#include "base/listener.h"
#include "base/process.h"
#include "programs/toolchain/cache.h"
#include "runtime/records/records.h"

// A harness has this line once. The first source is compiled in its place.
#define BUILD_PLACE_OF_SOURCE "// The source that is tested goes here.\n"

typedef struct {
    const ProgramArgs *args;
    const char *nvcc;    // NULL to look for one
    int generation;      // of the GPU to compile for: 90 for sm_90
    bool is_simulated;   // the program is linked with the stand-in runtime, and not with CUDA's
    const char *harness; // CUDA source with a main, to compile around the first source; or NULL
    uint64_t memory;     // the bytes that the compilers should keep within, or 0 for any number
    Listener listener;   // its notes are the compiler's messages

    // These are for `warpglass nvcc`. Its builds are not cached, so it removes their folders.
    const char *libraries; // the folder from libraries_prepare; NULL for any other build
    bool stops_at_object;  // there is one source, and its object takes the place of `program`
} BuildJob;

typedef struct {
    Path folder;
    int module_counts[MOST_IMAGES]; // as in a RuntimeConfig
    Words files;                    // the user's sources and headers that it was made from
    // The input_stamp of `files`. It is taken before any run, so a save during one is a change.
    uint64_t stamp;
    const char *log; // the compiler's messages, or NULL
    Arena arena;
} Build;

// The message of an ERROR_COMPILE is the compiler's first error. The caller frees the build, after
// a failure too.
bool build_program(const BuildJob *job, Build *build, Error *error);
void build_free(Build *build);
