// The search may take several runs of the launch. It runs again, with the blocks in order, if
// blocks on different cores met. It runs again if an array that was only read turned out to be
// written, or if a race may only be due to a flag that a plain store sets. And to learn which races
// a fence would cure, it runs once more as if every *signal*, an atomic or volatile write that may
// set a flag, had a fence before it. So the findings never depend on the number of cores.
// race_checker.c checks each run.
#include "analysis/hazards/races.h"

#include "analysis/hazards/race_checker.h"

#include <stdlib.h>

struct Races {
    RaceSearch search;
    int64_t block_count;
    Findings unfenced; // once the search adds fences: the findings of the last run without them
};

Races *races_open(const SimLaunch *launch, const Roles *roles) {
    Races *races = memory_alloc(1, sizeof *races);
    races->search.linked = launch->linked;
    races->search.roles = roles;
    races->search.ignores_plain_flags = roles->polls && roles->has_fence;
    shadows_init(&races->search.shadows, launch->linked);
    races->block_count = dim3_volume(launch->grid);
    return races;
}

void races_close(Races *races) {
    shadows_free(&races->search.shadows);
    flags_clear(&races->search.device_flags);
    flags_clear(&races->search.published);
    free(races->search.findings.items);
    free(races->unfenced.items);
    free(races);
}

// Resets the search for a new run, and returns the observer for that run.
SimObserver races_watch(Races *races, SimLaunch *launch) {
    RaceSearch *search = &races->search;
    shadows_clear(&search->shadows);
    flags_clear(&search->device_flags);
    flags_clear(&search->published);
    search->findings.count = 0;
    search->is_in_order = search->linked->is_ordered || atomic_load(&search->needs_order);
    atomic_store(&search->abandon, false);

    launch->abandon = &search->abandon;
    launch->may_defer_writes = false;
    if (search->is_in_order)
        launch->cores = 1;
    return race_checker_observer(search);
}

// When a block faults, other cores may have *overrun* it with later blocks. If that can have
// happened, this returns true, and the next run is in order.
bool races_note_overrun(Races *races, const SimFault *fault) {
    bool has_faulted = fault->kind != SIM_FAULT_NONE && fault->kind <= SIM_FAULT_TRAP;
    if (!has_faulted || races->search.is_in_order || races->block_count <= 1)
        return false;
    atomic_store(&races->search.needs_order, true);
    return true;
}

static bool is_across_blocks(const Finding *finding) {
    return finding->location.block != finding->other.block;
}

// Within a block, unless the kernel *polls* in a loop for another thread, what a race lacks is a
// barrier rather than a fence.
static bool may_lack_fence(const Roles *roles, const Finding *finding) {
    if (finding_is_stale_read(finding) || finding->cause == CAUSE_BARRIER_INIT ||
        finding->cause == CAUSE_FIRST_VALUE)
        return false;
    return roles->signals && finding_is_error(finding) &&
           (roles->polls || is_across_blocks(finding));
}

static bool any_may_lack_fence(const RaceSearch *search) {
    for (int i = 0; i < search->findings.count; i++)
        if (may_lack_fence(search->roles, &search->findings.items[i]))
            return true;
    return false;
}

bool races_need_rerun(Races *races, const SimFault *fault) {
    RaceSearch *search = &races->search;
    if (races_note_overrun(races, fault))
        return true;
    // Either blocks on different cores met, or an array was first written `late`, after it was
    // read.
    if (atomic_load(&search->abandon) || atomic_load(&search->shadows.is_late))
        return true;
    if (search->ignores_plain_flags && search->findings.count) {
        search->ignores_plain_flags = false;
        return true;
    }
    if (search->adds_fences || fault->kind || !any_may_lack_fence(search))
        return false;

    memory_swap(&search->findings, &races->unfenced, sizeof(Findings));
    search->adds_fences = true;
    return true;
}

// Whether a race of the run without fences is missing from the run with them.
static bool is_cured_by_fences(const RaceSearch *search, const Finding *finding) {
    if (!search->adds_fences || !may_lack_fence(search->roles, finding))
        return false;
    for (int i = 0; i < search->findings.count; i++)
        if (finding_repeats(finding, &search->findings.items[i]))
            return false;
    return true;
}

// The fence belongs after the write, so the finding moves to that line.
static void blame_fence(const Roles *roles, Finding *finding) {
    bool is_too_narrow = roles->has_block_fence && is_across_blocks(finding);
    finding->cause = is_too_narrow ? CAUSE_NARROW_SCOPE : CAUSE_NO_FENCE;
    if (finding->location.access == SIM_LOAD)
        memory_swap(&finding->location, &finding->other, sizeof(FindingLocation));
}

// A test before a store is harmless only if the launch stores just one value in that array, which
// is not known until it has ended.
static void settle_test_then_set(const Shadows *shadows, Finding *finding) {
    if (!shadows_has_many_values(shadows, finding->element.array)) {
        finding->cause = CAUSE_TEST_THEN_SET;
        return;
    }

    finding->is_warning = false;
    if (finding->cause == CAUSE_TEST_THEN_SHARED_SET)
        finding->cause = CAUSE_LOST_UPDATE;
    else
        finding->cause = is_across_blocks(finding) ? CAUSE_ACROSS_BLOCKS : CAUSE_PLAIN;
}

bool races_collect(Races *races, Findings *findings, Error *error) {
    const RaceSearch *search = &races->search;
    if (atomic_load(&search->shadows.has_failed))
        return error_set(error, ERROR_NO_MEMORY,
                         "there is not enough memory to check this launch for races");

    const Findings *found = search->adds_fences ? &races->unfenced : &search->findings;
    for (int i = 0; i < found->count; i++) {
        Finding finding = found->items[i];
        if (finding.cause == CAUSE_TEST_THEN_SET || finding.cause == CAUSE_TEST_THEN_SHARED_SET)
            settle_test_then_set(&search->shadows, &finding);
        else if (is_cured_by_fences(search, &finding))
            blame_fence(search->roles, &finding);
        findings_add(findings, &finding);
    }
    return true;
}
