// A *step* is one run of nvcc, and several run at once. They are waited for in the order of the
// list, whichever ends first. So their messages, and the failure that is reported, are the same on
// every run. Each step prints into a file in memory, which a full disk cannot cut short.
#include "programs/toolchain/steps.h"

#include "base/output.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum { MOST_AT_ONCE = 8 };

// A step takes about this much memory if its source includes Thrust.
#define BYTES_FOR_A_STEP ((uint64_t)1 << 30)

static bool start_step(BuildStep *step, Error *error) {
    step->log = memfd_create("log", MFD_CLOEXEC);
    ProcessPlan plan = {
        .words = &step->command,
        .input = "/dev/null",
        .output = step->log,
        .errors = step->log,
        .variables = {"LC_ALL=C"}, // diagnosis.c reads the messages in English
        .is_apart = true,
    };
    step->process = process_start(&plan);
    if (!step->process)
        return error_set(error, ERROR_UNSUPPORTED, "cannot start '%.300s': %s",
                         step->command.items[0], strerror(errno));
    return true;
}

// Copies the messages of a BuildStep to a stream.
static bool write_log(FILE *stream, const void *data) {
    const BuildStep *step = data;
    char bytes[BUFSIZ];
    off_t offset = 0;
    while (true) {
        ssize_t size = pread(step->log, bytes, sizeof bytes, offset);
        if (size <= 0)
            return true;
        fwrite(bytes, 1, (size_t)size, stream);
        offset += size;
    }
}

// Waits for the next step of the list to end, and saves its messages if they are wanted.
static bool finish_next(BuildSteps *steps, Listener listener, Error *error) {
    BuildStep *step = &steps->list.items[steps->finished];
    while (!process_has_ended(step->process, &step->status))
        if (!listener.tell(listener.self, "compiling", -1))
            return error_set(error, ERROR_CANCELLED, "interrupted");
    steps->finished++;

    if (step->status != 0)
        return error_set(error, ERROR_COMPILE, "the program does not compile");
    return !step->log_path || output_write(step->log_path, write_log, step, error);
}

// Starts the next steps, until as many are running as may be.
static bool start_more(BuildSteps *steps, Error *error) {
    int at_once = MOST_AT_ONCE;
    if (steps->memory)
        at_once = (int)CLAMP(steps->memory / BYTES_FOR_A_STEP, 1, MOST_AT_ONCE);

    int end = MIN(steps->list.count, steps->finished + at_once);
    for (int i = steps->finished; i < end; i++)
        if (!steps->list.items[i].process && !start_step(&steps->list.items[i], error))
            return false;
    return true;
}

// Each step was started *apart*, in a process group of its own, so nvcc's tools are killed with it.
static void kill_unfinished(const BuildSteps *steps) {
    for (int i = steps->finished; i < steps->list.count; i++)
        if (steps->list.items[i].process)
            process_kill(steps->list.items[i].process, true);
}

bool steps_run(BuildSteps *steps, Listener listener, Error *error) {
    bool is_going_well = true;
    while (is_going_well && steps->finished < steps->list.count)
        is_going_well = start_more(steps, error) && finish_next(steps, listener, error);

    // This tells the listener that there is no more progress to show.
    listener.tell(listener.self, NULL, -1);
    kill_unfinished(steps);
    return is_going_well;
}

BuildStep *steps_last_finished(const BuildSteps *steps) {
    return &steps->list.items[steps->finished - 1];
}

char *steps_warnings(const BuildSteps *steps) {
    char *text;
    size_t size;
    FILE *stream = open_memstream(&text, &size);
    for (int i = 0; i < steps->finished; i++)
        if (!steps->list.items[i].is_quiet)
            write_log(stream, &steps->list.items[i]);
    fclose(stream);
    return text;
}

char *steps_last_log(const BuildSteps *steps) {
    char *text;
    size_t size;
    FILE *stream = open_memstream(&text, &size);
    if (steps->finished > 0)
        write_log(stream, steps_last_finished(steps));
    fclose(stream);
    return text;
}

void steps_free(BuildSteps *steps) {
    for (int i = 0; i < steps->list.count; i++) {
        BuildStep *step = &steps->list.items[i];
        free(step->command.items);
        if (step->log > 0)
            close(step->log);
    }
    free(steps->list.items);
}
