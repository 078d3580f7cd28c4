// A small program that records every launch of a built-in lesson's program, while warpglass is
// being built. It writes the captures as a bundle, which recorded.c embeds.
//
//     recorder NVCC built-in/NAME.cu OUTPUT
//
// A source with the comment "// Run with: A B" is run once with each of those arguments.
#include "base/input.h"
#include "base/output.h"
#include "programs/capture/stored.h"
#include "programs/toolchain/capturing.h"

#include <stdlib.h>

#define ARGUMENTS_COMMENT "// Run with:"

static void print_note(void *self, const char *text) {
    (void)self;
    fputs(text, stderr);
}

static bool store_each_launch(CaptureCache *captures, const ProgramSpec *spec, Bundle *bundle,
                              Error *error) {
    int launch_count = 1; // until the first capture tells how many there are
    for (int launch = 1; launch <= launch_count; launch++) {
        const Capture *capture = capture_cache_get(captures, spec, launch, error);
        if (!capture)
            return false;
        stored_add(bundle, (Capture *)capture);
        launch_count = capture->launch_count;
    }
    return true;
}

// Records the program with one argument, or with none if that is NULL.
static bool record_run(const char *nvcc, const char *path, const char *argument, Bundle *bundle,
                       Error *error) {
    ProgramArgs args = {
        .sources = {.items = &path, .count = 1},
        .arguments = {.items = &argument, .count = argument ? 1 : 0},
    };
    ProgramSpec spec = {
        .args = &args,
        .nvcc = text_format("%s", nvcc),
        .profile = SPEC_USUAL_PROFILE,
        .step_budget = SPEC_USUAL_STEPS,
    };
    CaptureCache captures = {
        .make = program_capture,
        .listener = {.tell = listener_always_go_on, .note = print_note},
        .is_quiet = true,
    };

    bool is_stored = store_each_launch(&captures, &spec, bundle, error);
    capture_cache_free(&captures);
    return is_stored;
}

// Returns the words of a source's "Run with" comment, which it splits in place.
static Words arguments_in(char *source) {
    Words arguments = {0};
    char *comment = source ? strstr(source, ARGUMENTS_COMMENT) : NULL;
    if (!comment)
        return arguments;

    char *rest = comment + strlen(ARGUMENTS_COMMENT);
    rest[strcspn(rest, "\n")] = '\0';
    for (const char *word = words_split(&rest); word; word = words_split(&rest))
        WORDS_ADD(&arguments, word);
    return arguments;
}

static bool record_program(const char *nvcc, const char *path, Bundle *bundle, Error *error) {
    char *source = input_read(path, NULL);
    Words arguments = arguments_in(source);

    bool is_recorded = true;
    if (!arguments.count)
        is_recorded = record_run(nvcc, path, NULL, bundle, error);
    for (int i = 0; is_recorded && i < arguments.count; i++)
        is_recorded = record_run(nvcc, path, arguments.items[i], bundle, error);

    free(arguments.items);
    free(source);
    return is_recorded;
}

// The file is padded, so that a bundle which is joined to its end is aligned too.
static bool write_bundle(const char *path, Bundle *bundle, Error *error) {
    static const uint8_t padding[TRANSFER_ALIGNMENT] = {0};
    Packet packet = {0};
    bundle_transfer(&(Transfer){.packet = &packet}, bundle);
    packet_put(&packet, padding, ROUND_UP(packet.size, TRANSFER_ALIGNMENT) - packet.size);

    const char *bytes = (const char *)packet.bytes;
    Embedded file = {.bytes = bytes, .end = bytes + packet.size};
    bool is_written = output_write_file(path, &file, error);
    free(packet.bytes);
    return is_written;
}

int main(int argc, char **argv) {
    if (argc != 4) {
        fputs("recorder: expected NVCC SOURCE OUTPUT\n", stderr);
        return EXIT_FAILURE;
    }
    const char *nvcc = argv[1];
    const char *source = argv[2];
    const char *output = argv[3];

    Error error = {0};
    Bundle bundle = {0};
    bool is_done =
        record_program(nvcc, source, &bundle, &error) && write_bundle(output, &bundle, &error);
    bundle_free(&bundle);

    if (!is_done)
        fprintf(stderr, "recorder: %s\n", error.message);
    return is_done ? EXIT_SUCCESS : EXIT_FAILURE;
}
