// A *trial* compiles one student's submission and runs it on each case. Its process is warpglass
// itself, started again with TRIAL_ARGUMENT; serve.c is what it then does. It reads its job from
// standard input and writes its result to standard output. Both are files in memory, so neither
// side ever waits for the other. sandbox_choice.c decides what the process may reach.
#include "course/sandbox/sandbox.h"

#include "base/input.h"
#include "base/process.h"
#include "course/sandbox/bubblewrap.h"
#include "course/sandbox/container.h"
#include "course/sandbox/usage.h"
#include "programs/toolchain/cache.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    MOST_MESSAGE_BYTES = 300,
    SIGNAL_STATUS_BASE = 128, // bubblewrap ends with this plus the signal that killed what it ran
};

// Gives a trial what bubblewrap would otherwise: a folder that is its own, and perhaps a user.
static bool prepare_place(const Sandbox *sandbox, TrialJob *job, RunningTrial *running,
                          Error *error) {
    if (sandbox->changes_user && !spare_user_claim(&running->user, error))
        return false;

    Path folder = path_format("%s/trial-XXXXXX", sandbox->folder.s);
    if (!mkdtemp(folder.s))
        return error_set(error, ERROR_WRITE, "cannot make a folder in '%.300s': %s",
                         sandbox->folder.s, strerror(errno));
    running->folder = folder;

    job->folder = running->folder.s;
    job->confinement = sandbox->confinement;
    job->confinement.user = running->user.id;
    return true;
}

// Starts the process, with the job as its input.
static bool start_process(const Sandbox *sandbox, TrialJob *job, RunningTrial *running,
                          Error *error) {
    // The same function packs and unpacks a job. This Transfer is not `is_taking`, so it packs.
    Packet packet = {0};
    trial_job_transfer(&(Transfer){.packet = &packet}, job);

    int input = memfd_create("job", MFD_CLOEXEC);
    running->result = memfd_create("trial", MFD_CLOEXEC);
    running->messages = memfd_create("messages", MFD_CLOEXEC);
    ProcessPlan plan = {
        .words = &sandbox->command,
        .input_pipe = input,
        .output = running->result,
        .errors = running->messages,
    };
    if (running->messages > 0 && write(input, packet.bytes, packet.size) == (ssize_t)packet.size)
        running->process = process_start(&plan);

    int cause = errno;
    close(input);
    free(packet.bytes);
    if (running->process)
        return true;
    if (sandbox->uses_bubblewrap && cause == ENOENT)
        return error_set(error, ERROR_UNSUPPORTED, "it is not installed");
    return error_set(error, ERROR_UNSUPPORTED, "cannot start a process: %s", strerror(cause));
}

bool sandbox_start(const Sandbox *sandbox, TrialJob job, RunningTrial *running, Error *error) {
    *running = (RunningTrial){.earlier_kills = container_count_kills()};
    job.folder = BUBBLEWRAP_FOLDER;
    job.nvcc = sandbox->trial_nvcc;
    job.memory = container_memory() / (uint64_t)container_count_trials();

    bool has_place = sandbox->uses_bubblewrap || prepare_place(sandbox, &job, running, error);
    if (!has_place || !start_process(sandbox, &job, running, error)) {
        sandbox_stop(running);
        return false;
    }
    running->session = sandbox->uses_bubblewrap ? 0 : running->process;
    return true;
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
static void explain_failure(const RunningTrial *running, int status, Error *error) {
    int signal = WIFSIGNALED(status) ? WTERMSIG(status) : WEXITSTATUS(status) - SIGNAL_STATUS_BASE;
    Text message = first_message(running);
    if (signal > 0)
        error_set(error, signal == SIGKILL ? ERROR_NO_MEMORY : ERROR_UNSUPPORTED,
                  "the process that ran it was stopped by a signal (%s)", strsignal(signal));
    else if (strncmp(message.s, "bwrap:", strlen("bwrap:")) == 0)
        error_set(error, ERROR_UNSUPPORTED, "%s", message.s);
    else
        error_set(error, ERROR_UNSUPPORTED, "the process that ran it failed with status %d%s%s",
                  WEXITSTATUS(status), *message.s ? ": " : "", message.s);
}

static bool has_ended_badly(const Trial *trial) {
    for (int i = 0; i < trial->runs.count; i++)
        if (*trial->runs.items[i].stop_reason.s)
            return true;
    return trial->fault.code || *trial->refusal.s;
}

// If memory may be why a trial went wrong, this makes that its fault and names the cure. When Linux
// kills one of nvcc's tools, or a program's child, that can look like the submission's own mistake.
// So the count of such kills is asked too.
static void blame_memory(const RunningTrial *running, Trial *trial) {
    Error *fault = &trial->fault;
    Word memory = text_bytes(container_memory());
    const char *cure = "Give it more (on Gradescope, in Autograder Settings), and grade again";

    if (container_count_kills() > running->earlier_kills && has_ended_badly(trial))
        error_set(fault, ERROR_NO_MEMORY,
                  "it ran out of memory, since this machine or container has only %s. %s", memory.s,
                  cure);
    else if (fault->code == ERROR_NO_MEMORY)
        error_set(fault, ERROR_NO_MEMORY, "%.300s. This machine or container has %s of memory. %s",
                  fault->message, memory.s, cure);
}

// Without bubblewrap, a submission can suspend the trial's process, and with it the watchdog.
static bool is_suspended(const RunningTrial *running) {
    siginfo_t change = {0};
    return waitid(P_PID, (id_t)running->process, &change, WSTOPPED | WNOHANG) == 0 &&
           change.si_pid != 0;
}

// Unpacks the result of a trial whose process has ended. `status` is as from waitpid.
static void collect(const RunningTrial *running, int status, Trial *trial) {
    *trial = (Trial){.packet = input_read_open(running->result, SIZE_MAX)};
    Transfer transfer = {.packet = &trial->packet, .is_taking = true};
    trial_transfer(&transfer, trial);
    if (status != 0 || transfer.is_cut_short)
        explain_failure(running, status, &trial->fault);
    blame_memory(running, trial);
}

bool sandbox_finish(const Sandbox *sandbox, RunningTrial *running, Trial *trial) {
    int status = 0;
    if (!sandbox->uses_bubblewrap && is_suspended(running)) {
        *trial = (Trial){.log = ""};
        error_set(&trial->fault, ERROR_UNSUPPORTED, "the process that ran it was suspended");
    } else if (process_has_ended(running->process, &status)) {
        running->process = 0;
        collect(running, status, trial);
    } else {
        return false;
    }

    sandbox_stop(running);
    return true;
}

void sandbox_stop(RunningTrial *running) {
    bool has_own_group = false; // it was started in our process group
    if (running->process)
        process_kill(running->process, has_own_group);
    if (running->session)
        usage_kill_session(running->session);

    if (running->result > 0)
        close(running->result);
    if (running->messages > 0)
        close(running->messages);

    // The temporary folder is no part of the cache, but cache_remove deletes any folder whole.
    if (*running->folder.s)
        cache_remove(running->folder.s);
    spare_user_release(&running->user);
    *running = (RunningTrial){0};
}
