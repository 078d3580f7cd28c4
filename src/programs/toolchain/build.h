// A user's program, compiled if it has changed.
#pragma once

#include "base/listener.h"
#include "base/process.h"
#include "programs/toolchain/cache.h"

typedef struct {
    const ProgramArgs *args;
    const char *nvcc; // NULL to look for one
    int generation;   // 90 for sm_90
    bool is_simulated;
    Listener listener; // is given the compiler's words
    // For `warpglass nvcc`, whose builds are not cached. The caller removes the build's folder.
    const char *libraries; // the folder of built.h
    bool stops_at_object;  // see Recipe
    const char *harness;   // CUDA source with a main, to compile after the first source; or NULL
} BuildJob;

typedef struct {
    Path folder;
    int module_count;
    Words files;     // the user's sources and headers that it was made from
    const char *log; // what the compiler said, or NULL
    Arena arena;
    uint64_t
        stamp; // of `files`, taken before any run, so that a save during one counts as a change
} Build;

// An ERROR_COMPILE has the compiler's first error. The caller frees the build either way.
bool build_program(const BuildJob *job, Build *build, Error *error);
void build_free(Build *build);
