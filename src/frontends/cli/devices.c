// warpglass devices: the GPUs, the GL renderer, and the route between them.
#include "device/gpu.h"
#include "frontends/cli/commands.h"
#include "programs/report/json.h"

typedef struct {
    const char *label, *key;
    Text shown;
    json_t *value;
} Property;

static Property count(const char *label, const char *key, int value) {
    return (Property){.label = label,
                      .key = key,
                      .shown = text_format("%s", text_count((uint64_t)value).s),
                      .value = json_integer(value)};
}

static Property bytes(const char *label, const char *key, uint64_t value) {
    return (Property){.label = label,
                      .key = key,
                      .shown = text_format("%s", text_bytes(value).s),
                      .value = json_integer((json_int_t)value)};
}

static Property clock_rate(const char *label, const char *key, int khz) {
    return (Property){.label = label,
                      .key = key,
                      .shown = text_format("%s MHz", text_count((uint64_t)khz / 1000).s),
                      .value = json_integer(khz)};
}

static Property flag(const char *label, const char *key, bool value) {
    return (Property){.label = label,
                      .key = key,
                      .shown = text_format(value ? "yes" : "no"),
                      .value = json_boolean(value)};
}

static Property version(const char *label, const char *key, int major, int minor) {
    Text shown = text_format("%d.%d", major, minor);
    return (Property){.label = label, .key = key, .shown = shown, .value = json_string(shown.s)};
}

static Property sides(const char *label, const char *key, Dim3 value) {
    return (Property){
        .label = label,
        .key = key,
        .shown = text_format("x=%d y=%d z=%d", value.x, value.y, value.z),
        .value = json_pack("[iii]", value.x, value.y, value.z),
    };
}

static json_t *describe(int index, const GpuInfo *gpu, bool prints) {
    const Property properties[] = {
        version("Compute capability", "compute_capability", gpu->major, gpu->minor),
        version("Driver supports CUDA", "driver_cuda", gpu->driver_version / 1000,
                gpu->driver_version % 1000 / 10),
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

bool command_devices(const Request *request, Error *error) {
    RouteProbe probe;
    Error why;
    bool has_gl = probe_route(request, &probe, error);
    if (!has_gl && error->code != ERROR_NO_GL)
        return false;
    json_t *gpus = json_array();
    int gpu_total = gpu_count(&why);
    if (gpu_total == 0 && !request->json)
        printf("No GPU: %s.\n", why.message);
    for (int i = 0; i < gpu_total; i++) {
        GpuInfo gpu;
        if (gpu_info(i, &gpu, &why))
            json_array_append_new(gpus, describe(i, &gpu, !request->json));
        else
            fprintf(stderr, "warpglass: gpu:%d: %s\n", i, why.message);
    }
    const char *reason = has_gl ? probe.reason.s : error->message;
    if (request->json) {
        report_print_json(stdout,
                          json_pack("{si so ss? ss? ss}", "format", REPORT_FORMAT, "gpus", gpus,
                                    "gl_renderer", has_gl ? probe.renderer.s : NULL, "route",
                                    has_gl ? route_names[probe.route] : NULL, "reason", reason));
        return true;
    }
    json_decref(gpus);
    printf("GL renderer: %s\nRoute: %s (%s)\n", has_gl ? probe.renderer.s : "none",
           has_gl ? route_names[probe.route] : "none", reason);
    return true;
}
