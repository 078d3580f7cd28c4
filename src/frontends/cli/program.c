// warpglass run and warpglass check: a user's own program.
#include "programs/report/program.h"
#include "base/output.h"
#include "course/assignments/case_jobs.h"
#include "device/gpu.h"
#include "frontends/cli/commands.h"
#include "frontends/cli/progress.h"
#include "frontends/web/page.h"
#include "frontends/web/program.h"
#include "programs/report/json.h"
#include "programs/toolchain/capturing.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>

typedef struct {
    int generation; // 0 for the simulator
    Text variable;
} Gpu;

// The program sees the chosen GPU as its first.
static Text only_visible(int number) {
    const char *visible = getenv("CUDA_VISIBLE_DEVICES");
    for (int i = 0; visible && i < number; i++)
        visible += strcspn(visible, ",") + (strchr(visible, ',') != NULL);
    return visible ? text_format("CUDA_VISIBLE_DEVICES=%.*s", (int)strcspn(visible, ","), visible)
                   : text_format("CUDA_VISIBLE_DEVICES=%d", number);
}

// --profile and --sample are the simulator's, so they choose it.
static bool choose_gpu(const Request *request, Gpu *gpu, Error *error) {
    bool needs_simulator = request->program.sample || request->has_profile ||
                           program_is_built(request->program.args->sources.items[0]);
    if (needs_simulator && request->device.kind == DEVICE_GPU)
        return error_set(
            error, ERROR_NOT_APPLICABLE,
            "--sample, --profile and built programs are for the simulator, not --device gpu");
    Devices devices;
    if (!devices_open(&devices,
                      needs_simulator ? (DeviceChoice){.kind = DEVICE_SIM} : request->device, -1,
                      error))
        return false;
    if (devices.gpu)
        *gpu = (Gpu){
            .generation = 10 * gpu_info_of(devices.gpu)->major + gpu_info_of(devices.gpu)->minor,
            .variable = request->device.is_numbered || devices.gpu_number
                            ? only_visible(devices.gpu_number)
                            : text_format("%s", ""),
        };
    devices_close(&devices);
    return true;
}

// One run of the request's program. Its summary also records a failure to compile.
typedef struct {
    Progress progress;
    ProgramJobs jobs;
    Build build;
    RunSummary summary;
    Expected expected; // of an assignment, if the run is for a page
} ProgramRun;

static void tell_of_case(const ProgramJobs *jobs) {
    fprintf(stderr,
            "warpglass: note: this runs case %d of %s. To compare its outputs, use warpglass "
            "grade.\n",
            (int)(jobs->chosen - jobs->assignment.cases.items) + 1, jobs->assignment.name);
}

// The caller ends the run.
static void build_and_run(const Request *request, RunJob how, Gpu gpu, ProgramRun *run) {
    *run = (ProgramRun){.progress = progress_start(),
                        .summary = {.locator = {.args = request->program.args}}};
    ProgramJobs *jobs = &run->jobs;
    Error *stop = &run->summary.stop;
    bool fine = jobs_open(jobs, &request->program, progress_listener(&run->progress), stop);
    jobs->building.is_simulated = !gpu.generation;
    jobs->building.generation = gpu.generation ? gpu.generation : jobs->building.generation;
    if (fine && jobs->chosen && !how.is_quiet)
        tell_of_case(jobs);
    if (fine && build_program(&jobs->building, &run->build, stop) &&
        (!how.keeps_output || jobs_find_expected(jobs, &run->expected, stop))) {
        RunJob job = jobs->running;
        job.build = &run->build;
        job.is_simulated = jobs->building.is_simulated;
        job.config.checks = how.config.checks;
        job.config.forecasts = request->wants_model;
        job.config.captures_for_page = job.keeps_output = how.keeps_output;
        job.config.reports_copies &= how.keeps_output;
        job.is_quiet = how.is_quiet;
        job.input = job.input ? job.input : how.input;
        job.seconds = request->timeout;
        job.variable = *gpu.variable.s ? gpu.variable.s : NULL;
        program_run(&job, &run->summary);
    }
    progress_end(&run->progress);
    for (int i = 0; i < run->build.files.count; i++)
        files_note(request->context.files, run->build.files.items[i]);
}

static void end_run(ProgramRun *run) {
    summary_free(&run->summary);
    host_copies_free(&run->expected.copies);
    build_free(&run->build);
    jobs_close(&run->jobs);
}

bool command_run(const Request *request, Error *error) {
    Gpu gpu = {0};
    if (!choose_gpu(request, &gpu, error))
        return false;
    ProgramRun run;
    build_and_run(request, (RunJob){0}, gpu, &run);
    const RunSummary *summary = &run.summary;
    program_print_findings(stderr, summary);
    *error = summary->stop;
    if (summary->has_ended && summary->status) {
        error_set(error, ERROR_FAULT, "%s",
                  WIFEXITED(summary->status) || WTERMSIG(summary->status) == SIGPIPE
                      ? ""
                      : summary_run_error(summary).s);
        error->status = WIFEXITED(summary->status) ? WEXITSTATUS(summary->status)
                                                   : 128 + WTERMSIG(summary->status);
    }
    end_run(&run);
    return !error->code;
}

static bool write_files(const Request *request, RunSummary *summary, Limits limits, Error *error) {
    TestSuite suite = program_test_suite(summary, limits);
    bool fine = (!request->report ||
                 report_write_json(request->report, program_json(summary, limits), error)) &&
                (!request->junit || suite_write_junit(request->junit, &suite, error));
    free(suite.list.items);
    return fine;
}

// Prints the results, and returns the command's error. Errors that were found decide the exit
// status, even if the run then had to be stopped.
static Error sum_up(RunSummary *summary, Limits limits) {
    program_print_findings(stderr, summary);
    if (*program_leak_note(summary).s)
        fprintf(stderr, "%s\n", program_leak_note(summary).s);
    program_print_table(stderr, summary);
    program_print_forecasts(stderr, summary);
    for (int of_conflicts = 0; of_conflicts < 2; of_conflicts++)
        if (*program_broken_limit(summary, limits, of_conflicts).s)
            fprintf(stderr, "%s\n", program_broken_limit(summary, limits, of_conflicts).s);
    Error outcome = summary->stop;
    if (*summary_run_error(summary).s)
        error_set(&outcome, ERROR_FAULT, "%s", summary_run_error(summary).s);
    if (summary->has_ended || summary->launch_count)
        fprintf(stderr, "warpglass: %s\n", program_verdict(summary, limits).s);
    if (program_has_failed(summary, limits) && outcome.code != ERROR_CANCELLED)
        outcome.code = ERROR_FAULT;
    return outcome;
}

bool command_check(const Request *request, Error *error) {
    if (request->device.kind == DEVICE_GPU)
        return error_set(error, ERROR_NOT_APPLICABLE,
                         "check runs in the simulator: leave --device out");
    if ((request->report && !output_check(request->report, error)) ||
        (request->junit && !output_check(request->junit, error)) ||
        (request->html && !page_check(request->html, error)))
        return false;
    signal(SIGPIPE, SIG_IGN); // the reports are written even if nobody reads the messages
    Limits limits = {.sectors = request->most_sectors,
                     .conflicts = request->most_conflicts,
                     .is_strict = request->is_strict};
    RunJob how = {.config.checks = true,
                  .keeps_output = request->html,
                  .input = request->watches ? program_repeatable_input() : NULL};
    ProgramRun run;
    build_and_run(request, how, (Gpu){0}, &run);
    *error = sum_up(&run.summary, limits);
    write_files(request, &run.summary, limits, error);
    if (request->html)
        page_write_program(request, request->html, NULL, &run.build, &run.expected, &run.summary,
                           error);
    end_run(&run);
    return !error->code;
}

// The program has run once already, for the launch on show, and its output was printed then.
bool write_program_page(const Request *request, const char *start, Error *error) {
    RunJob how = {.config.checks = true,
                  .keeps_output = true,
                  .is_quiet = true,
                  .input = program_repeatable_input()};
    ProgramRun run;
    build_and_run(request, how, (Gpu){0}, &run);
    *error = run.summary.stop;
    bool fine = error->code != ERROR_CANCELLED &&
                page_write_program(request, request->output, start, &run.build, &run.expected,
                                   &run.summary, error);
    end_run(&run);
    return fine;
}
