#include "programs/report/json.h"

#include "analysis/timing/occupancy.h"
#include "analysis/timing/words.h"
#include "base/output.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

// `merged` is NULL for global memory.
static json_t *space_json(const Traffic *kinds, const Traffic *merged) {
    json_t *space = json_object();
    for (int kind = SIM_LOAD; kind < ACCESS_KINDS; kind++) {
        const Traffic *it = &kinds[kind];
        json_t *object = json_pack("{sI sI sI sI sI}", "values", (json_int_t)it->values, "requests",
                                   (json_int_t)it->requests, merged ? "wavefronts" : "sectors",
                                   (json_int_t)it->pieces, merged ? "conflicts" : "ideal_sectors",
                                   (json_int_t)(merged ? traffic_excess(*it) : it->ideal), "bytes",
                                   (json_int_t)it->bytes);
        if (merged)
            json_object_set_new(object, "merged",
                                json_pack("{sI sI sI}", "requests",
                                          (json_int_t)merged[kind].requests, "wavefronts",
                                          (json_int_t)merged[kind].pieces, "conflicts",
                                          (json_int_t)traffic_excess(merged[kind])));
        json_object_set_new(space, report_access_names[kind], object);
    }
    return space;
}

static json_t *with_work(json_t *object, const Work *work) {
    json_object_update_new(object, json_pack("{s{sIsI} so so sI}", "branches", "executed",
                                             (json_int_t)work->branches.executed, "divergent",
                                             (json_int_t)work->branches.divergent, "global",
                                             space_json(work->global, NULL), "shared",
                                             space_json(work->shared, work->merged), "flops",
                                             (json_int_t)work->flops));
    return object;
}

static json_t *lines_json(const Report *report, const Counts *counts) {
    json_t *lines = json_array();
    for (int i = 0; i < counts->lines.count; i++) {
        const LineWork *line = &counts->lines.items[i];
        const Work *work = &line->work;
        if (traffic_sum(work->global).requests || traffic_sum(work->shared).requests ||
            work->branches.executed || work->flops)
            json_array_append_new(
                lines, with_work(json_pack("{ss si}", "file", report_path(report, line->path),
                                           "line", line->line),
                                 work));
    }
    return lines;
}

static json_t *dim3_json(Dim3 value) {
    return json_pack("[iii]", value.x, value.y, value.z);
}

json_t *report_counts_json(const Report *report, const Counts *counts) {
    json_t *object = json_pack(
        "{sb sb s{sIsI} s{sIsIsI} s{sIsIsIsI}}", "exact", counts_are_exact(counts), "cut_short",
        counts->is_cut_short, "blocks", "total", (json_int_t)counts->blocks, "run",
        (json_int_t)counts->blocks_run, "threads", "total", (json_int_t)counts->threads.total,
        "idle", (json_int_t)counts->threads.idle, "no_output",
        (json_int_t)counts->threads.no_output, "warps", "total", (json_int_t)counts->warps.total,
        "full", (json_int_t)counts->warps.full, "divergent", (json_int_t)counts->warps.divergent,
        "idle", (json_int_t)counts->warps.idle);
    json_object_update_new(with_work(object, &counts->work),
                           json_pack("{sf so}", "flop_per_byte", work_flop_per_byte(&counts->work),
                                     "lines", lines_json(report, counts)));
    return object;
}

static json_t *forecast_json(const Forecast *forecast) {
    const MemoryTraffic *traffic = &forecast->traffic;
    json_t *bounds = json_object();
    for (Bound bound = 0; bound < BOUNDS; bound++)
        json_object_set_new(bounds, forecast_bound_name(forecast, bound),
                            json_real(1e6 * forecast->bounds[bound]));
    return json_pack(
        "{ss sb sf ss sI sI sI sI sI so ss}", "card", occupancy_profile_names[forecast->profile],
        "card_checked", gpu_model_of(forecast->profile).is_checked, "time_us",
        1e6 * forecast->seconds, "limit", forecast_bound_name(forecast, (Bound)forecast->limit),
        "dram_read_bytes", llround(traffic->dram_read_bytes), "dram_write_bytes",
        llround(traffic->dram_write_bytes), "l2_read_sectors", llround(traffic->l2_read_sectors),
        "l2_write_sectors", llround(traffic->l2_write_sectors), "shared_load_wavefronts",
        llround(forecast->totals.shared_load_wavefronts), "limits_us", bounds, "advice",
        forecast_advice(forecast).s);
}

json_t *report_launch_json(const Report *report, const LaunchReport *launch) {
    json_t *object =
        json_pack("{ss so so ss}", "kernel", launch->kernel, "grid", dim3_json(launch->grid),
                  "block", dim3_json(launch->block), "hazard_form",
                  launch->inspection->used_debug_form ? "debug" : "optimised");
    json_object_update_new(object, report_counts_json(report, &launch->inspection->counts));
    if (launch->forecast && launch->forecast->seconds > 0)
        json_object_set_new(object, "model", forecast_json(launch->forecast));
    return object;
}

static json_t *party_json(const LaunchReport *launch, const Finding *finding,
                          const FindingLocation *location) {
    if (!location->line || location->site || finding_is_on_host(finding) ||
        finding->cause == CAUSE_UNWRITTEN)
        return NULL;
    return json_pack("{so so ss*}", "block", dim3_json(dim3_at(location->block, launch->grid)),
                     "thread", dim3_json(dim3_at(location->thread, launch->block)), "access",
                     report_access_names[location->access]);
}

json_t *report_finding_json(const Report *report, const LaunchReport *launch, int index,
                            const Finding *finding) {
    char *message = memory_format("%s %s", finding_account(finding, launch->grid, launch->block).s,
                                  finding_advice(finding).s);
    json_t *object = json_pack(
        "{ss ss so ss si so sI ss ss* so* so*}", "kind", finding_kind_name(finding->kind),
        "severity", finding_is_error(finding) ? "error" : "warning", "launch",
        index < 0 ? json_null() : json_integer(index), "file",
        report_path(report, finding->location.path), "line", finding->location.line, "other_line",
        finding->other.line ? json_integer(finding->other.line) : json_null(), "count",
        (json_int_t)finding->count, "message", text_mend(message), "element",
        finding->element.shape.bytes ? element_name(&finding->element).s : NULL, "by",
        party_json(launch, finding, &finding->location), "other_by",
        party_json(launch, finding, &finding->other));
    if (finding->other.line && strcmp(finding->other.path, finding->location.path) != 0)
        json_object_set_new(object, "other_file",
                            json_string(report_path(report, finding->other.path)));
    free(message);
    return object;
}

json_t *report_json(const Report *report) {
    json_t *launches = json_array();
    json_t *hazards = json_array();
    for (int i = 0; i < report->launch_count; i++) {
        const Findings *findings = &report->launches[i].inspection->findings;
        json_array_append_new(launches, report_launch_json(report, &report->launches[i]));
        for (int j = 0; j < findings->count; j++)
            json_array_append_new(
                hazards, report_finding_json(report, &report->launches[i], i, &findings->items[j]));
    }
    return json_pack("{si so so ss*}", "format", REPORT_FORMAT, "launches", launches, "hazards",
                     hazards, "note", report->note);
}

void report_print_json(FILE *stream, json_t *value) {
    json_dumpf(value, stream, JSON_INDENT(2) | JSON_REAL_PRECISION(6));
    fputc('\n', stream);
    json_decref(value);
}

static bool write_json(FILE *stream, const void *value) {
    report_print_json(stream, json_incref((json_t *)value));
    return true;
}

bool report_write_json(const char *path, json_t *value, Error *error) {
    bool fine = output_write(path, write_json, value, error);
    json_decref(value);
    return fine;
}

json_t *suite_json(const TestSuite *suite) {
    json_t *cases = json_array();
    for (int i = 0; i < suite->list.count; i++) {
        const TestCase *test_case = &suite->list.items[i];
        bool passed = !*test_case->failure.s;
        json_array_append_new(cases, json_pack("{ss ss sb ss*}", "kernel", test_case->group, "name",
                                               test_case->name.s, "passed", passed, "message",
                                               passed ? NULL : test_case->failure.s));
    }
    int failed = suite_failed(suite);
    return json_pack("{si ss si si so}", "format", REPORT_FORMAT, "device", suite->device, "passed",
                     suite->list.count - failed, "failed", failed, "cases", cases);
}
