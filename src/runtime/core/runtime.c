// Everything that leaves the core passes through here to the hooks of the *host*, which is whatever
// runs the program's host code. Records go at once, so that a crash of the program loses none. A
// *site* is a place in that code, given as a few return addresses. It is large, so most records
// carry only its identifier, and the site itself is sent once, before the first of them.
#include "runtime/core/runtime.h"

#include <stdlib.h>

// Once this much output is held back, the next launch prints it without a wait.
enum { MOST_HELD_BYTES = 1 << 20 };

void runtime_drop_output(Runtime *runtime) {
    runtime->held_output.text.count = 0;
    runtime->held_output.errors.count = 0;
    runtime->held_output.is_cut = false;
}

static void print_held_output(Runtime *runtime) {
    const SimOutput *held = &runtime->held_output;
    if (held->text.count || held->errors.count)
        runtime->host.print(runtime->host.self, held);
    if (held->is_cut)
        runtime_note(runtime, "a launch printed over 64 MiB, and the rest of that is left out");
    runtime_drop_output(runtime);
}

void runtime_hold_output(Runtime *runtime, SimOutput *output) {
    SimOutput *held = &runtime->held_output;
    if (held->text.count > MOST_HELD_BYTES)
        print_held_output(runtime);

    for (int i = 0; i < output->text.count; i++)
        *ARRAY_PUSH(&held->text) = output->text.items[i];
    for (int i = 0; i < output->errors.count; i++)
        *ARRAY_PUSH(&held->errors) = output->errors.items[i];
    held->is_cut |= output->is_cut;
    runtime->has_printed |= output->text.count > 0;

    free(output->text.items);
    free(output->errors.items);
}

// Does what any wait for the device does. As on a GPU, only now are the kernels' output and error
// seen, and the error becomes *sticky*: every later call fails with it.
cudaError_t runtime_wait(Runtime *runtime) {
    print_held_output(runtime);
    runtime->sticky_error = runtime->pending_error;
    return runtime->sticky_error;
}

// The *guard* protects the pages that pending work uses. This opens them until the call ends.
void runtime_lift_guard(const Runtime *runtime) {
    if (runtime->host.lift_guard)
        runtime->host.lift_guard(runtime->host.self);
}

void runtime_send(const Runtime *runtime, Packet packet) {
    runtime->host.send(runtime->host.self, &packet);
    free(packet.bytes);
}

void runtime_note(const Runtime *runtime, const char *text) {
    Packet packet = {.kind = RECORD_NOTE};
    transfer_string(&(Transfer){.packet = &packet}, text);
    runtime_send(runtime, packet);
}

void runtime_stop(Runtime *runtime, const Error *error) {
    runtime_wait(runtime);

    // The hook never returns, so the record's bytes are on the stack, where they need no freeing.
    Error reason = *error;
    Packet packet = {.kind = RECORD_STOP, .bytes = (uint8_t *)&reason, .size = sizeof reason};
    runtime->host.stop(runtime->host.self, &packet);
    abort();
}

void runtime_refuse(Runtime *runtime, const char *what) {
    Error error;
    error_set(&error, ERROR_UNSUPPORTED, "the simulator does not support %s", what);
    runtime_stop(runtime, &error);
}

// Adds an identifier to the sorted list of those that have been sent. Returns false if it was
// there.
static bool add_sent_site(Runtime *runtime, uint64_t identifier) {
    int count = runtime->sent_sites.count;
    int low = 0;
    int high = count;
    while (low < high) {
        int middle = (low + high) / 2;
        if (runtime->sent_sites.items[middle] == identifier)
            return false;
        if (runtime->sent_sites.items[middle] < identifier)
            low = middle + 1;
        else
            high = middle;
    }

    ARRAY_PUSH(&runtime->sent_sites);
    uint64_t *place = &runtime->sent_sites.items[low];
    memmove(place + 1, place, (size_t)(count - low) * sizeof *place);
    *place = identifier;
    return true;
}

// Returns a site's identifier, and sends the site if it is new. A plain run, which does not follow
// what the host does, gets 0.
uint64_t runtime_identify(Runtime *runtime, const Site *site) {
    if (!runtime_follows_host(runtime))
        return 0;

    uint64_t identifier = site_identifier(site);
    if (add_sent_site(runtime, identifier)) {
        Packet packet = {.kind = RECORD_SITE};
        PACKET_PUT(&packet, *site);
        runtime_send(runtime, packet);
    }
    return identifier;
}

uint64_t runtime_identify_call(Runtime *runtime) {
    if (!runtime_follows_host(runtime)) // finding a site takes time
        return 0;

    Site site = runtime_site(runtime);
    return runtime_identify(runtime, &site);
}

// A finding in the host's code travels as the record of a launch that has no kernel.
void runtime_report_at(const Runtime *runtime, Finding finding, const Site *site) {
    finding.count = 1;
    LaunchRecord record = {.site = *site, .inspection.findings = {.items = &finding, .count = 1}};
    runtime_send(runtime, records_pack_launch(&record));
}

void runtime_report(const Runtime *runtime, Finding finding) {
    Site site = runtime_site(runtime);
    runtime_report_at(runtime, finding, &site);
}

// Reports the present call as invalid, and returns the error that most such calls give.
cudaError_t runtime_blame(const Runtime *runtime, const char *words, const char *advice) {
    Finding finding = {.kind = FINDING_INVALID_CALL, .account = words, .advice = advice};
    runtime_report(runtime, finding);
    return cudaErrorInvalidValue;
}
