// A command that was written for nvcc should work unchanged, so most flags are passed on as they
// are. For the simulator, warpglass decides the architecture, the debugging information and the
// runtime by itself, and drops the flags that would interfere.
#include "programs/toolchain/flags.h"

#include "base/path.h"
#include "base/text.h"

#include <fnmatch.h>

#define ARCHITECTURE_FLAGS "-arch -code -gencode --gpu-architecture --gpu-code --generate-code"
#define DEVICE_LINK_FLAGS "-rdc --relocatable-device-code"
#define DEBUGGING_FLAGS "-G --device-debug -lineinfo --generate-line-info"
#define RUNTIME_FLAGS "-cudart --cudart"
#define LANGUAGE_FLAGS "-x --x"

// Returns the value of the last flag that has one of the names, or NULL. `names` has spaces between
// them.
const char *flags_value(const ProgramArgs *args, const char *names) {
    const char *const *flags = args->flags.items;
    const char *value = NULL;
    for (int i = 0; i < args->flags.count; i += program_flag_words(flags[i])) {
        if (!program_flag_is(flags[i], names))
            continue;
        const char *equals = strchr(flags[i], '=');
        const char *last_word = flags[i + program_flag_words(flags[i]) - 1];
        value = equals ? equals + 1 : last_word;
    }
    return value;
}

bool flags_choose_architecture(const ProgramArgs *args) {
    return flags_value(args, ARCHITECTURE_FLAGS) != NULL;
}

bool flags_link_device_code(const ProgramArgs *args) {
    const char *value = flags_value(args, DEVICE_LINK_FLAGS);
    return value && strcmp(value, "true") == 0;
}

// Says whether a source is compiled as CUDA. Any -x is taken to mean `-x cu`.
bool flags_make_cuda(const ProgramArgs *args, const char *source) {
    bool names_language = flags_value(args, LANGUAGE_FLAGS) != NULL;
    return program_is_cuda(source) || (names_language && !program_is_object(source));
}

// Returns how many *modules* of PTX the simulator gets: usually one for each CUDA source.
int flags_module_count(const ProgramArgs *args) {
    // The simulator has no linker for device code, so such sources are compiled as one.
    if (flags_link_device_code(args))
        return 1;

    int count = 0;
    for (int i = 0; i < args->sources.count; i++)
        if (flags_make_cuda(args, args->sources.items[i]))
            count++;
    return count;
}

// `name` is a library's name as -l takes it. A user's own may start in the same way, as cudautils
// does, so the whole name must match.
static bool is_nvidia_library(const char *name) {
    static const char pattern[] =
        "@(cuda|cudart|cudadevrt|culibos|cublas?(Lt)|curand|cufft?(w)|cusparse?(Lt)|cusolver?(Mg)|"
        "cudnn?(_*)|nccl|nvrtc?(-builtins)|nvidia-ml|nvToolsExt|npp@(c|s|i|ial|icc|idei|if|ig|im|"
        "ist|isu|itc))?(_static)";
    return fnmatch(pattern, name, FNM_EXTMATCH) == 0;
}

bool flags_is_nvidia_file(const char *path) {
    const char *name = path_name(path);
    if (strncmp(name, "lib", strlen("lib")) != 0)
        return false;
    name += strlen("lib");
    return is_nvidia_library(text_format("%.*s", (int)strcspn(name, "."), name).s);
}

// `value` is the flag's second word, or NULL. NVIDIA's libraries are left out because the stand-in
// runtime has what it can of them, and the rest of their functions get stubs.
static bool is_dropped_for_simulator(const char *flag, const char *value) {
    if (program_flag_is(flag, ARCHITECTURE_FLAGS " " DEVICE_LINK_FLAGS) ||
        program_flag_is(flag, DEBUGGING_FLAGS " " RUNTIME_FLAGS))
        return true;

    bool names_library = strncmp(flag, "-l", strlen("-l")) == 0;
    return names_library && is_nvidia_library(value ? value : flag + strlen("-l"));
}

// `left_out` has the names of more flags to drop, with spaces between them.
static void add_flags(Words *command, const ProgramArgs *args, bool is_simulated,
                      const char *left_out) {
    const char *const *flags = args->flags.items;
    for (int i = 0; i < args->flags.count; i += program_flag_words(flags[i])) {
        const char *flag = flags[i];
        const char *value = program_flag_words(flag) == 2 ? flags[i + 1] : NULL;
        if (program_flag_is(flag, left_out) ||
            (is_simulated && is_dropped_for_simulator(flag, value)))
            continue;

        WORDS_ADD(command, flag);
        if (value)
            WORDS_ADD(command, value);
    }
}

void flags_add_for_compiling(Words *command, const ProgramArgs *args, bool is_simulated) {
    add_flags(command, args, is_simulated, "");
}

void flags_add_for_linking(Words *command, const ProgramArgs *args, bool is_simulated) {
    // With -x, nvcc would take the objects for sources.
    add_flags(command, args, is_simulated, LANGUAGE_FLAGS);
}
