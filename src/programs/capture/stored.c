#include "programs/capture/stored.h"

#include <inttypes.h>
#include <stdlib.h>
#include <xxhash.h>

static uint64_t hash_words(const Words *words, uint64_t hash) {
    for (int i = 0; i < words->count; i++)
        hash = XXH3_64bits_withSeed(words->items[i], strlen(words->items[i]), hash);
    return hash + 1;
}

// The start of the names of a run's files of one kind. --shape is no part of it, since it does not
// change the run.
static Text prefix_of(const char *kind, const ProgramSpec *spec) {
    const ProgramArgs *args = spec->args;
    uint64_t hash =
        hash_words(&args->arguments, hash_words(&args->flags, hash_words(&args->sources, 0)));
    hash = XXH3_64bits_withSeed(spec->assignment.s, strlen(spec->assignment.s), hash);
    return text_format("%s/%" PRIx64 "-%d-%" PRId64 "-%" PRIu64 "-%d/", kind, hash, spec->profile,
                       spec->sample, spec->step_budget, spec->case_number);
}

// Launches have their PTX, sources and history in common, so each of those is a file, named by its
// hash. `bytes` is NULL when taking.
static const Embedded *transfer_file(Transfer *transfer, Archive *archive, const void *bytes,
                                     size_t size) {
    uint64_t hash = bytes ? XXH3_64bits(bytes, size) : 0;
    TRANSFER(transfer, hash);
    Text name = text_format("common/%" PRIx64, hash);
    if (bytes && !archive_find(archive, name.s))
        archive_add(archive, name.s, bytes, size);
    return archive_find(archive, name.s);
}

static const char *transfer_text(Transfer *transfer, Archive *archive, const char *text) {
    const Embedded *file = transfer_file(transfer, archive, text, text ? strlen(text) + 1 : 0);
    return text ? text : file->bytes;
}

static void transfer_capture(Transfer *transfer, Archive *archive, Capture *capture) {
    TRANSFER(transfer, capture->launch_count);
    TRANSFER(transfer, capture->stop_reason);
    TRANSFER_EACH (transfer, capture->kernels, i)
        capture->kernels.items[i] = transfer_string(transfer, capture->kernels.items[i]);
    for (int form = 0; form < FORM_COUNT; form++)
        capture->ptx_texts[form] = transfer_text(transfer, archive, capture->ptx_texts[form]);
    TRANSFER_EACH (transfer, capture->sources, i) {
        SourceFile *file = &capture->sources.items[i];
        file->compiled = transfer_string(transfer, file->compiled);
        file->shown = transfer_string(transfer, file->shown);
        file->text = transfer_text(transfer, archive, file->text);
    }
    const Embedded *history = transfer_file(transfer, archive, capture->history.packet.bytes,
                                            capture->history.packet.size);
    if (transfer->is_taking)
        capture->history = history_unpack(history->bytes, embedded_size(history));
    const Packet *own = &capture->copies.packet;
    const Embedded *copies = transfer_file(transfer, archive,
                                           transfer->is_taking ? NULL
                                           : own->size         ? own->bytes
                                                               : (const void *)"",
                                           own->size);
    if (transfer->is_taking)
        capture->copies = host_copies_unpack(copies->bytes, embedded_size(copies));
    uint32_t size = (uint32_t)capture->packet.size;
    TRANSFER(transfer, size);
    uint8_t *record = transfer_bytes(transfer, capture->packet.bytes, size);
    if (transfer->is_taking)
        capture_record_unpack(&capture->record, &(Packet){.bytes = record, .size = size});
}

void stored_add(Archive *archive, Capture *capture) {
    Packet packet = {0};
    transfer_capture(&(Transfer){.packet = &packet}, archive, capture);
    archive_add(
        archive,
        text_format("%s%" PRId64, prefix_of("launch", &capture->spec).s, capture->record.number).s,
        packet.bytes, packet.size);
    free(packet.bytes);
    if (capture->expected.copies.list.count)
        stored_expect(archive, &capture->spec, &capture->expected);
}

void stored_expect(Archive *archive, const ProgramSpec *spec, const Expected *expected) {
    Packet packet = expected_pack(&expected->copies.packet, expected->tolerance);
    archive_add(archive, prefix_of("expected", spec).s, packet.bytes, packet.size);
    free(packet.bytes);
}

bool stored_is_capture(const Embedded *file) {
    return strncmp(file->name, "launch/", strlen("launch/")) == 0 ||
           strncmp(file->name, "common/", strlen("common/")) == 0;
}

static int by_number(const void *a, const void *b) {
    return *(const int *)a - *(const int *)b;
}

static void list_launches(const Archive *archive, const char *prefix, Capture *capture) {
    for (int i = 0; i < archive->files.count; i++)
        if (strncmp(archive->files.items[i].name, prefix, strlen(prefix)) == 0)
            *ARRAY_PUSH(&capture->stored) =
                (int)strtol(archive->files.items[i].name + strlen(prefix), NULL, 10);
    if (capture->stored.count)
        qsort(capture->stored.items, (size_t)capture->stored.count, sizeof(int), by_number);
}

Capture *stored_take(const Archive *archive, const CaptureJob *job, Error *error) {
    Capture *capture = capture_open(job->spec);
    Text prefix = prefix_of("launch", job->spec);
    list_launches(archive, prefix.s, capture);
    const Embedded *file = archive_find(archive, text_format("%s%d", prefix.s, job->launch).s);
    if (file) {
        Packet packet = {.bytes = (uint8_t *)file->bytes, .size = embedded_size(file)};
        transfer_capture(&(Transfer){.packet = &packet, .is_taking = true}, (Archive *)archive,
                         capture);
        const Embedded *expected = archive_find(archive, prefix_of("expected", job->spec).s);
        if (expected)
            capture->expected = expected_unpack(expected->bytes, embedded_size(expected));
    } else if (capture->stored.count) {
        error_set(error, ERROR_NOT_APPLICABLE, "launch %d is not in this page, which has %s",
                  job->launch, stored_list(capture->stored.items, capture->stored.count).s);
    } else {
        error_set(error, ERROR_NOT_APPLICABLE,
                  "this page holds no such program, and it cannot compile one");
    }
    if (file && capture_finish(capture, error))
        return capture;
    capture_free(capture);
    return NULL;
}

Text stored_list(const int *launches, int count) {
    int ranges = 0;
    for (int i = 0; i < count; i++)
        ranges += i == 0 || launches[i] > launches[i - 1] + 1;
    Text text = {0};
    for (int first = 0, last = 0, index = 0; first < count; first = ++last) {
        while (last + 1 < count && launches[last + 1] <= launches[last] + 1)
            last++;
        text_list(&text, index++, ranges, "and",
                  launches[last] > launches[first]
                      ? text_format("%d to %d", launches[first], launches[last]).s
                      : text_format("%d", launches[first]).s);
    }
    return text;
}
