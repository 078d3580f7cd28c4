// This is the text of `warpglass stats`. Global and shared memory share one form of table, since
// each serves a warp's request in *pieces*: sectors of global memory, or wavefronts of shared
// memory. The last column has the fewest sectors that would do, or the bank conflicts.
#include "programs/report/launches.h"

#include "analysis/timing/words.h"

#include <string.h>

const char *const report_access_names[ACCESS_KINDS] = {
    [SIM_LOAD] = "load",
    [SIM_STORE] = "store",
    [SIM_ATOMIC] = "atomic",
};

const char *report_severity(const Finding *finding) {
    return finding_is_error(finding) ? "error" : "warning";
}

// Returns the path to show. That of a built-in kernel is cut down to start with "kernels/".
const char *report_path(const Report *report, const char *path) {
    if (!path)
        return "";
    if (!report->is_built_in)
        return path;

    // The folders above the source tree may have that name too, so the last one is taken.
    for (const char *found = strstr(path, "/kernels/"); found; found = strstr(path, "/kernels/"))
        path = found + strlen("/");
    return path;
}

static void print_heading(FILE *stream, const char *memory, const char *pieces, const char *last) {
    fprintf(stream, "\n  %-18s %17s %15s %15s %8s %15s\n", memory, "values", "requests", pieces,
            "each", last);
}

// Prints a row of the table, unless it has no requests.
static void print_row(FILE *stream, const char *name, const Traffic *traffic, bool is_shared) {
    if (!traffic->requests)
        return;

    double pieces_per_request = (double)traffic->pieces / (double)traffic->requests;
    uint64_t last = is_shared ? traffic_excess(*traffic) : traffic->ideal;
    fprintf(stream, "  %-18s %17s %15s %15s %8.2f %15s\n", name, text_count(traffic->values).s,
            text_count(traffic->requests).s, text_count(traffic->pieces).s, pieces_per_request,
            text_count(last).s);
}

// Returns the traffic of one memory, by kind of access.
static const Traffic *traffic_in(const Work *work, bool is_shared) {
    return is_shared ? work->shared : work->global;
}

// Prints the traffic of global or shared memory: for each kind of access, the total and then each
// source line's part.
static void print_memory(FILE *stream, const Counts *counts, bool is_shared) {
    const Traffic *totals = traffic_in(&counts->work, is_shared);
    if (!traffic_sum(totals).requests)
        return;

    if (is_shared)
        print_heading(stream, "shared memory", "wavefronts", "conflicts");
    else
        print_heading(stream, "global memory", "sectors", "ideal sectors");

    for (int kind = SIM_LOAD; kind < ACCESS_KINDS; kind++) {
        print_row(stream, report_access_names[kind], &totals[kind], is_shared);
        for (int i = 0; i < counts->lines.count; i++) {
            const LineWork *line = &counts->lines.items[i];
            const Traffic *of_line = traffic_in(&line->work, is_shared);
            print_row(stream, text_format("  line %d", line->line).s, &of_line[kind], is_shared);
        }

        const Traffic *merged = &counts->work.merged[kind];
        if (is_shared && merged->requests != totals[kind].requests)
            print_row(stream, "  merged by ptxas", merged, is_shared);
    }
}

static void print_title(FILE *stream, const LaunchReport *launch) {
    Dim3 grid = launch->grid;
    Dim3 block = launch->block;
    fprintf(stream, "%s: grid x=%d y=%d z=%d, block x=%d y=%d z=%d, ", launch->kernel, grid.x,
            grid.y, grid.z, block.x, block.y, block.z);

    const Counts *counts = &launch->inspection->counts;
    if (counts_are_exact(counts))
        fputs("counted in the simulator\n", stream);
    else
        fprintf(stream, "estimated from %s of %s\n", text_count((uint64_t)counts->blocks_run).s,
                text_plural((uint64_t)counts->blocks, "block").s);
}

// Prints the total of branches, and then each line that has divergent ones.
static void print_branches(FILE *stream, const Counts *counts) {
    fprintf(stream, "  branches %s: %s divergent\n", text_count(counts->work.branches.executed).s,
            text_count(counts->work.branches.divergent).s);
    for (int i = 0; i < counts->lines.count; i++) {
        const LineWork *line = &counts->lines.items[i];
        if (line->work.branches.divergent)
            fprintf(stream, "    line %d: %s of %s\n", line->line,
                    text_count(line->work.branches.divergent).s,
                    text_count(line->work.branches.executed).s);
    }
}

static void print_counts(FILE *stream, const Counts *counts) {
    fprintf(stream, "  threads  %s: %s idle, %s with no output\n",
            text_count(counts->threads.total).s, text_count(counts->threads.idle).s,
            text_count(counts->threads.no_output).s);
    fprintf(stream, "  warps    %s: %s full, %s divergent, %s idle\n",
            text_count(counts->warps.total).s, text_count(counts->warps.full).s,
            text_count(counts->warps.divergent).s, text_count(counts->warps.idle).s);
    print_branches(stream, counts);
    if (counts->work.flops)
        fprintf(stream, "  FLOP     %s: %.2f for each byte loaded from global memory\n",
                text_count(counts->work.flops).s, work_flop_per_byte(&counts->work));

    print_memory(stream, counts, false);
    print_memory(stream, counts, true);
}

static void print_forecast(FILE *stream, const Forecast *forecast) {
    fprintf(stream, "\n  Modelled for %s: %s\n  %s\n", gpu_model_label(forecast->profile).s,
            text_seconds(forecast->seconds).s, forecast_advice(forecast).s);

    const MemoryTraffic *traffic = &forecast->traffic;
    fprintf(stream, "  The SMs read %s of the L2. DRAM sends %s and takes %s.\n",
            text_plural((uint64_t)traffic->l2_read_sectors, "sector").s,
            text_bytes((uint64_t)traffic->dram_read_bytes).s,
            text_bytes((uint64_t)traffic->dram_write_bytes).s);
}

static void print_findings(FILE *stream, const Report *report, const LaunchReport *launch) {
    const Inspection *inspection = launch->inspection;
    if (inspection->findings.count == 0)
        fprintf(stream, "No hazards in the %s%s.\n",
                inspection->used_debug_form ? "-G form" : "optimised form",
                counts_are_exact(&inspection->counts) ? "" : " of those blocks");

    for (int i = 0; i < inspection->findings.count; i++) {
        const Finding *finding = &inspection->findings.items[i];
        fprintf(stream, "%s:%d: %s: %s", report_path(report, finding->location.path),
                finding->location.line, report_severity(finding), finding_kind_name(finding->kind));
        if (finding->count > 1 && finding->kind != FINDING_WRONG_RESULT)
            fprintf(stream, ", %s times", text_count(finding->count).s);
        fprintf(stream, "\n  %s\n  %s\n", finding_account(finding, launch->grid, launch->block).s,
                finding_advice(finding).s);
    }
}

void report_print(FILE *stream, const Report *report) {
    for (int i = 0; i < report->launch_count; i++) {
        const LaunchReport *launch = &report->launches[i];
        if (i > 0)
            fputc('\n', stream);

        print_title(stream, launch);
        print_counts(stream, &launch->inspection->counts);
        if (launch->forecast)
            print_forecast(stream, launch->forecast);
        fputc('\n', stream);
        print_findings(stream, report, launch);
    }

    if (report->note)
        fprintf(stream, "%s\n", report->note);
}
