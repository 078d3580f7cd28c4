// All other work is done at once, but a host function is put off for as long as can be. The reason
// is that it may tell the program, in ways that the runtime can't see, that its stream has come so
// far. So once it has begun, the work before it must count as ended. Until then, a thread that uses
// that work's results is surely too early.
//
// A function runs when the host waits for it, or when later work might use what it writes. If the
// program waits for it in some way of its own, the host's `call_later` hook gets it run.
#include "runtime/core/host_functions.h"

#include "runtime/core/blame.h"
#include "runtime/core/order.h"

#include <stdlib.h>

typedef struct {
    HostFunction function;
    OrderMark mark; // its place in its stream
    uint64_t number;
    bool is_running;
} DueFunction;

struct HostFunctions {
    ARRAY(DueFunction) due; // oldest first
    uint64_t last_number;
};

HostFunctions *host_functions_open(void) {
    return memory_alloc(1, sizeof(HostFunctions));
}

void host_functions_close(HostFunctions *queue) {
    for (int i = 0; i < queue->due.count; i++)
        vector_clock_clear(&queue->due.items[i].mark.clock);
    free(queue->due.items);
    free(queue);
}

// This is the NodeWork of a HostFunction.
static cudaError_t enqueue(Runtime *runtime, const void *data, StreamHandle handle) {
    Stream *stream = streams_find(runtime->streams, handle);
    Site site = runtime_site(runtime);
    order_add(runtime, stream, (StreamWork){.activity.kind = ACTIVITY_HOST_FUNCTION}, &site);

    HostFunctions *queue = runtime->host_functions;
    *ARRAY_PUSH(&queue->due) = (DueFunction){
        .function = *(const HostFunction *)data,
        .mark = order_mark(runtime, stream),
        .number = ++queue->last_number,
    };
    if (runtime->host.call_later)
        runtime->host.call_later(runtime->host.self);
    return cudaSuccess;
}

WorkOrder host_functions_work(const HostFunction *function) {
    return (WorkOrder){.run = enqueue, .data = function, .size = sizeof *function};
}

typedef struct {
    HostFunction function;
    cudaError_t status; // of the device
} FunctionCall;

static void call(void *data) {
    const FunctionCall *it = data;
    if (it->function.callback)
        it->function.callback(it->function.stream, it->status, it->function.data);
    else if (!it->status)
        it->function.function(it->function.data);
}

// Calls a function as the calling thread's own code, which is no part of the present call.
static void call_apart(Runtime *runtime, FunctionCall *function) {
    Caller *caller = runtime->caller;
    Caller before = *caller;
    *caller = (Caller){.is_in_host_function = true};
    if (runtime->host.call_program)
        runtime->host.call_program(runtime->host.self, call, function);
    else
        call(function);
    *caller = before;
}

static void remove_due(HostFunctions *queue, uint64_t number) {
    int kept = 0;
    for (int i = 0; i < queue->due.count; i++) {
        if (queue->due.items[i].number == number)
            vector_clock_clear(&queue->due.items[i].mark.clock);
        else
            queue->due.items[kept++] = queue->due.items[i];
    }
    queue->due.count = kept;
}

// Runs a function, or gives some time to the thread that is running it.
static void advance(Runtime *runtime, DueFunction *due) {
    if (due->is_running) {
        runtime->host.pause(runtime->host.self);
        return;
    }

    uint64_t number = due->number;
    FunctionCall function = {.function = due->function, .status = runtime_wait(runtime)};
    due->is_running = true;
    order_note_ended(runtime, due->mark.clock);
    call_apart(runtime, &function);
    remove_due(runtime->host_functions, number);
}

// Returns the oldest function that comes before a clock, or NULL.
static DueFunction *find_before(const Runtime *runtime, const VectorClock *clock) {
    HostFunctions *queue = runtime->host_functions;
    for (int i = 0; i < queue->due.count; i++)
        if (order_is_before(queue->due.items[i].mark, clock))
            return &queue->due.items[i];
    return NULL;
}

cudaError_t host_functions_refuse(const Runtime *runtime) {
    return blame_with(runtime, cudaErrorNotPermitted,
                      "A host function or a callback may not call CUDA, so this call fails.",
                      "Make the call in the thread that queues the work, after the function.");
}

bool host_functions_are_due(const Runtime *runtime) {
    return runtime->host_functions->due.count > 0;
}

bool host_functions_are_due_before(const Runtime *runtime, const VectorClock *clock) {
    return find_before(runtime, clock) != NULL;
}

void host_functions_run_before(Runtime *runtime, const VectorClock *clock) {
    if (runtime->caller->is_in_host_function) // it would wait for itself
        return;

    for (DueFunction *due = find_before(runtime, clock); due; due = find_before(runtime, clock))
        advance(runtime, due);
}

void host_functions_run_oldest(Runtime *runtime) {
    if (host_functions_are_due(runtime))
        advance(runtime, &runtime->host_functions->due.items[0]);
}
