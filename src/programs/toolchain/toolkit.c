// Unless the user names an nvcc, the first of these is taken: the one that scripts/setup installed,
// one on the PATH, and one in a toolkit's usual home. Toolkits differ in the GPUs that they know,
// so nvcc itself is asked for that list.
#include "programs/toolchain/toolkit.h"

#include "base/process.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

// The build defines this if scripts/setup has installed an nvcc.
#ifndef WARPGLASS_OWN_NVCC
#define WARPGLASS_OWN_NVCC ""
#endif

static bool can_run(const Path *path) {
    return access(path->s, X_OK) == 0;
}

static bool find_on_path(Path *nvcc) {
    const char *folder = process_variable("PATH");
    while (*folder) {
        size_t length = strcspn(folder, ":");
        *nvcc = path_format("%.*s/nvcc", (int)length, folder);
        if (can_run(nvcc))
            return true;
        folder += length + strspn(folder + length, ":");
    }
    return false;
}

static bool find_in_usual_homes(Path *nvcc) {
    const char *homes[] = {process_variable("CUDA_HOME"), process_variable("CUDA_PATH"),
                           "/usr/local/cuda"};
    for (int i = 0; i < COUNT_OF(homes); i++) {
        *nvcc = path_format("%s/bin/nvcc", homes[i]);
        if (*homes[i] && can_run(nvcc))
            return true;
    }
    return false;
}

bool toolkit_find_nvcc(const char *chosen, Path *nvcc, Error *error) {
    *nvcc = path_format("%s", chosen ? chosen : WARPGLASS_OWN_NVCC);
    if (can_run(nvcc))
        return true;
    if (chosen)
        return error_set(error, ERROR_UNSUPPORTED, "--nvcc %.300s: %s", chosen, strerror(errno));

    if (find_on_path(nvcc) || find_in_usual_homes(nvcc))
        return true;
    return error_set(error, ERROR_UNSUPPORTED,
                     "a program needs nvcc, which is not on the PATH: install the CUDA Toolkit 12 "
                     "or 13 (it needs no GPU), or name one with --nvcc");
}

// Lowers a *generation*, such as 90 for sm_90, to the newest that this nvcc knows and that is not
// above it.
bool toolkit_fit_generation(const char *nvcc, int *generation, Error *error) {
    Words command = {0};
    WORDS_ADD(&command, nvcc, "--list-gpu-code");
    char *list = process_output(&command);
    free(command.items);

    int oldest = 0;
    int best = 0;
    for (const char *name = strstr(list, "sm_"); name; name = strstr(name + 1, "sm_")) {
        int known = (int)strtol(name + strlen("sm_"), NULL, 10);
        if (!oldest || known < oldest)
            oldest = known;
        if (known <= *generation)
            best = MAX(best, known);
    }
    free(list);

    // An nvcc that lists nothing is broken, and compiling will show how.
    if (!oldest)
        return true;
    if (!best)
        return error_set(error, ERROR_UNSUPPORTED,
                         "this GPU is sm_%d, and the oldest that this nvcc compiles for is sm_%d: "
                         "name an older nvcc with --nvcc, or add --device sim",
                         *generation, oldest);
    *generation = best;
    return true;
}

Path toolkit_libraries(const char *nvcc) {
    Path whole;
    if (!realpath(nvcc, whole.s))
        return path_format(".");

    int folder_length = (int)(path_name(whole.s) - whole.s);
    return path_format("%.*s../lib", folder_length, whole.s);
}
