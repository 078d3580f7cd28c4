#include "program/run.h"

#include "base/clock.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

// The runtime stops a launch at the deadline, and has this long to say where it was.
#define GRACE_SECONDS 1.0
#define LONG_SECONDS 120.0

typedef struct {
    const RunJob *job;
    RunSummary *summary;
    int socket;                     // -1 once it has closed
    ProgressRecord progress, first; // the first of this launch with any block done
    bool has_warned;
} Watch;

static void note(const Watch *watch, const char *text) {
    if (!watch->job->is_quiet)
        watch->job->listener.note(watch->job->listener.self,
                                  text_format("warpglass: note: %.480s.\n", text).s);
}

// Setting up a launch with large buffers takes a while, which says nothing of its pace.
static void take_progress(Watch *watch, Packet *packet) {
    PACKET_TAKE(packet, watch->progress);
    const ProgressRecord *now = &watch->progress, *first = &watch->first;
    if (first->number != now->number || first->done == 0 || now->done < first->done)
        watch->first = *now;
    double seconds = now->seconds - first->seconds, done = now->done - first->done,
           left = done > 0 ? seconds * (1 - now->done) / done : 0;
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

static void take_record(Watch *watch, Packet *packet) {
    RunSummary *summary = watch->summary;
    Arena arena = {0};
    if (packet->kind == RECORD_PROGRESS) {
        take_progress(watch, packet);
    } else if (packet->kind == RECORD_LAUNCH) {
        watch->progress.number = 0;
        if (!summary_add(summary, packet))
            error_set(&summary->stop, ERROR_FAULT,
                      "the program has damaged warpglass's record of a launch; its host code may "
                      "write out of bounds");
    } else if (packet->kind == RECORD_NOTE) {
        const char *text = packet_take_string(packet, &arena);
        note(watch, text ? text : "");
    } else if (packet->kind == RECORD_STOP) {
        take_stop(summary, packet);
    } else if (packet->kind == RECORD_CRASH) {
        PACKET_TAKE(packet, summary->crash);
    } else if (packet->kind == RECORD_CAPTURE) {
        memory_swap(packet, &summary->capture, sizeof *packet);
    }
    arena_free(&arena);
    free(packet->bytes);
}

// Takes a record if one comes within that time.
static bool listen_for(Watch *watch, int milliseconds) {
    if (watch->socket < 0 || poll(&(struct pollfd){watch->socket, POLLIN}, 1, milliseconds) <= 0)
        return false;
    Packet packet;
    if (packet_receive(&packet, watch->socket)) {
        take_record(watch, &packet);
        return true;
    }
    close(watch->socket);
    watch->socket = -1;
    return false;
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
    while (!summary->stop.code) {
        if (!listen_for(watch, 20) && !has_ended)
            has_ended = process_has_ended(process, &summary->status);
        if (has_ended && watch->socket < 0)
            break;
        if (deadline > 0 &&
            clock_seconds() > deadline + (watch->progress.number ? GRACE_SECONDS : 0.3))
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
    while (listen_for(watch, 0)) {
    }
}

void program_run(const RunJob *job, RunSummary *summary) {
    *summary = (RunSummary){{job->args, job->build->folder}};
    int ends[2] = {-1, 0};
    RuntimeConfig config = job->config;
    memcpy(config.folder, job->build->folder.s, sizeof config.folder);
    config.module_count = job->build->module_count;
    config.deadline = job->seconds > 0 ? clock_seconds() + job->seconds : 0;
    if (job->is_simulated && socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) == 0) {
        Packet packet = {RECORD_CONFIG};
        PACKET_PUT(&packet, config);
        packet_send(&packet, ends[0]);
        free(packet.bytes);
    }
    // It goes by its first source's name, as if it had been compiled beside that.
    const char *source = job->args->sources.items[0];
    Path name = path_format("%.*s", (int)(strrchr(source, '.') - source), source),
         program = path_format("%s/program", config.folder);
    Words words = {0};
    WORDS_ADD(&words, name.s);
    for (int i = 0; i < job->args->arguments.count; i++)
        WORDS_ADD(&words, job->args->arguments.items[i]);
    Text socket = text_format(RECORDS_SOCKET "=%d", ends[1]);
    const char *variable = job->is_simulated ? socket.s : job->variable;
    Text mark = text_format("WARPGLASS_RUN=%d-%.9f", (int)getpid(), clock_seconds());
    int nowhere = job->is_quiet ? open("/dev/null", O_WRONLY | O_CLOEXEC) : 0;
    pid_t process =
        process_start(&(ProcessPlan){&words, program.s, job->input, .output = nowhere,
                                     .socket = ends[1], .variables = {variable, mark.s}});
    if (!process)
        error_set(&summary->stop, ERROR_UNSUPPORTED, "cannot start '%.300s': %s", program.s,
                  strerror(errno));
    free(words.items);
    if (nowhere > 0)
        close(nowhere);
    if (ends[1])
        close(ends[1]);
    Watch watch = {job, summary, ends[0]};
    summary->has_started = process;
    if (process)
        follow(&watch, process, mark.s, config.deadline);
    if (watch.socket >= 0)
        close(watch.socket);
}
