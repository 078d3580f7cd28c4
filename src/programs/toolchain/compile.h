// The runs of nvcc that make a program, for a GPU or for the simulator.
#pragma once

#include "base/listener.h"
#include "base/process.h"
#include "programs/toolchain/cache.h"

typedef struct {
    const ProgramArgs *args;
    const char *nvcc;
    int generation; // 90 for sm_90
    bool is_simulated;
    const char *runtime, *properties; // for the simulator: the two parts of the stand-in runtime
    const char *cublas_header;
    const char *libraries; // the folder of built.h, or NULL
    bool stops_at_object;  // there is one source, and its object takes the place of the program
    const char *legacy;    // a header to include first, or NULL
    bool has_texture_references;
    const char *folder;
    Listener listener;
    const char *harness; // see BuildJob
} Recipe;

typedef struct {
    char *log;   // the warnings, or what the step that failed said
    Words files; // that were read
    Arena arena;
} Compiled;

// Leaves `program` in the folder, and for the simulator the files that RuntimeConfig lists. It
// fails with ERROR_COMPILE if the log says why. The caller frees the result either way.
bool compile(const Recipe *recipe, Compiled *compiled, Error *error);
void compiled_free(Compiled *compiled);

int compile_module_count(const ProgramArgs *args);
