#include "programs/recorded/recorded.h"

EMBEDDED_FILE(recordings, RECORDINGS_FILE)

bool recorded_has(const ProgramArgs *args) {
    return strncmp(args->sources.items[0], "built-in/", strlen("built-in/")) == 0;
}

// The file has an archive for each program, end to end.
void recorded_add_all(Archive *archive) {
    Packet packet = {.bytes = (uint8_t *)recordings, .size = (size_t)(recordings_end - recordings)};
    while (packet.taken < packet.size) {
        Archive one = {0};
        archive_transfer(&(Transfer){.packet = &packet, .is_taking = true}, &one);
        for (int i = 0; i < one.files.count; i++)
            *ARRAY_PUSH(&archive->files) = one.files.items[i];
        archive_free(&one);
        packet.taken = ROUND_UP(packet.taken, TRANSFER_ALIGNMENT);
    }
}

Capture *recorded_capture(const CaptureJob *job, Error *error) {
    Archive archive = {0};
    recorded_add_all(&archive);
    Capture *capture = stored_take(&archive, job, error);
    archive_free(&archive);
    if (!capture)
        error_set(error, ERROR_NOT_APPLICABLE,
                  "launch %d of %.200s is not among those that are built in. To run such a program "
                  "in another way, copy it from assets/lessons/",
                  job->launch, job->spec->args->sources.items[0]);
    return capture;
}
