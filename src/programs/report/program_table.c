// Prints the two tables of `warpglass check`: the counts of a program's launches, and their
// modelled times. Each has a row for a *group*, which is all the launches of one kernel from one
// line. So a kernel that is launched in a loop takes one row.
#include "programs/report/program.h"

#include "analysis/timing/words.h"

enum { MOST_ROWS = 15, WIDEST_KERNEL_NAME = 40 };

static int row_count(const RunSummary *summary) {
    return MIN(summary->groups.count, MOST_ROWS);
}

static int kernel_column_width(const RunSummary *summary) {
    int width = (int)strlen("kernel");
    for (int i = 0; i < row_count(summary); i++)
        width = MAX(width, (int)strlen(summary->groups.items[i].kernel));
    return MIN(width, WIDEST_KERNEL_NAME);
}

// Formats a group's grid or block as "256" or "16x16", without the last sides if those are 1.
static Text size_cell(Dim3 size, bool varies) {
    if (varies)
        return text_format("varies");
    if (size.z > 1)
        return text_format("%dx%dx%d", size.x, size.y, size.z);
    if (size.y > 1)
        return text_format("%dx%d", size.x, size.y);
    return text_format("%d", size.x);
}

// The `pieces` of global memory's traffic are its sectors.
static Text sectors_per_request_cell(const Work *work) {
    Traffic global = traffic_sum(work->global);
    if (!global.requests)
        return text_format("-");
    return text_format("%.1f", (double)global.pieces / (double)global.requests);
}

static Text bank_conflicts_cell(const Work *work) {
    Traffic shared = traffic_sum(work->shared);
    if (!shared.requests)
        return text_format("-");
    return text_format("%s", text_count(traffic_excess(shared)).s);
}

static Text divergence_cell(const Work *work) {
    if (!work->branches.executed)
        return text_format("-");
    double percent = 100 * (double)work->branches.divergent / (double)work->branches.executed;
    return text_format("%.1f%%", percent);
}

// Returns the words at the end of a row that warn that its counts are not exact.
static const char *caveat_of(const Counts *counts) {
    if (counts->is_cut_short)
        return "  cut short";
    return counts_are_exact(counts) ? "" : "  estimated";
}

static void print_counts_row(FILE *stream, const LaunchGroup *group, int line, int width) {
    const Work *work = &group->counts.work;
    fprintf(stream, "%-*.*s %5d %8s ", width, width, group->kernel, line,
            text_count((uint64_t)group->count).s);
    fprintf(stream, "%11s %9s ", size_cell(group->grid, group->grid_varies).s,
            size_cell(group->block, group->block_varies).s);
    fprintf(stream, "%11s %14s %10s%s\n", sectors_per_request_cell(work).s,
            bank_conflicts_cell(work).s, divergence_cell(work).s, caveat_of(&group->counts));
}

void program_print_table(FILE *stream, RunSummary *summary) {
    if (!summary->groups.count)
        return;

    int width = kernel_column_width(summary);
    fprintf(stream, "\n%-*s %5s %8s %11s %9s %11s %14s %10s\n", width, "kernel", "line", "launches",
            "grid", "block", "sectors/req", "bank conflicts", "divergent");
    for (int i = 0; i < row_count(summary); i++) {
        const LaunchGroup *group = &summary->groups.items[i];
        print_counts_row(stream, group, locator_site(&summary->locator, group->site).line, width);
    }

    int left_out = summary->groups.count - row_count(summary);
    if (left_out)
        fprintf(stream, "and %d more, which --report lists\n", left_out);

    program_print_wastes(stream, summary);
    fputc('\n', stream);
}

// The time is the mean of the group's launches. The traffic and the advice are of the slowest.
static void print_forecast_row(FILE *stream, const LaunchGroup *group, int width) {
    fprintf(stream, "%-*.*s ", width, width, group->kernel);
    if (!group->modelled) {
        fputs("not modelled: it failed, or one of its blocks runs for too long\n", stream);
        return;
    }

    const Forecast *slowest = &group->slowest;
    fprintf(stream, "%14s %11s %12s\n      = %s\n",
            text_seconds(group->modelled_seconds / (double)group->modelled).s,
            text_bytes((uint64_t)slowest->traffic.dram_read_bytes).s,
            text_bytes((uint64_t)slowest->traffic.dram_write_bytes).s, forecast_advice(slowest).s);
}

// Returns one of the run's forecasts, or NULL if it has none. A *forecast* is a launch's modelled
// time and traffic. All those of a run are for one GPU.
static const Forecast *any_forecast(const RunSummary *summary) {
    for (int i = 0; i < summary->groups.count; i++)
        if (summary->groups.items[i].modelled)
            return &summary->groups.items[i].slowest;
    return NULL;
}

void program_print_forecasts(FILE *stream, const RunSummary *summary) {
    const Forecast *forecast = any_forecast(summary);
    if (!forecast)
        return;

    int width = kernel_column_width(summary);
    fprintf(stream, "Modelled for %s, with empty caches:\n", gpu_model_label(forecast->profile).s);
    fprintf(stream, "%-*s %13s %11s %12s\n", width, "kernel", "time a launch", "DRAM read",
            "DRAM written");
    for (int i = 0; i < row_count(summary); i++)
        print_forecast_row(stream, &summary->groups.items[i], width);
    fputc('\n', stream);
}
