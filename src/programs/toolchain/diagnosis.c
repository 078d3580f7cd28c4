// nvcc's exit status does not say what went wrong, so these functions search its messages for the
// phrases that nvcc, gcc and ld are known to print. A phrase that is missed does little harm: the
// user is then shown the messages as they are.
#include "programs/toolchain/diagnosis.h"

#include "base/memory.h"
#include "sim/ptx/mangling.h"

#include <ctype.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/statvfs.h>
#include <sys/wait.h>

// Each of these phrases is followed by the name of what is missing.
#define MISSING_HOST_FUNCTION "undefined reference to `"
#define MISSING_DEVICE_FUNCTION "Unresolved extern function '"
#define MISSING_HEADER "fatal error: "

enum {
    LEAST_FREE_BYTES = 1 << 20, // a disk with less room counts as full
    SHELL_SIGNAL_BASE = 128,    // a shell ends with this plus the signal that killed its command
    SHELL_NOT_FOUND = 127,      // and with this if there is no such command
    LONGEST_NAME = 200,
    LONGEST_ERROR = 400,
};

static bool starts_with(const char *text, const char *prefix) {
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

// Returns what follows the first occurrence of a phrase, or NULL if there is none.
static const char *after(const char *log, const char *phrase) {
    const char *found = strstr(log, phrase);
    return found ? found + strlen(phrase) : NULL;
}

// Says whether some words follow "error" on a line. Other lines may only be quoting the source.
static bool has_error_with(const char *log, const char *words) {
    for (const char *found = strstr(log, words); found; found = strstr(found + 1, words)) {
        const char *line = found;
        while (line > log && line[-1] != '\n')
            line--;

        const char *error = strcasestr(line, "error");
        if (error && error < found)
            return true;
    }
    return false;
}

// nvcc puts a name in double quotes, and gcc puts it in single ones.
static bool has_error_about(const char *log, const char *name) {
    return has_error_with(log, text_format("\"%s\"", name).s) ||
           has_error_with(log, text_format("'%s'", name).s);
}

static const char *const removed_names[] = {
    // These were fields of cudaDeviceProp.
    "clockRate", "memoryClockRate", "deviceOverlap", "kernelExecTimeoutEnabled", "computeMode",
    "maxTexture1DLinear",
    // These were calls of the runtime.
    "cudaThreadSynchronize", "cudaThreadExit", "cudaThreadSetLimit", "cudaThreadSetCacheConfig",
    // These were shuffles and votes that took no mask.
    "__shfl", "__shfl_up", "__shfl_down", "__shfl_xor", "__any", "__all", "__ballot"};

// Lists in words what the program uses that newer toolkits have removed. It may be nothing.
Text diagnosis_removed(const char *log, bool *has_texture_references) {
    ARRAY(const char *) found = {0};
    for (int i = 0; i < COUNT_OF(removed_names); i++)
        if (has_error_about(log, removed_names[i]))
            *ARRAY_PUSH(&found) = removed_names[i];

    if (has_error_with(log, "cudaMemLocation") || has_error_with(log, "\"cudaMemPrefetchAsync\"") ||
        has_error_with(log, "\"cudaMemAdvise\""))
        *ARRAY_PUSH(&found) = "a device's number in cudaMemPrefetchAsync or cudaMemAdvise";
    if (has_error_with(log, "without '.sync'"))
        *ARRAY_PUSH(&found) = "shuffles and votes without _sync";
    *has_texture_references = has_error_with(log, "texture is not a template");
    if (*has_texture_references)
        *ARRAY_PUSH(&found) = "texture references";

    Text text = {0};
    for (int i = 0; i < found.count; i++)
        text_list(&text, i, found.count, "and", found.items[i]);
    free(found.items);
    return text;
}

// The first prefix that a name has decides its library.
static const struct {
    const char *prefix, *library;
} known_prefixes[] = {
    {"cublas", "a part of cuBLAS"},
    {"curand", "a part of cuRAND"},
    {"cufft", "cuFFT"},
    {"cusparse", "cuSPARSE"},
    {"cusolver", "cuSOLVER"},
    {"cudnn", "cuDNN"},
    {"nccl", "NCCL"},
    {"nvrtc", "NVRTC"},
    {"nvml", "NVML"},
    {"npp", "NPP"},
    {"cudaGraphics", "a call for graphics"},
    {"cudaGL", "a call for graphics"},
    {"GL/", "OpenGL"},
    {"GLFW/", "OpenGL"},
    {"glut", "OpenGL"},
    {"glfw", "OpenGL"},
    {"glew", "OpenGL"},
    {"cudaGraph", "a call for CUDA graphs"},
    {"__cudaRegisterLinked", "device code that was compiled apart"},
};

// Says whether a name is like cuInit or glClear: two given letters, and then a capitalised word.
static bool has_api_prefix(const char *name, const char *letters) {
    enum { SHORTEST_CALL = 5 };
    return strlen(name) >= SHORTEST_CALL && starts_with(name, letters) &&
           isupper((unsigned char)name[strlen(letters)]);
}

// Describes the library that a function or a header belongs to. It returns NULL for a name that
// seems to be the program's own.
static const char *library_of(const char *name) {
    for (int i = 0; i < COUNT_OF(known_prefixes); i++)
        if (starts_with(name, known_prefixes[i].prefix))
            return known_prefixes[i].library;

    // The short prefixes below are trusted only in the name of a C function.
    bool is_cpp_function_or_header = strpbrk(name, "(.") != NULL;
    if (is_cpp_function_or_header)
        return NULL;
    if (starts_with(name, "cuda"))
        return "a call of the CUDA runtime";
    if (has_api_prefix(name, "cu"))
        return "the CUDA driver API";
    return has_api_prefix(name, "gl") ? "OpenGL" : NULL;
}

static bool is_opengl(const char *name) {
    const char *library = library_of(name);
    return library && strcmp(library, "OpenGL") == 0;
}

static bool is_identifier(const char *name) {
    for (; *name; name++)
        if (!isalnum((unsigned char)*name) && *name != '_')
            return false;
    return true;
}

// OpenGL gets no stubs, since the user can link with the real library.
bool diagnosis_needs_stub(const char *name) {
    return is_identifier(name) && library_of(name) && !is_opengl(name);
}

// A *stub* stops the program with a message. It is weak, so a real definition takes its place.
void diagnosis_write_stub(const char *name, FILE *source) {
    fprintf(source,
            "void warpglass_refuse(const char *message);\n"
            "__attribute__((weak)) void %s(void) { warpglass_refuse(\"this program uses %s (%s), "
            "which the simulator does not support\"); }\n",
            name, library_of(name), name);
}

// Writes a stub for each of NVIDIA's functions that the linker missed, and returns how many. A name
// that repeats gets one at its last mention.
int diagnosis_write_stubs(const char *log, FILE *source) {
    int count = 0;
    for (const char *rest = after(log, MISSING_HOST_FUNCTION); rest;
         rest = after(rest, MISSING_HOST_FUNCTION)) {
        Text name = text_format("%.*s", (int)strcspn(rest, "'\n"), rest);
        bool is_named_again = strstr(rest, text_format("`%s'", name.s).s) != NULL;
        if (diagnosis_needs_stub(name.s) && !is_named_again) {
            diagnosis_write_stub(name.s, source);
            count++;
        }
    }
    return count;
}

// Not all of nvcc's tools say why they cannot write, so the disk itself is looked at too.
static bool is_disk_full(const char *log, const char *folder) {
    if (strstr(log, "No space left on device") || strstr(log, "Disk quota exceeded"))
        return true;

    struct statvfs disk;
    return statvfs(folder, &disk) == 0 && disk.f_blocks > 0 &&
           disk.f_bavail * disk.f_frsize < LEAST_FREE_BYTES;
}

// Replaces the error if nvcc failed because of the machine, and not because of the program.
void diagnosis_machine(const char *log, int status, const char *folder, Error *error) {
    // nvcc runs its tools through a shell, and passes on the shell's status.
    int signal = WIFSIGNALED(status) ? WTERMSIG(status) : WEXITSTATUS(status) - SHELL_SIGNAL_BASE;
    bool was_killed = signal == SIGKILL || has_error_with(log, "Killed signal terminated") ||
                      has_error_with(log, "died due to signal 9");

    if (is_disk_full(log, folder))
        error_set(error, ERROR_WRITE,
                  "the disk is too full to compile in '%.300s': free some space, or set "
                  "XDG_CACHE_HOME and TMPDIR to folders on another disk",
                  folder);
    else if (was_killed)
        error_set(error, ERROR_NO_MEMORY,
                  "nvcc was killed while it compiled; the machine may have run out of memory");
    else if (signal > 0 && signal < SIGRTMIN)
        error_set(error, ERROR_UNSUPPORTED, "nvcc was stopped by a signal (%s)", strsignal(signal));
    else if (WEXITSTATUS(status) == SHELL_NOT_FOUND)
        error_set(error, ERROR_UNSUPPORTED, "nvcc cannot find one of its own tools (%s)",
                  diagnosis_first_error(log).s);
    else if (!*log)
        error_set(error, ERROR_UNSUPPORTED, "nvcc failed with status %d, and gave no reason",
                  WEXITSTATUS(status));
}

// Returns the name of a header that the compiler could not find, or else empty text.
static Text missing_header(const char *log) {
    const char *name = after(log, MISSING_HEADER);
    if (!name || !strstr(name, "No such file"))
        return (Text){0};
    return text_format("%.*s", (int)strcspn(name, ":\n"), name);
}

// Fails if the log shows that the program needs something that this machine or the simulator lacks.
bool diagnosis_check_available(const char *log, bool is_simulated, Error *error) {
    Text header = missing_header(log);
    if (library_of(header.s))
        return error_set(error, ERROR_UNSUPPORTED,
                         "this program includes %.100s, which is not installed here", header.s);

    if (strstr(log, "host compiler properties") || strstr(log, "unsupported GNU version"))
        return error_set(
            error, ERROR_UNSUPPORTED,
            "nvcc has no C++ compiler that it can use: install g++, or choose one with -ccbin");

    if (is_simulated && has_error_with(log, "requires separate compilation mode"))
        return error_set(error, ERROR_UNSUPPORTED,
                         "this program launches kernels from a kernel (dynamic parallelism), "
                         "which the simulator does not support");
    return true;
}

// Returns a one-line error for the first function that could not be linked, or else empty text.
Text diagnosis_unlinked(const char *log) {
    const char *on_host = after(log, MISSING_HOST_FUNCTION);
    const char *start = on_host ? on_host : after(log, MISSING_DEVICE_FUNCTION);
    if (!start || !*start)
        return (Text){0};

    Text name = text_format("%.*s", (int)MIN(strcspn(start, "'\n"), LONGEST_NAME), start);
    if (is_opengl(name.s))
        return text_format("error: nothing defines %s: add its library, as in -lglut -lGL", name.s);
    if (on_host)
        return text_format(
            "error: nothing defines %s: give warpglass all the program's source files", name.s);
    return text_format("error: the __device__ function %s is not defined where it is called: if it "
                       "is in another file, give that and -rdc=true",
                       ptx_source_name(name.s).s);
}

static bool tells_of_error(const char *line) {
    Text text = text_format("%.*s", (int)strcspn(line, "\n"), line);
    return strstr(text.s, "error") || strstr(text.s, "fatal") ||
           strstr(text.s, "undefined reference");
}

Text diagnosis_first_error(const char *log) {
    const char *line = log;
    while (*line && !tells_of_error(line))
        line = text_next_line(line);
    if (!*line)
        line = log;

    Text first = text_format("%.*s", (int)MIN(strcspn(line, "\n"), LONGEST_ERROR), line);
    text_mend(first.s);
    return first;
}
