// Opens libarchive at run time, and looks up each of its functions that we call.
#include "course/submissions/libarchive.h"

#include <dlfcn.h>

// Sets one member of `library` from `handle`, and clears `has_all` if the function is not there.
#define LOOK_UP(name)                                                                              \
    library->name = (__typeof__(library->name))dlsym(handle, #name);                               \
    has_all &= library->name != NULL;

bool libarchive_load(Libarchive *library, Error *error) {
    void *handle = dlopen("libarchive.so.13", RTLD_NOW);
    bool has_all = handle != NULL;
    if (handle) {
        LIBARCHIVE_FUNCTIONS(LOOK_UP)
    }
    if (!has_all)
        return error_set(error, ERROR_UNSUPPORTED,
                         "archives need libarchive 3.4 or later: install libarchive13");
    return true;
}
