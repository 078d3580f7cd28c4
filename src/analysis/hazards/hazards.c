// Each check is an observer with findings of its own. Races have two: the quick *screen*, which can
// only rule them out, and the full search, which takes over once the screen suspects one. At the
// end the findings are put together, without the unset values that another finding explains.
#include "analysis/hazards/hazards.h"

#include "analysis/hazards/aliases.h"
#include "analysis/hazards/async_copies.h"
#include "analysis/hazards/definedness.h"
#include "analysis/hazards/misuse.h"
#include "analysis/hazards/races.h"
#include "analysis/hazards/screen.h"
#include "analysis/observers.h"

#include <stdlib.h>

struct Hazards {
    const SimKernel *linked;
    Roles roles;
    Screen *screen; // NULL if the full search is needed
    Races *races;
    Findings misuse;
    bool follows_unset_values;
    Definedness definedness;
    Aliases aliases;
    AsyncCopies copies;
    Observers observers; // of the present run
};

// `is_whole` says that all the blocks will run. A kernel `signals` if a thread acts on what an
// atomic or volatile access has read, and `polls` if a loop may wait for another thread.
Hazards *hazards_open(const SimLaunch *launch, const SimKernel *optimised, bool is_whole) {
    Hazards *hazards = memory_alloc(1, sizeof *hazards);
    hazards->linked = launch->linked;
    hazards->roles = roles_find(launch->linked, optimised);
    hazards->races = races_open(launch, &hazards->roles);
    hazards->aliases = aliases_find(launch->linked);
    hazards->copies.roles = &hazards->roles;

    // The screen knows only barriers, so it is no use to a kernel with flags or locks.
    if (!hazards->roles.signals && !hazards->roles.polls)
        hazards->screen = screen_open(launch->linked);

    // If blocks hand values on and only some of them run, a value may be unset for that reason
    // alone.
    hazards->follows_unset_values = is_whole || !hazards->roles.signals;
    return hazards;
}

void hazards_close(Hazards *hazards) {
    screen_close(hazards->screen);
    races_close(hazards->races);
    aliases_free(&hazards->aliases);
    free(hazards->definedness.findings.items);
    free(hazards->copies.findings.items);
    free(hazards->misuse.items);
    free(hazards->roles.of_op);
    free(hazards);
}

// Resets the checks for a new run, and returns one observer for them all.
SimObserver hazards_watch(Hazards *hazards, SimLaunch *launch) {
    const SimObserver checks[] = {
        hazards->screen ? screen_watch(hazards->screen, launch)
                        : races_watch(hazards->races, launch),
        misuse_observer(&hazards->misuse),
        hazards->follows_unset_values ? definedness_observer(&hazards->definedness)
                                      : definedness_marker(),
        aliases_observer(&hazards->aliases),
        async_copies_observer(&hazards->copies, hazards->linked),
    };

    hazards->observers.count = 0;
    for (int i = 0; i < COUNT_OF(checks); i++)
        observers_add(&hazards->observers, &checks[i]);
    return observers_join(&hazards->observers);
}

// Returns the verdict on a screened run. Only the full search runs blocks strictly in order, so it
// is also called on when the findings would depend on that order.
static ScreenVerdict judge_screened_run(Hazards *hazards, const SimFault *fault) {
    if (races_note_overrun(hazards->races, fault))
        return SCREEN_SUSPECT;

    // Which of two atomics first meets an unset value depends on the order of the blocks.
    if (hazards->linked->is_ordered && hazards->definedness.findings.count)
        return SCREEN_SUSPECT;
    return screen_verdict(hazards->screen);
}

// Whether the launch must run again. If the screen suspects a race, the full search takes its
// place.
bool hazards_need_rerun(Hazards *hazards, const SimFault *fault) {
    if (!hazards->screen)
        return races_need_rerun(hazards->races, fault);

    ScreenVerdict verdict = judge_screened_run(hazards, fault);
    if (verdict == SCREEN_SUSPECT) {
        screen_close(hazards->screen);
        hazards->screen = NULL;
    }
    return verdict != SCREEN_CLEAR;
}

// Whether `other` is a write that went out of bounds, and may have been meant for an unset element.
static bool is_lost_write(const Finding *other, const Finding *unset) {
    bool is_stray_write =
        other->kind == FINDING_OUT_OF_BOUNDS && other->location.access != SIM_LOAD;
    return is_stray_write && unset->location.access == SIM_LOAD &&
           unset->cause != CAUSE_SHORT_COPY && other->location.line != unset->location.line;
}

// Whether `other` is a race in which the read of an unset element came before its write.
static bool is_early_read(const Finding *other, const Finding *unset) {
    int line = unset->location.line;
    return finding_is_race(other) && finding_is_error(other) && other->cause != CAUSE_LOST_UPDATE &&
           (other->location.line == line || other->other.line == line);
}

// Adds a finding of an unset value, unless another finding in the same array explains it. If
// threads returned before a barrier, that becomes the cause of an unset value in shared memory.
static void add_unless_explained(Findings *findings, Finding unset) {
    bool is_in_array = unset.element.array && unset.element.shape.bytes;
    for (int i = 0; is_in_array && i < findings->count; i++) {
        const Finding *other = &findings->items[i];
        bool is_same_array = other->element.array == unset.element.array;
        if (is_same_array && (is_lost_write(other, &unset) || is_early_read(other, &unset)))
            return;

        bool is_early_return =
            other->kind == FINDING_DIVERGENT_BARRIER && other->cause == CAUSE_EXITED;
        if (is_early_return && unset.element.space == PTX_SPACE_SHARED)
            unset.cause = CAUSE_EXITED;
    }
    findings_add(findings, &unset);
}

// Whether a fault is a mistake of the kernel's that no check has reported. Running out of steps
// counts as a deadlock if it happened in a loop that waits for another thread.
static bool is_unreported_hazard(const Hazards *hazards, const SimFault *fault) {
    if (fault->kind == SIM_FAULT_BUDGET)
        return hazards->roles.of_op[fault->op - hazards->linked->ops.items] & ROLE_SPINS;
    return fault->kind == SIM_FAULT_DEADLOCK || fault->kind == SIM_FAULT_ASSERT ||
           fault->kind == SIM_FAULT_TRAP;
}

// Adds a finding for the fault that ended a run, if it needs one. Returns false if it is no hazard.
static bool collect_fault(const Hazards *hazards, const SimFault *fault, Findings *findings,
                          Error *error) {
    bool is_reported =
        fault->kind == SIM_FAULT_OUT_OF_BOUNDS || fault->kind == SIM_FAULT_MISALIGNED;
    if (fault->kind == SIM_FAULT_NONE || is_reported)
        return true;
    if (!is_unreported_hazard(hazards, fault))
        return sim_fault_error(fault, hazards->linked, error);

    Finding finding = finding_of_fault(fault, hazards->linked);
    findings_add(findings, &finding);
    return true;
}

bool hazards_collect(Hazards *hazards, const SimFault *fault, Findings *findings, Error *error) {
    if (!races_collect(hazards->races, findings, error))
        return false;
    findings_add_all(findings, &hazards->copies.findings);
    findings_add_all(findings, &hazards->misuse);
    findings_add_all(findings, &hazards->aliases.findings);
    for (int i = 0; i < hazards->definedness.findings.count; i++)
        add_unless_explained(findings, hazards->definedness.findings.items[i]);

    bool succeeded = collect_fault(hazards, fault, findings, error);
    findings_sort(findings);
    return succeeded;
}
