// `warpglass nvcc` takes the place of nvcc in a Makefile or for CMake, and builds for the
// simulator. The words are sorted into the few flags that say what to make, the sources, and all
// other flags, which go on to the real nvcc. Objects and programs are then built as `warpglass run`
// builds them, except that each object carries its own PTX. A line that asks for anything else,
// such as --version or -ptx, is handed to the real nvcc as it is.
#include "frontends/cli/nvcc.h"

#include "base/input.h"
#include "base/output.h"
#include "base/process.h"
#include "frontends/cli/progress.h"
#include "frontends/cli/status.h"
#include "programs/toolchain/built.h"
#include "programs/toolchain/jobs.h"
#include "programs/toolchain/libraries.h"
#include "programs/toolchain/toolkit.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

// What a command line for nvcc asks for.
typedef struct {
    ProgramArgs args;      // its flags are those that go on to nvcc
    const char *output;    // NULL for the usual name
    bool stops_at_objects; // compile, but do not link
    bool links_devices;    // link the device code of some objects
    bool is_foreign;       // make something that is neither an object nor a program
    bool is_verbose;

    // A rule for make says which files an object depends on. Its names are NULL for the usual ones.
    bool writes_rule;
    const char *rule_file, *rule_target;
} NvccLine;

// Reads a flag's value, which follows an equals sign or is the next word. Returns how many words
// the flag took.
static int read_flag_value(const char *const *words, const char **value) {
    const char *equals = strchr(words[0], '=');
    *value = equals ? equals + 1 : words[1];
    return equals || !words[1] ? 1 : 2;
}

// Acts on a flag of ours that has no value. Returns false if the word is none of those.
static bool read_switch(NvccLine *line, const char *word) {
    if (program_flag_is(word, "-c --compile -dc --device-c -dw --device-w"))
        line->stops_at_objects = true;
    else if (program_flag_is(word, "-dlink --device-link"))
        line->links_devices = true;
    else if (program_flag_is(word, "-MD -MMD"))
        line->writes_rule = true;
    else if (program_flag_is(word, "-v --verbose"))
        line->is_verbose = true;
    else if (program_flag_is(word, "-ptx --ptx -cubin --cubin -fatbin -cuda -E -M -MM -lib --lib "
                                   "-dryrun --dryrun"))
        line->is_foreign = true;
    else
        return program_flag_is(word, "-MP -keep --keep"); // these are dropped
    return true;
}

// Reads the next source or flag. Returns how many words it took.
static int read_next(NvccLine *line, const char *const *words) {
    const char *word = words[0];
    const char *dropped;
    if (program_flag_is(word, "-o --output-file"))
        return read_flag_value(words, &line->output);
    if (program_flag_is(word, "-MF --dependency-output"))
        return read_flag_value(words, &line->rule_file);
    if (program_flag_is(word, "-MT --dependency-target-name"))
        return read_flag_value(words, &line->rule_target);
    if (program_flag_is(word, "-keep-dir --keep-dir -rdc --relocatable-device-code"))
        return read_flag_value(words, &dropped);
    if (read_switch(line, word))
        return 1;

    ProgramArgs *args = &line->args;
    if (*word != '-') {
        words_add_copy(&args->sources, &args->arena, word);
        return 1;
    }

    int count = words[1] ? program_flag_words(word) : 1;
    for (int i = 0; i < count; i++)
        words_add_copy(&args->flags, &args->arena, words[i]);
    return count;
}

typedef struct {
    const char *target;
    const Words *prerequisites;
} MakeRule;

// Writes a path as make reads it.
static void write_escaped(FILE *stream, const char *path) {
    for (int i = 0; path[i]; i++) {
        if (path[i] == ' ' || path[i] == '#')
            fputc('\\', stream);
        fputc(path[i], stream);
    }
}

static bool write_rule(FILE *stream, const void *data) {
    const MakeRule *rule = data;
    write_escaped(stream, rule->target);
    fputs(":", stream);
    for (int i = 0; i < rule->prerequisites->count; i++) {
        fputs(" \\\n ", stream);
        write_escaped(stream, rule->prerequisites->items[i]);
    }
    return fputs("\n", stream) >= 0;
}

// Returns the path with another ending in place of its own, if it has one.
static Path with_ending(const char *path, const char *ending) {
    const char *dot = strrchr(path_name(path), '.');
    int stem_length = dot ? (int)(dot - path) : (int)strlen(path);
    return path_format("%.*s%s", stem_length, path, ending);
}

static bool write_rule_file(const NvccLine *line, const char *object, const Words *prerequisites,
                            Error *error) {
    Path usual_file = with_ending(object, ".d");
    MakeRule rule = {
        .target = line->rule_target ? line->rule_target : object,
        .prerequisites = prerequisites,
    };
    return output_write(line->rule_file ? line->rule_file : usual_file.s, write_rule, &rule, error);
}

// Compiles one source into an object, and writes its rule if the line asks for one.
static bool make_object(const NvccLine *line, BuildJob job, const char *source, const char *object,
                        Error *error) {
    ProgramArgs alone = {.sources = {.items = &source, .count = 1}, .flags = line->args.flags};
    job.args = &alone;
    job.stops_at_object = true;

    Build build;
    bool fine = build_program(&job, &build, error);
    if (fine) {
        fine = built_write_object(&build, object, error);
        if (fine && line->writes_rule)
            fine = write_rule_file(line, object, &build.files, error);
        cache_remove(build.folder.s);
    }
    build_free(&build);
    return fine;
}

static bool make_objects(const NvccLine *line, BuildJob job, Error *error) {
    for (int i = 0; i < line->args.sources.count; i++) {
        const char *source = line->args.sources.items[i];
        Path usual = with_ending(path_name(source), ".o");
        if (!make_object(line, job, source, line->output ? line->output : usual.s, error))
            return false;
    }
    return true;
}

// Fills a stream with the file whose path is `data`, and lets it be run as far as the umask allows.
static bool copy_program(FILE *stream, const void *data) {
    mode_t mask = umask(0); // the only way to read the mask is to set it
    umask(mask);

    size_t size = 0;
    char *bytes = input_read(data, &size);
    bool is_copied = bytes && fwrite(bytes, 1, size, stream) == size;
    free(bytes);
    return is_copied && fchmod(fileno(stream), ACCESSPERMS & ~mask) == 0;
}

// Links the line's sources, which are all objects by now.
static bool link_program(NvccLine *line, BuildJob job, Error *error) {
    // CMake learns from nvcc's -v which architecture is the default, and which folders to link
    // with.
    if (line->is_verbose) {
        WORDS_ADD(&line->args.flags, "-v");
        fprintf(stderr, "warpglass: compiled with -arch compute_%d\n", job.generation);
    }

    Build build;
    bool fine = build_program(&job, &build, error);
    if (fine) {
        Path linked = path_format("%s/program", build.folder.s);
        fine = output_write(line->output ? line->output : "a.out", copy_program, linked.s, error);
        cache_remove(build.folder.s);
    }
    build_free(&build);
    return fine;
}

// Compiles each source that is not yet an object into the folder, and puts the object in its place
// among the line's sources.
static bool replace_sources_by_objects(NvccLine *line, BuildJob job, const char *folder,
                                       Error *error) {
    Words *sources = &line->args.sources;
    for (int i = 0; i < sources->count; i++) {
        if (program_is_object(sources->items[i]))
            continue;

        Path object = path_format("%s/%d.o", folder, i);
        if (!make_object(line, job, sources->items[i], object.s, error))
            return false;
        sources->items[i] = arena_string(&line->args.arena, object.s, strlen(object.s));
    }
    return true;
}

static bool make_program(NvccLine *line, BuildJob job, Error *error) {
    Cache cache;
    Path folder;
    if (!cache_open(&cache, &(Words){0}, error) || !cache_new_folder(&cache, &folder, error))
        return false;

    line->writes_rule = false; // these objects do not last, so make has no use for their rules
    bool fine =
        replace_sources_by_objects(line, job, folder.s, error) && link_program(line, job, error);
    cache_remove(folder.s);
    return fine;
}

static bool write_empty_archive(FILE *stream, const void *data) {
    (void)data;
    return fputs("!<arch>\n", stream) >= 0;
}

// Makes what the line asks for. Each object's device code is whole already, so the result of
// linking device code may be empty.
static bool make_output(NvccLine *line, BuildJob job, Error *error) {
    if (line->links_devices)
        return output_write(line->output ? line->output : "a_dlink.o", write_empty_archive, NULL,
                            error);
    if (line->stops_at_objects)
        return make_objects(line, job, error);
    return make_program(line, job, error);
}

static bool build_for_simulator(NvccLine *line, const char *nvcc, Error *error) {
    Path libraries;
    if (!libraries_prepare(nvcc, &libraries, error))
        return false;

    Progress progress = progress_start();
    ProgramSpec spec = {.args = &line->args, .profile = SPEC_USUAL_PROFILE};
    BuildJob job = spec_build_job(&spec, progress_listener(&progress));
    job.nvcc = nvcc;
    job.libraries = libraries.s;

    bool fine = make_output(line, job, error);
    progress_end(&progress);
    return fine;
}

// Runs the real nvcc with the words as they are, and ends as it does.
static bool hand_over(const char *nvcc, const char *const *words, Error *error) {
    Words command = {0};
    WORDS_ADD(&command, nvcc);
    words_add(&command, words);
    progress_hold_interruptions();
    pid_t process = process_start(&(ProcessPlan){.words = &command});
    int cause = errno;
    free(command.items);
    if (!process)
        return error_set(error, ERROR_UNSUPPORTED, "cannot start '%.300s': %s", nvcc,
                         strerror(cause));

    // An interruption is passed on, so that nvcc does not outlive us. With nothing to tell,
    // progress_tell only looks for one.
    Progress progress = progress_start();
    int status = 0;
    while (!process_has_ended(process, &status))
        if (!progress.is_interrupted && !progress_tell(&progress, NULL, -1))
            kill(process, SIGTERM);
    if (status == 0)
        return true;

    *error = (Error){.code = ERROR_FAULT, .status = status_as_in_shell(status)};
    return false;
}

// A line whose first source is missing is the real nvcc's too, so that the complaint is its own.
static bool is_for_real_nvcc(const NvccLine *line) {
    const Words *sources = &line->args.sources;
    return line->is_foreign || sources->count == 0 || access(sources->items[0], F_OK) != 0;
}

// `words` are nvcc's own arguments, and the list ends with NULL.
bool nvcc_run(const char *const *words, Error *error) {
    const char *chosen = process_variable("WARPGLASS_NVCC");
    Path nvcc;
    if (!toolkit_find_nvcc(*chosen ? chosen : NULL, &nvcc, error))
        return false;

    NvccLine line = {0};
    for (int i = 0; words[i];)
        i += read_next(&line, words + i);

    bool fine = is_for_real_nvcc(&line) ? hand_over(nvcc.s, words, error)
                                        : build_for_simulator(&line, nvcc.s, error);
    program_args_free(&line.args);
    return fine;
}
