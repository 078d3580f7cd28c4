// `warpglass devices` tells of the GPUs, OpenGL's renderer, and the *route* by which a kernel's
// picture reaches OpenGL. Each property of a GPU is listed once, in both of its forms: for people,
// and for JSON.
#include "device/gpu.h"
#include "frontends/cli/invocation.h"
#include "frontends/cli/show.h"
#include "programs/report/json.h"

typedef struct {
    const char *label; // for people
    Text shown;
    const char *key; // for JSON
    json_t *value;
} GpuProperty;

static GpuProperty property(const char *label, const char *key, const char *shown, json_t *value) {
    return (GpuProperty){
        .label = label, .shown = text_format("%s", shown), .key = key, .value = value};
}

// Each of these makes a property of one kind of value.

static GpuProperty count(const char *label, const char *key, int value) {
    return property(label, key, text_count((uint64_t)value).s, json_integer(value));
}

static GpuProperty bytes(const char *label, const char *key, uint64_t value) {
    return property(label, key, text_bytes(value).s, json_integer((json_int_t)value));
}

static GpuProperty clock_rate(const char *label, const char *key, int khz) {
    Text shown = text_format("%s MHz", text_count((uint64_t)khz / 1000).s);
    return property(label, key, shown.s, json_integer(khz));
}

static GpuProperty flag(const char *label, const char *key, bool value) {
    return property(label, key, value ? "yes" : "no", json_boolean(value));
}

static GpuProperty version(const char *label, const char *key, int major, int minor) {
    Text shown = text_format("%d.%d", major, minor);
    return property(label, key, shown.s, json_string(shown.s));
}

static GpuProperty sides(const char *label, const char *key, Dim3 value) {
    Text shown = text_format("x=%d y=%d z=%d", value.x, value.y, value.z);
    return property(label, key, shown.s, json_pack("[iii]", value.x, value.y, value.z));
}

// Returns a GPU's properties as JSON, and with `prints` also prints them.
static json_t *describe_gpu(int index, const GpuInfo *gpu, bool prints) {
    int cuda_major = gpu->driver_version / 1000; // CUDA writes version 12.4 as 12040
    int cuda_minor = gpu->driver_version % 1000 / 10;
    const GpuProperty properties[] = {
        version("Compute capability", "compute_capability", gpu->major, gpu->minor),
        version("Driver supports CUDA", "driver_cuda", cuda_major, cuda_minor),
        clock_rate("Clock", "clock_khz", gpu->clock_khz),
        clock_rate("Memory clock", "memory_clock_khz", gpu->memory_clock_khz),
        flag("Copies overlap kernels", "copy_overlap", gpu->copy_engines > 0),
        count("Copy engines", "copy_engines", gpu->copy_engines),
        flag("Watchdog on kernels", "watchdog", gpu->watchdog),
        bytes("Global memory", "global_memory_bytes", gpu->global_bytes),
        bytes("Constant memory", "constant_memory_bytes", (uint64_t)gpu->constant_bytes),
        bytes("Largest pitch", "max_pitch_bytes", (uint64_t)gpu->max_pitch),
        bytes("Texture alignment", "texture_alignment_bytes", (uint64_t)gpu->texture_alignment),
        count("Multiprocessors (SMs)", "multiprocessors", gpu->multiprocessors),
        bytes("Shared memory per block", "shared_memory_per_block_bytes",
              (uint64_t)gpu->shared_per_block),
        count("Registers per block", "registers_per_block", gpu->registers_per_block),
        count("Warp size", "warp_size", gpu->warp_size),
        count("Threads per block", "max_threads_per_block", gpu->threads_per_block),
        count("Threads per SM", "max_threads_per_multiprocessor", gpu->threads_per_sm),
        sides("Largest block", "max_block", gpu->max_block),
        sides("Largest grid", "max_grid", gpu->max_grid),
    };

    json_t *object = json_pack("{si ss}", "index", index, "name", gpu->name);
    if (prints)
        printf("gpu:%d  %s\n", index, gpu->name);
    for (int i = 0; i < COUNT_OF(properties); i++) {
        json_object_set_new(object, properties[i].key, properties[i].value);
        if (prints)
            printf("  %-25s %s\n", properties[i].label, properties[i].shown.s);
    }
    return object;
}

// Returns a JSON array of all the GPUs, and with `prints` also prints them.
static json_t *describe_gpus(bool prints) {
    Error why;
    int total = gpu_count(&why);
    if (total == 0 && prints)
        printf("No GPU: %s.\n", why.message);

    json_t *gpus = json_array();
    for (int i = 0; i < total; i++) {
        GpuInfo gpu;
        if (gpu_info(i, &gpu, &why))
            json_array_append_new(gpus, describe_gpu(i, &gpu, prints));
        else
            fprintf(stderr, "warpglass: gpu:%d: %s\n", i, why.message);
    }
    return gpus;
}

bool command_devices(const Invocation *invocation, Error *error) {
    const Request *request = &invocation->request;

    // A machine with no OpenGL is something to report, and no failure.
    RouteProbe probe;
    bool has_gl = show_probe_route(&request->state, request->device, &probe, error);
    if (!has_gl && error->code != ERROR_NO_GL)
        return false;
    const char *renderer = has_gl ? probe.renderer.s : NULL;
    const char *route = has_gl ? route_names[probe.route] : NULL;
    const char *reason = has_gl ? probe.reason.s : error->message;

    json_t *gpus = describe_gpus(!request->result.json);
    if (request->result.json) {
        report_print_json(stdout,
                          json_pack("{si so ss? ss? ss}", "format", REPORT_FORMAT, "gpus", gpus,
                                    "gl_renderer", renderer, "route", route, "reason", reason));
    } else {
        json_decref(gpus);
        printf("GL renderer: %s\n", has_gl ? renderer : "none");
        printf("Route: %s (%s)\n", has_gl ? route : "none", reason);
    }
    return true;
}
