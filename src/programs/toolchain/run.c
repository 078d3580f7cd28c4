#include "programs/toolchain/run.h"

#include "base/clock.h"
#include "runtime/records/host_copy.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

// The runtime stops a launch at the deadline, and has this long to say where it was.
#define GRACE_SECONDS 1.0
#define LONG_SECONDS 120.0

typedef struct {
    const RunJob *job;
    RunSummary *summary;
    int socket;   // -1 once it has closed
    int pipes[2]; // from its standard output and error; -1 if there is none, or it has closed
    ProgressRecord progress, first; // the first of this launch with any block done
    bool has_warned;
} Watch;

static void keep_output(RunSummary *summary, const char *bytes, size_t size) {
    size_t room = (size_t)(SUMMARY_MOST_OUTPUT_BYTES - summary->output.count);
    summary->is_output_cut |= size > room;
    for (size_t i = 0; i < MIN(size, room); i++)
        *ARRAY_PUSH(&summary->output) = bytes[i];
}

static void note(const Watch *watch, const char *text) {
    Text line = text_format("warpglass: note: %.480s.\n", text);
    if (watch->job->keeps_output)
        keep_output(watch->summary, line.s, strlen(line.s));
    if (!watch->job->is_quiet)
        watch->job->listener.note(watch->job->listener.self, line.s);
}

// Passes on what the program has printed to one of its pipes, and keeps a copy.
static void relay(Watch *watch, int index) {
    char bytes[1 << 16];
    ssize_t size = read(watch->pipes[index], bytes, sizeof bytes);
    if (size <= 0) {
        close(watch->pipes[index]);
        watch->pipes[index] = -1;
        return;
    }
    keep_output(watch->summary, bytes, (size_t)size);
    if (!watch->job->is_quiet) {
        fwrite(bytes, 1, (size_t)size, index ? stderr : stdout);
        fflush(stdout);
    }
}

// Setting up a launch with large buffers takes a while, which says nothing of its pace.
static void take_progress(Watch *watch, Packet *packet) {
    PACKET_TAKE(packet, watch->progress);
    const ProgressRecord *now = &watch->progress;
    const ProgressRecord *first = &watch->first;
    if (first->number != now->number || first->done == 0 || now->done < first->done)
        watch->first = *now;
    double seconds = now->seconds - first->seconds;
    double done = now->done - first->done;
    double left = done > 0 ? seconds * (1 - now->done) / done : 0;
    if (watch->has_warned || seconds < 1 || left < LONG_SECONDS)
        return;
    watch->has_warned = true;
    note(watch, text_format("%.200s will take about %s in the simulator. Try a smaller size, or "
                            "--sample, which runs only some of its blocks",
                            now->kernel.s, text_seconds(left).s)
                    .s);
}

// A stop that follows a capture has no error of its own, but ends the run like any other.
static void take_stop(RunSummary *summary, Packet *packet) {
    Error stop;
    PACKET_TAKE(packet, stop);
    if (summary->stop.code != ERROR_CANCELLED)
        error_set(&summary->stop, stop.code ? stop.code : ERROR_FAULT, "%.511s", stop.message);
}

static void take_copy(RunSummary *summary, Packet *packet) {
    HostCopy copy;
    if (summary->copies.size + packet->size > COPIES_MOST_BYTES)
        error_set(&summary->stop, ERROR_OVER_LIMIT, "the program copies over %s to the host",
                  text_bytes(COPIES_MOST_BYTES).s);
    else if (host_copy_unpack(packet, &copy))
        host_copy_pack(&summary->copies, copy);
}

static void take_record(Watch *watch, Packet *packet) {
    RunSummary *summary = watch->summary;

    if (packet->kind == RECORD_PROGRESS) {
        take_progress(watch, packet);
    } else if (packet->kind == RECORD_LAUNCH) {
        watch->progress.number = 0;
        if (!summary_add(summary, packet))
            error_set(&summary->stop, ERROR_FAULT,
                      "the program has damaged warpglass's record of a launch; its host code may "
                      "write out of bounds");
    } else if (packet->kind == RECORD_NOTE) {
        const char *text = transfer_string(&(Transfer){.packet = packet, .is_taking = true}, NULL);
        note(watch, text ? text : "");
    } else if (packet->kind == RECORD_STOP) {
        take_stop(summary, packet);
    } else if (packet->kind == RECORD_CRASH) {
        PACKET_TAKE(packet, summary->crash);
    } else if (packet->kind == RECORD_LEAKS) {
        PACKET_TAKE(packet, summary->leaks);
    } else if (packet->kind == RECORD_SITE) {
        Site site;
        PACKET_TAKE(packet, site);
        locator_add_site(&summary->locator, site);
    } else if (packet->kind == RECORD_ACTIVITY && summary->activities.count <= MOST_ACTIVITIES) {
        packet_take(packet, ARRAY_PUSH(&summary->activities), sizeof(Activity));
    } else if (packet->kind == RECORD_COPY) {
        take_copy(summary, packet);
    } else if (packet->kind == RECORD_CAPTURE) {
        memory_swap(packet, ARRAY_PUSH(&summary->captures), sizeof *packet);
    }

    free(packet->bytes);
}

// Takes a record or some output, if any comes within that time.
static bool listen_for(Watch *watch, int milliseconds) {
    struct pollfd ready[] = {{.fd = watch->pipes[0], .events = POLLIN},
                             {.fd = watch->pipes[1], .events = POLLIN},
                             {.fd = watch->socket, .events = POLLIN}};
    bool has_any = MAX(watch->socket, MAX(watch->pipes[0], watch->pipes[1])) >= 0;
    if (!has_any || poll(ready, COUNT_OF(ready), milliseconds) <= 0)
        return false;
    for (int i = 0; i < COUNT_OF(watch->pipes); i++)
        if (ready[i].revents)
            relay(watch, i);
    Packet packet;
    if (!ready[2].revents)
        return true;
    if (packet_receive(&packet, watch->socket)) {
        take_record(watch, &packet);
        return true;
    }
    close(watch->socket);
    watch->socket = -1;
    return true;
}

static bool tell(const Watch *watch) {
    const ProgressRecord *progress = &watch->progress;
    Listener listener = watch->job->listener;
    return listener.tell(listener.self,
                         progress->number ? text_format("launch %s, %.200s",
                                                        text_count((uint64_t)progress->number).s,
                                                        progress->kernel.s)
                                                .s
                                          : NULL,
                         progress->done);
}

// The run is over once the program has ended, and every process that it forked has closed the
// socket.
static void follow(Watch *watch, pid_t process, const char *mark, double deadline) {
    RunSummary *summary = watch->summary;
    bool has_ended = false;
    double grace = 0.3;
    while (!summary->stop.code) {
        if (!listen_for(watch, 20) && !has_ended)
            has_ended = process_has_ended(process, &summary->status);
        if (has_ended && watch->socket < 0)
            break;
        if (watch->progress.number && clock_seconds() > deadline)
            grace = GRACE_SECONDS;
        if (deadline > 0 && clock_seconds() > deadline + grace)
            error_set(&summary->stop, ERROR_TOO_SLOW, "the time of --timeout ran out");
        else if (!tell(watch))
            error_set(&summary->stop, ERROR_CANCELLED, "interrupted");
    }
    // Ctrl-C reaches the program too, and may end it first.
    watch->progress.number = 0;
    if (!tell(watch))
        error_set(&summary->stop, ERROR_CANCELLED, "interrupted");
    summary->has_ended = has_ended && watch->socket < 0 && !summary->stop.code;
    if (!has_ended)
        process_kill(process, false);
    if (!summary->has_ended)
        process_kill_marked(mark);
    // A process that the program left running could go on printing for ever.
    for (double end = clock_seconds() + GRACE_SECONDS;
         listen_for(watch, 0) && (watch->socket >= 0 || clock_seconds() < end);) {
    }
}

// Returns a descriptor for the program to print to, or 0 for our own. `*reading` is set to the
// other end of that if it is a pipe, and otherwise to -1.
static int open_output(const RunJob *job, int *reading) {
    int ends[2] = {-1, 0};
    if (!(job->keeps_output && pipe2(ends, O_CLOEXEC) == 0) && job->is_quiet)
        ends[1] = open("/dev/null", O_WRONLY | O_CLOEXEC);
    *reading = ends[0];
    return ends[1];
}

static void close_all(const int *descriptors, int count) {
    for (int i = 0; i < count; i++)
        if (descriptors[i] > 0)
            close(descriptors[i]);
}

void program_run(const RunJob *job, RunSummary *summary) {
    *summary = (RunSummary){.locator = {.args = job->args, .folder = job->build->folder},
                            .ignores_comments = job->ignores_comments};
    int ends[2] = {-1, 0};
    RuntimeConfig config = job->config;
    memcpy(config.folder, job->build->folder.s, sizeof config.folder);
    config.module_count = job->build->module_count;
    config.deadline = job->seconds > 0 ? clock_seconds() + job->seconds : 0;
    if (job->is_simulated && socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) == 0) {
        Packet packet = {.kind = RECORD_CONFIG};
        PACKET_PUT(&packet, config);
        packet_send(&packet, ends[0]);
        free(packet.bytes);
    }
    // It goes by its first source's name, as if it had been compiled beside that.
    const char *source = job->args->sources.items[0];
    Path name = path_format(
        "%.*s",
        (int)(program_is_built(source) ? strlen(source) : (size_t)(strrchr(source, '.') - source)),
        source);
    Path program = path_format("%s/program", config.folder);
    Words words = {0};
    WORDS_ADD(&words, name.s);
    for (int i = 0; i < job->args->arguments.count; i++)
        WORDS_ADD(&words, job->args->arguments.items[i]);
    Text socket = text_format(RECORDS_SOCKET "=%d", ends[1]);
    const char *variable = job->is_simulated ? socket.s : job->variable;
    Text mark = text_format("WARPGLASS_RUN=%d-%.9f", (int)getpid(), clock_seconds());
    Watch watch = {.job = job, .summary = summary, .socket = ends[0]};
    int outputs[] = {open_output(job, &watch.pipes[0]), open_output(job, &watch.pipes[1])};
    pid_t process = process_start(&(ProcessPlan){
        .words = &words,
        .path = program.s,
        .input = job->input,
        .output = job->output ? job->output : outputs[0],
        .errors = outputs[1],
        .socket = ends[1],
        .variables = {variable, mark.s},
        .folder = job->folder,
    });
    if (!process)
        error_set(&summary->stop, ERROR_UNSUPPORTED, "cannot start '%.300s': %s", program.s,
                  strerror(errno));
    free(words.items);
    close_all((int[]){outputs[0], outputs[1], ends[1]}, 3);
    summary->has_started = process;
    if (process)
        follow(&watch, process, mark.s, config.deadline);
    close_all((int[]){watch.pipes[0], watch.pipes[1], watch.socket}, 3);
    summary_add_crash(summary);
}
