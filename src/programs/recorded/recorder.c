// Records every launch of a built-in lesson's program, while warpglass is being built.
//
//     recorder NVCC built-in/NAME.cu OUTPUT
//
// A source with the comment "// Run with: A B" is run once with each of those arguments.
#include "base/input.h"
#include "base/output.h"
#include "programs/capture/stored.h"
#include "programs/toolchain/capturing.h"

#include <stdlib.h>

static bool goes_on(void *self, const char *doing, double done) {
    (void)self, (void)doing, (void)done;
    return true;
}

static void print_note(void *self, const char *text) {
    (void)self;
    fputs(text, stderr);
}

static bool record_run(const ProgramSpec *spec, Archive *archive, Error *error) {
    CaptureCache captures = {.make = program_capture,
                             .listener = {.tell = goes_on, .note = print_note},
                             .is_quiet = true};
    const Capture *capture = NULL;
    for (int launch = 1; launch == 1 || (capture && launch <= capture->launch_count); launch++)
        if ((capture = capture_cache_get(&captures, spec, launch, error)))
            stored_add(archive, (Capture *)capture);
    capture_cache_free(&captures);
    return capture;
}

static bool record(const char *nvcc, const char *path, Archive *archive, Error *error) {
    static const char mark[] = "// Run with:";
    char *source = input_read(path, NULL);
    char *rest = source ? strstr(source, mark) : NULL;
    if (rest) {
        rest += strlen(mark);
        rest[strcspn(rest, "\n")] = '\0';
    }
    const char *argument = rest ? words_split(&rest) : NULL;
    ProgramArgs args = {.sources = {.items = &path, .count = 1},
                        .arguments = {.items = &argument, .count = argument != NULL}};
    ProgramSpec spec = {.args = &args,
                        .nvcc = text_format("%s", nvcc),
                        .profile = SPEC_USUAL_PROFILE,
                        .step_budget = SPEC_USUAL_STEPS};
    bool fine;
    do
        fine = record_run(&spec, archive, error);
    while (fine && rest && (argument = words_split(&rest)));
    free(source);
    return fine;
}

static bool write_archive(const char *path, Archive *archive, Error *error) {
    Packet packet = {0};
    archive_transfer(&(Transfer){.packet = &packet}, archive);
    packet_put(&packet, (uint8_t[TRANSFER_ALIGNMENT]){0},
               ROUND_UP(packet.size, TRANSFER_ALIGNMENT) - packet.size);
    const char *bytes = (const char *)packet.bytes;
    bool fine =
        output_write_file(path, &(Embedded){.bytes = bytes, .end = bytes + packet.size}, error);
    free(packet.bytes);
    return fine;
}

int main(int argc, char **argv) {
    Error error = {.message = "expected NVCC SOURCE OUTPUT"};
    Archive archive = {0};
    bool fine = argc == 4 && record(argv[1], argv[2], &archive, &error) &&
                write_archive(argv[3], &archive, &error);
    archive_free(&archive);
    if (!fine)
        fprintf(stderr, "recorder: %s\n", error.message);
    return !fine;
}
