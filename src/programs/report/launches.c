#include "programs/report/launches.h"

#include "analysis/timing/words.h"

#include <string.h>

const char *const report_access_names[ACCESS_KINDS] = {NULL, "load", "store", "atomic"};

const char *report_path(const Report *report, const char *path) {
    for (const char *inner; path && report->is_built_in && (inner = strstr(path, "/kernels/"));)
        path = inner + 1;
    return path ? path : "";
}

static void print_row(FILE *stream, const char *name, const Traffic *traffic, bool is_shared) {
    if (!traffic->requests)
        return;
    fprintf(stream, "  %-18s %17s %15s %15s %8.2f", name, text_count(traffic->values).s,
            text_count(traffic->requests).s, text_count(traffic->pieces).s,
            (double)traffic->pieces / (double)traffic->requests);
    fprintf(stream, " %15s\n", text_count(is_shared ? traffic_excess(*traffic) : traffic->ideal).s);
}

// Prints the traffic of global or shared memory: for each kind of access, the total and then each
// source line's part.
static void print_space(FILE *stream, const Counts *counts, bool is_shared) {
    const Traffic *whole = is_shared ? counts->work.shared : counts->work.global;
    if (!traffic_sum(whole).requests)
        return;
    fprintf(stream, "\n  %-18s %17s %15s %15s %8s %15s\n",
            is_shared ? "shared memory" : "global memory", "values", "requests",
            is_shared ? "wavefronts" : "sectors", "each",
            is_shared ? "conflicts" : "ideal sectors");
    for (int kind = SIM_LOAD; kind < ACCESS_KINDS; kind++) {
        print_row(stream, report_access_names[kind], &whole[kind], is_shared);
        for (int i = 0; i < counts->lines.count; i++) {
            const LineWork *line = &counts->lines.items[i];
            print_row(stream, text_format("  line %d", line->line).s,
                      &(is_shared ? line->work.shared : line->work.global)[kind], is_shared);
        }
        if (is_shared && counts->work.merged[kind].requests != whole[kind].requests)
            print_row(stream, "  merged by ptxas", &counts->work.merged[kind], true);
    }
}

static void print_launch(FILE *stream, const LaunchReport *launch) {
    const Counts *counts = &launch->inspection->counts;
    const Work *work = &counts->work;
    Dim3 grid = launch->grid;
    Dim3 block = launch->block;
    fprintf(stream, "%s: grid x=%d y=%d z=%d, block x=%d y=%d z=%d, ", launch->kernel, grid.x,
            grid.y, grid.z, block.x, block.y, block.z);
    if (counts_are_exact(counts))
        fputs("counted in the simulator\n", stream);
    else
        fprintf(stream, "estimated from %s of %s\n", text_count((uint64_t)counts->blocks_run).s,
                text_plural((uint64_t)counts->blocks, "block").s);
    fprintf(stream, "  threads  %s: %s idle, %s with no output\n",
            text_count(counts->threads.total).s, text_count(counts->threads.idle).s,
            text_count(counts->threads.no_output).s);
    fprintf(stream, "  warps    %s: %s full, %s divergent, %s idle\n",
            text_count(counts->warps.total).s, text_count(counts->warps.full).s,
            text_count(counts->warps.divergent).s, text_count(counts->warps.idle).s);
    fprintf(stream, "  branches %s: %s divergent\n", text_count(work->branches.executed).s,
            text_count(work->branches.divergent).s);
    for (int i = 0; i < counts->lines.count; i++) {
        const LineWork *line = &counts->lines.items[i];
        if (line->work.branches.divergent)
            fprintf(stream, "    line %d: %s of %s\n", line->line,
                    text_count(line->work.branches.divergent).s,
                    text_count(line->work.branches.executed).s);
    }
    if (work->flops)
        fprintf(stream, "  FLOP     %s: %.2f for each byte loaded from global memory\n",
                text_count(work->flops).s, work_flop_per_byte(work));
    print_space(stream, counts, false);
    print_space(stream, counts, true);
}

static void print_forecast(FILE *stream, const Forecast *forecast) {
    const MemoryTraffic *traffic = &forecast->traffic;
    fprintf(stream, "\n  Modelled for %s: %s\n  %s\n", gpu_model_label(forecast->profile).s,
            text_seconds(forecast->seconds).s, forecast_advice(forecast).s);
    fprintf(stream, "  The SMs read %s of the L2. DRAM sends %s and takes %s.\n",
            text_plural((uint64_t)traffic->l2_read_sectors, "sector").s,
            text_bytes((uint64_t)traffic->dram_read_bytes).s,
            text_bytes((uint64_t)traffic->dram_write_bytes).s);
}

static void print_findings(FILE *stream, const Report *report, const LaunchReport *launch) {
    const Inspection *inspection = launch->inspection;
    for (int i = 0; i < inspection->findings.count; i++) {
        const Finding *finding = &inspection->findings.items[i];
        fprintf(stream, "%s:%d: %s: %s", report_path(report, finding->location.path),
                finding->location.line, finding_is_error(finding) ? "error" : "warning",
                finding_kind_name(finding->kind));
        if (finding->count > 1 && finding->kind != FINDING_WRONG_RESULT)
            fprintf(stream, ", %s times", text_count(finding->count).s);
        fprintf(stream, "\n  %s\n  %s\n", finding_account(finding, launch->grid, launch->block).s,
                finding_advice(finding).s);
    }
    if (inspection->findings.count == 0)
        fprintf(stream, "No hazards in the %s%s.\n",
                inspection->used_debug_form ? "-G form" : "optimised form",
                counts_are_exact(&inspection->counts) ? "" : " of those blocks");
}

void report_print(FILE *stream, const Report *report) {
    for (int i = 0; i < report->launch_count; i++) {
        if (i > 0)
            fputc('\n', stream);
        print_launch(stream, &report->launches[i]);
        if (report->launches[i].forecast)
            print_forecast(stream, report->launches[i].forecast);
        fputc('\n', stream);
        print_findings(stream, report, &report->launches[i]);
    }
    if (report->note)
        fprintf(stream, "%s\n", report->note);
}
