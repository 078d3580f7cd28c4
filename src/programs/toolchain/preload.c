// The dynamic linker binds a call to the first library that defines it, and LD_PRELOAD names
// libraries that come before all others. So the stand-in runtime is preloaded, and NVIDIA's
// libraries are loaded but never called.
//
// A second library, the *supplement*, is made for each program. It has the calls that depend on the
// toolkit's version. It also has a *stub* for each of NVIDIA's functions that the program imports,
// which ends the run. A stub is reached only if neither library has the function itself.
#include "programs/toolchain/preload.h"

#include "base/output.h"
#include "base/process.h"
#include "programs/toolchain/diagnosis.h"
#include "programs/toolchain/libraries.h"
#include "programs/toolchain/runtime_library.h"
#include "programs/toolchain/toolkit.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#define SUPPLEMENT "supplement.so"

// A link to the toolkit's libraries, which the program may not find by itself.
#define TOOLKIT_LINK "toolkit"

static bool is_listed(const Words *names, const char *name) {
    for (int i = 0; i < names->count; i++)
        if (strcmp(names->items[i], name) == 0)
            return true;
    return false;
}

// Lists the functions that the images import from NVIDIA's libraries. Only those libraries name the
// versions of their symbols after their files, as in cudaMalloc@libcudart.so.13.
static Words list_imports(const Words *images, Arena *arena) {
    Words command = {0};
    WORDS_ADD(&command, "nm", "--dynamic", "--undefined-only", "--with-symbol-versions", "--");
    for (int i = 0; i < images->count; i++)
        WORDS_ADD(&command, images->items[i]);
    char *symbols = process_output(&command);
    free(command.items);

    Words names = {0};
    for (char *rest = symbols; rest;) {
        char *word = strsep(&rest, " \n");
        char *version = strstr(word, "@lib");
        if (!version)
            continue;

        *version = '\0';
        if (diagnosis_needs_stub(word) && !is_listed(&names, word))
            words_add_copy(&names, arena, word);
    }
    free(symbols);
    return names;
}

// Writes the supplement's own source, for a list of names. Programs that this one starts must not
// get the runtime too, so it also clears LD_PRELOAD.
static bool write_supplement(FILE *source, const void *data) {
    const Words *names = data;
    for (int i = 0; i < names->count; i++)
        diagnosis_write_stub(names->items[i], source);
    return fputs("int unsetenv(const char *name);\n"
                 "__attribute__((constructor)) static void begin(void) {\n"
                 "    unsetenv(\"LD_PRELOAD\");\n"
                 "}\n",
                 source) >= 0;
}

static bool make_supplement(const Cache *cache, const Words *names, const Path *nvcc,
                            const Path *folder, Error *error) {
    Path stubs = path_format("%s/stubs.c", folder->s);
    Path properties;
    if (!output_write(stubs.s, write_supplement, names, error) ||
        !cache_unpack(cache, embedded_find("assets/prelude/properties.c"), &properties, error))
        return false;

    Path supplement = path_format("%s/" SUPPLEMENT, folder->s);
    Words command = {0};
    WORDS_ADD(&command, nvcc->s, "-Wno-deprecated-gpu-targets", "-shared", "-Xcompiler", "-fPIC");
    WORDS_ADD(&command, "--no-device-link", "-cudart", "none", "-cudadevrt", "none");
    WORDS_ADD(&command, stubs.s, properties.s, "-o", supplement.s);
    return process_run_tool(&command, error);
}

static bool fill_folder(const Cache *cache, const Words *names, const char *chosen_nvcc,
                        const Path *folder, Error *error) {
    Path nvcc;
    Path runtime;
    if (!toolkit_find_nvcc(chosen_nvcc, &nvcc, error) ||
        !make_supplement(cache, names, &nvcc, folder, error) ||
        !cache_unpack(cache, &runtime_library, &runtime, error))
        return false;

    if (link(runtime.s, path_format("%s/" LIBRARIES_RUNTIME, folder->s).s) != 0 ||
        symlink(toolkit_libraries(nvcc.s).s, path_format("%s/" TOOLKIT_LINK, folder->s).s) != 0)
        return error_set(error, ERROR_WRITE, "cannot fill '%.300s': %s", folder->s,
                         strerror(errno));
    return true;
}

bool preload_prepare(const Cache *cache, const Words *images, const char *nvcc, const Path *folder,
                     Error *error) {
    Arena arena = {0};
    Words names = list_imports(images, &arena);
    bool is_ready = names.count == 0 || fill_folder(cache, &names, nvcc, folder, error);
    free(names.items);
    arena_free(&arena);
    return is_ready;
}

// LD_PRELOAD cannot hold a path that has a space, so it has names, and the folder is searched.
PreloadVariables preload_variables(const Path *folder, Arena *arena) {
    if (access(path_format("%s/" SUPPLEMENT, folder->s).s, F_OK) != 0)
        return (PreloadVariables){0};

    const char *own = process_variable("LD_LIBRARY_PATH");
    char *path = memory_format("LD_LIBRARY_PATH=%s:%s%s%s/" TOOLKIT_LINK, folder->s, own,
                               *own ? ":" : "", folder->s);
    PreloadVariables variables = {
        .libraries = "LD_PRELOAD=" LIBRARIES_RUNTIME " " SUPPLEMENT,
        .search_path = arena_string(arena, path, strlen(path)),
    };
    free(path);
    return variables;
}
