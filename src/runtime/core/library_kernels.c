// A library's code is taken to be right, so a finding in it comes from the arguments of the call.
// One bad argument shows on many of the library's lines, and advice on indices or barriers is of no
// use. warpglass moves what is left to the line of the call. A finding in the user's own functor
// stays as it is.
#include "runtime/core/library_kernels.h"

static bool is_library_path(const char *path) {
    return path && ptx_is_library_path(path);
}

bool library_kernels_include(const SimKernel *linked) {
    const PtxFunction *kernel = linked->kernel;
    if (!kernel->code.count)
        return false;
    PtxPlace end = kernel->code.items[kernel->code.count - 1].place;
    return is_library_path(ptx_file_path(linked->module, end.file));
}

static void advise_on_arguments(Finding *finding) {
    if (finding->kind == FINDING_GLOBAL_RACE)
        finding->advice = "The library's threads meet in that buffer: give the call an output that "
                          "overlaps no input, and no element twice.";
    if (finding->kind == FINDING_OUT_OF_BOUNDS && finding->cause == CAUSE_PLAIN &&
        finding->element.array)
        finding->advice =
            "The call was given more elements than that buffer has. Its counts are of "
            "elements, but cudaMalloc's are of bytes, and an output needs room for every result.";
}

// Returns one of the first `count` findings that is of a kind and inside the library, or NULL.
static Finding *find_inside(const Findings *findings, int count, FindingKind kind) {
    for (int i = 0; i < count; i++)
        if (findings->items[i].kind == kind && is_library_path(findings->items[i].location.path))
            return &findings->items[i];
    return NULL;
}

void library_kernels_reword(const SimKernel *linked, Findings *findings) {
    if (!findings->count || !library_kernels_include(linked))
        return;

    int kept = 0;
    for (int i = 0; i < findings->count; i++) {
        Finding finding = findings->items[i];
        finding.use_line = 0; // It is most likely one of the library's.
        if (is_library_path(finding.location.path)) {
            Finding *first = find_inside(findings, kept, finding.kind);
            if (first) {
                first->count += finding.count;
                continue;
            }
            finding.first_line = 0;
            finding.last_line = 0;
            advise_on_arguments(&finding);
        }
        findings->items[kept++] = finding;
    }
    findings->count = kept;
}
