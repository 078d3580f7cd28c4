#include "programs/toolchain/compile.h"

#include "base/input.h"
#include "base/output.h"
#include "programs/toolchain/diagnosis.h"
#include "programs/toolchain/toolkit.h"

#include <errno.h>

#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define ARCHITECTURE_FLAGS "-arch -code -gencode --gpu-architecture --gpu-code --generate-code"
#define RDC_FLAGS "-rdc --relocatable-device-code"

enum { MOST_AT_ONCE = 8 };

typedef struct {
    Words words;
    int log; // a file in memory, which a full disk cannot cut short; 0 until the step starts
    const char *kept_log; // where the log is saved, or NULL
    bool is_quiet;        // its warnings repeat another's
    pid_t process;
    int status;
} Step;

typedef struct {
    const Recipe *recipe;
    Compiled *compiled;
    ARRAY(Step) steps;
    int done; // steps
    Words objects;
    Words kept_ptx; // by module, as nvcc names them
    Error *error;
} Compiler;

static const char *keep(Compiler *compiler, Path path) {
    return arena_string(&compiler->compiled->arena, path.s, strlen(path.s));
}

// The value of the last of some flags, or NULL.
static const char *value_of(const ProgramArgs *args, const char *names) {
    const char *value = NULL;
    const char *const *flags = args->flags.items;
    for (int i = 0; i < args->flags.count; i += program_flag_words(flags[i]))
        if (program_flag_is(flags[i], names))
            value = strchr(flags[i], '=') ? strchr(flags[i], '=') + 1
                                          : flags[i + program_flag_words(flags[i]) - 1];
    return value;
}

// The simulator has no linker for device code, so such sources are compiled as one.
static bool is_joined(const ProgramArgs *args) {
    const char *value = value_of(args, RDC_FLAGS);
    return value && strcmp(value, "true") == 0;
}

static bool is_module(const ProgramArgs *args, const char *path) {
    return program_is_cuda(path) || (value_of(args, "-x --x") && !program_is_object(path));
}

int compile_module_count(const ProgramArgs *args) {
    int count = 0;
    for (int i = 0; i < args->sources.count; i++)
        count += is_module(args, args->sources.items[i]);
    return is_joined(args) ? 1 : count;
}

// NVIDIA's libraries are left out. The stand-in runtime has what it can of them, and the rest get
// stubs.
static bool is_dropped_library(const char *name) {
    static const char *const starts[] = {"cuda",     "cublas",   "curand", "cufft",
                                         "cusparse", "cusolver", "cudnn",  "nccl",
                                         "nvrtc",    "nvidia",   "npp"};
    for (int i = 0; i < COUNT_OF(starts); i++)
        if (strncmp(name, starts[i], strlen(starts[i])) == 0)
            return true;
    return false;
}

static void add_flags(const Recipe *recipe, Words *words, bool links) {
    const char *const *flags = recipe->args->flags.items;
    for (int i = 0; i < recipe->args->flags.count; i += program_flag_words(flags[i])) {
        const char *flag = flags[i];
        const char *value = program_flag_words(flag) == 2 ? flags[i + 1] : NULL;
        bool is_ours =
            program_flag_is(flag, ARCHITECTURE_FLAGS
                            " " RDC_FLAGS " -G --device-debug -lineinfo --generate-line-info "
                            "-cudart --cudart") ||
            (strncmp(flag, "-l", 2) == 0 && is_dropped_library(value ? value : flag + 2));
        if (!(recipe->is_simulated && is_ours) && !(links && program_flag_is(flag, "-x --x")))
            WORDS_ADD(words, flag, value);
    }
}

static Step *add_step(Compiler *compiler, bool is_quiet) {
    Step *step = ARRAY_PUSH(&compiler->steps);
    *step = (Step){.is_quiet = is_quiet};
    WORDS_ADD(&step->words, compiler->recipe->nvcc, "-Wno-deprecated-gpu-targets");
    const char *host = value_of(compiler->recipe->args, "-ccbin --compiler-bindir");
    if (is_quiet && host)
        WORDS_ADD(&step->words, "-ccbin", host);
    return step;
}

static Words *add_step_with_flags(Compiler *compiler, bool links) {
    const Recipe *recipe = compiler->recipe;
    Words *words = &add_step(compiler, false)->words;
    if (links && recipe->libraries) // before any folder that has NVIDIA's own
        WORDS_ADD(words, "-L", recipe->libraries);
    add_flags(recipe, words, links);
    if (recipe->is_simulated)
        WORDS_ADD(words, keep(compiler, path_format("-arch=compute_%d", recipe->generation)));
    else if (!value_of(recipe->args, ARCHITECTURE_FLAGS))
        WORDS_ADD(words, keep(compiler, path_format("-arch=sm_%d", recipe->generation)));
    return words;
}

static Words *add_source_step(Compiler *compiler, const char *source, const char *output) {
    const Recipe *recipe = compiler->recipe;
    Words *words = add_step_with_flags(compiler, false);
    if (recipe->legacy && strcmp(strrchr(source, '.'), ".c") != 0)
        WORDS_ADD(words, "-include", recipe->legacy,
                  recipe->has_texture_references ? "-DWARPGLASS_TEXTURE_REFERENCES" : NULL);
    if (recipe->is_simulated)
        WORDS_ADD(words, "-Xcompiler",
                  keep(compiler, path_format("-idirafter,\"%s/parts\"", recipe->folder)));
    WORDS_ADD(words, source, "-o", output);
    return words;
}

// `module` is its number among those with kernels, or -1.
static void plan_source(Compiler *compiler, const char *source, int module) {
    const Recipe *recipe = compiler->recipe;
    const char *object =
        keep(compiler, path_format("%s/parts/%d.o", recipe->folder, compiler->objects.count));
    WORDS_ADD(&compiler->objects, object);
    Words *words = add_source_step(compiler, source, object);
    WORDS_ADD(words, "-c", "-MD", "-MF", keep(compiler, path_format("%s.d", object)));
    // For the lines of launches. With DWARF 5, addr2line may name nvcc's own file for the first.
    if (recipe->is_simulated)
        WORDS_ADD(words, "-Xcompiler", "-gdwarf-4,-g1");
    if (!recipe->is_simulated || module < 0)
        return;
    const char *kept = keep(compiler, path_format("%s/parts/%d", recipe->folder, module));
    const char *name = path_name(source);
    mkdir(kept, 0700);
    WORDS_ADD(words, "-lineinfo", "--keep", "--keep-dir", kept);
    WORDS_ADD(
        &compiler->kept_ptx,
        keep(compiler, path_format("%s/%.*s.ptx", kept, (int)(strrchr(name, '.') - name), name)));
    words = add_source_step(compiler, source,
                            keep(compiler, path_format("%s/%d.debug.ptx", recipe->folder, module)));
    WORDS_ADD(words, "-G", "-ptx");
    compiler->steps.items[compiler->steps.count - 1].is_quiet = true;
}

// Writes a source that includes the user's of this index, or with -1 all of those that have
// kernels. The harness follows the first source, whose own main is renamed.
static const char *write_wrapper(Compiler *compiler, int only) {
    const ProgramArgs *args = compiler->recipe->args;
    const char *path = keep(compiler, path_format("%s/parts/source%d.cu", compiler->recipe->folder,
                                                  compiler->objects.count));
    FILE *file = fopen(path, "we");
    const char *harness = only <= 0 ? compiler->recipe->harness : NULL;
    Path whole;
    if (file && harness)
        fputs("#define main unused_main\n", file);
    for (int i = 0; file && i < args->sources.count; i++) {
        const char *source = args->sources.items[i];
        if ((only < 0 ? is_module(args, source) : i == only) && realpath(source, whole.s))
            fprintf(file, "#include \"%s\"\n", whole.s);
    }
    if (file && harness)
        fprintf(file, "#undef main\n%s", harness);
    if (file)
        fclose(file);
    return path;
}

// nvcc knows only the lower-case ending, and its tools split a file's name at each comma.
static bool needs_wrapper(const char *source) {
    return strchr(path_name(source), ',') ||
           (program_is_cuda(source) && strcmp(strrchr(source, '.'), ".cu") != 0);
}

static void plan_sources(Compiler *compiler) {
    const Recipe *recipe = compiler->recipe;
    const ProgramArgs *args = recipe->args;
    bool joins = recipe->is_simulated && is_joined(args);
    int modules = 0;
    if (joins)
        plan_source(compiler, write_wrapper(compiler, -1), modules++);
    for (int i = 0; i < args->sources.count; i++) {
        const char *source = args->sources.items[i];
        if (is_module(args, source) && !joins)
            plan_source(compiler,
                        needs_wrapper(source) || (recipe->harness && i == 0)
                            ? write_wrapper(compiler, i)
                            : source,
                        modules++);
        else if (!is_module(args, source) && !program_is_object(source))
            plan_source(compiler, source, -1);
    }
    if (recipe->is_simulated && !recipe->stops_at_object)
        WORDS_ADD(&add_step(compiler, true)->words, "-c", recipe->properties, "-o",
                  keep(compiler, path_format("%s/parts/properties.o", recipe->folder)));
}

static void plan_assembling(Compiler *compiler) {
    const Recipe *recipe = compiler->recipe;
    const char *most_registers = value_of(recipe->args, "-maxrregcount --maxrregcount");
    // ptxas gives each kernel's registers, and refuses what the card would.
    for (int i = 0; i < compiler->kept_ptx.count; i++) {
        rename(compiler->kept_ptx.items[i], path_format("%s/%d.ptx", recipe->folder, i).s);
        Step *step = add_step(compiler, true);
        step->kept_log = keep(compiler, path_format("%s/%d.usage", recipe->folder, i));
        WORDS_ADD(&step->words, keep(compiler, path_format("-arch=sm_%d", recipe->generation)),
                  "--resource-usage", "-cubin",
                  keep(compiler, path_format("%s/%d.ptx", recipe->folder, i)), "-o",
                  keep(compiler, path_format("%s/parts/%d.cubin", recipe->folder, i)),
                  most_registers ? "-maxrregcount" : NULL, most_registers);
    }
}

// `stubs` is a source to link too, or NULL.
static void plan_linking(Compiler *compiler, const char *stubs) {
    const Recipe *recipe = compiler->recipe;
    Words *words = add_step_with_flags(compiler, true);
    WORDS_ADD(words, stubs);
    for (int i = 0; i < compiler->objects.count; i++)
        WORDS_ADD(words, compiler->objects.items[i]);
    for (int i = 0; i < recipe->args->sources.count; i++)
        if (program_is_object(recipe->args->sources.items[i])) {
            WORDS_ADD(words, recipe->args->sources.items[i]);
            WORDS_ADD(&compiler->compiled->files, recipe->args->sources.items[i]);
        }
    WORDS_ADD(words, "-o", keep(compiler, path_format("%s/program", recipe->folder)));
    if (!recipe->is_simulated) {
        WORDS_ADD(words, "-L", keep(compiler, toolkit_libraries(recipe->nvcc)));
        return;
    }
    WORDS_ADD(words, keep(compiler, path_format("%s/parts/properties.o", recipe->folder)),
              recipe->runtime, "--no-device-link", "-Xcompiler", "-pthread");
    if (!recipe->libraries)
        WORDS_ADD(words, "-cudart", "none", "-cudadevrt", "none");
#ifdef WARPGLASS_SANITIZERS // the stand-in runtime then needs their libraries
    WORDS_ADD(words, "-Xcompiler", WARPGLASS_SANITIZERS);
#endif
}

static bool start_step(Compiler *compiler, Step *step) {
    step->log = memfd_create("log", MFD_CLOEXEC);
    step->process = process_start(&(ProcessPlan){
        .words = &step->words,
        .input = "/dev/null",
        .output = step->log,
        .errors = step->log,
        .variables = {"LC_ALL=C"},
        .is_apart = true,
    });
    return step->process ||
           error_set(compiler->error, ERROR_UNSUPPORTED, "cannot start '%.300s': %s",
                     compiler->recipe->nvcc, strerror(errno));
}

static bool write_log(FILE *stream, const void *data) {
    const Step *step = data;
    char part[4096];
    off_t at = 0;
    for (ssize_t size; (size = pread(step->log, part, sizeof part, at)) > 0; at += size)
        fwrite(part, 1, (size_t)size, stream);
    return true;
}

static bool finish_step(Compiler *compiler, const Step *step) {
    if (step->status != 0)
        return error_set(compiler->error, ERROR_COMPILE, "the program does not compile");
    return !step->kept_log || output_write(step->kept_log, write_log, step, compiler->error);
}

// Runs the steps that have been added since the last time, several at once.
static bool run_steps(Compiler *compiler) {
    Listener listener = compiler->recipe->listener;
    Step *steps = compiler->steps.items;
    bool fine = true;
    int first = compiler->done;
    int started = first;
    while (fine && compiler->done < compiler->steps.count) {
        if (started < MIN(compiler->steps.count, compiler->done + MOST_AT_ONCE))
            fine = start_step(compiler, &steps[started]) && ++started;
        else if (process_has_ended(steps[compiler->done].process, &steps[compiler->done].status))
            fine = finish_step(compiler, &steps[compiler->done++]);
        else
            fine = listener.tell(listener.self, "compiling", -1) ||
                   error_set(compiler->error, ERROR_CANCELLED, "interrupted");
    }
    listener.tell(listener.self, NULL, -1);
    for (int i = compiler->done; i < started; i++)
        process_kill(steps[i].process, true);
    return fine;
}

static char *gather_logs(const Compiler *compiler, bool has_failed) {
    char *text;
    size_t size;
    FILE *all = open_memstream(&text, &size);
    for (int i = has_failed ? MAX(compiler->done - 1, 0) : 0; i < compiler->done; i++)
        if (has_failed || !compiler->steps.items[i].is_quiet)
            write_log(all, &compiler->steps.items[i]);
    fclose(all);
    return text;
}

// rule = object " : " (path " \\\n")*, in which a backslash goes before each space of a path
static void read_files(Compiler *compiler, const char *object) {
    char *text = input_read(path_format("%s.d", object).s, NULL);
    char *rest = text ? strstr(text, " : ") : NULL;
    for (rest = rest ? rest + 3 : NULL; rest;) {
        char *args = strsep(&rest, "\n");
        char *path = args + strspn(args, " ");
        char *to = path;
        for (const char *from = path; *from && strcmp(from, " \\") != 0; from++)
            *to++ = *(from += from[0] == '\\' && from[1] == ' ');
        if (to > path &&
            strncmp(path, compiler->recipe->folder, strlen(compiler->recipe->folder)) != 0)
            *ARRAY_PUSH(&compiler->compiled->files) =
                arena_string(&compiler->compiled->arena, path, (size_t)(to - path));
    }
    free(text);
}

static bool link_with_stubs(Compiler *compiler) {
    const char *path = keep(compiler, path_format("%s/parts/stubs.c", compiler->recipe->folder));
    char *log = gather_logs(compiler, true);
    FILE *source = fopen(path, "we");
    int count = source ? diagnosis_write_stubs(log, source) : 0;
    free(log);
    if (!source || fclose(source) != 0 || !count)
        return false;
    compiler->steps.items[compiler->done - 1].is_quiet = true;
    *compiler->error = (Error){0};
    plan_linking(compiler, path);
    return run_steps(compiler);
}

bool compile(const Recipe *recipe, Compiled *compiled, Error *error) {
    *compiled = (Compiled){0};
    Compiler compiler = {.recipe = recipe, .compiled = compiled, .error = error};
    Path work = path_format("%s/parts", recipe->folder);
    mkdir(work.s, 0700);
    if (recipe->is_simulated) // a toolkit's own header is found before this one
        (void)!symlink(recipe->cublas_header, path_format("%s/cublas_v2.h", work.s).s);
    plan_sources(&compiler);
    bool fine = run_steps(&compiler);
    if (fine) {
        plan_assembling(&compiler);
        if (!recipe->stops_at_object)
            plan_linking(&compiler, NULL);
        fine = run_steps(&compiler) ||
               (recipe->is_simulated && error->code == ERROR_COMPILE && link_with_stubs(&compiler));
    }
    if (fine && recipe->stops_at_object && compiler.objects.count)
        rename(compiler.objects.items[0], path_format("%s/program", recipe->folder).s);
    compiled->log = gather_logs(&compiler, !fine);
    if (!fine && error->code == ERROR_COMPILE) // while the parts still fill the disk
        diagnosis_machine(compiled->log, compiler.steps.items[compiler.done - 1].status,
                          recipe->folder, error);
    for (int i = 0; i < compiler.objects.count; i++)
        read_files(&compiler, compiler.objects.items[i]);
    cache_remove(work.s);
    for (int i = 0; i < compiler.steps.count; i++) {
        free(compiler.steps.items[i].words.items);
        if (compiler.steps.items[i].log > 0)
            close(compiler.steps.items[i].log);
    }
    free(compiler.steps.items);
    free(compiler.objects.items);
    free(compiler.kept_ptx.items);
    return fine;
}

void compiled_free(Compiled *compiled) {
    free(compiled->log);
    free(compiled->files.items);
    arena_free(&compiled->arena);
    *compiled = (Compiled){0};
}
