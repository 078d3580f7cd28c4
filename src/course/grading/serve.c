// The process in which a trial takes place. In a sandbox it is process 1, which the submission can
// neither signal nor inspect.
#include "course/grading/trial.h"

#include "base/input.h"
#include "base/output.h"
#include "course/grading/watchdog.h"
#include "programs/capture/stored.h"
#include "programs/report/program.h"
#include "programs/toolchain/capturing.h"
#include "programs/toolchain/jobs.h"

#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define COMPILING_BYTES ((uint64_t)4 << 30)
#define RUNNING_BYTES ((uint64_t)2 << 30)
enum { COMPILING_SECONDS = 120, REPORTING_SECONDS = 60 };
enum { MOST_LOG_BYTES = 1 << 15, MOST_CAPTURE_BYTES = 8 << 20 };
// A block that loops for ever runs out of steps, which names its line, before the time is up.
enum { STEPS_A_SECOND = 2000000 };

typedef struct {
    TrialJob job;
    Trial trial;
    Path work;
    Watchdog *watchdog;
    Build build;
    size_t capture_bytes;
    Arena arena;
} Server;

static bool goes_on(void *self, const char *doing, double done) {
    (void)self, (void)doing, (void)done;
    return true;
}

static void drop_note(void *self, const char *text) {
    (void)self, (void)text;
}

static const Listener silent = {.tell = goes_on, .note = drop_note};

static bool write_files(Server *server, const Archive *files) {
    bool fine = true;
    for (int i = 0; fine && i < files->files.count; i++) {
        Path path = path_format("%s/%s", server->work.s, files->files.items[i].name);
        output_make_folders(path.s);
        fine = output_write_file(path.s, &files->files.items[i], &server->trial.fault);
    }
    return fine;
}

static void arm(Server *server, double seconds, uint64_t bytes, int output) {
    watchdog_arm(server->watchdog,
                 (Allowance){.seconds = seconds,
                             .bytes = bytes,
                             .output = output,
                             .folder = getpid() == 1 ? server->job.folder : NULL});
}

// Whether an error is the submission's own doing. Any other says nothing of its worth.
static bool is_earned(const Error *error) {
    return error_exit_status(error) == 1 || error_exit_status(error) == 2 ||
           error->code == ERROR_TOO_SLOW;
}

// The compiler names files by their whole paths, which mean nothing outside.
static char *without_folder(const Server *server, const char *text) {
    char *kept = memory_alloc(MOST_LOG_BYTES + 1, 1);
    char *end = kept;
    for (size_t length = strlen(server->work.s); *text && end < kept + MOST_LOG_BYTES;)
        if (strncmp(text, server->work.s, length) == 0 && text[length] == '/')
            text += length + 1;
        else
            *end++ = *text++;
    return kept;
}

static bool build(Server *server) {
    const TrialJob *job = &server->job;
    ProgramArgs args;
    ProgramSpec spec = trial_spec(job->assignment, &job->sources, 0, &args);
    args.flags = job->flags;
    WORDS_ADD(&args.flags, "-I", server->work.s);
    BuildJob building = spec_build_job(&spec, silent);
    building.nvcc = job->nvcc;
    building.harness = job->harness;
    Error error = {0};
    arm(server, COMPILING_SECONDS, COMPILING_BYTES, 0);
    bool is_built = build_program(&building, &server->build, &error);
    Text passed = watchdog_disarm(server->watchdog);
    server->trial.log = without_folder(server, server->build.log ? server->build.log : "");
    if (*passed.s)
        server->trial.refusal = text_format("The compiler was stopped, because it %s.", passed.s);
    else if (error.code == ERROR_COMPILE && !is_built)
        server->trial.refusal = text_format("It does not compile.");
    else if (!is_built && is_earned(&error))
        server->trial.refusal = text_format("It cannot be compiled: %s.", error.message);
    else if (!is_built)
        server->trial.fault = error;
    return is_built && !*passed.s;
}

static Text stop_reason(Server *server, const RunSummary *summary, Text passed) {
    if (*passed.s)
        return text_format("It was stopped, because it %s.", passed.s);
    Text reason = summary_stop_reason(summary);
    if (summary->has_ended ? WIFSIGNALED(summary->status) && WTERMSIG(summary->status) == SIGKILL
                           : !is_earned(&summary->stop))
        error_set(&server->trial.fault, ERROR_UNSUPPORTED, "%s", reason.s);
    const char *advice = strstr(reason.s, ". If it is only long");
    return *reason.s
               ? text_format("It did not end well: %.*s.",
                             (int)(advice ? advice - reason.s : (int)strlen(reason.s)), reason.s)
               : reason;
}

// The comparison of the outputs says the same, and better.
static void drop_unwritten_outputs(RunSummary *summary) {
    for (int i = 0; i < summary->records.count; i++) {
        Findings *findings = &summary->records.items[i].inspection.findings;
        if (findings->count == 1 && findings->items->kind == FINDING_UNWRITTEN_OUTPUT)
            findings->count = 0;
    }
}

static void note_finding(void *self, const LaunchRecord *record, const Finding *finding) {
    (void)record;
    CaseRun *run = self;
    if (!*run->first_finding.s && (finding_is_error(finding) || !run->errors))
        run->first_finding = text_format("%s at %.300s:%d", finding_kind_name(finding->kind),
                                         finding->location.path, finding->location.line);
}

static void describe(CaseRun *run, RunSummary *summary) {
    run->errors = summary_count_findings(summary, true);
    run->warnings = summary_count_findings(summary, false);
    program_list_findings(summary, note_finding, run);
    size_t size;
    FILE *stream = open_memstream((char **)&run->findings, &size);
    program_print_findings(stream, summary);
    fclose(stream);
    stream = open_memstream((char **)&run->table, &size);
    program_print_table(stream, summary);
    fclose(stream);
    for (int i = 0; i < summary->groups.count; i++)
        counts_add(&run->counts, &summary->groups.items[i].counts);
    run->launches = summary->launch_count;
}

static Embedded kept(Server *server, const void *bytes, size_t size) {
    const char *copy = size ? arena_copy(&server->arena, bytes, size) : "";
    return (Embedded){.bytes = copy, .end = copy + size};
}

static void keep_captures(Server *server, const ProgramSpec *spec, RunSummary *summary,
                          CaseRun *run) {
    for (int i = 0; i < summary->captures.count; i++)
        server->capture_bytes += summary->captures.items[i].size;
    CaptureCache captures = {0};
    if (server->capture_bytes <= MOST_CAPTURE_BYTES)
        program_take_captures(spec, &server->build, &(Expected){0}, summary, &captures);
    for (int i = 0; i < captures.list.count; i++) {
        stored_add(&server->trial.captures, captures.list.items[i]);
        run->is_captured |= captures.list.items[i]->record.number == 1;
    }
    capture_cache_free(&captures);
}

static bool run_case(Server *server, int index) {
    const TrialJob *job = &server->job;
    const TrialCase *given = &job->cases.items[index];
    CaseRun *run = &server->trial.runs.items[index];
    Path input = path_format("%s/input", job->folder);
    if (!write_files(server, &given->files) ||
        !output_write_file(input.s, &given->input, &server->trial.fault))
        return false;
    ProgramArgs shown;
    ProgramArgs args = {.sources = job->sources, .arguments = given->arguments};
    ProgramSpec spec = trial_spec(job->assignment, &job->sources, index, &shown);
    RunJob running = spec_run_job(&spec, &server->build, silent);
    running.args = &args;
    running.input = input.s;
    running.config.checks = running.keeps_output = running.is_quiet = true;
    running.ignores_comments = true;
    running.config.captures_for_page = job->captures && !given->is_hidden;
    running.config.reports_copies = job->compares_copies;
    running.config.step_budget = (uint64_t)(given->seconds * STEPS_A_SECOND);
    running.output = memfd_create("output", MFD_CLOEXEC);
    RunSummary summary;
    arm(server, given->seconds, RUNNING_BYTES, running.output);
    program_run(&running, &summary);
    run->stop_reason = stop_reason(server, &summary, watchdog_disarm(server->watchdog));

    arm(server, REPORTING_SECONDS, COMPILING_BYTES, 0);
    if (job->compares_copies)
        drop_unwritten_outputs(&summary);
    describe(run, &summary);
    keep_captures(server, &spec, &summary, run);
    Packet printed = input_read_open(running.output, *run->stop_reason.s ? SUMMARY_MOST_OUTPUT_BYTES
                                                                         : MOST_PRINTED_BYTES);
    close(running.output);
    run->printed = kept(server, printed.bytes, printed.size);
    run->messages = kept(server, summary.output.items, (size_t)summary.output.count);
    run->copies = kept(server, summary.copies.bytes, summary.copies.size);
    free(printed.bytes);
    summary_free(&summary);
    watchdog_disarm(server->watchdog);
    return !server->trial.fault.code;
}

// If the machine runs out of memory, Linux is to kill a trial, and not the grader.
static void settle_in(Server *server) {
    FILE *score = fopen("/proc/self/oom_score_adj", "we");
    if (score) {
        fputs("1000", score);
        fclose(score);
    }
    prctl(PR_SET_DUMPABLE, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    setsid();
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
    setenv("XDG_CACHE_HOME", server->job.folder, true);
    setenv("TMPDIR", server->job.folder, true);
    server->work = path_format("%s/submission", server->job.folder);
    server->watchdog = watchdog_open();
}

bool trial_serve(void) {
    Server server = {0};
    Packet job = input_read_open(STDIN_FILENO, SIZE_MAX);
    Packet result = {0};
    Transfer taking = {.packet = &job, .is_taking = true};
    trial_job_transfer(&taking, &server.job);
    if (taking.is_cut_short || !server.job.folder)
        return false;
    settle_in(&server);
    for (int i = 0; i < server.job.cases.count; i++)
        ARRAY_PUSH(&server.trial.runs);
    bool fine =
        write_files(&server, &server.job.files) && chdir(server.work.s) == 0 && build(&server);
    // Hidden cases come last, so that what a submission learns in one cannot reach its feedback.
    for (int is_hidden = 0; is_hidden < 2; is_hidden++)
        for (int i = 0; fine && i < server.job.cases.count; i++)
            if (server.job.cases.items[i].is_hidden == is_hidden)
                fine = run_case(&server, i);
    trial_transfer(&(Transfer){.packet = &result}, &server.trial);
    return fwrite(result.bytes, 1, result.size, stdout) == result.size && fflush(stdout) == 0;
}
