// warpglass never links to the driver, since most of its users have none. Each function is looked
// up by name instead, and the lists of driver.h are expanded here to do that.
#include "device/driver.h"

#include <dlfcn.h>

#define QUOTE(name) #name

// Sets one member of `driver` from `library`, and notes its name in `missing` if it is not there.
#define LOOK_UP(name)                                                                              \
    driver->name = (__typeof__(driver->name))dlsym(library, QUOTE(name));                          \
    missing = driver->name ? missing : QUOTE(name);

bool driver_load(Driver *driver, Error *error) {
    void *library = dlopen("libcuda.so.1", RTLD_NOW);
    if (!library)
        return error_set(error, ERROR_NO_GPU, "no NVIDIA driver is installed");

    const char *missing = NULL;
    DRIVER_FUNCTIONS(LOOK_UP)
    if (missing)
        return error_set(error, ERROR_NO_GPU, "the NVIDIA driver is too old: it lacks %s", missing);

    // A driver for a GPU with no display may lack these, and is still of use.
    DRIVER_GL_FUNCTIONS(LOOK_UP)
    driver->has_gl = !missing;
    return driver_check(driver, driver->cuInit(0), ERROR_NO_GPU, "CUDA did not start", error);
}

bool driver_check(const Driver *driver, CUresult result, ErrorCode code, const char *doing,
                  Error *error) {
    if (result == CUDA_SUCCESS)
        return true;
    const char *name = NULL;
    const char *words = NULL;
    driver->cuGetErrorName(result, &name);
    driver->cuGetErrorString(result, &words);
    if (!name || !words)
        return error_set(error, code, "%s: CUDA error %d", doing, (int)result);
    return error_set(error, code, "%s: %s (%s)", doing, words, name);
}
