// This serves `warpglass nvcc`, with which a Makefile builds a program one object at a time. A
// *module* is one CUDA source's two forms of PTX, and ptxas's report on it. Each object gets its
// module's files in a section of its own, which the linker carries into the program. A module
// starts with a mark, so it can be found again without reading the ELF format:
//
//     module = MODULE_MARK (contents "\0")* (path "\0")* "\0"
//
// There are contents for each of `module_endings`. The paths are those of the user's sources and
// headers. The program loads the stand-in for CUDA's runtime from a *folder of libraries* in the
// cache, whose name has a digest of that runtime. So a program that was linked by another version
// can be told apart.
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

#define MODULE_MARK "\1warpglass module\n"

static const char *const module_endings[] = {"ptx", "debug.ptx", "usage"};

static bool write_text(FILE *stream, const void *text) {
    return fputs(text, stream) >= 0;
}

static bool fail_to_write_in(const Path *folder, Error *error) {
    return error_set(error, ERROR_WRITE, "cannot write in '%.300s': %s", folder->s,
                     strerror(errno));
}

// Runs a tool to its end, and frees the list of words.
static bool run_tool(Words *command, Error *error) {
    const char *name = command->items[0];
    pid_t process = process_start(&(ProcessPlan){.words = command, .input = "/dev/null"});
    free(command->items);
    if (!process)
        return error_set(error, ERROR_WRITE, "%.300s is not installed", name);

    int status = 0;
    while (!process_has_ended(process, &status))
        continue;
    if (status != 0)
        return error_set(error, ERROR_WRITE, "%.300s failed", name);
    return true;
}

static void write_with_terminator(FILE *stream, const char *text) {
    fwrite(text, 1, strlen(text) + 1, stream);
}

// Writes the only module of a Build, in the form that the top of this file gives.
static bool write_module(FILE *stream, const void *data) {
    const Build *build = data;
    fputs(MODULE_MARK, stream);

    for (int i = 0; i < COUNT_OF(module_endings); i++) {
        Path path = path_format("%s/0.%s", build->folder.s, module_endings[i]);
        char *contents = input_read(path.s, NULL);
        if (!contents)
            return false;
        write_with_terminator(stream, contents);
        free(contents);
    }

    for (int i = 0; i < build->files.count; i++) {
        Path whole;
        if (realpath(build->files.items[i], whole.s))
            write_with_terminator(stream, whole.s);
    }
    return fputc('\0', stream) != EOF;
}

// Copies a build's object, which is its file `program`, to `output`, and adds its module to the
// copy.
bool built_write_object(const Build *build, const char *output, Error *error) {
    Path module = path_format("%s/module", build->folder.s);
    if (build->module_count && !output_write(module.s, write_module, build, error))
        return false;

    Path section = path_format(".warpglass=%s", module.s);
    Path object = path_format("%s/program", build->folder.s);
    Words command = {0};
    WORDS_ADD(&command, "objcopy");
    if (build->module_count)
        WORDS_ADD(&command, "--add-section", section.s);
    WORDS_ADD(&command, "--", object.s, output);
    return run_tool(&command, error);
}

// Returns the name of the folder of libraries. It does not start with a digest, so the cache never
// removes the folder from under the programs that need it.
static Path libraries_name(void) {
    uint64_t digest = XXH3_64bits(runtime_library.bytes, embedded_size(&runtime_library));
    return path_format("libraries-%016" PRIx64, digest);
}

// Makes properties.a, which has those calls of the runtime that depend on the toolkit's version.
static bool make_properties(const Cache *cache, const char *nvcc, const char *folder,
                            Error *error) {
    Path source;
    if (!cache_unpack(cache, embedded_find("assets/prelude/properties.c"), &source, error))
        return false;

    Path object = path_format("%s/properties.o", folder);
    Words compiling = {0};
    WORDS_ADD(&compiling, nvcc, "-Wno-deprecated-gpu-targets", "-c", source.s, "-o", object.s);
    if (!run_tool(&compiling, error))
        return false;

    Path archive = path_format("%s/properties.a", folder);
    Words archiving = {0};
    WORDS_ADD(&archiving, "ar", "rcs", archive.s, object.s);
    return run_tool(&archiving, error);
}

// Writes a script for the linker under the name of each of NVIDIA's libraries. The script leads to
// the two parts of the stand-in runtime, at the paths that they will have in the end.
static bool write_linker_scripts(const Cache *cache, const char *folder, Error *error) {
    static const char *const replaced[] = {"libcudart_static.a", "libcudart.so", "libcudadevrt.a",
                                           "libcublas.so", "libcurand.so"};
    Path libraries = path_format("%s/%s", cache->root.s, libraries_name().s);
    char *script = memory_format("GROUP(\"%s/" BUILT_RUNTIME_NAME "\" \"%s/properties.a\")\n",
                                 libraries.s, libraries.s);

    bool is_written = true;
    for (int i = 0; is_written && i < COUNT_OF(replaced); i++) {
        Path path = path_format("%s/%s", folder, replaced[i]);
        is_written = output_write(path.s, write_text, script, error);
    }
    free(script);
    return is_written;
}

static bool fill_libraries(const Cache *cache, const char *nvcc, const char *folder, Error *error) {
    Path runtime;
    if (!cache_unpack(cache, &runtime_library, &runtime, error) ||
        !make_properties(cache, nvcc, folder, error))
        return false;

    if (link(runtime.s, path_format("%s/" BUILT_RUNTIME_NAME, folder).s) != 0)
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
    Path link = path_format("%s/" RECORDS_COMMAND_LINK, folder->s);
    if (!realpath("/proc/self/exe", self.s) || symlink(self.s, fresh.s) != 0 ||
        rename(fresh.s, link.s) != 0)
        return fail_to_write_in(folder, error);
    return true;
}

bool built_prepare_libraries(const char *nvcc, Path *folder, Error *error) {
    Cache cache;
    if (!cache_open(&cache, &(Words){0}, error))
        return false;

    *folder = path_format("%s/%s", cache.root.s, libraries_name().s);
    if (access(folder->s, F_OK) != 0 && !make_libraries(&cache, nvcc, folder, error))
        return false;
    return link_to_warpglass(folder, error);
}

// The part of a program's file that has not been read yet. A zero byte follows the file, so no
// string runs past it.
typedef struct {
    const char *next, *end;
} UnreadBytes;

// Moves past the next mark of a module. It returns false if there is none.
static bool find_module(UnreadBytes *unread) {
    if (unread->next >= unread->end)
        return false;

    size_t size = (size_t)(unread->end - unread->next);
    const char *mark = memmem(unread->next, size, MODULE_MARK, strlen(MODULE_MARK));
    if (!mark)
        return false;
    unread->next = mark + strlen(MODULE_MARK);
    return true;
}

static const char *take_string(UnreadBytes *unread) {
    const char *string = unread->next;
    unread->next += strlen(string) + 1;
    return string;
}

// Counts a program's modules, and lists their sources in the build. With `writes_files`, it also
// writes each module's files into the build's folder.
static bool read_modules(UnreadBytes unread, bool writes_files, Build *build, Error *error) {
    while (find_module(&unread)) {
        for (int i = 0; i < COUNT_OF(module_endings) && unread.next < unread.end; i++) {
            const char *contents = take_string(&unread);
            Path path =
                path_format("%s/%d.%s", build->folder.s, build->module_count, module_endings[i]);
            if (writes_files && !output_write(path.s, write_text, contents, error))
                return false;
        }

        while (unread.next < unread.end && *unread.next)
            words_add_copy(&build->files, &build->arena, take_string(&unread));
        build->module_count++;
    }
    return true;
}

// Gives a program the folder that its build would have had. `whole` is the program's whole path.
static bool find_or_unpack(const char *whole, UnreadBytes bytes, Build *build, Error *error) {
    const char *key[] = {"built", whole};
    Cache cache;
    if (!cache_open(&cache, &(Words){.items = key, .count = COUNT_OF(key)}, error))
        return false;

    Words unused = {0};
    bool is_cached = cache_find(&cache, &build->folder, &unused, &build->arena);
    free(unused.items);
    if (is_cached)
        return read_modules(bytes, false, build, error);

    if (!cache_new_folder(&cache, &build->folder, error) ||
        !read_modules(bytes, true, build, error))
        return false;
    if (symlink(whole, path_format("%s/program", build->folder.s).s) != 0)
        return fail_to_write_in(&build->folder, error);

    // The folder is good for as long as the program's own file stays the same.
    cache_keep(&cache, &build->folder, &(Words){.items = &whole, .count = 1});
    return true;
}

static bool open_bytes(const char *program, const char *bytes, size_t size, Build *build,
                       Error *error) {
    Path libraries = libraries_name();
    bool uses_our_runtime = memmem(bytes, size, libraries.s, strlen(libraries.s)) != NULL;
    Path whole;
    if (!uses_our_runtime || !realpath(program, whole.s))
        return error_set(error, ERROR_BAD_VALUE,
                         "'%.300s' was not linked by this version of `warpglass nvcc`: build it "
                         "with that, or name its .cu files",
                         program);
    return find_or_unpack(whole.s, (UnreadBytes){.next = bytes, .end = bytes + size}, build, error);
}

bool built_open(const char *program, Build *build, Error *error) {
    *build = (Build){0};
    size_t size;
    char *bytes = input_read(program, &size);
    if (!bytes)
        return error_set(error, ERROR_BAD_PATH, "cannot read '%.300s': %s", program,
                         strerror(errno));

    bool is_open = open_bytes(program, bytes, size, build, error);
    free(bytes);
    return is_open;
}
