#include "device/launch.h"

#include "base/embedded.h"

#include <assert.h>
#include <string.h>

LaunchArg arg_struct(const void *value, size_t size) {
    assert(size <= LAUNCH_LARGEST_ARG);
    LaunchArg arg = {(int)size, 4};
    memcpy(arg.bytes, value, size);
    return arg;
}

LaunchParams launch_params(const Launch *launch) {
    LaunchParams params = {0};
    for (int i = 0; i < LAUNCH_MOST_ARGS && launch->args[i].size; i++) {
        const LaunchArg *arg = &launch->args[i];
        params.size = ROUND_UP(params.size, (size_t)arg->align);
        memcpy(params.bytes + params.size, arg->bytes, (size_t)arg->size);
        params.size += (size_t)arg->size;
    }
    return params;
}

bool launch_equal(const Launch *a, const Launch *b) {
    LaunchParams first = launch_params(a), second = launch_params(b);
    return kernel_equal(a->kernel, b->kernel) && dim3_equal(a->grid, b->grid) &&
           dim3_equal(a->block, b->block) && memcmp(first.bytes, second.bytes, first.size) == 0;
}

Launch launch_band(const Launch *launch, int first_row, int rows) {
    Launch band = *launch;
    band.grid.y = rows;
    for (int i = 0; i < LAUNCH_MOST_ARGS; i++) {
        LaunchArg *arg = &band.args[i];
        if (arg->size == 8)
            arg->pointer += (uint64_t)(arg->per_row * first_row);
        else
            arg->whole += (int32_t)(arg->per_row * first_row);
    }
    return band;
}

bool kernel_equal(Kernel a, Kernel b) {
    return a.tile == b.tile && strcmp(a.name, b.name) == 0;
}

const Embedded *kernel_file(Kernel kernel, const char *ending) {
    return embedded_find(
        text_format("kernels/%s.%s", kernel.file ? kernel.file : kernel.name, ending).s);
}

bool kernel_symbol(Kernel kernel, Text *symbol, Error *error) {
    static const char entry[] = ".entry ";
    Text start = text_format("%s_Z%zu%s", entry, strlen(kernel.name), kernel.name);
    if (kernel.tile)
        text_append(&start, "ILi%dE", kernel.tile);
    const Embedded *ptx = kernel_file(kernel, "ptx");
    const char *found = ptx ? strstr(ptx->bytes, start.s) : NULL;
    if (!found)
        return error_set(error, ERROR_UNKNOWN_NAME, "there is no built-in kernel %s", kernel.name);
    found += strlen(entry);
    *symbol = text_format("%.*s", (int)strcspn(found, "("), found);
    return true;
}
