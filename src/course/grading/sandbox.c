#include "course/grading/sandbox.h"

#include "base/input.h"
#include "base/process.h"
#include "programs/toolchain/cache.h"
#include "programs/toolchain/toolkit.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define OWN_PATH "/warpglass"
#define WRITABLE_FOLDER "/tmp/trial"
#define WAY_OUT "To grade code that you trust without it, add --no-sandbox"

enum { MOST_MESSAGE_BYTES = 300 };

static const char *keep(Sandbox *sandbox, const char *text) {
    return arena_string(&sandbox->arena, text, strlen(text));
}

static bool is_under(const char *path, const char *folder) {
    return strncmp(path, folder, strlen(folder)) == 0 && path[strlen(folder)] == '/';
}

// A toolkit is the folder above the one that has nvcc. With nvcc in /bin or ~/bin that would be far
// too much, so it must have a toolkit's headers.
static Path toolkit_of(const char *nvcc) {
    Path folder = path_format("%s", nvcc);
    *strrchr(folder.s, '/') = '\0';
    Path above = path_format("%.*s", (int)MAX(path_name(folder.s) - folder.s - 1, 0), folder.s);
    return access(path_format("%s/include/cuda_runtime.h", above.s).s, R_OK) == 0 ? above : folder;
}

static void hide(Sandbox *sandbox, const char *secret, const Words *shared) {
    Path whole;
    struct stat about;
    if (!realpath(secret, whole.s) || stat(whole.s, &about) != 0)
        return;
    bool is_in_sight = false;
    for (int i = 0; i < shared->count; i++)
        is_in_sight |= is_under(whole.s, shared->items[i]);
    const char *path = keep(sandbox, whole.s);
    if (is_in_sight && S_ISDIR(about.st_mode))
        WORDS_ADD(&sandbox->command, "--tmpfs", path, "--remount-ro", path);
    else if (is_in_sight)
        WORDS_ADD(&sandbox->command, "--ro-bind", "/dev/null", path);
}

static void add_bubblewrap(Sandbox *sandbox, const char *self, const Words *secrets) {
    Words *words = &sandbox->command;
    Words shared = {0};
    WORDS_ADD(words, "bwrap", "--unshare-all", "--as-pid-1", "--die-with-parent", "--new-session",
              "--cap-drop", "ALL", "--clearenv", "--setenv", "PATH",
              "/usr/local/bin:/usr/bin:/bin");
#ifdef WARPGLASS_SANITIZERS
    WORDS_ADD(words, "--setenv", "ASAN_OPTIONS", "detect_leaks=0");
#endif
    WORDS_ADD(&shared, "/usr", "/bin", "/lib", "/lib64", "/etc/alternatives", "/etc/ld.so.cache",
              keep(sandbox, toolkit_of(sandbox->nvcc.s).s));
    for (int i = 0; i < shared.count; i++)
        WORDS_ADD(words, "--ro-bind-try", shared.items[i], shared.items[i]);
    for (int i = 0; i < secrets->count; i++)
        hide(sandbox, secrets->items[i], &shared);
    WORDS_ADD(words, "--ro-bind", self, OWN_PATH, "--proc", "/proc", "--dev", "/dev",
              "--remount-ro", "/dev", "--tmpfs", WRITABLE_FOLDER, "--remount-ro", "/");
    free(shared.items);
}

bool sandbox_open(Sandbox *sandbox, bool is_real, const char *nvcc, const Words *secrets,
                  Error *error) {
    *sandbox = (Sandbox){.is_real = is_real};
    Path found;
    Path self;
    if (!toolkit_find_nvcc(nvcc, &found, error))
        return false;
    if (!realpath(found.s, sandbox->nvcc.s) || !realpath("/proc/self/exe", self.s))
        return error_set(error, ERROR_UNSUPPORTED, "cannot find nvcc's path, or warpglass's: %s",
                         strerror(errno));
    if (is_real)
        add_bubblewrap(sandbox, keep(sandbox, self.s), secrets);
    WORDS_ADD(&sandbox->command, is_real ? OWN_PATH : keep(sandbox, self.s), TRIAL_ARGUMENT);
    return true;
}

void sandbox_close(Sandbox *sandbox) {
    free(sandbox->command.items);
    arena_free(&sandbox->arena);
}

static bool make_folder(Running *running, Error *error) {
    const char *root = *process_variable("TMPDIR") ? process_variable("TMPDIR") : "/tmp";
    Path made = path_format("%s/warpglass-XXXXXX", root);
    return (mkdtemp(made.s) && realpath(made.s, running->folder.s)) ||
           error_set(error, ERROR_WRITE, "cannot make a folder in '%.300s': %s", root,
                     strerror(errno));
}

bool sandbox_start(const Sandbox *sandbox, TrialJob job, Running *running, Error *error) {
    *running = (Running){0};
    if (!sandbox->is_real && !make_folder(running, error))
        return false;
    job.folder = sandbox->is_real ? WRITABLE_FOLDER : running->folder.s;
    job.nvcc = sandbox->nvcc.s;
    Packet packet = {0};
    trial_job_transfer(&(Transfer){.packet = &packet}, &job);
    int input = memfd_create("job", MFD_CLOEXEC);
    running->result = memfd_create("trial", MFD_CLOEXEC);
    running->messages = memfd_create("messages", MFD_CLOEXEC);
    if (running->messages > 0 && write(input, packet.bytes, packet.size) == (ssize_t)packet.size)
        running->process = process_start(&(ProcessPlan){.words = &sandbox->command,
                                                        .input_pipe = input,
                                                        .output = running->result,
                                                        .errors = running->messages});
    int cause = errno;
    close(input);
    free(packet.bytes);
    if (running->process)
        return true;
    sandbox_stop(running);
    return sandbox->is_real && cause == ENOENT
               ? error_set(
                     error, ERROR_UNSUPPORTED,
                     "submissions run under bubblewrap, which is not installed here. " WAY_OUT)
               : error_set(error, ERROR_UNSUPPORTED, "cannot start a process: %s", strerror(cause));
}

static void explain_failure(const Sandbox *sandbox, const Running *running, int status,
                            Error *error) {
    Packet said = input_read_open(running->messages, MOST_MESSAGE_BYTES);
    char *text = text_mend((char *)said.bytes);
    text[strcspn(text, "\n")] = '\0';
    // bubblewrap ends with 128 plus the signal that killed what it ran.
    int cause = WIFSIGNALED(status) ? WTERMSIG(status) : WEXITSTATUS(status) - 128;
    if (cause > 0)
        error_set(error, ERROR_NO_MEMORY, "the process that ran it was stopped by a signal (%s)",
                  strsignal(cause));
    else if (sandbox->is_real && strncmp(text, "bwrap", strlen("bwrap")) == 0)
        error_set(error, ERROR_UNSUPPORTED, "bubblewrap cannot make a sandbox here (%s). " WAY_OUT,
                  text);
    else
        error_set(error, ERROR_UNSUPPORTED, "the process that ran it failed with status %d%s%s",
                  WEXITSTATUS(status), *text ? ": " : "", text);
    free(said.bytes);
}

bool sandbox_finish(const Sandbox *sandbox, Running *running, Trial *trial) {
    int status = 0;
    if (!process_has_ended(running->process, &status))
        return false;
    running->process = 0;
    *trial = (Trial){.packet = input_read_open(running->result, SIZE_MAX)};
    Transfer transfer = {.packet = &trial->packet, .is_taking = true};
    trial_transfer(&transfer, trial);
    if (status != 0 || transfer.is_cut_short)
        explain_failure(sandbox, running, status, &trial->fault);
    sandbox_stop(running);
    return true;
}

void sandbox_stop(Running *running) {
    if (running->process)
        process_kill(running->process, false);
    if (running->result > 0)
        close(running->result);
    if (running->messages > 0)
        close(running->messages);
    if (*running->folder.s)
        cache_remove(running->folder.s);
    *running = (Running){0};
}
