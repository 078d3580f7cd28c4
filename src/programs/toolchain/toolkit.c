#include "programs/toolchain/toolkit.h"

#include "base/process.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#ifndef WARPGLASS_OWN_NVCC // the one that scripts/setup installed, if it did
#define WARPGLASS_OWN_NVCC ""
#endif

bool toolkit_find_nvcc(const char *chosen, Path *nvcc, Error *error) {
    *nvcc = path_format("%s", chosen ? chosen : WARPGLASS_OWN_NVCC);
    if (access(nvcc->s, X_OK) == 0)
        return true;
    if (chosen)
        return error_set(error, ERROR_UNSUPPORTED, "--nvcc %.300s: %s", chosen, strerror(errno));
    const char *homes[] = {process_variable("CUDA_HOME"), process_variable("CUDA_PATH"),
                           "/usr/local/cuda"};
    for (const char *folder = process_variable("PATH"); *folder; folder += strspn(folder, ":")) {
        size_t length = strcspn(folder, ":");
        if (access((*nvcc = path_format("%.*s/nvcc", (int)length, folder)).s, X_OK) == 0)
            return true;
        folder += length;
    }
    for (int i = 0; i < COUNT_OF(homes); i++)
        if (*homes[i] && access((*nvcc = path_format("%s/bin/nvcc", homes[i])).s, X_OK) == 0)
            return true;
    return error_set(
        error, ERROR_UNSUPPORTED,
        "a program needs nvcc, which is not on the PATH: install the CUDA Toolkit 12 or 13 (it "
        "needs no GPU), or name one with --nvcc");
}

bool toolkit_fit_generation(const char *nvcc, int *generation, Error *error) {
    Words words = {0};
    WORDS_ADD(&words, nvcc, "--list-gpu-code");
    char *list = process_output(&words);
    int oldest = 0;
    int best = 0;
    for (const char *at = list; (at = strstr(at, "sm_")); at++) {
        int known = (int)strtol(at + strlen("sm_"), NULL, 10);
        oldest = oldest ? MIN(oldest, known) : known;
        best = known <= *generation ? MAX(best, known) : best;
    }
    free(list);
    free(words.items);
    if (oldest && !best)
        return error_set(error, ERROR_UNSUPPORTED,
                         "this GPU is sm_%d, and the oldest that this nvcc compiles for is sm_%d: "
                         "name an older nvcc with --nvcc, or add --device sim",
                         *generation, oldest);
    *generation = best ? best : *generation; // with no list, compiling will show what is wrong
    return true;
}

Path toolkit_libraries(const char *nvcc) {
    Path whole;
    if (!realpath(nvcc, whole.s))
        return path_format(".");
    return path_format("%.*s../lib", (int)(path_name(whole.s) - whole.s), whole.s);
}
