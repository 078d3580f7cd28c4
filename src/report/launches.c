#include "report/launches.h"

static void print_launch(FILE *stream, const LaunchReport *launch) {
    const Counts *counts = launch->counts;
    Dim3 grid = launch->grid, block = launch->block;
    fprintf(stream, "%s: grid x=%d y=%d z=%d, block x=%d y=%d z=%d, counted in the simulator\n",
            launch->kernel, grid.x, grid.y, grid.z, block.x, block.y, block.z);
    fprintf(stream, "  threads  %s: %s idle, %s with no output\n",
            text_count(counts->threads.total).s, text_count(counts->threads.idle).s,
            text_count(counts->threads.no_output).s);
    fprintf(stream, "  warps    %s: %s full, %s divergent, %s idle\n",
            text_count(counts->warps.total).s, text_count(counts->warps.full).s,
            text_count(counts->warps.divergent).s, text_count(counts->warps.idle).s);
}

void report_print(FILE *stream, const Report *report) {
    for (int i = 0; i < report->launch_count; i++)
        print_launch(stream, &report->launches[i]);
}

static json_t *launch_json(const LaunchReport *launch) {
    const Counts *counts = launch->counts;
    Dim3 grid = launch->grid, block = launch->block;
    return json_pack(
        "{ss s[iii] s[iii] sb s{sIsIsI} s{sIsIsIsI}}", "kernel", launch->kernel, "grid", grid.x,
        grid.y, grid.z, "block", block.x, block.y, block.z, "exact", true, "threads", "total",
        (json_int_t)counts->threads.total, "idle", (json_int_t)counts->threads.idle, "no_output",
        (json_int_t)counts->threads.no_output, "warps", "total", (json_int_t)counts->warps.total,
        "full", (json_int_t)counts->warps.full, "divergent", (json_int_t)counts->warps.divergent,
        "idle", (json_int_t)counts->warps.idle);
}

json_t *report_json(const Report *report) {
    json_t *launches = json_array();
    for (int i = 0; i < report->launch_count; i++)
        json_array_append_new(launches, launch_json(&report->launches[i]));
    return json_pack("{si so}", "format", REPORT_FORMAT, "launches", launches);
}

void report_print_json(FILE *stream, json_t *value) {
    json_dumpf(value, stream, JSON_INDENT(2) | JSON_REAL_PRECISION(6));
    fputc('\n', stream);
    json_decref(value);
}
