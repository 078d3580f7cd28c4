// Linux limits a container by its *control group*, a folder under /sys/fs/cgroup with a file for
// each setting. Groups nest, and the limits of all those above ours hold too. Version 2 has one
// tree of groups. Version 1 has a tree for each *controller*, such as `memory`, and other names of
// files.
#include "course/sandbox/container.h"

#include "base/memory.h"
#include "base/path.h"
#include "base/text.h"

#include <math.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define GROUPS "/sys/fs/cgroup"
#define VERSION_2 "" // in place of a controller's name

// There are no more trials at once than there is this much memory for.
#define BYTES_FOR_A_TRIAL ((uint64_t)2 << 30)

// Returns the folder of our group for a controller. It is empty if we have none.
//
//     /proc/self/cgroup = (id ":" controller ("," controller)* ":" path "\n")*
static Path own_group(const char *controller) {
    Path group = {0};
    FILE *file = fopen("/proc/self/cgroup", "re");
    if (!file)
        return group;

    Path line;
    while (fgets(line.s, sizeof line.s, file)) {
        char *rest = line.s;
        strsep(&rest, ":");
        const char *controllers = strsep(&rest, ":");
        if (rest && strstr(text_format(",%s,", controllers).s, text_format(",%s,", controller).s))
            group = path_format(GROUPS "/%s%s", controller, strsep(&rest, "\n"));
    }
    fclose(file);
    return group;
}

// Changes a group's folder to that of the group above. It returns false after the topmost. A
// container often sees its own group as the topmost, under a path that names no folder there.
static bool go_up(Path *group) {
    char *slash = strrchr(group->s, '/');
    if (!slash || slash < group->s + strlen(GROUPS))
        return false;
    *slash = '\0';
    return true;
}

// Returns the start of one of a group's files, or empty text.
static Text read_setting(const Path *group, const char *name) {
    Text text = {0};
    FILE *file = *group->s ? fopen(path_format("%s/%s", group->s, name).s, "re") : NULL;
    if (file) {
        text.s[fread(text.s, 1, sizeof text.s - 1, file)] = '\0';
        fclose(file);
    }
    return text;
}

// A limit that is not set reads as "max", as -1 or as nothing.
static double as_limit(double value) {
    return value > 0 ? value : INFINITY;
}

// Returns the bytes that a group allows.
static double memory_of(const Path *group) {
    double version_2 = as_limit(strtod(read_setting(group, "memory.max").s, NULL));
    double version_1 = as_limit(strtod(read_setting(group, "memory.limit_in_bytes").s, NULL));
    return MIN(version_1, version_2);
}

// Returns the CPUs that a group allows. It may run for a *quota* of time in each *period*.
static double cpus_of(const Path *group) {
    Text both = read_setting(group, "cpu.max");
    if (!*both.s)
        both = text_format("%.30s %.30s", read_setting(group, "cpu.cfs_quota_us").s,
                           read_setting(group, "cpu.cfs_period_us").s);

    char *rest;
    double quota = strtod(both.s, &rest);
    double period = strtod(rest, NULL);
    return period > 0 ? as_limit(quota / period) : INFINITY;
}

// Returns the least limit of our group and of those above it, in either version.
static double least_limit(const char *controller, double (*limit_of)(const Path *group)) {
    Path groups[] = {own_group(VERSION_2), own_group(controller)};
    double least = INFINITY;
    for (int i = 0; i < COUNT_OF(groups); i++) {
        do
            least = fmin(least, limit_of(&groups[i]));
        while (go_up(&groups[i]));
    }
    return least;
}

uint64_t container_memory(void) {
    double installed = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
    return (uint64_t)fmin(installed, least_limit("memory", memory_of));
}

// Returns the count of kills in the nearest group that has a file of this name.
static uint64_t kills_in(Path group, const char *name) {
    do {
        Text events = read_setting(&group, name);
        const char *line = strstr(events.s, "\noom_kill ");
        if (line)
            return strtoull(line + strlen("\noom_kill "), NULL, 10);
    } while (go_up(&group));
    return 0;
}

uint64_t container_count_kills(void) {
    return kills_in(own_group(VERSION_2), "memory.events") +
           kills_in(own_group("memory"), "memory.oom_control");
}

static int count_cores(void) {
    cpu_set_t cores;
    int count = sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
    return (int)fmin(count, ceil(least_limit("cpu", cpus_of)));
}

int container_count_trials(void) {
    uint64_t by_memory = container_memory() / BYTES_FOR_A_TRIAL;
    uint64_t by_cores = (uint64_t)count_cores();
    return (int)CLAMP(by_memory, 1, by_cores);
}

// The cores are taken from the current one on, so that containers do not all choose the first.
void container_keep_to_cores(void) {
    cpu_set_t allowed;
    int first = sched_getcpu();
    if (first < 0 || sched_getaffinity(0, sizeof allowed, &allowed) != 0)
        return;

    cpu_set_t kept;
    CPU_ZERO(&kept);
    int wanted = count_cores();
    for (int i = 0; i < CPU_SETSIZE && CPU_COUNT(&kept) < wanted; i++) {
        int core = (first + i) % CPU_SETSIZE;
        if (CPU_ISSET(core, &allowed))
            CPU_SET(core, &kept);
    }
    sched_setaffinity(0, sizeof kept, &kept);
}
