// Users' scripts read these reports, so a field that has been released keeps its name and its type.
// The functions whose names start with `add_` put several fields into an object that exists.
//
// Memory serves a warp's request in *pieces*: sectors of global memory, or wavefronts of shared
// memory. A *forecast* is the time that a launch is modelled to take on a GPU.
#include "programs/report/json.h"

#include "analysis/timing/occupancy.h"
#include "analysis/timing/words.h"
#include "base/output.h"
#include "programs/report/json_fields.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define MICROSECONDS_PER_SECOND 1e6

enum { INDENT_SPACES = 2, REAL_DIGITS = 6 };

static void add_global_traffic(json_t *object, const Traffic *traffic) {
    put_count(object, "values", traffic->values);
    put_count(object, "requests", traffic->requests);
    put_count(object, "sectors", traffic->pieces);
    put_count(object, "ideal_sectors", traffic->ideal);
    put_count(object, "bytes", traffic->bytes);
}

static void add_wavefronts(json_t *object, const Traffic *traffic) {
    put_count(object, "requests", traffic->requests);
    put_count(object, "wavefronts", traffic->pieces);
    put_count(object, "conflicts", traffic_excess(*traffic));
}

// `merged` is the same traffic after ptxas has merged neighbouring accesses into wider ones.
static void add_shared_traffic(json_t *object, const Traffic *traffic, const Traffic *merged) {
    put_count(object, "values", traffic->values);
    add_wavefronts(object, traffic);
    put_count(object, "bytes", traffic->bytes);
    add_wavefronts(put_object(object, "merged"), merged);
}

static void add_work(json_t *object, const Work *work) {
    json_t *branches = put_object(object, "branches");
    put_count(branches, "executed", work->branches.executed);
    put_count(branches, "divergent", work->branches.divergent);

    json_t *global = put_object(object, "global");
    json_t *shared = put_object(object, "shared");
    for (int kind = SIM_LOAD; kind < ACCESS_KINDS; kind++) {
        const char *name = report_access_names[kind];
        add_global_traffic(put_object(global, name), &work->global[kind]);
        add_shared_traffic(put_object(shared, name), &work->shared[kind], &work->merged[kind]);
    }

    put_count(object, "flops", work->flops);
}

static bool has_any_work(const Work *work) {
    return traffic_sum(work->global).requests || traffic_sum(work->shared).requests ||
           work->branches.executed || work->flops;
}

static json_t *lines_json(const Report *report, const Counts *counts) {
    json_t *lines = json_array();
    for (int i = 0; i < counts->lines.count; i++) {
        const LineWork *line = &counts->lines.items[i];
        if (!has_any_work(&line->work))
            continue;

        json_t *object = json_object();
        put_string(object, "file", report_path(report, line->path));
        put_integer(object, "line", line->line);
        add_work(object, &line->work);
        json_array_append_new(lines, object);
    }
    return lines;
}

json_t *report_counts_json(const Report *report, const Counts *counts) {
    json_t *object = json_object();
    put_bool(object, "exact", counts_are_exact(counts));
    put_bool(object, "cut_short", counts->is_cut_short);

    json_t *blocks = put_object(object, "blocks");
    put_integer(blocks, "total", counts->blocks);
    put_integer(blocks, "run", counts->blocks_run);

    json_t *threads = put_object(object, "threads");
    put_count(threads, "total", counts->threads.total);
    put_count(threads, "idle", counts->threads.idle);
    put_count(threads, "no_output", counts->threads.no_output);

    json_t *warps = put_object(object, "warps");
    put_count(warps, "total", counts->warps.total);
    put_count(warps, "full", counts->warps.full);
    put_count(warps, "divergent", counts->warps.divergent);
    put_count(warps, "idle", counts->warps.idle);

    add_work(object, &counts->work);
    put_real(object, "flop_per_byte", work_flop_per_byte(&counts->work));
    put_json(object, "lines", lines_json(report, counts));
    return object;
}

static json_t *forecast_json(const Forecast *forecast) {
    json_t *object = json_object();
    put_string(object, "card", occupancy_profile_names[forecast->profile]);
    put_bool(object, "card_checked", gpu_model_of(forecast->profile).is_checked);
    put_real(object, "time_us", MICROSECONDS_PER_SECOND * forecast->seconds);
    put_string(object, "limit", forecast_bound_name(forecast, (Bound)forecast->limit));

    const MemoryTraffic *traffic = &forecast->traffic;
    put_integer(object, "dram_read_bytes", llround(traffic->dram_read_bytes));
    put_integer(object, "dram_write_bytes", llround(traffic->dram_write_bytes));
    put_integer(object, "l2_read_sectors", llround(traffic->l2_read_sectors));
    put_integer(object, "l2_write_sectors", llround(traffic->l2_write_sectors));
    put_integer(object, "shared_load_wavefronts", llround(forecast->totals.shared_load_wavefronts));

    json_t *limits = put_object(object, "limits_us");
    for (Bound bound = 0; bound < BOUNDS; bound++)
        put_real(limits, forecast_bound_name(forecast, bound),
                 MICROSECONDS_PER_SECOND * forecast->bounds[bound]);

    put_string(object, "advice", forecast_advice(forecast).s);
    return object;
}

static json_t *dim3_json(Dim3 value) {
    return json_pack("[i, i, i]", value.x, value.y, value.z);
}

json_t *report_launch_json(const Report *report, const LaunchReport *launch) {
    json_t *object = json_object();
    put_string(object, "kernel", launch->kernel);
    put_json(object, "grid", dim3_json(launch->grid));
    put_json(object, "block", dim3_json(launch->block));
    put_string(object, "hazard_form", launch->inspection->used_debug_form ? "debug" : "optimised");
    json_object_update_new(object, report_counts_json(report, &launch->inspection->counts));

    if (launch->forecast && launch->forecast->seconds > 0)
        put_json(object, "model", forecast_json(launch->forecast));
    return object;
}

// Describes the thread at one of a finding's two locations. It returns NULL if there is no thread.
// A location with a `site` is in the host's code, and so has none.
static json_t *thread_json(const LaunchReport *launch, const Finding *finding,
                           const FindingLocation *location) {
    bool is_in_kernel = location->line && !location->site && !finding_is_on_host(finding);
    if (!is_in_kernel || finding->cause == CAUSE_UNWRITTEN)
        return NULL;

    json_t *object = json_object();
    put_json(object, "block", dim3_json(dim3_at(location->block, launch->grid)));
    put_json(object, "thread", dim3_json(dim3_at(location->thread, launch->block)));
    put_string(object, "access", report_access_names[location->access]);
    return object;
}

// Describes one mistake that a check has found. `index` is its launch's place in the report's list
// of launches, or -1 if it belongs to none.
json_t *report_finding_json(const Report *report, const LaunchReport *launch, int index,
                            const Finding *finding) {
    const FindingLocation *location = &finding->location;
    const FindingLocation *other = &finding->other;
    json_t *object = json_object();
    put_string(object, "kind", finding_kind_name(finding->kind));
    put_string(object, "severity", report_severity(finding));
    put_integer_or_null(object, "launch", index >= 0, index);
    put_string(object, "file", report_path(report, location->path));
    put_integer(object, "line", location->line);
    put_integer_or_null(object, "other_line", other->line != 0, other->line);
    put_count(object, "count", finding->count);

    char *message = memory_format("%s %s", finding_account(finding, launch->grid, launch->block).s,
                                  finding_advice(finding).s);
    put_string(object, "message", text_mend(message));
    free(message);

    if (finding->element.shape.bytes)
        put_string(object, "element", finding_element_name(finding).s);
    put_json(object, "by", thread_json(launch, finding, location));
    put_json(object, "other_by", thread_json(launch, finding, other));
    if (other->line && strcmp(other->path, location->path) != 0)
        put_string(object, "other_file", report_path(report, other->path));
    return object;
}

json_t *report_json(const Report *report) {
    json_t *object = json_object();
    put_integer(object, "format", REPORT_FORMAT);
    json_t *launches = put_array(object, "launches");
    json_t *hazards = put_array(object, "hazards");
    put_string(object, "note", report->note);

    for (int i = 0; i < report->launch_count; i++) {
        const LaunchReport *launch = &report->launches[i];
        json_array_append_new(launches, report_launch_json(report, launch));

        const Findings *findings = &launch->inspection->findings;
        for (int j = 0; j < findings->count; j++)
            json_array_append_new(hazards,
                                  report_finding_json(report, launch, i, &findings->items[j]));
    }
    return object;
}

static json_t *test_case_json(const TestCase *test_case) {
    json_t *object = json_object();
    put_string(object, "kernel", test_case->group);
    put_string(object, "name", test_case->name.s);
    put_bool(object, "passed", test_case_passed(test_case));
    if (!test_case_passed(test_case))
        put_string(object, "message", test_case->failure.s);
    return object;
}

json_t *suite_json(const TestSuite *suite) {
    int failed = suite_failed(suite);
    json_t *object = json_object();
    put_integer(object, "format", REPORT_FORMAT);
    put_string(object, "device", suite->device);
    put_integer(object, "passed", suite->list.count - failed);
    put_integer(object, "failed", failed);

    json_t *cases = put_array(object, "cases");
    for (int i = 0; i < suite->list.count; i++)
        json_array_append_new(cases, test_case_json(&suite->list.items[i]));
    return object;
}

static bool write_json(FILE *stream, const void *value) {
    json_dumpf(value, stream, JSON_INDENT(INDENT_SPACES) | JSON_REAL_PRECISION(REAL_DIGITS));
    fputc('\n', stream);
    return true;
}

void report_print_json(FILE *stream, json_t *value) {
    write_json(stream, value);
    json_decref(value);
}

bool report_write_json(const char *path, json_t *value, Error *error) {
    bool is_written = output_write(path, write_json, value, error);
    json_decref(value);
    return is_written;
}
