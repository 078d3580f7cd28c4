#include "programs/toolchain/built.h"

#include "base/input.h"
#include "base/output.h"
#include "programs/toolchain/runtime_library.h"
#include "runtime/records/records.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

// module = MARK (part "\0")* (path "\0")* "\0"
#define MARK "\1warpglass module\n"
static const char *const PARTS[] = {"ptx", "debug.ptx", "usage"};

static bool write_text(FILE *stream, const void *text) {
    return fputs(text, stream) >= 0;
}

static bool write_module(FILE *stream, const void *data) {
    const Build *build = data;
    fputs(MARK, stream);
    for (int i = 0; i < COUNT_OF(PARTS); i++) {
        char *text = input_read(path_format("%s/0.%s", build->folder.s, PARTS[i]).s, NULL);
        if (!text)
            return false;
        fwrite(text, 1, strlen(text) + 1, stream);
        free(text);
    }
    Path whole;
    for (int i = 0; i < build->files.count; i++)
        if (realpath(build->files.items[i], whole.s))
            fwrite(whole.s, 1, strlen(whole.s) + 1, stream);
    return fputc(0, stream) == 0;
}

// Runs a tool to its end, and frees the list of words.
static bool run_tool(Words *words, Error *error) {
    int status = 0;
    pid_t process = process_start(&(ProcessPlan){.words = words, .input = "/dev/null"});
    while (process && !process_has_ended(process, &status)) {
    }
    bool fine = (process && !status) || error_set(error, ERROR_WRITE, "%.300s %s", words->items[0],
                                                  process ? "failed" : "is not installed");
    free(words->items);
    return fine;
}

bool built_write_object(const Build *build, const char *output, Error *error) {
    Path module = path_format("%s/module", build->folder.s);
    Path section = path_format(".warpglass=%s", module.s);
    Path object = path_format("%s/program", build->folder.s);
    if (build->module_count && !output_write(module.s, write_module, build, error))
        return false;
    Words words = {0};
    WORDS_ADD(&words, "objcopy", build->module_count ? "--add-section" : NULL, section.s);
    WORDS_ADD(&words, "--", object.s, output);
    return run_tool(&words, error);
}

// Its name changes with the runtime, and is not one that the cache clears out.
static Path libraries_name(void) {
    return path_format("libraries-%016" PRIx64,
                       XXH3_64bits(runtime_library.bytes, embedded_size(&runtime_library)));
}

static bool fill_libraries(const Cache *cache, const char *nvcc, const char *folder, Error *error) {
    static const char *const replaced[] = {"libcudart_static.a", "libcudart.so", "libcudadevrt.a",
                                           "libcublas.so", "libcurand.so"};
    Path runtime;
    Path source;
    Path object = path_format("%s/properties.o", folder);
    Path archive = path_format("%s/properties.a", folder);
    if (!cache_unpack(cache, &runtime_library, &runtime, error) ||
        !cache_unpack(cache, embedded_find("assets/prelude/properties.c"), &source, error))
        return false;
    Words compiling = {0};
    Words archiving = {0};
    WORDS_ADD(&compiling, nvcc, "-Wno-deprecated-gpu-targets", "-c", source.s, "-o", object.s);
    if (!run_tool(&compiling, error))
        return false;
    WORDS_ADD(&archiving, "ar", "rcs", archive.s, object.s);
    bool fine =
        run_tool(&archiving, error) &&
        (link(runtime.s, path_format("%s/" BUILT_RUNTIME_NAME, folder).s) == 0 ||
         error_set(error, ERROR_WRITE, "cannot fill '%.300s': %s", folder, strerror(errno)));
    char *script =
        memory_format("GROUP(\"%1$s/%2$s/" BUILT_RUNTIME_NAME "\" \"%1$s/%2$s/properties.a\")\n",
                      cache->root.s, libraries_name().s);
    for (int i = 0; fine && i < COUNT_OF(replaced); i++)
        fine = output_write(path_format("%s/%s", folder, replaced[i]).s, write_text, script, error);
    free(script);
    return fine;
}

// Several may try at once, under `make -j`. Each fills a folder of its own, and the first to finish
// wins.
bool built_prepare_libraries(const char *nvcc, Path *folder, Error *error) {
    Cache cache;
    Path fresh;
    Path self;
    if (!cache_open(&cache, &(Words){0}, error))
        return false;
    *folder = path_format("%s/%s", cache.root.s, libraries_name().s);
    if (access(folder->s, F_OK) != 0) {
        if (!cache_new_folder(&cache, &fresh, error))
            return false;
        bool fine = fill_libraries(&cache, nvcc, fresh.s, error);
        if (!fine || rename(fresh.s, folder->s) != 0)
            cache_remove(fresh.s);
        if (!fine)
            return false;
    }
    fresh = path_format("%s/link-%d", folder->s, (int)getpid());
    return (realpath("/proc/self/exe", self.s) && symlink(self.s, fresh.s) == 0 &&
            rename(fresh.s, path_format("%s/" RECORDS_COMMAND_LINK, folder->s).s) == 0) ||
           error_set(error, ERROR_WRITE, "cannot write in '%.300s': %s", folder->s,
                     strerror(errno));
}

// The bytes end with a zero, so no string runs past them. Without `writes`, it only counts and
// lists.
static bool unpack_modules(const char *bytes, size_t size, bool writes, Build *build,
                           Error *error) {
    const char *end = bytes + size;
    for (const char *at = bytes;
         at < end && (at = memmem(at, (size_t)(end - at), MARK, strlen(MARK)));
         build->module_count++) {
        at += strlen(MARK);
        for (int i = 0; i < COUNT_OF(PARTS) && at < end; i++, at += strlen(at) + 1)
            if (writes &&
                !output_write(
                    path_format("%s/%d.%s", build->folder.s, build->module_count, PARTS[i]).s,
                    write_text, at, error))
                return false;
        for (; at < end && *at; at += strlen(at) + 1)
            words_add_copy(&build->files, &build->arena, at);
    }
    return true;
}

static bool unpack(const char *program, const char *bytes, size_t size, Build *build,
                   Error *error) {
    Path name = libraries_name();
    Path whole;
    if (!memmem(bytes, size, name.s, strlen(name.s)) || !realpath(program, whole.s))
        return error_set(error, ERROR_BAD_VALUE,
                         "'%.300s' was not linked by this version of `warpglass nvcc`: build it "
                         "with that, or name its .cu files",
                         program);
    Cache cache;
    Words read = {0};
    const char *key[] = {"built", whole.s};
    if (!cache_open(&cache, &(Words){.items = key, .count = COUNT_OF(key)}, error))
        return false;
    bool is_cached = cache_find(&cache, &build->folder, &read, &build->arena);
    free(read.items);
    bool fine = (is_cached || cache_new_folder(&cache, &build->folder, error)) &&
                unpack_modules(bytes, size, !is_cached, build, error) &&
                (is_cached || symlink(whole.s, path_format("%s/program", build->folder.s).s) == 0 ||
                 error_set(error, ERROR_WRITE, "cannot write in '%.300s': %s", build->folder.s,
                           strerror(errno)));
    if (fine && !is_cached)
        cache_keep(&cache, &build->folder, &(Words){.items = key + 1, .count = 1});
    return fine;
}

bool built_open(const char *program, Build *build, Error *error) {
    size_t size;
    char *bytes = input_read(program, &size);
    *build = (Build){0};
    bool fine = bytes ? unpack(program, bytes, size, build, error)
                      : error_set(error, ERROR_BAD_PATH, "cannot read '%.300s': %s", program,
                                  strerror(errno));
    free(bytes);
    return fine;
}
