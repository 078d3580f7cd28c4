#include "course/grading/trial.h"

#include <stdlib.h>

static void borrow_files(Archive *files, const Assignment *assignment, const Case *of, int first) {
    for (int i = first; i < of->file_count; i++)
        *ARRAY_PUSH(&files->files) = *archive_find(&assignment->files, of->files[i]);
}

static Words borrowed(const Words *words) {
    Words copy = {0};
    for (int i = 0; i < words->count; i++)
        WORDS_ADD(&copy, words->items[i]);
    return copy;
}

TrialJob trial_job(const Assignment *assignment, const Submission *submission) {
    TrialJob job = {
        .assignment = assignment->name,
        .harness = assignment->harness,
        .sources = borrowed(&submission->sources),
        .flags = borrowed(&assignment->flags),
        .compares_copies = assignment->compared == COMPARE_COPIES,
    };
    for (int i = 0; i < submission->files.files.count; i++)
        *ARRAY_PUSH(&job.files.files) = submission->files.files.items[i];
    borrow_files(&job.files, assignment, &assignment->usual, 0);
    for (int i = 0; i < assignment->cases.count; i++) {
        const Case *given = &assignment->cases.items[i];
        TrialCase *added = ARRAY_PUSH(&job.cases);
        *added = (TrialCase){.arguments = borrowed(&given->arguments),
                             .seconds = given->seconds,
                             .is_hidden = given->is_hidden};
        if (given->input)
            added->input = *archive_find(&assignment->files, given->input);
        borrow_files(&added->files, assignment, given, assignment->usual.file_count);
    }
    return job;
}

static void transfer_words(Transfer *transfer, Words *words) {
    TRANSFER_EACH (transfer, *words, i)
        words->items[i] = transfer_string(transfer, words->items[i]);
}

static void transfer_file(Transfer *transfer, Embedded *file) {
    uint32_t size = (uint32_t)embedded_size(file);
    TRANSFER(transfer, size);
    file->bytes = transfer_bytes(transfer, file->bytes ? file->bytes : "", size);
    file->end = file->bytes ? file->bytes + size : NULL;
}

void trial_job_transfer(Transfer *transfer, TrialJob *job) {
    const char **texts[] = {&job->assignment, &job->nvcc, &job->harness, &job->folder};
    for (int i = 0; i < COUNT_OF(texts); i++)
        *texts[i] = transfer_string(transfer, *texts[i]);
    transfer_words(transfer, &job->sources);
    transfer_words(transfer, &job->flags);
    archive_transfer(transfer, &job->files);
    TRANSFER_EACH (transfer, job->cases, i) {
        TrialCase *it = &job->cases.items[i];
        transfer_words(transfer, &it->arguments);
        archive_transfer(transfer, &it->files);
        transfer_file(transfer, &it->input);
        TRANSFER(transfer, it->seconds);
        TRANSFER(transfer, it->is_hidden);
    }
    TRANSFER(transfer, job->compares_copies);
    TRANSFER(transfer, job->captures);
}

void trial_job_free(TrialJob *job) {
    for (int i = 0; i < job->cases.count; i++) {
        free(job->cases.items[i].arguments.items);
        archive_free(&job->cases.items[i].files);
    }
    free(job->cases.items);
    free(job->sources.items);
    free(job->flags.items);
    archive_free(&job->files);
}

// What a submission has had a hand in may end up on a terminal.
static const char *transfer_plain(Transfer *transfer, const char *text) {
    text = transfer_string(transfer, text ? text : "");
    return !text ? "" : transfer->is_taking ? text_mend((char *)text) : text;
}

static void transfer_text(Transfer *transfer, Text *text) {
    *text = text_format("%s", transfer_plain(transfer, text->s));
}

static void transfer_run(Transfer *transfer, CaseRun *run) {
    transfer_text(transfer, &run->stop_reason);
    transfer_text(transfer, &run->first_finding);
    TRANSFER(transfer, run->errors);
    TRANSFER(transfer, run->warnings);
    run->findings = transfer_plain(transfer, run->findings);
    run->table = transfer_plain(transfer, run->table);
    TRANSFER(transfer, run->counts.threads);
    TRANSFER(transfer, run->counts.warps);
    TRANSFER(transfer, run->counts.work);
    TRANSFER(transfer, run->counts.blocks);
    TRANSFER(transfer, run->launches);
    transfer_file(transfer, &run->printed);
    transfer_file(transfer, &run->messages);
    transfer_file(transfer, &run->copies);
    TRANSFER(transfer, run->is_captured);
}

void trial_transfer(Transfer *transfer, Trial *trial) {
    Text fault = text_format("%s", trial->fault.message);
    ErrorCode code = trial->fault.code;
    TRANSFER(transfer, code);
    transfer_text(transfer, &fault);
    error_set(&trial->fault, code, "%s", fault.s);
    transfer_text(transfer, &trial->refusal);
    trial->log = transfer_plain(transfer, trial->log);
    TRANSFER_EACH (transfer, trial->runs, i)
        transfer_run(transfer, &trial->runs.items[i]);
    archive_transfer(transfer, &trial->captures);
}

void trial_free(Trial *trial) {
    free(trial->runs.items);
    archive_free(&trial->captures);
    free(trial->packet.bytes);
    *trial = (Trial){0};
}

ProgramSpec trial_spec(const char *assignment, const Words *sources, int index, ProgramArgs *args) {
    *args = (ProgramArgs){.sources = *sources};
    return (ProgramSpec){
        .args = args,
        .profile = SPEC_USUAL_PROFILE,
        .step_budget = SPEC_USUAL_STEPS,
        .assignment = text_format("%s", assignment),
        .case_number = index + 1,
    };
}
