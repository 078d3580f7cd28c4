// warpglass nvcc: takes the place of nvcc in a Makefile or for CMake, and builds for the simulator.
#include "base/input.h"
#include "base/output.h"
#include "frontends/cli/commands.h"
#include "frontends/cli/progress.h"
#include "programs/toolchain/built.h"
#include "programs/toolchain/jobs.h"
#include "programs/toolchain/toolkit.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct {
    ProgramArgs args; // its flags are those that go on to nvcc
    const char *output, *rule_file, *rule_target;
    bool stops_at_objects, links_devices, writes_rule, is_verbose;
    bool is_foreign; // it asks for something that is neither an object nor a program
} Line;

// Returns how many words it took. The value of `-MF x` may also follow an equals sign.
static int take_value(const char *const *words, const char **value) {
    const char *equals = strchr(*words, '=');
    *value = equals ? equals + 1 : words[1];
    return equals || !words[1] ? 1 : 2;
}

static int take(Line *line, const char *const *words) {
    const char *word = *words;
    const char *unused;
    if (program_flag_is(word, "-o --output-file"))
        return take_value(words, &line->output);
    if (program_flag_is(word, "-MF --dependency-output"))
        return take_value(words, &line->rule_file);
    if (program_flag_is(word, "-MT --dependency-target-name"))
        return take_value(words, &line->rule_target);
    if (program_flag_is(word, "-keep-dir --keep-dir -rdc --relocatable-device-code"))
        return take_value(words, &unused);
    bool *setting =
        program_flag_is(word, "-c --compile -dc --device-c -dw --device-w")
            ? &line->stops_at_objects
        : program_flag_is(word, "-dlink --device-link") ? &line->links_devices
        : program_flag_is(word, "-MD -MMD")             ? &line->writes_rule
        : program_flag_is(word, "-v --verbose")         ? &line->is_verbose
        : program_flag_is(
              word, "-ptx --ptx -cubin --cubin -fatbin -cuda -E -M -MM -lib --lib -dryrun --dryrun")
            ? &line->is_foreign
            : NULL;
    if (setting)
        return *setting = true;
    if (program_flag_is(word, "-MP -keep --keep"))
        return 1;
    int count = *word == '-' && words[1] ? program_flag_words(word) : 1;
    for (int i = 0; i < count; i++)
        words_add_copy(*word == '-' ? &line->args.flags : &line->args.sources, &line->args.arena,
                       words[i]);
    return count;
}

static void write_path(FILE *stream, const char *path) {
    for (; *path; path++)
        fprintf(stream, "%s%c", *path == ' ' || *path == '#' ? "\\" : "", *path);
}

typedef struct {
    const char *target;
    const Words *files;
} Rule;

static bool write_rule(FILE *stream, const void *data) {
    const Rule *rule = data;
    write_path(stream, rule->target);
    fputs(":", stream);
    for (int i = 0; i < rule->files->count; i++) {
        fputs(" \\\n ", stream);
        write_path(stream, rule->files->items[i]);
    }
    return fputs("\n", stream) >= 0;
}

static Path with_ending(const char *path, const char *ending) {
    const char *dot = strrchr(path_name(path), '.');
    return path_format("%.*s%s", (int)(dot ? (size_t)(dot - path) : strlen(path)), path, ending);
}

static bool make_object(const Line *line, BuildJob job, const char *source, const char *output,
                        Error *error) {
    ProgramArgs one = {.sources = {.items = &source, .count = 1}, .flags = line->args.flags};
    Build build;
    job.args = &one;
    job.stops_at_object = true;
    bool is_built = build_program(&job, &build, error);
    bool fine =
        is_built && built_write_object(&build, output, error) &&
        (!line->writes_rule ||
         output_write(line->rule_file ? line->rule_file : with_ending(output, ".d").s, write_rule,
                      &(Rule){.target = line->rule_target ? line->rule_target : output,
                              .files = &build.files},
                      error));
    if (is_built)
        cache_remove(build.folder.s);
    build_free(&build);
    return fine;
}

typedef struct {
    char *bytes;
    size_t size;
} Contents;

static bool write_program(FILE *stream, const void *data) {
    const Contents *contents = data;
    mode_t mask = umask(0);
    umask(mask);
    return contents->bytes &&
           fwrite(contents->bytes, 1, contents->size, stream) == contents->size &&
           fchmod(fileno(stream), 0777 & ~mask) == 0;
}

// CMake learns from nvcc's -v which architecture is the default, and which folders to link with.
static bool link_program(Line *line, BuildJob job, Error *error) {
    Build build;
    WORDS_ADD(&line->args.flags, line->is_verbose ? "-v" : NULL);
    if (line->is_verbose)
        fprintf(stderr, "warpglass: compiled with -arch compute_%d\n", job.generation);
    bool fine = build_program(&job, &build, error);
    if (fine) {
        Contents contents = {0};
        contents.bytes = input_read(path_format("%s/program", build.folder.s).s, &contents.size);
        fine = output_write(line->output ? line->output : "a.out", write_program, &contents, error);
        free(contents.bytes);
        cache_remove(build.folder.s);
    }
    build_free(&build);
    return fine;
}

static bool make_program(Line *line, BuildJob job, Error *error) {
    Cache cache;
    Path folder;
    if (!cache_open(&cache, &(Words){0}, error) || !cache_new_folder(&cache, &folder, error))
        return false;
    bool fine = true;
    line->writes_rule = false;
    for (int i = 0; fine && i < line->args.sources.count; i++) {
        const char **source = &line->args.sources.items[i];
        Path object = path_format("%s/%d.o", folder.s, i);
        if (program_is_object(*source))
            continue;
        fine = make_object(line, job, *source, object.s, error);
        *source = arena_string(&line->args.arena, object.s, strlen(object.s));
    }
    fine = fine && link_program(line, job, error);
    cache_remove(folder.s);
    return fine;
}

static bool write_empty_archive(FILE *stream, const void *data) {
    (void)data;
    return fputs("!<arch>\n", stream) >= 0;
}

static bool make(Line *line, const char *nvcc, Error *error) {
    Path libraries;
    if (!built_prepare_libraries(nvcc, &libraries, error))
        return false;
    Progress progress = progress_start();
    BuildJob job =
        spec_build_job(&(ProgramSpec){.args = &line->args, .profile = SPEC_USUAL_PROFILE},
                       progress_listener(&progress));
    job.nvcc = nvcc;
    job.libraries = libraries.s;
    bool fine = true;
    if (line->links_devices) // each object is whole already, so this one may be empty
        fine = output_write(line->output ? line->output : "a_dlink.o", write_empty_archive, NULL,
                            error);
    else if (!line->stops_at_objects)
        fine = make_program(line, job, error);
    for (int i = 0;
         fine && line->stops_at_objects && !line->links_devices && i < line->args.sources.count;
         i++) {
        const char *source = line->args.sources.items[i];
        fine = make_object(line, job, source,
                           line->output ? line->output : with_ending(path_name(source), ".o").s,
                           error);
    }
    progress_end(&progress);
    return fine;
}

bool command_nvcc(const char **words, Error *error) {
    Line line = {0};
    Path nvcc;
    for (const char *const *rest = words + 1; *rest;)
        rest += take(&line, rest);
    bool fine = toolkit_find_nvcc(
        *process_variable("WARPGLASS_NVCC") ? process_variable("WARPGLASS_NVCC") : NULL, &nvcc,
        error);
    if (fine && (line.is_foreign || !line.args.sources.count ||
                 access(line.args.sources.items[0], F_OK) != 0)) {
        words[0] = nvcc.s;
        execv(nvcc.s, (char *const *)words);
        fine = error_set(error, ERROR_UNSUPPORTED, "cannot start '%.300s': %s", nvcc.s,
                         strerror(errno));
    }
    fine = fine && make(&line, nvcc.s, error);
    program_args_free(&line.args);
    return fine;
}
