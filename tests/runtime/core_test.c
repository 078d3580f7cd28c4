// Drives the runtime's core alone, through a host that only collects what it is sent. The same
// program runs natively and in WebAssembly. cmocka is not available there, so it has its own CHECK.
#include "runtime/core/allocations.h"
#include "runtime/core/context.h"
#include "runtime/core/copies.h"
#include "runtime/core/dispatch.h"
#include "runtime/core/graph_capture.h"
#include "runtime/core/launches.h"
#include "runtime/core/modules.h"
#include "runtime/core/order.h"
#include "runtime/core/symbols.h"
#include "runtime/core/waits.h"

#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>

static int failures;

static void check(bool holds, const char *condition, int line) {
    if (holds)
        return;
    fprintf(stderr, "core_test.c:%d: this does not hold: %s\n", line, condition);
    failures++;
}

#define CHECK(condition) check(condition, #condition, __LINE__)
#define CHECK_OK(call) CHECK((call) == cudaSuccess)

// The module's source would be this, with each kernel's access on the line that LINE_OF_... gives:
//     __device__ int last;
//     __global__ void add(int *values, int amount) { values[threadIdx.x] += amount; }
//     __global__ void collide(int *values, int amount) { last = threadIdx.x; }
// The twin claims another file, so that a finding shows which form it came from.
#define MODULE_TEXT(file)                                                                          \
    ".version 8.0\n.target sm_75\n.address_size 64\n"                                              \
    ".file 1 \"" file "\"\n"                                                                       \
    ".global .align 4 .u32 last = 7;\n"                                                            \
    ".visible .entry add(.param .u64 values, .param .u32 amount) {\n"                              \
    "    .reg .b32 %r<4>;\n"                                                                       \
    "    .reg .b64 %rd<4>;\n"                                                                      \
    "    .loc 1 2 0\n"                                                                             \
    "    ld.param.u64 %rd1, [values];\n"                                                           \
    "    ld.param.u32 %r1, [amount];\n"                                                            \
    "    mov.u32 %r2, %tid.x;\n"                                                                   \
    "    mul.wide.u32 %rd2, %r2, 4;\n"                                                             \
    "    add.s64 %rd3, %rd1, %rd2;\n"                                                              \
    "    ld.global.u32 %r3, [%rd3];\n"                                                             \
    "    add.s32 %r3, %r3, %r1;\n"                                                                 \
    "    st.global.u32 [%rd3], %r3;\n"                                                             \
    "    ret;\n"                                                                                   \
    "}\n"                                                                                          \
    ".visible .entry collide(.param .u64 values, .param .u32 amount) {\n"                          \
    "    .reg .b32 %r<2>;\n"                                                                       \
    "    .loc 1 3 0\n"                                                                             \
    "    mov.u32 %r1, %tid.x;\n"                                                                   \
    "    st.global.u32 [last], %r1;\n"                                                             \
    "    ret;\n"                                                                                   \
    "}\n"

enum { LINE_OF_ADD = 2, LINE_OF_COLLIDE = 3 };

// The host may name kernels and variables by any numbers.
enum { ADD = 0x100, COLLIDE = 0x200, LAST = 0x300 };

// The host has one array. Its address needs more than 32 bits, as a CUDA program's may.
enum { COUNT = 64, BYTES = COUNT * sizeof(int32_t) };
#define HOST_ARRAY ((uint64_t)0x7f0000001000)

// A finding, with the site of the call or the launch that it was reported for.
typedef struct {
    Finding finding;
    int host_line;
} HeardFinding;

typedef struct {
    Runtime runtime;
    RunTotals totals;
    int32_t array[COUNT];
    int line; // the test sets this, as the site of its next calls

    // These are what the core has sent.
    ARRAY(Packet) packets; // the strings of the rest point into these
    ARRAY(HeardFinding) findings;
    int launches, launches_in_debug_form, captures;
    LeakRecord leaks;
    Error stop;
    jmp_buf after_stop;
} TestHost;

static Site site_of_line(int line) {
    return (Site){.frames = {(uint64_t)line}};
}

static uint64_t identifier_of_line(int line) {
    Site site = site_of_line(line);
    return site_identifier(&site);
}

static void take_launch(TestHost *host, Packet *packet) {
    LaunchRecord record;
    CHECK(records_unpack_launch(packet, &record));
    if (record.kernel)
        host->launches++;
    if (record.inspection.used_debug_form)
        host->launches_in_debug_form++;

    for (int i = 0; i < record.inspection.findings.count; i++)
        *ARRAY_PUSH(&host->findings) = (HeardFinding){
            .finding = record.inspection.findings.items[i],
            .host_line = (int)record.site.frames[0],
        };
    inspection_free(&record.inspection);
}

static void take_capture(TestHost *host, Packet *packet) {
    CaptureRecord capture;
    CHECK(capture_record_unpack(&capture, packet));
    host->captures++;
    capture_record_free(&capture);
}

static void take_record(void *self, const Packet *record) {
    TestHost *host = self;
    Packet *packet = ARRAY_PUSH(&host->packets);
    packet_put(packet, record->bytes, record->size);

    if (record->kind == RECORD_LAUNCH)
        take_launch(host, packet);
    else if (record->kind == RECORD_CAPTURE)
        take_capture(host, packet);
    else if (record->kind == RECORD_LEAKS)
        PACKET_TAKE(packet, host->leaks);
}

static void take_stop(void *self, const Packet *record) {
    TestHost *host = self;
    Packet packet = *record;
    PACKET_TAKE(&packet, host->stop);
    longjmp(host->after_stop, 1);
}

static void ignore_output(void *self, const SimOutput *output) {
    (void)self;
    (void)output;
}

static Site give_site(void *self) {
    const TestHost *host = self;
    return site_of_line(host->line);
}

static HostMemory give_memory(void *self, uint64_t address) {
    TestHost *host = self;
    CHECK(address - HOST_ARRAY < BYTES);
    return (HostMemory){
        .bytes = (uint8_t *)host->array + (address - HOST_ARRAY),
        .block_start = HOST_ARRAY,
        .block_size = BYTES,
    };
}

// Opens a runtime and loads the module, with its twin or without. The array holds 0, 1, 2 and so
// on.
static TestHost *open_host(RuntimeConfig config, bool has_twin) {
    TestHost *host = memory_alloc(1, sizeof *host);
    for (int i = 0; i < COUNT; i++)
        host->array[i] = i;

    RuntimeHost hooks = {
        .self = host,
        .send = take_record,
        .stop = take_stop,
        .print = ignore_output,
        .site = give_site,
        .memory_at = give_memory,
    };
    ContextSetup setup = {
        .host = hooks,
        .config = &config,
        .toolkit_version = CUDA_13,
        .totals = &host->totals,
    };
    context_open(&host->runtime, &setup);

    ModuleText text = {
        .ptx = MODULE_TEXT("optimised.cu"),
        .debug_ptx = has_twin ? MODULE_TEXT("twin.cu") : NULL,
    };
    UserModule *module = modules_load(&host->runtime, text);
    modules_add_kernel(&host->runtime, module, "add", ADD);
    modules_add_kernel(&host->runtime, module, "collide", COLLIDE);
    modules_add_symbol(&host->runtime, module, "last", LAST);
    return host;
}

static TestHost *open_checking_host(bool has_twin) {
    return open_host((RuntimeConfig){.checks = true}, has_twin);
}

static void close_host(TestHost *host) {
    context_close(&host->runtime);
    for (int i = 0; i < host->packets.count; i++)
        free(host->packets.items[i].bytes);
    free(host->packets.items);
    free(host->findings.items);
    free(host);
}

// Returns a new buffer on the device, with a copy of the host's array.
static uint64_t upload(TestHost *host) {
    uint64_t buffer = 0;
    CHECK_OK(allocations_make(&host->runtime, &buffer, BYTES, BUFFER_DEVICE, 0));
    CHECK_OK(copies_submit(&host->runtime,
                           copies_of_bytes(buffer, HOST_ARRAY, BYTES, cudaMemcpyHostToDevice)));
    return buffer;
}

// Copies a buffer back, and says whether each element has grown by `amount` since the upload.
static bool has_grown_by(TestHost *host, uint64_t buffer, int amount) {
    CHECK_OK(copies_submit(&host->runtime,
                           copies_of_bytes(HOST_ARRAY, buffer, BYTES, cudaMemcpyDeviceToHost)));
    for (int i = 0; i < COUNT; i++)
        if (host->array[i] != i + amount)
            return false;
    return true;
}

// Launches one block of either kernel, with 10 as its `amount`.
static cudaError_t launch(TestHost *host, uint64_t kernel, int threads, StreamHandle stream,
                          uint64_t buffer) {
    int32_t amount = 10;
    void *arguments[] = {&buffer, &amount};
    LaunchConfiguration how = {
        .grid = {1, 1, 1},
        .block = {threads, 1, 1},
        .stream = stream,
        .site = site_of_line(host->line),
    };
    return launches_submit(&host->runtime, kernel, &how, arguments);
}

static StreamHandle new_stream(TestHost *host) {
    return streams_create(host->runtime.streams, cudaStreamDefault, LOWEST_PRIORITY);
}

// Checks that there has been one finding since the last call of this, and returns it.
static Finding take_finding(TestHost *host, FindingKind kind, int host_line) {
    CHECK(host->findings.count == 1);
    if (host->findings.count == 0)
        return (Finding){.location.path = ""};

    HeardFinding heard = host->findings.items[0];
    host->findings.count = 0;
    CHECK(heard.finding.kind == kind);
    CHECK(heard.host_line == host_line);
    return heard.finding;
}

static void test_right_values(bool checks, bool has_twin) {
    TestHost *host = open_host((RuntimeConfig){.checks = checks}, has_twin);
    uint64_t buffer = upload(host);
    CHECK(buffer > UINT32_MAX);

    CHECK_OK(launch(host, ADD, COUNT, DEFAULT_STREAM, buffer));
    CHECK_OK(waits_for_device(&host->runtime));
    CHECK(has_grown_by(host, buffer, 10));
    CHECK_OK(allocations_free(&host->runtime, buffer, BUFFER_DEVICE));

    CHECK(host->launches == 1);
    CHECK(host->launches_in_debug_form == (checks && has_twin ? 1 : 0));
    CHECK(host->findings.count == 0);
    close_host(host);
}

static void test_race_in_kernel(bool has_twin) {
    TestHost *host = open_checking_host(has_twin);
    host->line = 11;
    CHECK_OK(launch(host, COLLIDE, COUNT, DEFAULT_STREAM, 0));

    Finding race = take_finding(host, FINDING_GLOBAL_RACE, 11);
    CHECK(race.location.line == LINE_OF_COLLIDE);
    CHECK(strcmp(race.location.path, has_twin ? "twin.cu" : "optimised.cu") == 0);
    close_host(host);
}

// A plain run checks bounds too.
static void test_out_of_bounds(bool checks, bool has_twin) {
    TestHost *host = open_host((RuntimeConfig){.checks = checks}, has_twin);
    host->line = 12;
    CHECK_OK(launch(host, ADD, COUNT + 1, DEFAULT_STREAM, upload(host)));

    CHECK(host->findings.count > 0);
    for (int i = 0; i < host->findings.count; i++) { // the load and the store
        const Finding *finding = &host->findings.items[i].finding;
        CHECK(finding->kind == FINDING_OUT_OF_BOUNDS);
        CHECK(finding->location.line == LINE_OF_ADD);
        CHECK(finding->location.thread == COUNT);
    }
    close_host(host);
}

static void test_fault_waits_for_the_host(void) {
    TestHost *host = open_checking_host(false);
    CHECK_OK(launch(host, ADD, 1, DEFAULT_STREAM, 0));
    CHECK(host->runtime.sticky_error == cudaSuccess);

    CHECK(waits_for_device(&host->runtime) == cudaErrorIllegalAddress);
    CHECK(context_reset(&host->runtime) == cudaErrorIllegalAddress);
    close_host(host);
}

static void test_streams(bool is_ordered_by_event) {
    TestHost *host = open_checking_host(true);
    uint64_t buffer = upload(host);
    StreamHandle first = new_stream(host);
    StreamHandle second = new_stream(host);

    host->line = 21;
    CHECK_OK(launch(host, ADD, COUNT, first, buffer));
    if (is_ordered_by_event) {
        EventHandle event = streams_create_event(host->runtime.streams, cudaEventDefault);
        CHECK_OK(waits_record_event(&host->runtime, event, first, 0));
        CHECK_OK(waits_in_stream(&host->runtime, second, event, 0));
    }
    host->line = 22;
    CHECK_OK(launch(host, ADD, COUNT, second, buffer));
    CHECK(has_grown_by(host, buffer, 20));

    if (!is_ordered_by_event)
        CHECK(take_finding(host, FINDING_STREAM_RACE, 22).other.site == identifier_of_line(21));
    CHECK(host->findings.count == 0);
    close_host(host);
}

static void test_missing_wait(void) {
    TestHost *host = open_checking_host(false);
    Runtime *runtime = &host->runtime;
    uint64_t buffer = 0;
    CHECK_OK(allocations_make(runtime, &buffer, BYTES, BUFFER_MANAGED, 0));
    HostAccess read = {.region = buffers_at(runtime, buffer), .from = buffer, .to = buffer + 1};

    CHECK_OK(launch(host, ADD, COUNT, DEFAULT_STREAM, buffer));
    CHECK_OK(waits_for_stream(runtime, DEFAULT_STREAM));
    CHECK(!order_is_guarded(runtime, read));

    host->line = 31;
    CHECK_OK(launch(host, ADD, COUNT, DEFAULT_STREAM, buffer));
    Site site = site_of_line(32);
    order_note_access(runtime, read, &site);
    CHECK(take_finding(host, FINDING_MISSING_WAIT, 32).other.site == identifier_of_line(31));
    close_host(host);
}

static void test_bad_calls(void) {
    TestHost *host = open_checking_host(false);
    Runtime *runtime = &host->runtime;
    uint64_t buffer = upload(host);

    host->line = 41;
    MemoryCopy past_buffer = copies_of_bytes(buffer + 4, HOST_ARRAY, BYTES, cudaMemcpyHostToDevice);
    CHECK(copies_submit(runtime, past_buffer) == cudaErrorInvalidValue);
    take_finding(host, FINDING_INVALID_CALL, 41);

    host->line = 42;
    MemoryCopy past_array = copies_of_bytes(HOST_ARRAY + 4, buffer, BYTES, cudaMemcpyDeviceToHost);
    CHECK(copies_submit(runtime, past_array) == cudaErrorInvalidValue);
    take_finding(host, FINDING_INVALID_CALL, 42);

    host->line = 43;
    CHECK(launch(host, ADD, 2048, DEFAULT_STREAM, buffer) == cudaErrorInvalidValue);
    take_finding(host, FINDING_INVALID_LAUNCH, 43);

    host->line = 44;
    CHECK_OK(allocations_free(runtime, buffer, BUFFER_DEVICE));
    host->line = 45;
    CHECK(allocations_free(runtime, buffer, BUFFER_DEVICE) == cudaErrorInvalidValue);
    CHECK(take_finding(host, FINDING_INVALID_CALL, 45).other.site == identifier_of_line(44));
    close_host(host);
}

static void test_unwritten_output_and_leak(void) {
    TestHost *host = open_checking_host(false);
    uint64_t buffer = 0;
    host->line = 51;
    CHECK_OK(allocations_make(&host->runtime, &buffer, BYTES, BUFFER_DEVICE, 0));

    host->line = 52;
    CHECK_OK(copies_submit(&host->runtime,
                           copies_of_bytes(HOST_ARRAY, buffer, BYTES, cudaMemcpyDeviceToHost)));
    CHECK(take_finding(host, FINDING_UNWRITTEN_OUTPUT, 52).is_warning);

    context_report_leaks(&host->runtime);
    CHECK(host->leaks.bytes == BYTES);
    CHECK(host->leaks.site == identifier_of_line(51));
    close_host(host);
}

static int32_t read_last(TestHost *host) {
    MemoryCopy copy = copies_of_bytes(HOST_ARRAY, 0, sizeof(int32_t), cudaMemcpyDeviceToHost);
    CHECK_OK(symbols_copy_from(&host->runtime, LAST, copy));
    return host->array[0];
}

static void test_symbol_and_reset(bool has_twin) {
    TestHost *host = open_checking_host(has_twin);
    CHECK(read_last(host) == 7);
    CHECK_OK(launch(host, COLLIDE, 1, DEFAULT_STREAM, 0));
    CHECK(read_last(host) == 0);

    CHECK_OK(context_reset(&host->runtime));
    CHECK(read_last(host) == 7);
    close_host(host);
}

static void test_replayed_graph(void) {
    TestHost *host = open_checking_host(true);
    Runtime *runtime = &host->runtime;
    uint64_t buffer = upload(host);
    StreamHandle stream = new_stream(host);

    Graph *graph = NULL;
    host->line = 61;
    CHECK_OK(graph_capture_begin(runtime, stream, cudaStreamCaptureModeGlobal));
    CHECK_OK(launch(host, ADD, COUNT, stream, buffer));
    CHECK_OK(graph_capture_end(runtime, stream, &graph));
    CHECK(has_grown_by(host, buffer, 0));

    host->line = 62;
    for (int i = 0; i < 3; i++)
        CHECK_OK(dispatch_graph(runtime, graph, stream));
    CHECK(host->launches == 3);
    CHECK(host->findings.count == 0);

    // A graph's launches follow each other in any stream. A copy of it races with them, and that is
    // reported where it was captured.
    CHECK_OK(dispatch_graph(runtime, graph, new_stream(host)));
    CHECK(host->findings.count == 0);
    CHECK_OK(dispatch_graph(runtime, graphs_clone(runtime->graphs, graph), new_stream(host)));
    take_finding(host, FINDING_STREAM_RACE, 61);
    CHECK(has_grown_by(host, buffer, 50));
    close_host(host);
}

static void test_default_stream_cannot_join_capture(void) {
    TestHost *host = open_checking_host(false);
    Runtime *runtime = &host->runtime;
    uint64_t buffer = upload(host);
    StreamHandle stream = new_stream(host);
    EventHandle event = streams_create_event(runtime->streams, cudaEventDefault);

    Graph *graph = NULL;
    CHECK_OK(graph_capture_begin(runtime, stream, cudaStreamCaptureModeGlobal));
    CHECK_OK(waits_record_event(runtime, event, stream, 0));
    host->line = 71;
    CHECK(waits_in_stream(runtime, DEFAULT_STREAM, event, 0) == cudaErrorStreamCaptureImplicit);
    CHECK(graph_capture_end(runtime, stream, &graph) == cudaErrorStreamCaptureInvalidated);
    take_finding(host, FINDING_INVALID_CALL, 71);

    CHECK_OK(launch(host, ADD, COUNT, DEFAULT_STREAM, buffer));
    CHECK(has_grown_by(host, buffer, 10));
    close_host(host);
}

static void test_capture(bool has_twin) {
    TestHost *host = open_host((RuntimeConfig){.capture = 2}, has_twin);
    uint64_t buffer = upload(host);
    for (int i = 0; i < 3; i++)
        CHECK_OK(launch(host, ADD, COUNT, DEFAULT_STREAM, buffer));

    CHECK(host->captures == 1);
    CHECK(has_grown_by(host, buffer, 30));
    close_host(host);
}

static void test_stop(void) {
    TestHost *host = open_checking_host(false);
    if (setjmp(host->after_stop) == 0)
        modules_load(&host->runtime, (ModuleText){.ptx = "This is no PTX."});

    CHECK(host->stop.code == ERROR_UNSUPPORTED);
    close_host(host);
}

static void test_with_twin_or_not(bool has_twin) {
    test_right_values(false, has_twin);
    test_right_values(true, has_twin);
    test_out_of_bounds(false, has_twin);
    test_out_of_bounds(true, has_twin);
    test_race_in_kernel(has_twin);
    test_symbol_and_reset(has_twin);
    test_capture(has_twin);
}

int main(void) {
    test_with_twin_or_not(true);
    test_with_twin_or_not(false);
    test_fault_waits_for_the_host();
    test_streams(false);
    test_streams(true);
    test_missing_wait();
    test_bad_calls();
    test_unwritten_output_and_leak();
    test_replayed_graph();
    test_default_stream_cannot_join_capture();
    test_stop();

    printf("%d checks failed\n", failures);
    return failures ? EXIT_FAILURE : EXIT_SUCCESS;
}
