// A kernel: one of those that are built into warpglass, or one that was compiled from a program.
// A Kernel is a small value, and owns nothing that it points to.
#pragma once

#include "analysis/timing/occupancy.h"
#include "base/embedded.h"
#include "sim/kernel.h"

// nvcc compiles a kernel twice. The optimised form is what a GPU runs, so it is the one that is
// counted. The -G form keeps the source's statements and variables, so it is the one that is
// stepped.
typedef enum { KERNEL_OPTIMISED, KERNEL_DEBUG, KERNEL_FORMS } KernelForm;

// A source file, with the path that the compiler saw and the path to show. In `text`, tabs have
// been replaced by spaces, and lines end with a newline alone.
typedef struct {
    const char *compiled, *shown, *text;
} SourceFile;

typedef ARRAY(SourceFile) SourceFiles;

// The code of a kernel that is not built in. It has no machine code, so only the simulator runs it.
typedef struct {
    const SimKernel *forms[KERNEL_FORMS];
    const SourceFiles *sources;
    int profile;       // the GPU that it was compiled for, as an index into occupancy_profile_names
    KernelUsage usage; // what ptxas reported for that GPU
} CompiledKernel;

typedef struct {
    const char *name; // as in the source
    // These three find a built-in kernel among the embedded files.
    const char *file; // FILE in kernels/FILE.cu, or NULL if that is the same as `name`
    int tile, second; // the kernel's template arguments, or 0 where it has none
    const CompiledKernel *compiled; // NULL for a built-in kernel
} Kernel;

bool kernel_equal(Kernel a, Kernel b);

// Whether there is code of this kernel for a real GPU, so that it can be timed on one.
bool kernel_has_machine_code(Kernel kernel);

// Returns the GPU profile to model the kernel for. That is `wanted`, unless the kernel was compiled
// for just one GPU.
int kernel_profile(Kernel kernel, int wanted);

// Finds the registers and the shared memory that the kernel uses on a GPU. Returns false if it has
// no code for that GPU.
bool kernel_usage(Kernel kernel, const GpuInfo *gpu, KernelUsage *usage);

// Finds a source file by either of its paths. Returns NULL if it is not there, as the CUDA
// toolkit's own files are not.
const SourceFile *source_files_find(const SourceFiles *sources, const char *path);

// The functions below are for built-in kernels.

// Returns the kernel's embedded file kernels/FILE.ENDING, or NULL if there is none.
const Embedded *kernel_file(Kernel kernel, const char *ending);

// Returns the oldest compute capability that can run the kernel, such as 75 for 7.5.
int kernel_generation(Kernel kernel);

// Finds the kernel's mangled name in its PTX.
bool kernel_symbol(Kernel kernel, Text *symbol, Error *error);
