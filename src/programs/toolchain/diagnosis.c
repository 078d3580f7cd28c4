#include "programs/toolchain/diagnosis.h"

#include "base/memory.h"
#include "sim/ptx/mangling.h"

#include <ctype.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/statvfs.h>
#include <sys/wait.h>

enum { LEAST_FREE_BYTES = 1 << 20 };

// Only the lines with an error count, since the compiler quotes the source on others.
static bool has_error_with(const char *log, const char *words) {
    for (const char *at = log; (at = strstr(at, words)); at++) {
        const char *line = at;
        while (line > log && line[-1] != '\n')
            line--;
        const char *error = strcasestr(line, "error");
        if (error && error < at)
            return true;
    }
    return false;
}

Text diagnosis_removed(const char *log, bool *has_texture_references) {
    static const char *const names[] = {"clockRate",
                                        "memoryClockRate",
                                        "deviceOverlap",
                                        "kernelExecTimeoutEnabled",
                                        "computeMode",
                                        "maxTexture1DLinear",
                                        "cudaThreadSynchronize",
                                        "cudaThreadExit",
                                        "cudaThreadSetLimit",
                                        "cudaThreadSetCacheConfig",
                                        "__shfl",
                                        "__shfl_up",
                                        "__shfl_down",
                                        "__shfl_xor",
                                        "__any",
                                        "__all",
                                        "__ballot"};
    const char *found[COUNT_OF(names) + 3];
    int count = 0;
    for (int i = 0; i < COUNT_OF(names); i++)
        if (has_error_with(log, text_format("\"%s\"", names[i]).s) ||
            has_error_with(log, text_format("'%s'", names[i]).s))
            found[count++] = names[i];
    if (has_error_with(log, "cudaMemLocation") || has_error_with(log, "\"cudaMemPrefetchAsync\"") ||
        has_error_with(log, "\"cudaMemAdvise\""))
        found[count++] = "a device's number in cudaMemPrefetchAsync or cudaMemAdvise";
    if (has_error_with(log, "without '.sync'"))
        found[count++] = "shuffles and votes without _sync";
    if ((*has_texture_references = has_error_with(log, "texture is not a template")))
        found[count++] = "texture references";
    Text text = {0};
    for (int i = 0; i < count; i++)
        text_list(&text, i, count, "and", found[i]);
    return text;
}

// What a function's or a header's name belongs to, or NULL if it is the program's own.
static const char *library_of(const char *name) {
    static const char *const starts[][2] = {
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
        {"__cudaRegisterLinked", "device code that was compiled apart"}};
    for (int i = 0; i < COUNT_OF(starts); i++)
        if (strncmp(name, starts[i][0], strlen(starts[i][0])) == 0)
            return starts[i][1];
    if (strchr(name, '(') || strchr(name, '.')) // a C++ function, or a header
        return NULL;
    bool is_capital = strlen(name) > 4 && isupper((unsigned char)name[2]);
    return strncmp(name, "cuda", 4) == 0               ? "a call of the CUDA runtime"
           : is_capital && strncmp(name, "cu", 2) == 0 ? "the CUDA driver API"
           : is_capital && strncmp(name, "gl", 2) == 0 ? "OpenGL"
                                                       : NULL;
}

// Returns the next name that the linker's log says is undefined, which is empty after the last.
static Text next_undefined(const char **log) {
    static const char mark[] = "undefined reference to `";
    const char *at = strstr(*log, mark);
    *log = at ? at + strlen(mark) : "";
    return text_format("%.*s", (int)strcspn(*log, "'\n"), *log);
}

static bool is_opengl(const char *name) {
    return library_of(name) && strcmp(library_of(name), "OpenGL") == 0;
}

int diagnosis_write_stubs(const char *log, FILE *source) {
    int count = 0;
    fputs("void warpglass_refuse(const char *message);\n", source);
    for (Text name; *(name = next_undefined(&log)).s;) {
        bool is_identifier = !name.s[strspn(
            name.s, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_")];
        if (is_identifier && library_of(name.s) && !is_opengl(name.s) &&
            !strstr(log, text_format("`%s'", name.s).s) && ++count)
            fprintf(source,
                    "void %s(void) { warpglass_refuse(\"this program uses %s (%s), which the "
                    "simulator does not support\"); }\n",
                    name.s, library_of(name.s), name.s);
    }
    return count;
}

// Not all of nvcc's tools say why they cannot write.
static bool is_full(const char *folder) {
    struct statvfs disk;
    return statvfs(folder, &disk) == 0 && disk.f_blocks > 0 &&
           disk.f_bavail * disk.f_frsize < LEAST_FREE_BYTES;
}

void diagnosis_machine(const char *log, int status, const char *folder, Error *error) {
    // nvcc runs its tools through a shell, whose status is 128 plus the signal that killed one.
    int cause = WIFSIGNALED(status) ? WTERMSIG(status) : WEXITSTATUS(status) - 128;
    if (is_full(folder) || strstr(log, "No space left on device") ||
        strstr(log, "Disk quota exceeded"))
        error_set(error, ERROR_WRITE,
                  "the disk is too full to compile in '%.300s': free some space, or set "
                  "XDG_CACHE_HOME and TMPDIR to folders on another disk",
                  folder);
    else if (cause == SIGKILL || has_error_with(log, "Killed signal terminated") ||
             has_error_with(log, "died due to signal 9"))
        error_set(error, ERROR_NO_MEMORY,
                  "nvcc was killed while it compiled; the machine may have run out of memory");
    else if (cause > 0 && cause < SIGRTMIN)
        error_set(error, ERROR_UNSUPPORTED, "nvcc was stopped by a signal (%s)", strsignal(cause));
    else if (!*log)
        error_set(error, ERROR_UNSUPPORTED, "nvcc failed with status %d, and gave no reason",
                  WEXITSTATUS(status));
}

bool diagnosis_lack(const char *log, bool is_simulated, Error *error) {
    static const char fatal[] = "fatal error: ";
    const char *header = strstr(log, fatal);
    Text name = header ? text_format("%.*s", (int)strcspn(header + strlen(fatal), ":\n"),
                                     header + strlen(fatal))
                       : (Text){0};
    if (library_of(name.s) && strstr(header ? header : "", "No such file"))
        return !error_set(error, ERROR_UNSUPPORTED,
                          "this program includes %.100s, which is not installed here", name.s);
    if (strstr(log, "host compiler properties") || strstr(log, "unsupported GNU version"))
        return !error_set(
            error, ERROR_UNSUPPORTED,
            "nvcc has no C++ compiler that it can use: install g++, or choose one with -ccbin");

    return is_simulated && has_error_with(log, "requires separate compilation mode") &&
           !error_set(error, ERROR_UNSUPPORTED,
                      "this program launches kernels from a kernel (dynamic parallelism), "
                      "which the simulator does not support");
}

Text diagnosis_unlinked(const char *log) {
    static const char host[] = "undefined reference to `";
    static const char device[] = "Unresolved extern function '";
    const char *name = strstr(log, host)     ? strstr(log, host) + strlen(host)
                       : strstr(log, device) ? strstr(log, device) + strlen(device)
                                             : "";
    Text missing = text_format("%.*s", (int)MIN(strcspn(name, "'\n"), 200), name);
    return !*name ? missing
           : is_opengl(missing.s)
               ? text_format("error: nothing defines %s: add its library, as in -lglut -lGL",
                             missing.s)
           : strstr(log, host)
               ? text_format(
                     "error: nothing defines %s: give warpglass all the program's source files",
                     missing.s)
               : text_format("error: the __device__ function %s is not defined where it is called: "
                             "if it is in another file, give that and -rdc=true",
                             ptx_source_name(missing.s).s);
}

Text diagnosis_first_error(const char *log) {
    const char *line = log;
    for (const char *at = log; *at; at += *at == '\n') {
        Text text = text_format("%.*s", (int)strcspn(at, "\n"), at);
        if (strstr(text.s, "error") || strstr(text.s, "fatal") ||
            strstr(text.s, "undefined reference")) {
            line = at;
            break;
        }
        at += strcspn(at, "\n");
    }
    Text first = text_format("%.*s", (int)MIN(strcspn(line, "\n"), 400), line);
    text_mend(first.s);
    return first;
}
