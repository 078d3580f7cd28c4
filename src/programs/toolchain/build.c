#include "programs/toolchain/build.h"

#include "base/input.h"
#include "programs/toolchain/built.h"
#include "programs/toolchain/compile.h"
#include "programs/toolchain/diagnosis.h"
#include "programs/toolchain/runtime_library.h"
#include "programs/toolchain/toolkit.h"
#include "sim/ptx/module.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

// nvcc starts its own tools through a shell, with paths in double quotes.
static bool check_path(const char *path, Error *error) {
    const char *bad = strpbrk(path, "$`\"\\\n");
    return !bad || error_set(error, ERROR_BAD_PATH,
                             "nvcc can't be trusted with '%.300s', since it gives paths to a "
                             "shell: take %s out of the name",
                             path, *bad == '\n' ? "the line break" : text_format("the %c", *bad).s);
}

static bool check_sources(const ProgramArgs *args, const char *here, Error *error) {
    for (int i = 0; i < args->sources.count; i++) {
        const char *source = args->sources.items[i];
        char *text = input_read(source, NULL);
        Path whole;
        if (!text || !realpath(source, whole.s))
            return free(text), error_set(error, ERROR_BAD_PATH, "cannot read '%.300s': %s", source,
                                         strerror(errno));
        bool is_wide = strncmp(text, "\xff\xfe", 2) == 0 || strncmp(text, "\xfe\xff", 2) == 0;
        free(text);
        if (is_wide)
            return error_set(error, ERROR_BAD_VALUE,
                             "'%.300s' is UTF-16, which nvcc can't read: save it as UTF-8", source);
        if (!check_path(source, error) || !check_path(whole.s, error))
            return false;
    }
    return check_path(here, error);
}

static bool open_cache(const BuildJob *job, const char *nvcc, Cache *cache, Error *error) {
    Path here = {0};
    struct stat compiler = {0};
    struct stat self = {0};
    if (!getcwd(here.s, sizeof here.s))
        return error_set(error, ERROR_BAD_PATH, "the current folder is gone");
    stat(nvcc, &compiler);
    stat("/proc/self/exe", &self);
    Text versions = text_format("%d %d %lld %lld %lld %lld", job->is_simulated, job->generation,
                                (long long)compiler.st_mtime, (long long)compiler.st_size,
                                (long long)self.st_mtime, (long long)self.st_size);
    Words key = {0};
    WORDS_ADD(&key, versions.s, nvcc, here.s, process_variable("NVCC_PREPEND_FLAGS"),
              process_variable("NVCC_APPEND_FLAGS"), process_variable("NVCC_CCBIN"),
              process_variable("CPATH"), job->harness);
    for (int i = 0; i < job->args->sources.count; i++)
        WORDS_ADD(&key, job->args->sources.items[i]);
    for (int i = 0; i < job->args->flags.count; i++)
        WORDS_ADD(&key, job->args->flags.items[i]);
    bool fine = check_sources(job->args, here.s, error) && cache_open(cache, &key, error) &&
                check_path(cache->root.s, error);
    if (fine && strchr(cache->root.s, ','))
        fine = error_set(error, ERROR_WRITE,
                         "nvcc cannot work in '%.300s', whose path has a comma: set XDG_CACHE_HOME "
                         "to another folder",
                         cache->root.s);
    free(key.items);
    return fine;
}

// The note is kept in the folder, to be given on each run.
static bool compile_as_legacy(Recipe recipe, const Cache *cache, Compiled *compiled, Error *error) {
    Text removed = diagnosis_removed(compiled->log, &recipe.has_texture_references);
    Path header;
    if (!*removed.s ||
        !cache_unpack(cache, embedded_find("assets/prelude/legacy.cuh"), &header, error))
        return false;
    recipe.legacy = header.s;
    compiled_free(compiled);
    FILE *note = fopen(path_format("%s/note", recipe.folder).s, "we");
    if (note) {
        fprintf(note,
                "warpglass: note: this toolkit no longer has %s. warpglass supplies that, but nvcc "
                "alone will refuse this program.\n",
                removed.s);
        fclose(note);
    }
    return compile(&recipe, compiled, error);
}

static bool build_anew(Recipe recipe, const Cache *cache, bool keeps, Build *build, Error *error) {
    if (!toolkit_fit_generation(recipe.nvcc, &recipe.generation, error) ||
        !cache_new_folder(cache, &build->folder, error))
        return false;
    recipe.folder = build->folder.s;
    Compiled compiled;
    bool fine =
        compile(&recipe, &compiled, error) ||
        (error->code == ERROR_COMPILE && compile_as_legacy(recipe, cache, &compiled, error));
    bool is_explained = !fine && (error->code != ERROR_COMPILE ||
                                  diagnosis_lack(compiled.log, recipe.is_simulated, error));
    Text unlinked = fine || is_explained ? (Text){0} : diagnosis_unlinked(compiled.log);
    Text brief = text_format("%.200s: %s\n", recipe.args->sources.items[0], unlinked.s);
    const char *log = *unlinked.s ? brief.s : compiled.log;
    if (!is_explained && *log)
        recipe.listener.note(recipe.listener.self,
                             build->log = arena_string(&build->arena, log, strlen(log)));
    if (!fine && !is_explained)
        error_set(error, ERROR_COMPILE, "%s", diagnosis_first_error(log).s);
    for (int i = 0; i < compiled.files.count; i++)
        *ARRAY_PUSH(&build->files) =
            arena_string(&build->arena, compiled.files.items[i], strlen(compiled.files.items[i]));
    if (fine && keeps)
        cache_keep(cache, &build->folder, &build->files);
    if (!fine)
        cache_remove(build->folder.s);
    compiled_free(&compiled);
    return fine;
}

static void keep_users_files(Words *files) {
    int kept = 0;
    for (int i = 0; i < files->count; i++)
        if (!ptx_is_library_path(files->items[i]))
            files->items[kept++] = files->items[i];
    files->count = kept;
}

static bool find_or_build(const BuildJob *job, Build *build, Error *error) {
    *build = (Build){.module_count = compile_module_count(job->args)};
    if (program_is_built(job->args->sources.items[0]))
        return built_open(job->args->sources.items[0], build, error);
    Path nvcc;
    Path runtime;
    Path properties;
    Path header;
    Cache cache;
    if (!toolkit_find_nvcc(job->nvcc, &nvcc, error) || !open_cache(job, nvcc.s, &cache, error))
        return false;
    if (job->is_simulated &&
        (!cache_unpack(&cache, &runtime_library, &runtime, error) ||
         !cache_unpack(&cache, embedded_find("src/runtime/libraries/cublas_v2.h"), &header,
                       error) ||
         !cache_unpack(&cache, embedded_find("assets/prelude/properties.c"), &properties, error)))
        return false;
    if (job->libraries)
        runtime = path_format("%s/" BUILT_RUNTIME_NAME, job->libraries);
    bool fine =
        (!job->libraries && cache_find(&cache, &build->folder, &build->files, &build->arena)) ||
        build_anew(
            (Recipe){
                .args = job->args,
                .nvcc = nvcc.s,
                .generation = job->generation,
                .is_simulated = job->is_simulated,
                .runtime = runtime.s,
                .properties = properties.s,
                .cublas_header = header.s,
                .libraries = job->libraries,
                .stops_at_object = job->stops_at_object,
                .listener = job->listener,
                .harness = job->harness,
            },
            &cache, !job->libraries, build, error);
    keep_users_files(&build->files);
    if (!fine)
        return false;
    char *note = input_read(path_format("%s/note", build->folder.s).s, NULL);
    if (note)
        job->listener.note(job->listener.self, note);
    free(note);
    return true;
}

bool build_program(const BuildJob *job, Build *build, Error *error) {
    bool fine = find_or_build(job, build, error);
    build->stamp = input_stamp(&build->files);
    return fine;
}

void build_free(Build *build) {
    free(build->files.items);
    arena_free(&build->arena);
    *build = (Build){0};
}
