// The built-in lessons' programs are run while warpglass is built, so that showing them needs no
// nvcc. recorder.c writes a bundle for each, with a *capture* of every launch: its code and its
// memory. The build joins those end to end in one file, which is embedded here. Each bundle is
// padded to a multiple of TRANSFER_ALIGNMENT, so it can be read where it lies.
#include "programs/recorded/recorded.h"

#define BUILT_IN_FOLDER "built-in/"

EMBEDDED_FILE(recordings, RECORDINGS_FILE)

bool recorded_has(const ProgramArgs *args) {
    return strncmp(args->sources.items[0], BUILT_IN_FOLDER, strlen(BUILT_IN_FOLDER)) == 0;
}

// Adds the files of all the embedded bundles to one bundle, without copying their bytes.
void recorded_add_all(Bundle *bundle) {
    Packet packet = {.bytes = (uint8_t *)recordings, .size = (size_t)(recordings_end - recordings)};
    while (packet.taken < packet.size) {
        Bundle of_program = {0};
        bundle_transfer(&(Transfer){.packet = &packet, .is_taking = true}, &of_program);
        packet.taken = ROUND_UP(packet.taken, TRANSFER_ALIGNMENT);

        for (int i = 0; i < of_program.files.count; i++)
            *ARRAY_PUSH(&bundle->files) = of_program.files.items[i];
        bundle_free(&of_program);
    }
}

Capture *recorded_capture(const CaptureJob *job, Error *error) {
    Bundle bundle = {0};
    recorded_add_all(&bundle);
    Capture *capture = stored_take(&bundle, job, error);
    bundle_free(&bundle);

    if (!capture)
        error_set(error, ERROR_NOT_APPLICABLE,
                  "launch %d of %.200s is not among those that are built in. To run such a program "
                  "in another way, copy it from assets/lessons/",
                  job->launch, job->spec->args->sources.items[0]);
    return capture;
}
