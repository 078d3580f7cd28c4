// A *trial* compiles one student's submission and runs it on each case. Its process is warpglass
// itself, started again with TRIAL_ARGUMENT; serve.c is what it then does. It reads its job from
// standard input and writes its result to standard output. Both are files in memory, so neither
// side ever waits for the other.
//
// Under bubblewrap it has no network, and sees no other process. Of the disk it can read only the
// system's programs and the CUDA toolkit, and it can write only to a folder in memory.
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

// These are paths inside the sandbox.
#define OWN_PATH "/warpglass"
#define WRITABLE_FOLDER "/tmp/trial"

#define NO_SANDBOX_ADVICE "To grade code that you trust without it, add --no-sandbox"

enum {
    MOST_MESSAGE_BYTES = 300,
    SIGNAL_STATUS_BASE = 128, // bubblewrap ends with this plus the signal that killed what it ran
};

// Returns a copy of a word for the command, which lasts as long as the sandbox.
static const char *keep(Sandbox *sandbox, const char *text) {
    return arena_string(&sandbox->arena, text, strlen(text));
}

static bool is_under_any(const char *path, const Words *folders) {
    for (int i = 0; i < folders->count; i++) {
        size_t length = strlen(folders->items[i]);
        if (strncmp(path, folders->items[i], length) == 0 && path[length] == '/')
            return true;
    }
    return false;
}

// Returns the folder that holds a whole path. For the root, that is empty.
static Path parent_of(const char *path) {
    const char *slash = strrchr(path, '/');
    return path_format("%.*s", slash ? (int)(slash - path) : 0, path);
}

// Returns the folder that must be visible for nvcc to work. That is usually the one above nvcc's
// own. But with nvcc in /bin or ~/bin it would show far too much, so it must have CUDA's headers.
static Path toolkit_of(const char *nvcc) {
    Path bin = parent_of(nvcc);
    Path above = parent_of(bin.s);
    bool is_toolkit = access(path_format("%s/include/cuda_runtime.h", above.s).s, R_OK) == 0;
    return is_toolkit ? above : bin;
}

// Covers a secret with an empty folder or file, if it lies in one of the visible folders. A
// *secret* is a path that no submission may read, such as the reference or another student's work.
static void hide(Sandbox *sandbox, const char *secret, const Words *visible) {
    Path whole;
    struct stat about;
    if (!realpath(secret, whole.s) || stat(whole.s, &about) != 0 || !is_under_any(whole.s, visible))
        return;

    const char *path = keep(sandbox, whole.s);
    if (S_ISDIR(about.st_mode))
        WORDS_ADD(&sandbox->command, "--tmpfs", path, "--remount-ro", path);
    else
        WORDS_ADD(&sandbox->command, "--ro-bind", "/dev/null", path);
}

// Lets the sandbox read the system's programs and the toolkit, but no secret among them.
static void add_visible_files(Sandbox *sandbox, const Words *secrets) {
    Words visible = {0};
    WORDS_ADD(&visible, "/usr", "/bin", "/lib", "/lib64", "/etc/alternatives", "/etc/ld.so.cache",
              keep(sandbox, toolkit_of(sandbox->nvcc.s).s));
    for (int i = 0; i < visible.count; i++)
        WORDS_ADD(&sandbox->command, "--ro-bind-try", visible.items[i], visible.items[i]);

    for (int i = 0; i < secrets->count; i++)
        hide(sandbox, secrets->items[i], &visible);
    free(visible.items);
}

// Adds a command for bubblewrap that runs the program at `self`.
static void add_bubblewrap(Sandbox *sandbox, const char *self, const Words *secrets) {
    Words *command = &sandbox->command;
    WORDS_ADD(command, "bwrap", "--unshare-all", "--as-pid-1", "--die-with-parent",
              "--new-session");
    WORDS_ADD(command, "--cap-drop", "ALL");
    WORDS_ADD(command, "--clearenv", "--setenv", "PATH", "/usr/local/bin:/usr/bin:/bin");
#ifdef WARPGLASS_SANITIZERS
    WORDS_ADD(command, "--setenv", "ASAN_OPTIONS", "detect_leaks=0");
#endif

    add_visible_files(sandbox, secrets);
    WORDS_ADD(command, "--ro-bind", self, OWN_PATH);
    WORDS_ADD(command, "--proc", "/proc");
    WORDS_ADD(command, "--dev", "/dev", "--remount-ro", "/dev");
    WORDS_ADD(command, "--tmpfs", WRITABLE_FOLDER, "--remount-ro", "/");
    WORDS_ADD(command, OWN_PATH);
}

bool sandbox_open(Sandbox *sandbox, const SandboxOptions *options, const Words *secrets,
                  Error *error) {
    bool uses_bubblewrap = !options->is_waived;
    *sandbox = (Sandbox){.uses_bubblewrap = uses_bubblewrap};
    Path found;
    if (!toolkit_find_nvcc(options->nvcc, &found, error))
        return false;

    Path self;
    if (!realpath(found.s, sandbox->nvcc.s) || !realpath("/proc/self/exe", self.s))
        return error_set(error, ERROR_UNSUPPORTED, "cannot find nvcc's path, or warpglass's: %s",
                         strerror(errno));

    if (uses_bubblewrap)
        add_bubblewrap(sandbox, keep(sandbox, self.s), secrets);
    else
        WORDS_ADD(&sandbox->command, keep(sandbox, self.s));
    WORDS_ADD(&sandbox->command, TRIAL_ARGUMENT);
    return true;
}

void sandbox_close(Sandbox *sandbox) {
    free(sandbox->command.items);
    arena_free(&sandbox->arena);
}

static bool make_temporary_folder(Path *folder, Error *error) {
    const char *root = *process_variable("TMPDIR") ? process_variable("TMPDIR") : "/tmp";
    Path made = path_format("%s/warpglass-XXXXXX", root);
    if (!mkdtemp(made.s) || !realpath(made.s, folder->s))
        return error_set(error, ERROR_WRITE, "cannot make a folder in '%.300s': %s", root,
                         strerror(errno));
    return true;
}

// Starts the process with a packed job as its input. It returns 0, or else the errno of a failure.
static int start_process(const Sandbox *sandbox, const Packet *job, RunningTrial *running) {
    int input = memfd_create("job", MFD_CLOEXEC);
    running->result = memfd_create("trial", MFD_CLOEXEC);
    running->messages = memfd_create("messages", MFD_CLOEXEC);

    ProcessPlan plan = {
        .words = &sandbox->command,
        .input_pipe = input,
        .output = running->result,
        .errors = running->messages,
    };
    if (running->messages > 0 && write(input, job->bytes, job->size) == (ssize_t)job->size)
        running->process = process_start(&plan);

    int cause = running->process ? 0 : errno;
    close(input);
    return cause;
}

bool sandbox_start(const Sandbox *sandbox, TrialJob job, RunningTrial *running, Error *error) {
    *running = (RunningTrial){0};
    if (!sandbox->uses_bubblewrap && !make_temporary_folder(&running->folder, error))
        return false;
    job.folder = sandbox->uses_bubblewrap ? WRITABLE_FOLDER : running->folder.s;
    job.nvcc = sandbox->nvcc.s;

    Packet packet = {0};

    // The same function packs and unpacks a job. This Transfer is not `is_taking`, so it packs.
    trial_job_transfer(&(Transfer){.packet = &packet}, &job);
    int cause = start_process(sandbox, &packet, running);
    free(packet.bytes);
    if (running->process)
        return true;

    sandbox_stop(running);
    if (sandbox->uses_bubblewrap && cause == ENOENT)
        return error_set(
            error, ERROR_UNSUPPORTED,
            "submissions run under bubblewrap, which is not installed here. " NO_SANDBOX_ADVICE);
    return error_set(error, ERROR_UNSUPPORTED, "cannot start a process: %s", strerror(cause));
}

// Returns the first line that a trial's process has printed to standard error.
static Text first_message(const RunningTrial *running) {
    Packet messages = input_read_open(running->messages, MOST_MESSAGE_BYTES);
    const char *text = text_mend((char *)messages.bytes);
    Text line = text_format("%.*s", (int)strcspn(text, "\n"), text);
    free(messages.bytes);
    return line;
}

// Sets the error for a trial whose process failed. `status` is as from waitpid.
static void explain_failure(const Sandbox *sandbox, const RunningTrial *running, int status,
                            Error *error) {
    int signal = WIFSIGNALED(status) ? WTERMSIG(status) : WEXITSTATUS(status) - SIGNAL_STATUS_BASE;
    Text message = first_message(running);
    bool is_from_bubblewrap =
        sandbox->uses_bubblewrap && strncmp(message.s, "bwrap", strlen("bwrap")) == 0;

    // A signal may have any cause, and lack of memory is only a guess. No harm comes of that, since
    // the grader shows just the message, and any code leaves the submission ungraded.
    if (signal > 0)
        error_set(error, ERROR_NO_MEMORY, "the process that ran it was stopped by a signal (%s)",
                  strsignal(signal));
    else if (is_from_bubblewrap)
        error_set(error, ERROR_UNSUPPORTED,
                  "bubblewrap cannot make a sandbox here (%s). " NO_SANDBOX_ADVICE, message.s);
    else
        error_set(error, ERROR_UNSUPPORTED, "the process that ran it failed with status %d%s%s",
                  WEXITSTATUS(status), *message.s ? ": " : "", message.s);
}

// Returns false while the trial is still running. Once it has ended, this unpacks its result.
bool sandbox_finish(const Sandbox *sandbox, RunningTrial *running, Trial *trial) {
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

void sandbox_stop(RunningTrial *running) {
    bool has_own_group = false; // it was started in our process group
    if (running->process)
        process_kill(running->process, has_own_group);

    if (running->result > 0)
        close(running->result);
    if (running->messages > 0)
        close(running->messages);

    // The temporary folder is no part of the cache, but cache_remove deletes any folder whole.
    if (*running->folder.s)
        cache_remove(running->folder.s);
    *running = (RunningTrial){0};
}
