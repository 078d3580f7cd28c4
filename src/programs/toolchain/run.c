// A simulated program is given one end of a socket. Its runtime reads the configuration from that,
// and sends back a *record* of each launch, copy or crash as it happens. This file polls the socket
// and the program's output in one loop, and between polls it checks the time and the *listener*,
// which shows the user the progress and may give up.
//
// The processes that a program forks share its socket, so the run is over only once all of them
// have closed it. They also inherit a variable that is unique to the run, the *mark*, by which they
// can all be killed if the run must be stopped. assets/prelude/restart.cuh reads the mark too.
#include "programs/toolchain/run.h"

#include "base/clock.h"
#include "programs/toolchain/preload.h"
#include "runtime/records/host_copy.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

// The runtime stops a launch by itself at the deadline, and has this long to say where it was.
#define LAUNCH_GRACE_SECONDS 1.0
// If no launch is known to be running, the program is killed this long after the deadline.
#define HOST_GRACE_SECONDS 0.3
// Output is read for at most this long after the end, since a stray process might print for ever.
#define DRAINING_SECONDS 1.0
// The user is told of a launch that has this long left, once its pace has been timed for a while.
#define LONG_LAUNCH_SECONDS 120.0
#define LEAST_TIMED_SECONDS 1.0

enum { POLL_MILLISECONDS = 20, RELAY_BYTES = 1 << 16 };

// A *channel* is a way by which the program sends us something.
typedef enum { CHANNEL_OUTPUT, CHANNEL_ERRORS, CHANNEL_RECORDS, CHANNEL_COUNT } RunChannel;

enum { CLOSED = -1 };

typedef struct {
    const RunJob *job;
    RunSummary *summary;
    pid_t process;
    Text mark;
    double deadline;             // by clock_seconds, or 0 for none
    int channels[CHANNEL_COUNT]; // our descriptor of each, or CLOSED

    ProgressRecord progress;    // its number is 0 unless a launch is known to be running
    ProgressRecord timed_since; // the first report of this launch that had any block done
    bool has_told_of_long_launch;
} RunningProgram;

static void close_channel(RunningProgram *program, RunChannel channel) {
    if (program->channels[channel] != CLOSED)
        close(program->channels[channel]);
    program->channels[channel] = CLOSED;
}

static bool is_open(const RunningProgram *program, RunChannel channel) {
    return program->channels[channel] != CLOSED;
}

// Adds to the summary's copy of the output, as far as there is room.
static void keep_output(RunSummary *summary, const char *bytes, size_t size) {
    size_t room = (size_t)(SUMMARY_MOST_OUTPUT_BYTES - summary->output.count);
    if (size > room)
        summary->is_output_cut = true;
    for (size_t i = 0; i < MIN(size, room); i++)
        *ARRAY_PUSH(&summary->output) = bytes[i];
}

// Gives the user a note of warpglass's own, which is kept and shown like the program's output.
static void give_note(const RunningProgram *program, const char *text) {
    const RunJob *job = program->job;
    Text line = text_format("warpglass: note: %.480s.\n", text);
    if (job->keeps_output)
        keep_output(program->summary, line.s, strlen(line.s));
    if (!job->is_quiet)
        job->listener.note(job->listener.self, line.s);
}

// Passes on what the program has printed to one of its pipes, and keeps a copy.
static void relay_output(RunningProgram *program, RunChannel channel) {
    char bytes[RELAY_BYTES];
    ssize_t size = read(program->channels[channel], bytes, sizeof bytes);
    if (size <= 0) {
        close_channel(program, channel);
        return;
    }

    keep_output(program->summary, bytes, (size_t)size);
    if (!program->job->is_quiet) {
        fwrite(bytes, 1, (size_t)size, channel == CHANNEL_ERRORS ? stderr : stdout);
        fflush(stdout);
    }
}

// Estimates the rest of a launch from its pace between two reports. It returns 0 until it can.
static double seconds_left(const ProgressRecord *earlier, const ProgressRecord *now) {
    double seconds = now->seconds - earlier->seconds;
    double done = now->done - earlier->done;
    if (seconds < LEAST_TIMED_SECONDS || done <= 0)
        return 0;
    return seconds * (1 - now->done) / done;
}

// Notes how far a launch has got. The first launch of a run that looks very long gets a note.
static void take_progress(RunningProgram *program, Packet *packet) {
    PACKET_TAKE(packet, program->progress);
    const ProgressRecord *now = &program->progress;

    // Setting up large buffers takes a while, so the timing starts only once a block is done.
    ProgressRecord *since = &program->timed_since;
    bool has_started_again = since->number != now->number || now->done < since->done;
    if (has_started_again || since->done == 0)
        *since = *now;

    double left = seconds_left(since, now);
    if (program->has_told_of_long_launch || left < LONG_LAUNCH_SECONDS)
        return;
    program->has_told_of_long_launch = true;
    Text note = text_format("%.200s will take about %s in the simulator. Try a smaller size, or "
                            "--sample, which runs only some of its blocks",
                            now->kernel.s, text_seconds(left).s);
    give_note(program, note.s);
}

static void take_launch(RunningProgram *program, Packet *packet) {
    program->progress.number = 0;
    if (!summary_add(program->summary, packet))
        error_set(&program->summary->stop, ERROR_FAULT,
                  "the program has damaged warpglass's record of a launch; its host code may "
                  "write out of bounds");
}

static void take_note(const RunningProgram *program, Packet *packet) {
    Transfer transfer = {.packet = packet, .is_taking = true};
    const char *text = transfer_string(&transfer, NULL);
    give_note(program, text ? text : "");
}

// Takes the runtime's reason for ending the program. A stop that follows a capture has no code, but
// needs one to end the run like any other.
static void take_stop(RunSummary *summary, Packet *packet) {
    Error stop;
    PACKET_TAKE(packet, stop);
    if (summary->stop.code != ERROR_CANCELLED)
        error_set(&summary->stop, stop.code ? stop.code : ERROR_FAULT, "%.511s", stop.message);
}

// A *site* is a place in the host's code. Later records name it by its identifier alone.
static void take_site(RunSummary *summary, Packet *packet) {
    Site site;
    PACKET_TAKE(packet, site);
    locator_add_site(&summary->locator, site);
}

// An *activity* is a launch, a copy, a wait or the like, for the timeline. One more than the limit
// is kept, which shows that the list was cut.
static void take_activity(RunSummary *summary, Packet *packet) {
    if (summary->activities.count <= MOST_ACTIVITIES)
        packet_take(packet, ARRAY_PUSH(&summary->activities), sizeof(Activity));
}

static void take_stage(RunSummary *summary, Packet *packet) {
    RunStage stage;
    PACKET_TAKE(packet, stage);
    summary->stage = MAX(summary->stage, stage);
}

static void take_copy(RunSummary *summary, Packet *packet) {
    HostCopy copy;
    if (summary->copies.size + packet->size > COPIES_MOST_BYTES)
        error_set(&summary->stop, ERROR_OVER_LIMIT, "the program copies over %s to the host",
                  text_bytes(COPIES_MOST_BYTES).s);
    else if (host_copy_unpack(packet, &copy))
        host_copy_pack(&summary->copies, copy);
}

// A *capture* has a launch's arguments and memory. It is large, so the summary takes over the
// packet's bytes and leaves it empty.
static void take_capture(RunSummary *summary, Packet *packet) {
    *ARRAY_PUSH(&summary->captures) = *packet;
    *packet = (Packet){0};
}

static void receive_record(RunningProgram *program) {
    Packet packet;
    if (!packet_receive(&packet, program->channels[CHANNEL_RECORDS])) {
        close_channel(program, CHANNEL_RECORDS);
        return;
    }

    RunSummary *summary = program->summary;
    switch (packet.kind) {
    case RECORD_PROGRESS: take_progress(program, &packet); break;
    case RECORD_LAUNCH: take_launch(program, &packet); break;
    case RECORD_NOTE: take_note(program, &packet); break;
    case RECORD_STOP: take_stop(summary, &packet); break;
    case RECORD_CAPTURE: take_capture(summary, &packet); break;
    case RECORD_CRASH: PACKET_TAKE(&packet, summary->crash); break;
    case RECORD_SITE: take_site(summary, &packet); break;
    case RECORD_ACTIVITY: take_activity(summary, &packet); break;
    case RECORD_LEAKS: PACKET_TAKE(&packet, summary->leaks); break;
    case RECORD_COPY: take_copy(summary, &packet); break;
    case RECORD_STAGE: take_stage(summary, &packet); break;
    default: break;
    }
    free(packet.bytes);
}

// Waits that long for a record or some output, and takes it. It returns false if nothing came.
static bool listen_for(RunningProgram *program, int milliseconds) {
    struct pollfd polled[CHANNEL_COUNT];
    bool is_any_open = false;
    for (RunChannel channel = 0; channel < CHANNEL_COUNT; channel++) {
        polled[channel] = (struct pollfd){.fd = program->channels[channel], .events = POLLIN};
        if (is_open(program, channel))
            is_any_open = true;
    }
    if (!is_any_open || poll(polled, CHANNEL_COUNT, milliseconds) <= 0)
        return false;

    if (polled[CHANNEL_OUTPUT].revents)
        relay_output(program, CHANNEL_OUTPUT);
    if (polled[CHANNEL_ERRORS].revents)
        relay_output(program, CHANNEL_ERRORS);
    if (polled[CHANNEL_RECORDS].revents)
        receive_record(program);
    return true;
}

// Tells the listener which launch is running, and stops the run if the listener has given up.
static void tell_listener(const RunningProgram *program) {
    const ProgressRecord *progress = &program->progress;
    Text launch;
    const char *doing = NULL;
    if (progress->number) {
        launch = text_format("launch %s, %.200s", text_count((uint64_t)progress->number).s,
                             progress->kernel.s);
        doing = launch.s;
    }

    Listener listener = program->job->listener;
    if (!listener.tell(listener.self, doing, progress->done))
        error_set(&program->summary->stop, ERROR_CANCELLED, "interrupted");
}

// Listens until the run is over or must be stopped. It returns whether the first process has ended.
static bool follow(RunningProgram *program) {
    RunSummary *summary = program->summary;
    bool has_process_ended = false;
    double grace = HOST_GRACE_SECONDS;
    while (!summary->stop.code) {
        if (!listen_for(program, POLL_MILLISECONDS) && !has_process_ended)
            has_process_ended = process_has_ended(program->process, &summary->status);
        if (has_process_ended && !is_open(program, CHANNEL_RECORDS))
            break;

        double overtime = program->deadline > 0 ? clock_seconds() - program->deadline : 0;
        if (overtime > 0 && program->progress.number)
            grace = LAUNCH_GRACE_SECONDS;
        if (overtime > grace)
            error_set(&summary->stop, ERROR_TOO_SLOW, "the time of --timeout ran out");
        else
            tell_listener(program);
    }
    return has_process_ended;
}

// Takes what is still waiting in the channels: all the records, and a limited amount of output.
static void drain(RunningProgram *program) {
    double end = clock_seconds() + DRAINING_SECONDS;
    while (listen_for(program, 0))
        if (!is_open(program, CHANNEL_RECORDS) && clock_seconds() >= end)
            return;
}

// Decides whether the run ended by itself. If it did not, this kills all that it started.
static void finish(RunningProgram *program, bool has_process_ended) {
    // Ctrl-C reaches the program too, and may have ended it first. So the listener is asked again.
    program->progress.number = 0;
    tell_listener(program);

    RunSummary *summary = program->summary;
    summary->has_ended =
        has_process_ended && !is_open(program, CHANNEL_RECORDS) && !summary->stop.code;
    bool has_own_group = false; // it was started in our process group
    if (!has_process_ended)
        process_kill(program->process, has_own_group);
    if (!summary->has_ended)
        process_kill_marked(program->mark.s);
    drain(program);
}

// Opens the channel for records, and sends the configuration into it. It returns the descriptor for
// the program to inherit, or 0 if there is none.
static int open_socket(RunningProgram *program) {
    const RunJob *job = program->job;
    int ends[2];
    if (!job->is_simulated || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return 0;
    program->channels[CHANNEL_RECORDS] = ends[0];

    RuntimeConfig config = job->config;
    memcpy(config.folder, job->build->folder.s, sizeof config.folder);
    memcpy(config.module_counts, job->build->module_counts, sizeof config.module_counts);
    config.deadline = program->deadline;

    Packet packet = {.kind = RECORD_CONFIG};
    PACKET_PUT(&packet, config);
    packet_send(&packet, ends[0]);
    free(packet.bytes);
    return ends[1];
}

// Returns a descriptor for the program to print to, or 0 for our own. The channel is opened only if
// the output is to be kept.
static int open_output(RunningProgram *program, RunChannel channel) {
    int ends[2];
    if (program->job->keeps_output && pipe2(ends, O_CLOEXEC) == 0) {
        program->channels[channel] = ends[0];
        return ends[1];
    }
    return program->job->is_quiet ? open("/dev/null", O_WRONLY | O_CLOEXEC) : 0;
}

// Returns the program's argv[0]: its first source without the ending, as if it had been compiled
// beside that.
static Path program_name(const ProgramArgs *args) {
    const char *source = args->sources.items[0];
    if (program_is_built(source))
        return path_format("%s", source);
    return path_format("%.*s", (int)(strrchr(source, '.') - source), source);
}

// Starts the program's process. `far_ends` has the program's own end of each channel, or 0.
static void start_process(RunningProgram *program, const int far_ends[CHANNEL_COUNT]) {
    const RunJob *job = program->job;
    Path name = program_name(job->args);
    Words command = {0};
    WORDS_ADD(&command, name.s);
    for (int i = 0; i < job->args->arguments.count; i++)
        WORDS_ADD(&command, job->args->arguments.items[i]);

    Path executable = records_image_path(job->build->folder.s, 0);
    Arena arena = {0};
    PreloadVariables preload = preload_variables(&job->build->folder, &arena);
    Text socket_variable = text_format(RECORDS_SOCKET "=%d", far_ends[CHANNEL_RECORDS]);
    ProcessPlan plan = {
        .words = &command,
        .path = executable.s,
        .input = job->input,
        .output = job->output ? job->output : far_ends[CHANNEL_OUTPUT],
        .errors = far_ends[CHANNEL_ERRORS],
        .socket = far_ends[CHANNEL_RECORDS],
        .variables = {job->is_simulated ? socket_variable.s : job->variable, program->mark.s,
                      preload.libraries, preload.search_path},
        .folder = job->folder,
    };
    program->process = process_start(&plan);
    if (!program->process)
        error_set(&program->summary->stop, ERROR_UNSUPPORTED, "cannot start '%.300s': %s",
                  executable.s, strerror(errno));
    free(command.items);
    arena_free(&arena);
}

// Opens the channels and starts the program. It returns whether that could be started.
static bool start(RunningProgram *program) {
    int far_ends[CHANNEL_COUNT];
    far_ends[CHANNEL_RECORDS] = open_socket(program);
    far_ends[CHANNEL_OUTPUT] = open_output(program, CHANNEL_OUTPUT);
    far_ends[CHANNEL_ERRORS] = open_output(program, CHANNEL_ERRORS);
    start_process(program, far_ends);

    // A channel would never close while we held the program's end of it too.
    for (RunChannel channel = 0; channel < CHANNEL_COUNT; channel++)
        if (far_ends[channel] > 0)
            close(far_ends[channel]);
    return program->process != 0;
}

// Marks the copies to the host that a harness made, and not the code that it tests. This waits for
// the end of the run, so that the lines of all the sites can be looked up at once.
static void attribute_copies(RunSummary *summary) {
    Packet attributed = {0};
    HostCopy copy;
    while (host_copy_unpack(&summary->copies, &copy)) {
        if (copy.bytes) {
            FindingLocation location = locator_identified(&summary->locator, copy.site);
            copy.harness_line = harness_has_path(location.path) ? location.line : 0;
        }
        host_copy_pack(&attributed, copy);
    }
    free(summary->copies.bytes);
    summary->copies = attributed;
}

void program_run(const RunJob *job, RunSummary *summary) {
    *summary = (RunSummary){
        .locator = {.args = job->args, .folder = job->build->folder},
        .ignores_comments = job->ignores_comments,
    };
    RunningProgram program = {
        .job = job,
        .summary = summary,
        .mark = text_format("WARPGLASS_RUN=%d-%.9f", (int)getpid(), clock_seconds()),
        .deadline = job->seconds > 0 ? clock_seconds() + job->seconds : 0,
        .channels = {CLOSED, CLOSED, CLOSED},
    };

    summary->has_started = start(&program);
    if (summary->has_started) {
        bool has_process_ended = follow(&program);
        finish(&program, has_process_ended);
    }

    for (RunChannel channel = 0; channel < CHANNEL_COUNT; channel++)
        close_channel(&program, channel);
    summary_add_crash(summary);
    attribute_copies(summary);
}
