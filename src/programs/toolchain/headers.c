// nvcc spells the path of its own headers in a way that gives them away. But a Makefile or CMake
// may name the same folder with -I, and then its paths look like any others. Such a folder is known
// by a file that only a toolkit has. A web page cannot look for that file, so the paths in the PTX
// are given a mark instead: a detour through the toolkit's folder `crt`, which leads to the same
// file.
#include "programs/toolchain/headers.h"

#include "base/input.h"
#include "base/output.h"
#include "base/path.h"
#include "sim/ptx/module.h"

#include <stdlib.h>
#include <unistd.h>

#define FILE_DIRECTIVE "\t.file\t"

// Returns how many characters at the start of a path are a toolkit's folder of headers, or 0.
static int toolkit_folder_length(const char *path) {
    for (const char *slash = strchr(path, '/'); slash; slash = strchr(slash + 1, '/')) {
        int length = (int)(slash - path);
        if (access(path_format("%.*s/crt/host_runtime.h", length, path).s, F_OK) == 0)
            return length;
    }
    return 0;
}

bool headers_is_library(const char *path) {
    return ptx_is_library_path(path) || toolkit_folder_length(path) > 0;
}

// Returns the place in a directive at which the mark belongs, or NULL if it needs none.
//
//     directive = FILE_DIRECTIVE number " \"" path "\""
static const char *place_of_mark(const char *directive) {
    const char *quote = strchr(directive, '"');
    if (!quote)
        return NULL;

    const char *start = quote + 1;
    Path path = path_format("%.*s", (int)strcspn(start, "\""), start);
    int length = ptx_is_library_path(path.s) ? 0 : toolkit_folder_length(path.s);
    return length ? start + length : NULL;
}

static bool write_with_marks(FILE *stream, const void *ptx) {
    const char *unwritten = ptx;
    for (const char *directive = strstr(ptx, FILE_DIRECTIVE); directive;
         directive = strstr(directive + 1, FILE_DIRECTIVE)) {
        const char *place = place_of_mark(directive);
        if (!place)
            continue;

        fwrite(unwritten, 1, (size_t)(place - unwritten), stream);
        fputs(PTX_TOOLKIT_MARK, stream);
        unwritten = place;
    }
    return fputs(unwritten, stream) >= 0;
}

// A file that cannot be written again stays as it was, which costs only the marks.
void headers_mark_in_ptx(const char *path) {
    char *ptx = input_read(path, NULL);
    if (ptx)
        output_write(path, write_with_marks, ptx, &(Error){0});
    free(ptx);
}
