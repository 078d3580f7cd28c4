// The modelled times of a program's launches, for people.
#include "analysis/timing/words.h"
#include "programs/report/program.h"

enum { MOST_ROWS = 15 };

void program_print_forecasts(FILE *stream, const RunSummary *summary) {
    const LaunchGroup *groups = summary->groups.items;
    int shown = MIN(summary->groups.count, MOST_ROWS);
    int width = 6;
    int profile = -1;
    for (int i = 0; i < summary->groups.count; i++) {
        width = i < shown ? CLAMP((int)strlen(groups[i].kernel), width, 40) : width;
        profile = groups[i].modelled ? groups[i].slowest.profile : profile;
    }
    if (profile < 0)
        return;
    fprintf(stream, "Modelled for %s, with empty caches:\n%-*s %13s %11s %12s\n",
            gpu_model_label(profile).s, width, "kernel", "time a launch", "DRAM read",
            "DRAM written");
    for (const LaunchGroup *group = groups; group < groups + shown; group++) {
        const Forecast *slowest = &group->slowest;
        fprintf(stream, "%-*.*s ", width, width, group->kernel);
        if (!group->modelled) {
            fputs("not modelled: it failed, or one of its blocks runs for too long\n", stream);
            continue;
        }
        fprintf(stream, "%14s %11s %12s\n      = %s\n",
                text_seconds(group->modelled_seconds / (double)group->modelled).s,
                text_bytes((uint64_t)slowest->traffic.dram_read_bytes).s,
                text_bytes((uint64_t)slowest->traffic.dram_write_bytes).s,
                forecast_advice(slowest).s);
    }
    fputc('\n', stream);
}
