// A program is made in two rounds of *steps*, each of which is one run of nvcc. The `plan_`
// functions only add steps to a list, and steps.c then runs those of a round side by side.
//
// The first round compiles each source to an object. For the simulator it also keeps the PTX of
// each CUDA source, and compiles that source again with -G. The second round links the objects, and
// has ptxas assemble the PTX. What is needed only meanwhile goes in the folder `parts`.
//
// A *module* is the PTX of one CUDA source. A simulated program is linked with the *stand-in
// runtime*, warpglass's replacement for CUDA's. A *harness* is an assignment's own main.
#include "programs/toolchain/compile.h"

#include "base/input.h"
#include "programs/toolchain/diagnosis.h"
#include "programs/toolchain/flags.h"
#include "programs/toolchain/headers.h"
#include "programs/toolchain/libraries.h"
#include "programs/toolchain/steps.h"
#include "programs/toolchain/toolkit.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct {
    const Recipe *recipe;
    const BuildJob *job; // the recipe's
    const char *parts;   // the folder for temporary files
    BuildSteps steps;
    Words objects;
    Words kept_ptx; // for each module, the path at which nvcc leaves its optimised PTX
    Arena arena;    // has the words of the commands
} Compilation;

// Returns a copy of a path or a flag that lasts as long as the compilation.
static const char *keep(Compilation *compilation, Path word) {
    return arena_string(&compilation->arena, word.s, strlen(word.s));
}

// Returns the lasting path of a file in the folder for temporary files.
static const char *part_path(Compilation *compilation, const char *name) {
    return keep(compilation, path_format("%s/%s", compilation->parts, name));
}

// Returns the lasting path of one of a module's results, such as 0.debug.ptx.
static const char *module_path(Compilation *compilation, int module, const char *ending) {
    return keep(compilation, path_format("%s/%d.%s", compilation->recipe->folder, module, ending));
}

// Adds a step whose command is only nvcc so far. Its address lasts until the next step is added.
static BuildStep *add_step(Compilation *compilation) {
    BuildStep *step = ARRAY_PUSH(&compilation->steps.list);
    WORDS_ADD(&step->command, compilation->recipe->nvcc.s, "-Wno-deprecated-gpu-targets");
    return step;
}

// Adds a step for warpglass's own needs. Of the user's flags it gets only the host's compiler.
static BuildStep *add_own_step(Compilation *compilation) {
    BuildStep *step = add_step(compilation);
    step->is_quiet = true;

    const char *host_compiler = flags_value(compilation->job->args, "-ccbin --compiler-bindir");
    if (host_compiler)
        WORDS_ADD(&step->command, "-ccbin", host_compiler);
    return step;
}

// The simulator needs only PTX. For a GPU, an architecture that the user has chosen stands.
static void add_architecture(Compilation *compilation, Words *command) {
    int generation = compilation->recipe->generation;
    if (compilation->job->is_simulated)
        WORDS_ADD(command, keep(compilation, path_format("-arch=compute_%d", generation)));
    else if (!flags_choose_architecture(compilation->job->args))
        WORDS_ADD(command, keep(compilation, path_format("-arch=sm_%d", generation)));
}

static bool has_ending(const char *source, const char *ending) {
    return strcmp(strrchr(source, '.'), ending) == 0;
}

// Adds a step that compiles a source with the user's flags. The caller adds what it should make.
static BuildStep *add_source_step(Compilation *compilation, const char *source,
                                  const char *output) {
    const Recipe *recipe = compilation->recipe;
    BuildStep *step = add_step(compilation);
    Words *command = &step->command;
    flags_add_for_compiling(command, compilation->job->args, compilation->job->is_simulated);
    add_architecture(compilation, command);

    // The legacy header is C++.
    if (*recipe->legacy_header.s && !has_ending(source, ".c")) {
        WORDS_ADD(command, "-include", recipe->legacy_header.s);
        if (recipe->has_texture_references)
            WORDS_ADD(command, "-DWARPGLASS_TEXTURE_REFERENCES");
    }

    // Our cublas_v2.h is in the folder of parts. That is searched last, so a toolkit's own wins.
    if (compilation->job->is_simulated)
        WORDS_ADD(command, "-Xcompiler",
                  keep(compilation, path_format("-idirafter,\"%s\"", compilation->parts)));

    WORDS_ADD(command, source, "-o", output);
    return step;
}

// Plans to compile a source to the next object, and to list the files that this reads.
static BuildStep *plan_object(Compilation *compilation, const char *source) {
    const char *object = part_path(compilation, text_format("%d.o", compilation->objects.count).s);
    WORDS_ADD(&compilation->objects, object);

    BuildStep *step = add_source_step(compilation, source, object);
    WORDS_ADD(&step->command, "-c", "-MD", "-MF", keep(compilation, path_format("%s.d", object)));

    // addr2line needs this to find the line of a launch. With DWARF 5, it may name a file of nvcc's
    // own for the first launch.
    if (compilation->job->is_simulated)
        WORDS_ADD(&step->command, "-Xcompiler", "-gdwarf-4,-g1");
    return step;
}

// A program from `warpglass nvcc` has warpglass start it, whatever its objects are linked with.
static void add_restart_header(Compilation *compilation, BuildStep *step) {
    const char *libraries = compilation->job->libraries;
    if (libraries)
        WORDS_ADD(&step->command, "-include",
                  keep(compilation, path_format("%s/" LIBRARIES_HEADER, libraries)));
}

// Plans a CUDA source's object. For the simulator it also plans both forms of the source's PTX.
static void plan_cuda_source(Compilation *compilation, const char *source) {
    BuildStep *optimised = plan_object(compilation, source);
    if (!compilation->job->is_simulated)
        return;
    add_restart_header(compilation, optimised);

    // nvcc makes the optimised PTX on its way to the object, and names it after the source.
    int module = compilation->kept_ptx.count;
    const char *kept = part_path(compilation, text_format("%d", module).s);
    mkdir(kept, S_IRWXU);
    WORDS_ADD(&optimised->command, "-lineinfo", "--keep", "--keep-dir", kept);
    const char *name = path_name(source);
    int stem_length = (int)(strrchr(name, '.') - name);
    WORDS_ADD(&compilation->kept_ptx,
              keep(compilation, path_format("%s/%.*s.ptx", kept, stem_length, name)));

    // The warnings of this step would only repeat those of the first.
    BuildStep *debug =
        add_source_step(compilation, source, module_path(compilation, module, "debug.ptx"));
    WORDS_ADD(&debug->command, "-G", "-ptx");
    debug->is_quiet = true;
}

// Writes a *wrapper*, a source that includes some of the user's, and returns its path. If `harness`
// is not NULL they go in the place that it has for them.
static const char *write_wrapper(Compilation *compilation, const char *const *sources, int count,
                                 const char *harness) {
    const char *path =
        part_path(compilation, text_format("source%d.cu", compilation->objects.count).s);
    FILE *file = fopen(path, "we");
    if (!file)
        return path; // nvcc will then fail, and the cause is diagnosed with that failure

    const char *place = harness ? strstr(harness, BUILD_PLACE_OF_SOURCE) : NULL;
    if (place)
        fwrite(harness, 1, (size_t)(place - harness), file);
    for (int i = 0; i < count; i++) {
        Path whole;
        if (realpath(sources[i], whole.s))
            fprintf(file, "#include \"%s\"\n", whole.s);
    }
    if (place)
        fputs(place, file);
    fclose(file);
    return path;
}

// Plans all the CUDA sources as one, since the simulator has no linker for device code.
static void plan_joined_sources(Compilation *compilation) {
    const ProgramArgs *args = compilation->job->args;
    Words sources = {0};
    for (int i = 0; i < args->sources.count; i++)
        if (flags_make_cuda(args, args->sources.items[i]))
            WORDS_ADD(&sources, args->sources.items[i]);

    const char *harness = compilation->job->harness;
    plan_cuda_source(compilation,
                     write_wrapper(compilation, sources.items, sources.count, harness));
    free(sources.items);
}

// nvcc knows only the lower-case ending .cu, and its tools split a file's name at each comma.
static bool has_awkward_name(const char *source) {
    return strchr(path_name(source), ',') ||
           (program_is_cuda(source) && !has_ending(source, ".cu"));
}

// Plans the CUDA source of this index by itself. The harness goes with the first source.
static void plan_separate_source(Compilation *compilation, int index) {
    const char *source = compilation->job->args->sources.items[index];
    const char *harness = index == 0 ? compilation->job->harness : NULL;
    if (harness || has_awkward_name(source))
        plan_cuda_source(compilation, write_wrapper(compilation, &source, 1, harness));
    else
        plan_cuda_source(compilation, source);
}

static void plan_first_round(Compilation *compilation) {
    const BuildJob *job = compilation->job;
    bool joins_sources = job->is_simulated && flags_link_device_code(job->args);
    if (joins_sources)
        plan_joined_sources(compilation);

    for (int i = 0; i < job->args->sources.count; i++) {
        const char *source = job->args->sources.items[i];
        bool is_cuda = flags_make_cuda(job->args, source);
        if (is_cuda && !joins_sources)
            plan_separate_source(compilation, i);
        else if (!is_cuda && !program_is_object(source))
            plan_object(compilation, source);
    }

    if (job->is_simulated && !job->stops_at_object) {
        BuildStep *step = add_own_step(compilation);
        add_restart_header(compilation, step);
        WORDS_ADD(&step->command, "-Xcompiler", "-fPIC", "-c", compilation->recipe->properties.s,
                  "-o", part_path(compilation, "properties.o"));
    }
}

// Plans to assemble a module's PTX, although the simulator has no use for machine code. ptxas
// reports the registers that each kernel needs, and refuses what a GPU could not run.
static void plan_assembling(Compilation *compilation, int module) {
    const char *ptx = module_path(compilation, module, "ptx");
    rename(compilation->kept_ptx.items[module], ptx);
    headers_mark_in_ptx(ptx);
    headers_mark_in_ptx(module_path(compilation, module, "debug.ptx"));

    BuildStep *step = add_own_step(compilation);
    step->log_path = module_path(compilation, module, "usage");
    WORDS_ADD(&step->command,
              keep(compilation, path_format("-arch=sm_%d", compilation->recipe->generation)),
              "--resource-usage", "-cubin", ptx, "-o",
              part_path(compilation, text_format("%d.cubin", module).s));

    const char *register_limit =
        flags_value(compilation->job->args, "-maxrregcount --maxrregcount");
    if (register_limit)
        WORDS_ADD(&step->command, "-maxrregcount", register_limit);
}

// Adds the stand-in runtime to a command that links, in place of CUDA's.
static void add_stand_in_runtime(Compilation *compilation, Words *command) {
    WORDS_ADD(command, part_path(compilation, "properties.o"), compilation->recipe->runtime.s,
              "--no-device-link", "-Xcompiler", "-pthread");

    // A folder of libraries answers to the names of CUDA's own, so those need not be left out.
    if (!compilation->job->libraries)
        WORDS_ADD(command, "-cudart", "none", "-cudadevrt", "none");

#ifdef WARPGLASS_SANITIZERS
    // A stand-in runtime that was built with sanitizers needs their libraries.
    WORDS_ADD(command, "-Xcompiler", WARPGLASS_SANITIZERS);
#endif
}

// The stand-in runtime takes the place of NVIDIA's libraries, even of one that is named as a file.
static bool is_linked_as_given(const BuildJob *job, const char *source) {
    return program_is_object(source) && !(job->is_simulated && flags_is_nvidia_file(source));
}

// `stubs` is one more source to link, or NULL.
static void plan_linking(Compilation *compilation, const char *stubs) {
    const BuildJob *job = compilation->job;
    Words *command = &add_step(compilation)->command;

    // This folder must be searched before any of the user's that has NVIDIA's own libraries.
    if (job->libraries)
        WORDS_ADD(command, "-L", job->libraries);
    flags_add_for_linking(command, job->args, job->is_simulated);
    add_architecture(compilation, command);

    if (stubs)
        WORDS_ADD(command, stubs);
    for (int i = 0; i < compilation->objects.count; i++)
        WORDS_ADD(command, compilation->objects.items[i]);
    for (int i = 0; i < job->args->sources.count; i++)
        if (is_linked_as_given(job, job->args->sources.items[i]))
            WORDS_ADD(command, job->args->sources.items[i]);
    WORDS_ADD(command, "-o",
              keep(compilation, path_format("%s/program", compilation->recipe->folder)));

    if (job->is_simulated)
        add_stand_in_runtime(compilation, command);
    else
        WORDS_ADD(command, "-L", keep(compilation, toolkit_libraries(compilation->recipe->nvcc.s)));
}

static void plan_second_round(Compilation *compilation) {
    for (int module = 0; module < compilation->kept_ptx.count; module++)
        plan_assembling(compilation, module);
    if (!compilation->job->stops_at_object)
        plan_linking(compilation, NULL);
}

// Writes a stub for each of NVIDIA's functions that the last step could not link. It returns false
// if there are none.
static bool write_stubs(const Compilation *compilation, const char *path) {
    FILE *source = fopen(path, "we");
    if (!source)
        return false;

    char *log = steps_last_log(&compilation->steps);
    int count = diagnosis_write_stubs(log, source);
    free(log);
    return fclose(source) == 0 && count > 0;
}

// A program may name a function that the stand-in runtime lacks, and yet never call it. So it is
// linked again with stubs, which end the run only if they are called.
static bool link_again_with_stubs(Compilation *compilation, Error *error) {
    const char *stubs = part_path(compilation, "stubs.c");
    if (!write_stubs(compilation, stubs))
        return false;

    steps_last_finished(&compilation->steps)->is_quiet = true;
    *error = (Error){0};
    plan_linking(compilation, stubs);
    return steps_run(&compilation->steps, compilation->job->listener, error);
}

static bool run_both_rounds(Compilation *compilation, Error *error) {
    const BuildJob *job = compilation->job;
    plan_first_round(compilation);
    if (!steps_run(&compilation->steps, job->listener, error))
        return false;

    plan_second_round(compilation);
    if (steps_run(&compilation->steps, job->listener, error))
        return true;
    return job->is_simulated && error->code == ERROR_COMPILE &&
           link_again_with_stubs(compilation, error);
}

// Turns a line of a rule for make into the path that it names, in place. Such a line may be
// indented, has a backslash before each space of the path, and may end with " \".
static const char *path_in_rule(char *line) {
    char *path = line + strspn(line, " ");
    char *to = path;
    for (const char *from = path; *from && strcmp(from, " \\") != 0; from++) {
        if (from[0] == '\\' && from[1] == ' ')
            from++;
        *to++ = *from;
    }
    *to = '\0';
    return path;
}

// Lists the files that an object was made from. nvcc has written them as a rule for make:
//
//     rule = object " : " (path " \\\n")*
static void list_dependencies(const char *object, const char *own_folder, Compiled *compiled) {
    char *rule = input_read(path_format("%s.d", object).s, NULL);
    char *colon = rule ? strstr(rule, " : ") : NULL;
    char *lines = colon ? colon + strlen(" : ") : NULL;
    while (lines) {
        const char *path = path_in_rule(strsep(&lines, "\n"));
        bool is_own =
            strncmp(path, own_folder, strlen(own_folder)) == 0 || strstr(path, libraries_name().s);
        if (*path && !is_own)
            words_add_copy(&compiled->files, &compiled->arena, path);
    }
    free(rule);
}

// Lists the objects that the user gave, and then what each of our own objects was made from.
static void list_files_read(const Compilation *compilation, Compiled *compiled) {
    const Words *sources = &compilation->job->args->sources;
    for (int i = 0; i < sources->count; i++)
        if (program_is_object(sources->items[i]))
            WORDS_ADD(&compiled->files, sources->items[i]);

    for (int i = 0; i < compilation->objects.count; i++)
        list_dependencies(compilation->objects.items[i], compilation->recipe->folder, compiled);
}

static Compilation open_compilation(const Recipe *recipe) {
    Compilation compilation = {.recipe = recipe, .job = recipe->job};
    compilation.steps.memory = recipe->job->memory;
    compilation.parts = keep(&compilation, path_format("%s/parts", recipe->folder));
    mkdir(compilation.parts, S_IRWXU);

    // If the link fails, nvcc reports the missing header to a program that needs it. The `!` keeps
    // gcc from warning of the unused result.
    if (recipe->job->is_simulated)
        (void)!symlink(recipe->cublas_header.s, part_path(&compilation, "cublas_v2.h"));
    return compilation;
}

static void close_compilation(Compilation *compilation) {
    cache_remove(compilation->parts); // this deletes any folder whole
    steps_free(&compilation->steps);
    free(compilation->objects.items);
    free(compilation->kept_ptx.items);
    arena_free(&compilation->arena);
}

bool compile(const Recipe *recipe, Compiled *compiled, Error *error) {
    Compilation compilation = open_compilation(recipe);
    const BuildSteps *steps = &compilation.steps;
    bool is_compiled = run_both_rounds(&compilation, error);
    if (is_compiled && recipe->job->stops_at_object && compilation.objects.count)
        rename(compilation.objects.items[0], path_format("%s/program", recipe->folder).s);

    *compiled = (Compiled){.log = is_compiled ? steps_warnings(steps) : steps_last_log(steps)};
    list_files_read(&compilation, compiled);

    // A full disk can be seen only now, before the temporary files are removed.
    if (!is_compiled && error->code == ERROR_COMPILE)
        diagnosis_machine(compiled->log, steps_last_finished(steps)->status, recipe->folder, error);

    close_compilation(&compilation);
    return is_compiled;
}

void compiled_free(Compiled *compiled) {
    free(compiled->log);
    free(compiled->files.items);
    arena_free(&compiled->arena);
    *compiled = (Compiled){0};
}
