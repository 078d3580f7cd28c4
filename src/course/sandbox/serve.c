// The process in which a *trial* takes place: it compiles one submission, runs it on each case, and
// writes out what happened. The submission cannot inspect it. Under bubblewrap it is process 1,
// which the submission cannot signal either; elsewhere it first confines itself. All that reads a
// path or a binary of the submission's is done in here, and under the *watchdog*, a thread that
// kills the submission if it takes too much time or memory. That includes the reports, since they
// quote sources and look up lines.
//
// A failure is either the submission's own doing, which costs it points, or the trial's *fault*,
// after which it gets no marks at all. The process serves one trial and ends, so little is freed.
#include "course/sandbox/trial.h"

#include "base/input.h"
#include "base/output.h"
#include "course/sandbox/usage.h"
#include "course/sandbox/watchdog.h"
#include "programs/capture/stored.h"
#include "programs/report/program.h"
#include "programs/toolchain/capturing.h"
#include "programs/toolchain/jobs.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#define COMPILING_BYTES ((uint64_t)4 << 30)
#define RUNNING_BYTES ((uint64_t)2 << 30)
#define REPORTING_BYTES ((uint64_t)4 << 30)

enum {
    COMPILING_SECONDS = 120,
    REPORTING_SECONDS = 60,
    MOST_LOG_BYTES = 1 << 15,
    MOST_CAPTURE_BYTES = 8 << 20, // of all the cases together
    // A block gets this many steps for each second of its case. So one that loops for ever runs out
    // of steps before the time is up, and the student is told its line.
    STEPS_PER_SECOND = 2000000,
};

typedef struct {
    TrialJob job;
    Trial trial;
    Path work; // the folder that has the submission's files, and in which it runs
    Watchdog *watchdog;
    Build build;
    size_t capture_bytes; // of all the launches that have been captured so far
    Arena arena;
} TrialServer;

static void drop_note(void *self, const char *text) {
    (void)self;
    (void)text;
}

static const Listener silent = {.tell = listener_always_go_on, .note = drop_note};

// Writes files into the folder in which the submission runs.
static bool write_files(TrialServer *server, const Bundle *bundle) {
    for (int i = 0; i < bundle->files.count; i++) {
        const Embedded *file = &bundle->files.items[i];
        Path path = path_format("%s/%s", server->work.s, file->name);
        output_make_folders(path.s);
        if (!output_write_file(path.s, file, &server->trial.fault))
            return false;
    }
    return true;
}

// In a sandbox, files take memory. So this adds the trial's folder to what the allowance covers.
static void arm_watchdog(TrialServer *server, Allowance allowance) {
    if (usage_is_sandboxed())
        allowance.folder = server->job.folder;
    allowance.share = server->job.memory;
    watchdog_arm(server->watchdog, allowance);
}

// Says whether an error is the submission's own doing: a faulty kernel, bad input, or slowness. Any
// other error says nothing of its worth.
static bool is_own_doing(const Error *error) {
    enum { STATUS_FAULTY_KERNEL = 1, STATUS_BAD_INPUT = 2 };
    int status = error_exit_status(error);
    return status == STATUS_FAULTY_KERNEL || status == STATUS_BAD_INPUT ||
           error->code == ERROR_TOO_SLOW;
}

// Returns the start of the compiler's messages. They name files by whole paths that mean nothing
// outside the trial, so the folder is taken off those.
static const char *log_for_student(TrialServer *server) {
    const char *log = server->build.log ? server->build.log : "";
    Path folder = path_format("%s/", server->work.s);
    size_t folder_length = strlen(folder.s);

    char *shown = arena_alloc(&server->arena, MOST_LOG_BYTES + 1);
    size_t length = 0;
    while (*log && length < MOST_LOG_BYTES) {
        if (strncmp(log, folder.s, folder_length) == 0)
            log += folder_length;
        else
            shown[length++] = *log++;
    }
    return shown;
}

// Gives the trial a *refusal*, which earns no points, if the submission is to blame for a failed
// build, and else a fault.
static void record_build_error(Trial *trial, const Error *error) {
    if (error->code == ERROR_COMPILE)
        trial->refusal = text_format("It does not compile.");
    else if (is_own_doing(error))
        trial->refusal = text_format("It cannot be compiled: %s.", error->message);
    else
        trial->fault = *error;
}

static bool build_submission(TrialServer *server) {
    TrialJob *job = &server->job;
    WORDS_ADD(&job->flags, "-I", server->work.s);
    ProgramArgs args;
    ProgramSpec spec = trial_spec(job->assignment, &job->sources, 0, &args);
    args.flags = job->flags;
    BuildJob building = spec_build_job(&spec, silent);
    building.nvcc = job->nvcc;
    building.harness = job->harness;
    building.memory = MIN(job->memory, COMPILING_BYTES);

    Error error = {0};
    arm_watchdog(server, (Allowance){.seconds = COMPILING_SECONDS, .bytes = COMPILING_BYTES});
    bool is_built = build_program(&building, &server->build, &error);
    Text broken_limit = watchdog_disarm(server->watchdog, &server->trial.fault);

    Trial *trial = &server->trial;
    trial->log = log_for_student(server);
    if (*broken_limit.s) {
        trial->refusal = text_format("The compiler was stopped, because it %s.", broken_limit.s);
        return false;
    }
    if (!is_built)
        record_build_error(trial, &error);
    return is_built;
}

// Says whether a run went wrong for a reason that is not the submission's. The watchdog has killed
// nothing, so a SIGKILL is taken to come from a machine that is out of memory.
static bool is_fault_of_machine(const RunSummary *summary) {
    if (!summary->has_ended)
        return !is_own_doing(&summary->stop);
    return WIFSIGNALED(summary->status) && WTERMSIG(summary->status) == SIGKILL;
}

// Records why a run did not end well, if it did not. `broken_limit` is from the watchdog.
static void record_ending(Trial *trial, CaseRun *run, const RunSummary *summary,
                          const char *broken_limit) {
    if (*broken_limit) {
        run->stop_reason = text_format("It was stopped, because it %s.", broken_limit);
        return;
    }

    Text reason = summary_stop_reason(summary);
    if (is_fault_of_machine(summary))
        error_set(&trial->fault, summary->has_ended ? ERROR_NO_MEMORY : ERROR_UNSUPPORTED, "%s",
                  reason.s);
    if (*reason.s)
        run->stop_reason = text_format("It did not end well: %s.", reason.s);
}

// Drops the findings of outputs that were never written. Where the copies to the host are compared
// with the reference's, the comparison says the same, and says it better.
static void drop_unwritten_outputs(RunSummary *summary) {
    for (int i = 0; i < summary->records.count; i++) {
        Findings *findings = &summary->records.items[i].inspection.findings;
        if (findings->count == 1 && findings->items[0].kind == FINDING_UNWRITTEN_OUTPUT)
            findings->count = 0;
    }
}

// Notes a finding as a CaseRun's first, unless that has one. Warnings count only if it has no
// error.
static void note_if_first(void *self, const LaunchRecord *record, const Finding *finding) {
    (void)record;
    CaseRun *run = self;
    if (!*run->first_finding.s && (finding_is_error(finding) || !run->errors))
        run->first_finding = text_format("%s at %.300s:%d", finding_kind_name(finding->kind),
                                         finding->location.path, finding->location.line);
}

static void record_findings(CaseRun *run, const RunSummary *summary) {
    bool of_errors = true;
    run->errors = summary_count_findings(summary, of_errors);
    run->warnings = summary_count_findings(summary, !of_errors);
    program_list_findings(summary, note_if_first, run);

    char *findings;
    size_t size;
    FILE *stream = open_memstream(&findings, &size);
    program_print_findings(stream, summary);
    fclose(stream);
    run->findings = findings;
}

static void record_counts(CaseRun *run, RunSummary *summary) {
    run->launches = summary->launch_count;
    for (int i = 0; i < summary->groups.count; i++)
        counts_add(&run->counts, &summary->groups.items[i].counts);

    char *table;
    size_t size;
    FILE *stream = open_memstream(&table, &size);
    program_print_table(stream, summary);
    fclose(stream);
    run->table = table;
}

// Stores a run's captures in the trial, unless those of all the cases have grown too large. A
// *capture* is a launch with its code and memory, for the page of feedback to show.
static void record_captures(TrialServer *server, CaseRun *run, const ProgramSpec *spec,
                            RunSummary *summary) {
    for (int i = 0; i < summary->captures.count; i++)
        server->capture_bytes += summary->captures.items[i].size;
    if (server->capture_bytes > MOST_CAPTURE_BYTES)
        return;

    // The expected outputs are secret, so the grader adds those later.
    Expected nothing_expected = {0};
    CaptureCache captures = {0};
    program_take_captures(spec, &server->build, &nothing_expected, summary, &captures);
    for (int i = 0; i < captures.list.count; i++) {
        Capture *capture = captures.list.items[i];
        stored_add(&server->trial.captures, capture);
        if (capture->record.number == 1)
            run->is_captured = true;
    }
    capture_cache_free(&captures);
}

// Returns a copy of some bytes that lasts as long as the server.
static Embedded keep_bytes(TrialServer *server, const void *bytes, size_t size) {
    const char *copy = size ? arena_copy(&server->arena, bytes, size) : "";
    return (Embedded){.bytes = copy, .end = copy + size};
}

// `output` is the file that took the run's standard output. That of a run which did not end well is
// not compared with anything, so only its start is kept.
static void record_outputs(TrialServer *server, CaseRun *run, const RunSummary *summary,
                           int output) {
    size_t most = *run->stop_reason.s ? SUMMARY_MOST_OUTPUT_BYTES : MOST_PRINTED_BYTES;
    Packet printed = input_read_open(output, most);
    run->printed = keep_bytes(server, printed.bytes, printed.size);
    free(printed.bytes);

    run->messages = keep_bytes(server, summary->output.items, (size_t)summary->output.count);
    run->copies = keep_bytes(server, summary->copies.bytes, summary->copies.size);
}

// Returns the job of a checked run of one case. The caller fills in its input and its output.
static RunJob case_run_job(const TrialServer *server, const TrialCase *given,
                           const ProgramSpec *spec, const ProgramArgs *args) {
    RunJob running = spec_run_job(spec, &server->build, silent);
    running.args = args;
    running.is_quiet = true;
    running.keeps_output = true;
    running.ignores_comments = true; // a student can't excuse their own findings

    running.config.checks = true;
    running.config.captures_for_page = server->job.captures && !given->is_hidden;
    running.config.reports_copies = server->job.compares_copies;
    running.config.step_budget = (uint64_t)(given->seconds * STEPS_PER_SECOND);
    running.config.is_budget_fixed = true;
    return running;
}

// Fills in a CaseRun from the summary of its run, under the watchdog.
static void record_run(TrialServer *server, CaseRun *run, const ProgramSpec *spec,
                       RunSummary *summary, int output) {
    arm_watchdog(server, (Allowance){.seconds = REPORTING_SECONDS, .bytes = REPORTING_BYTES});
    if (server->job.compares_copies)
        drop_unwritten_outputs(summary);
    record_findings(run, summary);
    record_counts(run, summary);
    record_captures(server, run, spec, summary);
    record_outputs(server, run, summary, output);
    watchdog_disarm(server->watchdog, &server->trial.fault);
}

// Runs the case of this index, and records what happened. It returns false after a fault.
static bool run_case(TrialServer *server, int index) {
    const TrialJob *job = &server->job;
    const TrialCase *given = &job->cases.items[index];
    Path input = path_format("%s/input", job->folder);
    if (!write_files(server, &given->files) ||
        !output_write_file(input.s, &given->input, &server->trial.fault))
        return false;

    // The spec names the captures, and has the case's number in place of its arguments.
    ProgramArgs args_of_spec;
    ProgramSpec spec = trial_spec(job->assignment, &job->sources, index, &args_of_spec);
    ProgramArgs args = {.sources = job->sources, .arguments = given->arguments};
    RunJob running = case_run_job(server, given, &spec, &args);
    running.input = input.s;
    running.output = memfd_create("output", MFD_CLOEXEC);

    Allowance allowance = {
        .seconds = given->seconds,
        .bytes = RUNNING_BYTES,
        .output = running.output,
    };
    RunSummary summary;
    arm_watchdog(server, allowance);
    program_run(&running, &summary);
    Text broken_limit = watchdog_disarm(server->watchdog, &server->trial.fault);

    CaseRun *run = &server->trial.runs.items[index];
    record_ending(&server->trial, run, &summary, broken_limit.s);
    record_run(server, run, &spec, &summary, running.output);
    close(running.output);
    summary_free(&summary);
    return !server->trial.fault.code;
}

// Runs the cases that are hidden, or else those that are not. It returns false after a fault.
static bool run_cases(TrialServer *server, bool hidden) {
    for (int i = 0; i < server->job.cases.count; i++)
        if (server->job.cases.items[i].is_hidden == hidden && !run_case(server, i))
            return false;
    return true;
}

// If the machine runs out of memory, Linux should kill a trial, and not the grader.
static void volunteer_for_oom_killer(void) {
    FILE *score = fopen("/proc/self/oom_score_adj", "we");
    if (!score)
        return;
    fputs("1000", score); // the highest that there is
    fclose(score);
}

// Confines this process, guards it against the submission, and keeps what both write inside the
// job's folder.
static bool prepare_process(const TrialJob *job, Error *error) {
    volunteer_for_oom_killer();
    setsid(); // without bubblewrap, the watchdog goes by our session
    if (!confinement_enter(&job->confinement, job->folder, error))
        return false;

    // A change of user would undo the first two of these, so they come after it.
    prctl(PR_SET_DUMPABLE, 0);        // the submission can't read our memory, or trace us
    prctl(PR_SET_PDEATHSIG, SIGKILL); // we die if the grader does
    prctl(PR_SET_CHILD_SUBREAPER, 1); // orphans become our children
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});

    setenv("XDG_CACHE_HOME", job->folder, true);
    setenv("TMPDIR", job->folder, true);
    return true;
}

// Finds out, for a *probe*, whether a trial could work here and which secrets it could read.
static void look_around(const TrialJob *job, Trial *trial) {
    trial->exposed = confinement_find_exposed(&job->confinement);
    const char *needed[] = {job->nvcc, job->folder};
    for (int i = 0; i < COUNT_OF(needed); i++)
        if (access(needed[i], R_OK | X_OK) != 0)
            error_set(&trial->fault, ERROR_UNSUPPORTED, "cannot use '%.300s': %s", needed[i],
                      strerror(errno));
}

// Writes the submission's files into a folder of their own, and makes that the current one.
static bool unpack_submission(TrialServer *server) {
    server->work = path_format("%s/submission", server->job.folder);
    if (!write_files(server, &server->job.files))
        return false;
    if (chdir(server->work.s) != 0)
        return error_set(&server->trial.fault, ERROR_WRITE, "cannot work in '%.300s': %s",
                         server->work.s, strerror(errno));
    return true;
}

// Fills in the server's trial. If that ends early, it has a fault or a refusal that says why.
static void hold_trial(TrialServer *server) {
    for (int i = 0; i < server->job.cases.count; i++)
        ARRAY_PUSH(&server->trial.runs);

    if (!prepare_process(&server->job, &server->trial.fault))
        return;
    if (server->job.is_probe) {
        look_around(&server->job, &server->trial);
        return;
    }

    server->watchdog = watchdog_open(&server->trial.fault);
    if (!server->watchdog || !unpack_submission(server) || !build_submission(server))
        return;

    // Hidden cases come last, so that what a submission learns in one cannot reach its feedback.
    if (run_cases(server, false))
        run_cases(server, true);
}

// Unpacks a job from standard input, holds its trial, and packs the result to standard output.
bool trial_serve(void) {
    TrialServer server = {0};
    Packet job = input_read_open(STDIN_FILENO, SIZE_MAX);
    Transfer taking = {.packet = &job, .is_taking = true};
    trial_job_transfer(&taking, &server.job);
    if (taking.is_cut_short || !server.job.folder)
        return false;

    hold_trial(&server);

    Packet result = {0};
    trial_transfer(&(Transfer){.packet = &result}, &server.trial);
    return fwrite(result.bytes, 1, result.size, stdout) == result.size && fflush(stdout) == 0;
}
