// A Makefile or CMake names NVIDIA's libraries when it links. So the cache has a *folder of
// libraries*, in which each of those names leads to the stand-in runtime. The folder's name has a
// digest of that runtime, so a program that was built by another version can be told apart.
#include "programs/toolchain/libraries.h"

#include "base/output.h"
#include "base/process.h"
#include "programs/toolchain/cache.h"
#include "programs/toolchain/runtime_library.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>
#include <xxhash.h>

#define COMMAND_LINK "warpglass"

// Returns the name of the folder of libraries. It does not start with a digest, so the cache never
// removes the folder from under the programs that need it.
Path libraries_name(void) {
    uint64_t digest = XXH3_64bits(runtime_library.bytes, embedded_size(&runtime_library));
    return path_format("libraries-%016" PRIx64, digest);
}

// Writes the header that has a program started again through warpglass, with the path that the link
// to warpglass will have in the end.
static bool write_header(const Cache *cache, const char *folder, Error *error) {
    const Embedded *body = embedded_find("assets/prelude/restart.cuh");
    char *text = memory_format("#define WARPGLASS_COMMAND \"%s/%s/" COMMAND_LINK "\"\n%s",
                               cache->root.s, libraries_name().s, body->bytes);
    Path path = path_format("%s/" LIBRARIES_HEADER, folder);
    bool is_written = output_write(path.s, output_text, text, error);
    free(text);
    return is_written;
}

// Makes properties.a, which has those calls of the runtime that depend on the toolkit's version. It
// has the header too, for a program that has no CUDA source.
static bool make_properties(const Cache *cache, const char *nvcc, const char *folder,
                            Error *error) {
    Path source;
    if (!cache_unpack(cache, embedded_find("assets/prelude/properties.c"), &source, error))
        return false;

    Path object = path_format("%s/properties.o", folder);
    Path header = path_format("%s/" LIBRARIES_HEADER, folder);
    Words compiling = {0};
    WORDS_ADD(&compiling, nvcc, "-Wno-deprecated-gpu-targets", "-include", header.s, "-Xcompiler",
              "-fPIC", "-c", source.s, "-o", object.s);
    if (!process_run_tool(&compiling, error))
        return false;

    Path archive = path_format("%s/properties.a", folder);
    Words archiving = {0};
    WORDS_ADD(&archiving, "ar", "rcs", archive.s, object.s);
    return process_run_tool(&archiving, error);
}

// Writes a script for the linker under the name of each of NVIDIA's libraries. The script leads to
// the two parts of the stand-in runtime, at the paths that they will have in the end.
static bool write_linker_scripts(const Cache *cache, const char *folder, Error *error) {
    static const char *const replaced[] = {"libcudart_static.a", "libcudart.so", "libcudadevrt.a",
                                           "libcublas.so", "libcurand.so"};
    Path libraries = path_format("%s/%s", cache->root.s, libraries_name().s);
    char *script = memory_format("GROUP(\"%s/" LIBRARIES_RUNTIME "\" \"%s/properties.a\")\n",
                                 libraries.s, libraries.s);

    bool is_written = true;
    for (int i = 0; is_written && i < COUNT_OF(replaced); i++) {
        Path path = path_format("%s/%s", folder, replaced[i]);
        is_written = output_write(path.s, output_text, script, error);
    }
    free(script);
    return is_written;
}

static bool fill_libraries(const Cache *cache, const char *nvcc, const char *folder, Error *error) {
    Path runtime;
    if (!cache_unpack(cache, &runtime_library, &runtime, error) ||
        !write_header(cache, folder, error) || !make_properties(cache, nvcc, folder, error))
        return false;

    if (link(runtime.s, path_format("%s/" LIBRARIES_RUNTIME, folder).s) != 0)
        return error_set(error, ERROR_WRITE, "cannot fill '%.300s': %s", folder, strerror(errno));
    return write_linker_scripts(cache, folder, error);
}

// Under `make -j`, several processes may do this at once. So each fills a folder of its own and
// then renames it, which succeeds only for the first.
static bool make_libraries(const Cache *cache, const char *nvcc, const Path *folder, Error *error) {
    Path fresh;
    if (!cache_new_folder(cache, &fresh, error))
        return false;

    bool is_filled = fill_libraries(cache, nvcc, fresh.s, error);
    if (!is_filled || rename(fresh.s, folder->s) != 0)
        cache_remove(fresh.s);
    return is_filled;
}

// Leaves a link to this warpglass beside the runtime. A program that is started on its own follows
// it, to have warpglass start it again. The link is renamed into place, so it is never missing.
static bool link_to_warpglass(const Path *folder, Error *error) {
    Path self;
    Path fresh = path_format("%s/link-%d", folder->s, (int)getpid());
    Path link = path_format("%s/" COMMAND_LINK, folder->s);
    if (!realpath("/proc/self/exe", self.s) || symlink(self.s, fresh.s) != 0 ||
        rename(fresh.s, link.s) != 0)
        return error_set(error, ERROR_WRITE, "cannot write in '%.300s': %s", folder->s,
                         strerror(errno));
    return true;
}

bool libraries_prepare(const char *nvcc, Path *folder, Error *error) {
    Cache cache;
    if (!cache_open(&cache, &(Words){0}, error))
        return false;

    *folder = path_format("%s/%s", cache.root.s, libraries_name().s);
    if (access(folder->s, F_OK) != 0 && !make_libraries(&cache, nvcc, folder, error))
        return false;
    return link_to_warpglass(folder, error);
}
