// A *trial* compiles one submission and runs it on each case. Its job goes to the trial's process
// as a packet, and the result comes back as another. Each `transfer` function both packs and
// unpacks, so the two cannot disagree. It unpacks if its Transfer `is_taking`. A submission has had
// a hand in the result, so its texts are cleaned as they are unpacked.
#include "course/sandbox/trial.h"

#include <stdlib.h>

// Adds a case's files to a bundle, from this index on. Their bytes stay the assignment's.
static void borrow_files(Bundle *bundle, const Assignment *assignment, const Case *rules,
                         int first) {
    for (int i = first; i < rules->file_count; i++)
        *ARRAY_PUSH(&bundle->files) = *bundle_find(&assignment->files, rules->files[i]);
}

// Returns a new list of the same strings.
static Words borrow_words(const Words *words) {
    Words copy = {0};
    for (int i = 0; i < words->count; i++)
        WORDS_ADD(&copy, words->items[i]);
    return copy;
}

static TrialCase trial_case(const Assignment *assignment, const Case *rules) {
    TrialCase made = {
        .arguments = borrow_words(&rules->arguments),
        .seconds = rules->seconds,
        .is_hidden = rules->is_hidden,
    };
    if (rules->input)
        made.input = *bundle_find(&assignment->files, rules->input);

    // A case's files start with those that all the cases have, which the job has already.
    borrow_files(&made.files, assignment, rules, assignment->usual.file_count);
    return made;
}

TrialJob trial_job(const Assignment *assignment, const Submission *submission) {
    TrialJob job = {
        .assignment = assignment->name,
        .harness = assignment->harness,
        .sources = borrow_words(&submission->sources),
        .flags = borrow_words(&assignment->flags),
        .compares_copies = assignment->compared == COMPARE_COPIES,
    };

    for (int i = 0; i < submission->files.files.count; i++)
        *ARRAY_PUSH(&job.files.files) = submission->files.files.items[i];
    borrow_files(&job.files, assignment, &assignment->usual, 0);

    for (int i = 0; i < assignment->cases.count; i++)
        *ARRAY_PUSH(&job.cases) = trial_case(assignment, &assignment->cases.items[i]);
    return job;
}

static void transfer_words(Transfer *transfer, Words *words) {
    TRANSFER_EACH (transfer, *words, i)
        words->items[i] = transfer_string(transfer, words->items[i]);
}

// Transfers the bytes of a file, without its name.
static void transfer_file(Transfer *transfer, Embedded *file) {
    uint32_t size = (uint32_t)embedded_size(file);
    TRANSFER(transfer, size);
    file->bytes = transfer_bytes(transfer, file->bytes ? file->bytes : "", size);
    file->end = file->bytes ? file->bytes + size : NULL;
}

static void transfer_case(Transfer *transfer, TrialCase *given) {
    transfer_words(transfer, &given->arguments);
    bundle_transfer(transfer, &given->files);
    transfer_file(transfer, &given->input);
    TRANSFER(transfer, given->seconds);
    TRANSFER(transfer, given->is_hidden);
}

static void transfer_confinement(Transfer *transfer, Confinement *confinement) {
    TRANSFER(transfer, confinement->user);
    TRANSFER(transfer, confinement->uses_landlock);
    TRANSFER(transfer, confinement->filters_calls);
    TRANSFER(transfer, confinement->clears_variables);
    transfer_words(transfer, &confinement->readable);
    transfer_words(transfer, &confinement->secrets);
}

void trial_job_transfer(Transfer *transfer, TrialJob *job) {
    job->assignment = transfer_string(transfer, job->assignment);
    job->harness = transfer_string(transfer, job->harness);
    job->nvcc = transfer_string(transfer, job->nvcc);
    job->folder = transfer_string(transfer, job->folder);
    transfer_confinement(transfer, &job->confinement);
    TRANSFER(transfer, job->memory);
    TRANSFER(transfer, job->is_probe);

    transfer_words(transfer, &job->sources);
    transfer_words(transfer, &job->flags);
    bundle_transfer(transfer, &job->files);

    TRANSFER_EACH (transfer, job->cases, i)
        transfer_case(transfer, &job->cases.items[i]);
    TRANSFER(transfer, job->compares_copies);
    TRANSFER(transfer, job->captures);
}

void trial_job_free(TrialJob *job) {
    for (int i = 0; i < job->cases.count; i++) {
        free(job->cases.items[i].arguments.items);
        bundle_free(&job->cases.items[i].files);
    }
    free(job->cases.items);
    free(job->sources.items);
    free(job->flags.items);
    bundle_free(&job->files);
}

// Transfers a string, and never returns NULL. It may end up on a terminal, so unpacking replaces
// its control characters and any bytes that are not UTF-8.
static const char *transfer_clean_string(Transfer *transfer, const char *text) {
    const char *transferred = transfer_string(transfer, text ? text : "");
    if (!transferred)
        return "";
    return transfer->is_taking ? text_mend((char *)transferred) : transferred;
}

static void transfer_clean_text(Transfer *transfer, Text *text) {
    *text = text_format("%s", transfer_clean_string(transfer, text->s));
}

static void transfer_error(Transfer *transfer, Error *error) {
    TRANSFER(transfer, error->code);
    error_set(error, error->code, "%s", transfer_clean_string(transfer, error->message));
}

static void transfer_run(Transfer *transfer, CaseRun *run) {
    transfer_clean_text(transfer, &run->stop_reason);
    transfer_clean_text(transfer, &run->first_finding);
    TRANSFER(transfer, run->errors);
    TRANSFER(transfer, run->warnings);
    run->findings = transfer_clean_string(transfer, run->findings);
    run->table = transfer_clean_string(transfer, run->table);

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
    transfer_error(transfer, &trial->fault);
    transfer_clean_text(transfer, &trial->refusal);
    trial->log = transfer_clean_string(transfer, trial->log);
    TRANSFER_EACH (transfer, trial->runs, i)
        transfer_run(transfer, &trial->runs.items[i]);
    bundle_transfer(transfer, &trial->captures);
    TRANSFER_EACH (transfer, trial->exposed, i)
        trial->exposed.items[i] = transfer_clean_string(transfer, trial->exposed.items[i]);
}

void trial_free(Trial *trial) {
    free(trial->runs.items);
    free(trial->exposed.items);
    bundle_free(&trial->captures);
    free(trial->packet.bytes);
    *trial = (Trial){0};
}

// Returns the *spec*, the description of a program and its run, under which one case's captured
// launches are stored and found again. It points to `args`, which this fills in.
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
