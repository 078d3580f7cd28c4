#include "course/assignments/case_jobs.h"

#include "base/input.h"

#include <stdlib.h>

static const char *exercise_of(const ProgramArgs *args) {
    char *source =
        program_is_cuda(args->sources.items[0]) ? input_read(args->sources.items[0], NULL) : NULL;
    const char *name = source ? assignment_named_in(source) : NULL;
    free(source);
    return name;
}

// The user's own flags and arguments come last, so they win.
static void add_case(ProgramJobs *jobs, const ProgramArgs *own) {
    const Assignment *assignment = &jobs->assignment;
    ProgramArgs *args = &jobs->args;
    const Words *from[] = {&own->sources, &assignment->flags, &own->flags, &jobs->chosen->arguments,
                           &own->arguments};
    Words *to[] = {&args->sources, &args->flags, &args->flags, &args->arguments, &args->arguments};
    for (int list = 0; list < COUNT_OF(from); list++)
        for (int i = 0; i < from[list]->count; i++)
            WORDS_ADD(to[list], from[list]->items[i]);
    if (jobs->chosen->file_count) {
        WORDS_ADD(&args->flags, "-I", assignment->folder.s);
        jobs->running.folder = assignment->folder.s;
    }
    if (jobs->chosen->input) {
        jobs->input = assignment_path(assignment, jobs->chosen->input);
        jobs->running.input = jobs->input.s;
    }
    jobs->building.args = jobs->running.args = args;
    jobs->building.harness = assignment->harness;
    jobs->running.config.reports_copies = assignment->compared == COMPARE_COPIES;
}

bool jobs_open(ProgramJobs *jobs, const ProgramSpec *spec, Listener listener, Error *error) {
    *jobs = (ProgramJobs){.building = spec_build_job(spec, listener),
                          .running = spec_run_job(spec, NULL, listener)};
    const char *name = *spec->assignment.s ? spec->assignment.s : exercise_of(spec->args);
    if (!name)
        return !spec->case_number ||
               error_set(error, ERROR_NOT_APPLICABLE, "--case needs an exercise, or --assignment");
    if (!assignment_load(&jobs->assignment, name, error))
        return false;
    if (spec->case_number > jobs->assignment.cases.count)
        return error_set(error, ERROR_BAD_VALUE, "--case %d: %.200s has %s", spec->case_number,
                         name, text_plural((uint64_t)jobs->assignment.cases.count, "case").s);
    if (!program_is_cuda(spec->args->sources.items[0]))
        return error_set(error, ERROR_BAD_VALUE, "for an assignment, name the .cu file first");
    jobs->chosen = &jobs->assignment.cases.items[MAX(spec->case_number, 1) - 1];
    add_case(jobs, spec->args);
    return true;
}

void jobs_close(ProgramJobs *jobs) {
    program_args_free(&jobs->args);
    assignment_free(&jobs->assignment);
}

static bool find_reference(const Assignment *assignment, Path *path, Error *error) {
    Cache cache;
    *path = assignment_path(assignment, assignment->reference);
    return !assignment_is_exercise(assignment) ||
           (cache_open(&cache, &(Words){0}, error) &&
            cache_unpack(&cache, archive_find(&assignment->files, assignment->reference), path,
                         error));
}

bool jobs_find_expected(const ProgramJobs *jobs, Expected *expected, Error *error) {
    *expected = (Expected){0};
    if (!jobs->running.config.reports_copies)
        return true;
    Path path;
    if (!find_reference(&jobs->assignment, &path, error))
        return false;
    ProgramArgs args = {.sources = {.items = (const char *[]){path.s}, .count = 1},
                        .flags = jobs->args.flags,
                        .arguments = jobs->args.arguments};
    BuildJob building = jobs->building;
    building.args = &args;
    Build build;
    RunSummary summary = {0};
    if (build_program(&building, &build, error)) {
        RunJob job = jobs->running;
        program_run(
            &(RunJob){
                .args = &args,
                .build = &build,
                .is_simulated = true,
                .config = {.profile = job.config.profile,
                           .step_budget = job.config.step_budget,
                           .reports_copies = true},
                .input = job.input ? job.input : "/dev/null",
                .is_quiet = true,
                .listener = job.listener,
                .folder = job.folder,
            },
            &summary);
        if (*summary_stop_reason(&summary).s)
            error_set(error, summary.stop.code ? summary.stop.code : ERROR_BAD_VALUE,
                      "the reference failed: %s", summary_stop_reason(&summary).s);
    }
    bool fine = summary.has_ended && !*summary_stop_reason(&summary).s;
    *expected = (Expected){.copies = host_copies_unpack(summary.copies.bytes, summary.copies.size),
                           .tolerance = jobs->chosen->tolerance};
    summary_free(&summary);
    build_free(&build);
    return fine;
}
