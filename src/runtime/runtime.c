// The runtime's errors, its held-back output, and its line to warpglass.
#include "runtime/runtime.h"

#include <errno.h>
#include <execinfo.h>
#include <link.h>
#include <search.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

enum { MOST_BUFFERED_BYTES = 1 << 20 };

cudaError_t runtime_lasting_error(Runtime *runtime) {
    runtime->is_initialized = true;
    if (runtime->is_late_fork && runtime->sticky != cudaErrorInitializationError) {
        runtime_blame(runtime,
                      "This process was forked after its parent had used CUDA, so all its "
                      "CUDA calls fail.",
                      "Fork before the first CUDA call.");
        runtime->sticky = runtime->pending = cudaErrorInitializationError;
    }
    return runtime->sticky;
}

static void flush_output(Runtime *runtime) {
    SimOutput *output = &runtime->unflushed;
    if (output->text.count) {
        fwrite(output->text.items, 1, (size_t)output->text.count, stdout);
        fflush(stdout);
    }
    if (output->errors.count)
        fwrite(output->errors.items, 1, (size_t)output->errors.count, stderr);
    if (output->is_cut)
        runtime_note(runtime, "a launch printed over 64 MiB, and the rest of that is left out");
    output->text.count = output->errors.count = output->is_cut = 0;
}

void runtime_buffer_output(Runtime *runtime, SimOutput *output) {
    SimOutput *buffered = &runtime->unflushed;
    if (buffered->text.count > MOST_BUFFERED_BYTES)
        flush_output(runtime);
    for (int i = 0; i < output->text.count; i++)
        *ARRAY_PUSH(&buffered->text) = output->text.items[i];
    for (int i = 0; i < output->errors.count; i++)
        *ARRAY_PUSH(&buffered->errors) = output->errors.items[i];
    buffered->is_cut |= output->is_cut;
    free(output->text.items);
    free(output->errors.items);
}

cudaError_t runtime_wait(Runtime *runtime) {
    flush_output(runtime);
    return runtime->sticky = runtime->pending;
}

// Its exit handlers would call the runtime again.
static _Noreturn void end_program(void) {
    fflush(NULL);
    raise(SIGKILL);
    abort();
}

void runtime_send(Runtime *runtime, Packet packet) {
    pthread_mutex_t *sending = &runtime->family->sending;
    if (pthread_mutex_lock(sending) == EOWNERDEAD)
        pthread_mutex_consistent(sending);
    bool is_sent = packet_send(&packet, runtime->socket);
    pthread_mutex_unlock(sending);
    free(packet.bytes);
    if (!is_sent)
        end_program();
}

void runtime_note(Runtime *runtime, const char *text) {
    Packet packet = {.kind = RECORD_NOTE};
    transfer_string(&(Transfer){.packet = &packet}, text);
    runtime_send(runtime, packet);
}

void runtime_stop(Runtime *runtime, const Error *error) {
    Packet packet = {.kind = RECORD_STOP};
    runtime_wait(runtime);
    fflush(NULL);
    PACKET_PUT(&packet, *error);
    runtime_send(runtime, packet);
    end_program();
}

void runtime_refuse(Runtime *runtime, const char *what) {
    Error error;
    error_set(&error, ERROR_UNSUPPORTED, "the simulator does not support %s", what);
    runtime_stop(runtime, &error);
}

// Where the program's own file is in memory. The loader lists it first.
typedef struct {
    uintptr_t shift, start, end;
} Image;

static int find_image(struct dl_phdr_info *info, size_t size, void *data) {
    (void)size;
    Image *image = data;
    *image = (Image){.shift = info->dlpi_addr, .start = UINTPTR_MAX};
    for (const ElfW(Phdr) *part = info->dlpi_phdr; part < info->dlpi_phdr + info->dlpi_phnum;
         part++)
        if (part->p_type == PT_LOAD) {
            image->start = MIN(image->start, image->shift + part->p_vaddr);
            image->end = MAX(image->end, image->shift + part->p_vaddr + part->p_memsz);
        }
    return 1;
}

Site runtime_site(uintptr_t interrupted) {
    void *frames[40];
    Site site = {0};
    Image image = {0};
    dl_iterate_phdr(find_image, &image);
    int count = backtrace(frames, COUNT_OF(frames));
    for (int i = 0, kept = 0; i < count && kept < COUNT_OF(site.frames); i++) {
        uintptr_t address = (uintptr_t)frames[i];
        if (address >= image.start &&
            address < image.end) // each is kept as if it were a return address
            site.frames[kept++] = address - image.shift + (address == interrupted);
    }
    return site;
}

static int compare_identifiers(const void *a, const void *b) {
    return (uintptr_t)a < (uintptr_t)b ? -1 : a != b;
}

uint64_t runtime_identify(Runtime *runtime, const Site *site) {
    uint64_t identifier = runtime->order ? site_identifier(site) : 0;
    if (identifier && !tfind(as_pointer(identifier), &runtime->sites, compare_identifiers)) {
        tsearch(as_pointer(identifier), &runtime->sites, compare_identifiers);
        Packet packet = {.kind = RECORD_SITE};
        PACKET_PUT(&packet, *site);
        runtime_send(runtime, packet);
    }
    return identifier;
}

uint64_t runtime_here(Runtime *runtime) {
    Site site = runtime->order ? runtime_site(0) : (Site){0};
    return runtime_identify(runtime, &site);
}

void runtime_report(Runtime *runtime, Finding finding, Site site) {
    LaunchRecord record = {.site = site};
    finding.count = 1;
    record.inspection.findings = (Findings){.items = &finding, .count = 1};
    runtime_send(runtime, records_pack_launch(&record));
}

cudaError_t runtime_blame(Runtime *runtime, const char *words, const char *advice) {
    runtime_report(runtime,
                   (Finding){.kind = FINDING_INVALID_CALL, .words = words, .advice = advice},
                   runtime_site(0));
    return cudaErrorInvalidValue;
}
