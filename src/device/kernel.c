// The build embeds several files for each file of kernels/: its source, its PTX in both forms
// (optimised and -G), its machine code, and ptxas's report of the resources that it uses. The facts
// about a built-in kernel are read out of those texts when they are wanted. A `compiled` kernel,
// which is one from a user's program, brings its facts with it.
#include "device/kernel.h"

#include <stdlib.h>
#include <string.h>

static const char *file_of(Kernel kernel) {
    return kernel.file ? kernel.file : kernel.name;
}

bool kernel_equal(Kernel a, Kernel b) {
    return a.compiled == b.compiled && a.tile == b.tile && a.second == b.second &&
           strcmp(a.name, b.name) == 0 && strcmp(file_of(a), file_of(b)) == 0;
}

bool kernel_has_machine_code(Kernel kernel) {
    return !kernel.compiled && kernel_file(kernel, "fatbin");
}

// Returns the GPU to model a kernel for. A user's kernel was compiled for just one.
int kernel_profile(Kernel kernel, int wanted) {
    return kernel.compiled ? kernel.compiled->profile : wanted;
}

// A GPU runs the machine code that has its major compute capability and the highest minor version
// that is not above its own.
static bool find_built_in_usage(Kernel kernel, const GpuInfo *gpu, KernelUsage *usage) {
    const Embedded *report = kernel_file(kernel, "usage");
    Text symbol;
    if (!report || !kernel_symbol(kernel, &symbol, &(Error){0}))
        return false;

    for (int minor = gpu->minor; minor >= 0; minor--) {
        Text heading = text_format("'%s' for 'sm_%d%d'", symbol.s, gpu->major, minor);
        if (occupancy_read_usage(report->bytes, heading.s, usage))
            return true;
    }
    return false;
}

bool kernel_usage(Kernel kernel, const GpuInfo *gpu, KernelUsage *usage) {
    if (!kernel.compiled)
        return find_built_in_usage(kernel, gpu, usage);
    *usage = kernel.compiled->usage;
    return true;
}

const SourceFile *source_files_find(const SourceFiles *sources, const char *path) {
    if (!path)
        return NULL;
    for (int i = 0; i < sources->count; i++) {
        const SourceFile *file = &sources->items[i];
        if (strcmp(file->compiled, path) == 0 || strcmp(file->shown, path) == 0)
            return file;
    }
    return NULL;
}

const Embedded *kernel_file(Kernel kernel, const char *ending) {
    return embedded_find(text_format("kernels/%s.%s", file_of(kernel), ending).s);
}

int kernel_generation(Kernel kernel) {
    static const char directive[] = ".target sm_";
    const char *found = strstr(kernel_file(kernel, "ptx")->bytes, directive);
    return (int)strtol(found + strlen(directive), NULL, 10);
}

// Returns how the kernel's mangled name begins. In the C++ ABI that is _Z, the name's length and
// the name. A template's arguments follow an I, and the integer 16 is written Li16E. A kernel's
// `tile` and `second` are its template arguments, or 0 where it has none.
static Text mangled_prefix(Kernel kernel) {
    Text prefix = text_format("_Z%zu%s", strlen(kernel.name), kernel.name);
    if (kernel.tile)
        text_append(&prefix, "ILi%dE", kernel.tile);
    if (kernel.second)
        text_append(&prefix, "Li%dE", kernel.second);
    return prefix;
}

bool kernel_symbol(Kernel kernel, Text *symbol, Error *error) {
    static const char directive[] = ".entry ";
    Text start = text_format("%s%s", directive, mangled_prefix(kernel).s);
    const Embedded *ptx = kernel_file(kernel, "ptx");
    const char *found = ptx ? strstr(ptx->bytes, start.s) : NULL;
    if (!found)
        return error_set(error, ERROR_UNKNOWN_NAME, "there is no built-in kernel %s", kernel.name);

    const char *name = found + strlen(directive);
    *symbol = text_format("%.*s", (int)strcspn(name, "("), name);
    return true;
}
