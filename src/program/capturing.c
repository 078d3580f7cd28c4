#include "program/capturing.h"

#include "base/input.h"
#include "capture/shapes.h"
#include "program/jobs.h"
#include "ptx/mangling.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { TAB_WIDTH = 4 };

static const char *keep(Capture *capture, const char *text) {
    return arena_string(&capture->arena, text, strlen(text));
}

static const char *tidied(Capture *capture, const char *text) {
    char *all;
    size_t size;
    FILE *stream = open_memstream(&all, &size);
    text += strncmp(text, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
    for (int column = 0; *text; text++) {
        if (*text == '\t')
            column += fprintf(stream, "%*s", TAB_WIDTH - column % TAB_WIDTH, "");
        else if (*text != '\r')
            column = fputc(*text, stream) == '\n' ? 0 : column + 1;
    }
    fclose(stream);
    const char *kept = keep(capture, text_mend(all));
    free(all);
    return kept;
}

static void read_sources(Capture *capture, SourceLocator *locator) {
    const PtxModule *debug = capture->ptx[FORM_DEBUG];
    for (int i = 0; i < debug->files.count; i++) {
        const char *path = debug->files.items[i].path;
        char *text = ptx_is_library_path(path) ? NULL : input_read(path, NULL);
        if (text)
            *ARRAY_PUSH(&capture->sources) = (SourceFile){
                path, keep(capture, locator_path(locator, path)), tidied(capture, text)};
        free(text);
    }
}

static bool load_form(Capture *capture, const Build *build, int form, Error *error) {
    const CaptureRecord *record = &capture->record;
    char *text = input_read(path_format("%s/%d.%s", build->folder.s, record->module,
                                        form == FORM_DEBUG ? "debug.ptx" : "ptx")
                                .s,
                            NULL);
    PtxModule *ptx = capture->ptx[form] = ptx_parse(text ? text : "", error);
    free(text);
    if (ptx && ptx->variables.count != record->variable_counts[form])
        return error_set(error, ERROR_WRITE,
                         "the compiled program changed while it ran: run it again");
    return ptx &&
           (capture->forms[form] = sim_link(&(SimModule){ptx, .addresses = record->addresses[form]},
                                            record->symbol, SIM_FASTEST_CODE, error));
}

static const LaunchRecord *find_launch(const RunSummary *summary, int64_t number) {
    for (int i = 0; i < summary->records.count; i++)
        if (summary->records.items[i].number == number)
            return &summary->records.items[i];
    return NULL;
}

static bool explain_absence(const RunSummary *summary, int launch, Error *error) {
    const LaunchRecord *record = find_launch(summary, launch);
    const Finding *finding =
        record && record->inspection.findings.count ? record->inspection.findings.items : NULL;
    Text run_error = summary_run_error(summary);
    if (finding && finding->words)
        return error_set(error, ERROR_FAULT, "%.200s:%d: launch %d has nothing to show. %s",
                         finding->party.path, finding->party.line, launch, finding->words);
    if (summary->stop.code)
        return error_set(error, summary->stop.code, "%s", summary->stop.message);
    if (*run_error.s)
        return error_set(error, ERROR_FAULT, "before launch %d, %s", launch, run_error.s);
    return summary->launch_count
               ? error_set(error, ERROR_BAD_VALUE, "there is no launch %d: the program makes %lld",
                           launch, (long long)summary->launch_count)
               : error_set(error, ERROR_NOT_APPLICABLE,
                           "the program launches no kernel, so there is nothing to show");
}

static void take_history(Capture *capture, const Capture *sibling, const RunSummary *summary) {
    capture->launch_count =
        sibling ? sibling->launch_count : (int)MIN(summary->launch_count, INT_MAX);
    capture->stop_reason = sibling ? sibling->stop_reason : summary_stop_reason(summary);
    for (int i = 0; sibling && i < sibling->kernels.count; i++)
        WORDS_ADD(&capture->kernels, keep(capture, sibling->kernels.items[i]));
    for (const LaunchRecord *next;
         !sibling && (next = find_launch(summary, capture->kernels.count + 1));)
        WORDS_ADD(&capture->kernels, keep(capture, next->kernel));
}

static bool take_launch(Capture *capture, const CaptureJob *job, const Build *build,
                        RunSummary *summary, Error *error) {
    if (!summary->capture.bytes || summary->stop.code == ERROR_CANCELLED)
        return explain_absence(summary, job->launch, error);
    memory_swap(&capture->packet, &summary->capture, sizeof(Packet));
    if (!capture_record_unpack(&capture->record, &capture->packet, &capture->arena))
        return error_set(error, ERROR_FAULT, "the program damaged the record of its launch");
    if (!load_form(capture, build, FORM_OPTIMISED, error) ||
        !load_form(capture, build, FORM_DEBUG, error))
        return false;
    capture->kernel = keep(capture, ptx_source_name(capture->record.symbol).s);
    take_history(capture, job->sibling, summary);
    read_sources(capture, &summary->locator);
    return infer_shapes(capture, error);
}

// Each run has to read the same input, which only a file can give.
static bool run_for_launch(Capture *capture, const CaptureJob *job, const Build *build,
                           Error *error) {
    struct stat input;
    RunJob run = spec_run_job(&capture->spec, build, job->listener);
    run.input =
        fstat(STDIN_FILENO, &input) == 0 && S_ISREG(input.st_mode) ? "/dev/stdin" : "/dev/null";
    run.is_quiet = job->is_quiet;
    run.config.capture = job->launch;
    run.config.ends_after_capture = job->sibling;
    RunSummary summary;
    program_run(&run, &summary);
    CaptureJob again = {job->spec, (int)MIN(summary.launch_count, job->launch), .is_quiet = true,
                        .listener = job->listener};
    bool fine =
        job->takes_last && summary.has_ended && again.launch > 0 && again.launch < job->launch
            ? run_for_launch(capture, &again, build, error)
            : take_launch(capture, job, build, &summary, error);
    summary_free(&summary);
    return fine;
}

Capture *program_capture(const CaptureJob *job, Error *error) {
    Capture *capture = memory_alloc(1, sizeof *capture);
    *capture = (Capture){*job->spec, program_args_copy(job->spec->args)};
    capture->spec.args = &capture->args;
    BuildJob building = spec_build_job(&capture->spec, job->listener);
    Build build;
    bool fine = build_program(&building, &build, error);
    for (int i = 0; i < build.files.count; i++)
        if (!ptx_is_library_path(build.files.items[i]))
            WORDS_ADD(&capture->files, keep(capture, build.files.items[i]));
    capture->stamp = capture_stamp(capture);
    fine = fine && run_for_launch(capture, job, &build, error);
    build_free(&build);
    if (!fine)
        capture_free(capture);
    return fine ? capture : NULL;
}
