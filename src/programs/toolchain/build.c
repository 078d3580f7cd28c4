// A build is looked up in the cache first, under a key made of the compiler, the flags and the
// names of the sources. If it is not there, compile.c makes it.
//
// Much course material uses names that newer toolkits have removed. If a build fails for that
// reason, it is tried again with assets/prelude/legacy.cuh, which supplies them. The build's folder
// then gets a file `note` that says so, which is shown each time that the build is used.
#include "programs/toolchain/build.h"

#include "base/input.h"
#include "programs/toolchain/built.h"
#include "programs/toolchain/compile.h"
#include "programs/toolchain/diagnosis.h"
#include "programs/toolchain/flags.h"
#include "programs/toolchain/headers.h"
#include "programs/toolchain/libraries.h"
#include "programs/toolchain/runtime_library.h"
#include "programs/toolchain/toolkit.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

// nvcc starts its own tools through a shell, with paths in double quotes. This refuses a path with
// any character that a shell would still act on there.
static bool check_path(const char *path, Error *error) {
    const char *bad = strpbrk(path, "$`\"\\\n");
    if (!bad)
        return true;
    return error_set(error, ERROR_BAD_PATH,
                     "nvcc can't be trusted with '%.300s', since it gives paths to a shell: take "
                     "%s out of the name",
                     path, *bad == '\n' ? "the line break" : text_format("the %c", *bad).s);
}

static bool starts_with_utf16_mark(const char *text) {
    return strncmp(text, "\xff\xfe", 2) == 0 || strncmp(text, "\xfe\xff", 2) == 0;
}

// Refuses a source that nvcc could not read, with a clearer message than nvcc's would be.
static bool check_source(const char *source, Error *error) {
    Path whole;
    char *text = realpath(source, whole.s) ? input_read(source, NULL) : NULL;
    if (!text)
        return error_set(error, ERROR_BAD_PATH, "cannot read '%.300s': %s", source,
                         strerror(errno));

    bool is_utf16 = starts_with_utf16_mark(text);
    free(text);
    if (is_utf16)
        return error_set(error, ERROR_BAD_VALUE,
                         "'%.300s' is UTF-16, which nvcc can't read: save it as UTF-8", source);
    return check_path(source, error) && check_path(whole.s, error);
}

static bool check_cache_path(const Cache *cache, Error *error) {
    if (!check_path(cache->root.s, error))
        return false;
    if (strchr(cache->root.s, ','))
        return error_set(error, ERROR_WRITE,
                         "nvcc cannot work in '%.300s', whose path has a comma: set XDG_CACHE_HOME "
                         "to another folder",
                         cache->root.s);
    return true;
}

// Describes what is compiled for, and by which versions of nvcc and warpglass. A program's size and
// modification time stand for its version.
static Text describe_tools(const BuildJob *job, const char *nvcc) {
    struct stat compiler = {0};
    struct stat self = {0};
    stat(nvcc, &compiler);
    stat("/proc/self/exe", &self);
    return text_format("%d %d %lld %lld %lld %lld", job->is_simulated, job->generation,
                       (long long)compiler.st_mtime, (long long)compiler.st_size,
                       (long long)self.st_mtime, (long long)self.st_size);
}

// Opens the job's entry in the cache. `here` is the current folder, which relative paths depend on.
static bool open_entry(const BuildJob *job, const char *nvcc, const char *here, Cache *cache,
                       Error *error) {
    Text tools = describe_tools(job, nvcc);
    Words key = {0};
    WORDS_ADD(&key, tools.s, nvcc, here, process_variable("NVCC_PREPEND_FLAGS"),
              process_variable("NVCC_APPEND_FLAGS"), process_variable("NVCC_CCBIN"),
              process_variable("CPATH"));
    if (job->harness)
        WORDS_ADD(&key, job->harness);
    for (int i = 0; i < job->args->sources.count; i++)
        WORDS_ADD(&key, job->args->sources.items[i]);
    for (int i = 0; i < job->args->flags.count; i++)
        WORDS_ADD(&key, job->args->flags.items[i]);

    bool is_open = cache_open(cache, &key, error);
    free(key.items);
    return is_open;
}

// Opens the job's entry in the cache, and checks all the paths that nvcc would be given.
static bool check_and_open(const BuildJob *job, const char *nvcc, Cache *cache, Error *error) {
    Path here = {0};
    if (!getcwd(here.s, sizeof here.s))
        return error_set(error, ERROR_BAD_PATH, "the current folder is gone");

    for (int i = 0; i < job->args->sources.count; i++)
        if (!check_source(job->args->sources.items[i], error))
            return false;
    return check_path(here.s, error) && open_entry(job, nvcc, here.s, cache, error) &&
           check_cache_path(cache, error);
}

// Puts the files of the *stand-in runtime*, which replaces CUDA's in a simulated program, where
// nvcc can read them, and notes their paths. An earlier build needs this too, since its program
// loads the library from there.
static bool unpack_runtime(const Cache *cache, Recipe *recipe, Error *error) {
    const Embedded *cublas_header = embedded_find("src/runtime/libraries/cublas_v2.h");
    const Embedded *properties = embedded_find("assets/prelude/properties.c");
    if (!cache_unpack(cache, &runtime_library, &recipe->runtime, error) ||
        !cache_unpack(cache, cublas_header, &recipe->cublas_header, error) ||
        !cache_unpack(cache, properties, &recipe->properties, error))
        return false;

    if (recipe->job->libraries)
        recipe->runtime = path_format("%s/" LIBRARIES_RUNTIME, recipe->job->libraries);
    return true;
}

static void write_legacy_note(const char *folder, const char *removed) {
    FILE *note = fopen(path_format("%s/note", folder).s, "we");
    if (!note)
        return;
    fprintf(note,
            "warpglass: note: this toolkit no longer has %s. warpglass supplies that, but nvcc "
            "alone will refuse this program.\n",
            removed);
    fclose(note);
}

static void show_legacy_note(const Build *build, Listener listener) {
    char *note = input_read(path_format("%s/note", build->folder.s).s, NULL);
    if (note)
        listener.note(listener.self, note);
    free(note);
}

// Compiles the program as it is. If that fails because it uses what the toolkit has removed, this
// compiles it again with the legacy header.
static bool compile_with_fallback(Recipe *recipe, const Cache *cache, Compiled *compiled,
                                  Error *error) {
    if (compile(recipe, compiled, error))
        return true;
    if (error->code != ERROR_COMPILE)
        return false;

    Text removed = diagnosis_removed(compiled->log, &recipe->has_texture_references);
    const Embedded *header = embedded_find("assets/prelude/legacy.cuh");
    if (!*removed.s || !cache_unpack(cache, header, &recipe->legacy_header, error))
        return false;

    write_legacy_note(recipe->folder, removed.s);
    compiled_free(compiled);
    return compile(recipe, compiled, error);
}

// Shows the compiler's messages, if there are any, and keeps them in the build.
static void show_log(const BuildJob *job, const char *log, Build *build) {
    if (!*log)
        return;
    build->log = arena_string(&build->arena, log, strlen(log));
    job->listener.note(job->listener.self, build->log);
}

// Gives an ERROR_COMPILE its best explanation. The compiler's messages are shown only if the fault
// is the program's, and the linker's long list of undefined references is cut down to one line.
static void explain_compile_error(const BuildJob *job, const char *log, Build *build,
                                  Error *error) {
    if (!diagnosis_check_available(log, job->is_simulated, error))
        return;

    Text unlinked = diagnosis_unlinked(log);
    Text brief = text_format("%.200s: %s\n", job->args->sources.items[0], unlinked.s);
    const char *shown = *unlinked.s ? brief.s : log;
    show_log(job, shown, build);
    error_set(error, ERROR_COMPILE, "%s", diagnosis_first_error(shown).s);
}

// Compiles the program in a new folder, which is removed again after a failure.
static bool build_anew(Recipe *recipe, const Cache *cache, Build *build, Error *error) {
    if (!toolkit_fit_generation(recipe->nvcc.s, &recipe->generation, error) ||
        !cache_new_folder(cache, &build->folder, error))
        return false;
    recipe->folder = build->folder.s;

    Compiled compiled;
    bool is_compiled = compile_with_fallback(recipe, cache, &compiled, error);
    if (is_compiled)
        show_log(recipe->job, compiled.log, build);
    else if (error->code == ERROR_COMPILE)
        explain_compile_error(recipe->job, compiled.log, build, error);

    // The files are listed after a failure too, so that the caller can watch them for a fix.
    for (int i = 0; i < compiled.files.count; i++)
        words_add_copy(&build->files, &build->arena, compiled.files.items[i]);
    compiled_free(&compiled);

    if (!is_compiled)
        cache_remove(build->folder.s);
    return is_compiled;
}

static bool find_or_build(Recipe *recipe, const Cache *cache, Build *build, Error *error) {
    // Only the builds of `warpglass nvcc` have `libraries`, and those are never cached.
    bool uses_cache = !recipe->job->libraries;
    if (uses_cache && cache_find(cache, &build->folder, &build->files, &build->arena))
        return true;

    if (!build_anew(recipe, cache, build, error))
        return false;
    if (uses_cache)
        cache_keep(cache, &build->folder, &build->files);
    return true;
}

// Takes the headers of the toolkit and of the system out of a list.
static void drop_library_files(Words *files) {
    int kept = 0;
    for (int i = 0; i < files->count; i++)
        if (!headers_is_library(files->items[i]))
            files->items[kept++] = files->items[i];
    files->count = kept;
}

static bool build_from_sources(const BuildJob *job, Build *build, Error *error) {
    *build = (Build){.module_counts[0] = flags_module_count(job->args)};
    Recipe recipe = {.job = job, .generation = job->generation};
    Cache cache;
    if (!toolkit_find_nvcc(job->nvcc, &recipe.nvcc, error) ||
        !check_and_open(job, recipe.nvcc.s, &cache, error))
        return false;
    if (job->is_simulated && !unpack_runtime(&cache, &recipe, error))
        return false;

    bool is_built = find_or_build(&recipe, &cache, build, error);
    drop_library_files(&build->files);
    if (is_built)
        show_legacy_note(build, job->listener);
    return is_built;
}

// Gives the folder of a program that is ready to run. If the user has named an executable from
// `warpglass nvcc` in place of sources, that is unpacked and nothing is compiled.
bool build_program(const BuildJob *job, Build *build, Error *error) {
    const char *first = job->args->sources.items[0];
    bool is_built = program_is_built(first) ? built_open(job, build, error)
                                            : build_from_sources(job, build, error);
    build->stamp = input_stamp(&build->files);
    return is_built;
}

void build_free(Build *build) {
    free(build->files.items);
    arena_free(&build->arena);
    *build = (Build){0};
}
