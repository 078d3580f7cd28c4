// The runtime's core reaches the world only through *hooks*, and these are those of a native
// process. Each hook passes its call on to the file that has that part of the process: records to
// the channel, *sites* (places in the host's code) to the call stack, and so on. Those are global
// by nature, so `self` is needed only for the thread on which launches run.
#include "runtime/native/hooks.h"

#include "base/worker.h"
#include "runtime/native/call_stack.h"
#include "runtime/native/channel.h"
#include "runtime/native/entry.h"
#include "runtime/native/guard.h"
#include "runtime/native/heap.h"
#include "runtime/native/interposing.h"
#include "runtime/native/pacing.h"
#include "runtime/native/paging.h"

#include <stdio.h>

// How often a long launch reports its progress, and looks at the time limit.
#define PROGRESS_SECONDS 0.2

typedef struct {
    Worker *worker; // NULL until the first launch, so that the program can still fork before that
} ProcessHost;

static void send_record(void *self, const Packet *record) {
    (void)self;
    channel_send(record);
}

// warpglass may kill the program as soon as it has the record, so the output is flushed first.
static void stop_program(void *self, const Packet *record) {
    (void)self;
    fflush(NULL);
    channel_send(record);
    channel_end_program();
}

static void print_output(void *self, const SimOutput *output) {
    (void)self;
    if (output->text.count) {
        fwrite(output->text.items, 1, (size_t)output->text.count, stdout);
        fflush(stdout);
    }
    if (output->errors.count)
        fwrite(output->errors.items, 1, (size_t)output->errors.count, stderr);
}

static Site find_site(void *self) {
    (void)self;
    return call_stack_site(0); // no signal has interrupted an instruction
}

static HostMemory find_memory(void *self, uint64_t address) {
    (void)self;
    uint8_t *bytes = as_pointer(address);
    HeapBlock block = heap_block_at(bytes);
    return (HostMemory){.bytes = bytes, .block_start = block.start, .block_size = block.size};
}

// Does the work on another thread, while the program's own thread reports on it.
static void run_in_background(void *self, const LongWork *work) {
    ProcessHost *host = self;
    if (!host->worker)
        host->worker = worker_open(WORKER_THREAD);

    worker_start(host->worker, work->run, work->data);
    while (!worker_wait(host->worker, PROGRESS_SECONDS))
        if (!work->report_progress(work->data))
            worker_cancel(host->worker);
}

static void watch_pages(void *self, const SimRegion *buffer) {
    (void)self;
    paging_watch(buffer);
}

static bool has_touched(void *self, const SimRegion *buffer) {
    (void)self;
    return paging_has_touched(buffer);
}

static void lift_guard(void *self) {
    (void)self;
    guard_lift();
}

static void call_program(void *self, void (*function)(void *data), void *data) {
    (void)self;
    entry_call_program(function, data);
}

static void pause_briefly(void *self) {
    (void)self;
    pacing_pause();
}

static void let_others_run(void *self) {
    (void)self;
    pacing_let_others_run();
}

static void call_later(void *self) {
    (void)self;
    pacing_call_later();
}

RuntimeHost hooks_of_process(void) {
    static ProcessHost host;
    return (RuntimeHost){
        .self = &host,
        .send = send_record,
        .stop = stop_program,
        .print = print_output,
        .site = find_site,
        .memory_at = find_memory,
        .run = run_in_background,
        .lift_guard = lift_guard,
        .watch_pages = watch_pages,
        .has_touched = has_touched,
        .may_make_streams = interposing_is_imported("cudaStreamCreateWith"),
        .call_program = call_program,
        .pause = pause_briefly,
        .let_others_run = let_others_run,
        .call_later = call_later,
    };
}
