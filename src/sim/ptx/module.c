#include "sim/ptx/module.h"

#include <stdlib.h>
#include <string.h>

void ptx_free(PtxModule *module) {
    if (!module)
        return;
    for (int i = 0; i < module->functions.count; i++) {
        free(module->functions.items[i].registers.items);
        free(module->functions.items[i].code.items);
        free(module->functions.items[i].locals.items);
    }
    free(module->functions.items);
    free(module->variables.items);
    free(module->files.items);
    arena_free(&module->arena);
    free(module);
}

int ptx_find_function(const PtxModule *module, const char *name) {
    for (int i = 0; i < module->functions.count; i++)
        if (strcmp(module->functions.items[i].name, name) == 0)
            return i;
    return -1;
}

const char *ptx_file_path(const PtxModule *module, int number) {
    for (int i = 0; i < module->files.count; i++)
        if (module->files.items[i].number == number)
            return module->files.items[i].path;
    return "";
}

PtxSpace ptx_space_of(PtxModifiers modifiers) {
    return modifiers & PTX_MOD(GLOBAL)   ? PTX_SPACE_GLOBAL
           : modifiers & PTX_MOD(SHARED) ? PTX_SPACE_SHARED
           : modifiers & PTX_MOD(LOCAL)  ? PTX_SPACE_LOCAL
           : modifiers & PTX_MOD(CONST)  ? PTX_SPACE_CONST
           : modifiers & PTX_MOD(PARAM)  ? PTX_SPACE_PARAM
                                         : PTX_SPACE_GENERIC;
}

// Whether a path is that of a toolkit or system header. nvcc names the toolkit's headers relative
// to its own bin folder, unless a Linux distribution has moved them.
bool ptx_is_library_path(const char *path) {
    return strstr(path, "/bin/..") || strstr(path, "/include/cccl/") || strstr(path, "/lib/gcc/") ||
           strncmp(path, "/usr/include/", 13) == 0;
}
