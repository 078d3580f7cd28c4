#include "programs/toolchain/capturing.h"

#include "base/input.h"
#include "programs/toolchain/jobs.h"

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
    text = text_skip_mark(text);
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

static void read_source(Capture *capture, SourceLocator *locator, const char *path) {
    char *text =
        ptx_is_library_path(path) || capture_source(capture, path) ? NULL : input_read(path, NULL);
    if (text)
        *ARRAY_PUSH(&capture->sources) =
            (SourceFile){.compiled = keep(capture, path),
                         .shown = keep(capture, locator_path(locator, path)),
                         .text = tidied(capture, text)};
    free(text);
}

static void read_sources(Capture *capture, SourceLocator *locator) {
    const PtxModule *debug = capture->ptx[FORM_DEBUG];
    for (int i = 0; i < debug->files.count; i++)
        read_source(capture, locator, debug->files.items[i].path);
    for (int i = 0; i < capture->history.places.count; i++)
        read_source(
            capture, locator,
            locator_file(locator,
                         locator_identified(locator, capture->history.places.items[i].site).path));
}

static const char *read_ptx(Capture *capture, const Build *build, const char *ending) {
    char *text = input_read(
        path_format("%s/%d.%s", build->folder.s, capture->record.module, ending).s, NULL);
    const char *kept = keep(capture, text ? text : "");
    free(text);
    return kept;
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
                         finding->location.path, finding->location.line, launch, finding->words);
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

static Packet pack_history(RunSummary *summary) {
    History history = {
        .activities = {.items = summary->activities.items,
                       .count = MIN(summary->activities.count, MOST_ACTIVITIES)},
        .is_cut = summary->activities.count > MOST_ACTIVITIES,
    };
    SourceLocator *locator = &summary->locator;
    for (int i = 0; i < locator->sites.count; i++)
        *ARRAY_PUSH(&history.places) =
            locator_identified(locator, locator->sites.items[i].identifier);
    for (int i = 0; i < summary->records.count; i++)
        findings_add_all(&history.findings, &summary->records.items[i].inspection.findings);
    Packet packet = history_pack(&history);
    free(history.places.items);
    free(history.findings.items);
    return packet;
}

static void take_history(Capture *capture, const Capture *sibling, RunSummary *summary) {
    Packet history = sibling ? sibling->history.packet : pack_history(summary);
    capture->history = history_unpack(history.bytes, history.size);
    if (!sibling)
        free(history.bytes);
    const Packet *copies = sibling ? &sibling->copies.packet : &summary->copies;
    capture->copies = host_copies_unpack(copies->bytes, copies->size);
    capture->launch_count =
        sibling ? sibling->launch_count : (int)MIN(summary->launch_count, INT_MAX);
    capture->stop_reason = sibling ? sibling->stop_reason : summary_stop_reason(summary);
    for (int i = 0; sibling && i < sibling->kernels.count; i++)
        WORDS_ADD(&capture->kernels, keep(capture, sibling->kernels.items[i]));
    for (const LaunchRecord *next;
         !sibling && (next = find_launch(summary, capture->kernels.count + 1));)
        WORDS_ADD(&capture->kernels, keep(capture, next->kernel));
}

// Makes a capture of one of the summary's packets, and takes that packet.
static Capture *take_launch(const CaptureJob *job, const Build *build, const Expected *expected,
                            RunSummary *summary, Packet *packet, Error *error) {
    Capture *capture = capture_open(job->spec);
    const Packet *wanted = &expected->copies.packet;
    capture->expected = (Expected){.copies = host_copies_unpack(wanted->bytes, wanted->size),
                                   .tolerance = expected->tolerance};
    memory_swap(&capture->packet, packet, sizeof *packet);
    bool fine = capture_record_unpack(&capture->record, &capture->packet) ||
                error_set(error, ERROR_FAULT, "the program damaged the record of its launch");
    capture->ptx_texts[FORM_OPTIMISED] = read_ptx(capture, build, "ptx");
    capture->ptx_texts[FORM_DEBUG] = read_ptx(capture, build, "debug.ptx");
    for (int i = 0; i < build->files.count; i++)
        WORDS_ADD(&capture->files, keep(capture, build->files.items[i]));
    take_history(capture, job->sibling, summary);
    if (!fine || !capture_finish(capture, error)) {
        capture_free(capture);
        return NULL;
    }
    read_sources(capture, &summary->locator);
    capture_settle_findings(capture, &capture->record.findings);
    return capture;
}

// Each run has to read the same input, which only a file can give.
const char *program_repeatable_input(void) {
    struct stat input;
    return fstat(STDIN_FILENO, &input) == 0 && S_ISREG(input.st_mode) ? "/dev/stdin" : "/dev/null";
}

static Capture *run_for_launch(const CaptureJob *job, RunJob run, const Expected *expected,
                               Error *error) {
    run.input = run.input ? run.input : program_repeatable_input();
    run.is_quiet = job->is_quiet;
    run.config.capture = job->launch;
    run.config.ends_after_capture = job->sibling;
    RunSummary summary;
    program_run(&run, &summary);
    CaptureJob again = {.spec = job->spec,
                        .launch = (int)MIN(summary.launch_count, job->launch),
                        .is_quiet = true,
                        .listener = job->listener};
    Capture *capture = NULL;
    if (job->takes_last && summary.has_ended && again.launch > 0 && again.launch < job->launch)
        capture = run_for_launch(&again, run, expected, error);
    else if (!summary.captures.count || summary.stop.code == ERROR_CANCELLED)
        explain_absence(&summary, job->launch, error);
    else
        capture = take_launch(job, run.build, expected, &summary, summary.captures.items, error);
    summary_free(&summary);
    return capture;
}

Capture *program_capture_built(const CaptureJob *job, const RunJob *run, const Expected *expected,
                               Error *error) {
    Capture *capture = run_for_launch(job, *run, expected, error);
    if (capture)
        capture->stamp = run->build->stamp;
    return capture;
}

Capture *program_capture(const CaptureJob *job, Error *error) {
    BuildJob building = spec_build_job(job->spec, job->listener);
    Build build;
    Capture *capture = NULL;
    if (build_program(&building, &build, error)) {
        RunJob running = spec_run_job(job->spec, &build, job->listener);
        capture = program_capture_built(job, &running, &(Expected){0}, error);
    }
    build_free(&build);
    return capture;
}

void program_take_captures(const ProgramSpec *spec, const Build *build, const Expected *expected,
                           RunSummary *summary, CaptureCache *captures) {
    for (int i = 0; i < summary->captures.count; i++) {
        Capture *capture = take_launch(&(CaptureJob){.spec = spec}, build, expected, summary,
                                       &summary->captures.items[i], &(Error){0});
        if (capture)
            *ARRAY_PUSH(&captures->list) = capture;
    }
}
