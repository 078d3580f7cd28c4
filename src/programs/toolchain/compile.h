// Compiles and links a program with nvcc, for a GPU or for the simulator. It knows nothing of the
// cache: build.c gives it a folder, and the paths of all that it needs.
#pragma once

#include "programs/toolchain/build.h"

// A job, with the tools and files that have been found for it.
typedef struct {
    const BuildJob *job;
    const char *folder; // takes the results
    Path nvcc;
    int generation; // the job's, or an older one if nvcc does not know that

    // These are the files of the stand-in runtime. They are empty in a build for a GPU.
    Path runtime;    // its shared library
    Path properties; // the source of those calls that depend on the toolkit's version
    Path cublas_header;

    Path legacy_header;          // is included before each source, unless it is empty
    bool has_texture_references; // the legacy header must supply those too
} Recipe;

typedef struct {
    char *log;   // the warnings, or else the messages of the step that failed
    Words files; // all that the compiler read, apart from what is in the recipe's folder
    Arena arena;
} Compiled;

// Leaves the files that build.h lists in the recipe's folder. It fails with ERROR_COMPILE if the
// log says why. The caller frees the result, after a failure too.
bool compile(const Recipe *recipe, Compiled *compiled, Error *error);
void compiled_free(Compiled *compiled);
