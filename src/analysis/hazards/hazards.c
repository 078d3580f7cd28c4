// Each check is an observer with findings of its own. Races have two: the quick *screen*, which can
// only rule them out, and the full search, which takes over once the screen suspects one. At the
// end the findings are put together, without the unset values that another finding explains.
#include "analysis/hazards/hazards.h"

#include "analysis/hazards/aliases.h"
#include "analysis/hazards/arithmetic.h"
#include "analysis/hazards/async_copies.h"
#include "analysis/hazards/definedness.h"
#include "analysis/hazards/lifetimes.h"
#include "analysis/hazards/misuse.h"
#include "analysis/hazards/races.h"
#include "analysis/hazards/reach.h"
#include "analysis/hazards/rows.h"
#include "analysis/hazards/screen.h"
#include "analysis/observers.h"

#include <stdlib.h>

struct Hazards {
    const SimKernel *linked;
    Roles roles;
    Screen *screen; // NULL if the full search is needed
    Races *races;
    Reaches reaches;
    Findings misuse;
    Rows *rows;
    Lifetimes lifetimes;
    bool follows_unset_values;
    Definedness definedness;
    Arithmetic arithmetic;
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
    hazards->rows = rows_open(launch->linked);
    hazards->lifetimes = lifetimes_find(launch->linked);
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
    free(hazards->reaches.items);
    arithmetic_free(&hazards->arithmetic);
    rows_close(hazards->rows);
    lifetimes_free(&hazards->lifetimes);
    aliases_free(&hazards->aliases);
    free(hazards->definedness.findings.items);
    free(hazards->copies.findings.items);
    free(hazards->misuse.items);
    free(hazards->roles.of_op);
    free(hazards);
}

void hazards_suspect_arithmetic(Hazards *hazards, const Findings *findings) {
    for (int i = 0; i < findings->count; i++)
        if (finding_is_arithmetic(&findings->items[i]))
            arithmetic_suspect(&hazards->arithmetic, findings->items[i].location.block);
}

// Resets the checks for a new run, and returns one observer for them all.
SimObserver hazards_watch(Hazards *hazards, SimLaunch *launch) {
    const SimObserver checks[] = {
        hazards->screen ? screen_watch(hazards->screen, launch)
                        : races_watch(hazards->races, launch),
        hazards->screen ? (SimObserver){0} : reach_observer(&hazards->reaches),
        misuse_observer(&hazards->misuse),
        rows_observer(hazards->rows),
        lifetimes_observer(&hazards->lifetimes),
        hazards->follows_unset_values ? definedness_observer(&hazards->definedness)
                                      : definedness_marker(),
        arithmetic_screening(&hazards->arithmetic, hazards->linked),
        arithmetic_tracing(&hazards->arithmetic, launch),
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

// If the screen suspects a race, the full search takes its place.
static bool need_rerun_for_races(Hazards *hazards, const SimFault *fault) {
    if (!hazards->screen)
        return races_need_rerun(hazards->races, fault);

    ScreenVerdict verdict = judge_screened_run(hazards, fault);
    if (verdict == SCREEN_SUSPECT) {
        screen_close(hazards->screen);
        hazards->screen = NULL;
    }
    return verdict != SCREEN_CLEAR;
}

// A run that the search for races has given up cannot say which blocks' arithmetic is suspect.
bool hazards_need_rerun(Hazards *hazards, const SimFault *fault) {
    return need_rerun_for_races(hazards, fault) ||
           arithmetic_need_rerun(&hazards->arithmetic, fault);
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

// Returns a finding of a kind whose value was used on the line of a bad access, or NULL.
static const Finding *find_bad_index(const Findings *findings, FindingKind kind,
                                     const Finding *access) {
    for (int i = 0; i < findings->count; i++)
        if (findings->items[i].kind == kind && findings->items[i].use_line == access->location.line)
            return &findings->items[i];
    return NULL;
}

// An access may be out of bounds because its index is a quotient by zero, which is then the only
// finding. An overflow is just a warning, so there the access stays, and says where it happened.
static void add_misuse(const Hazards *hazards, Findings *findings) {
    for (int i = 0; i < hazards->misuse.count; i++) {
        Finding finding = hazards->misuse.items[i];
        if (finding.kind == FINDING_OUT_OF_BOUNDS) {
            if (find_bad_index(&hazards->definedness.findings, FINDING_DIVISION_BY_ZERO, &finding))
                continue;

            const Finding *overflow =
                find_bad_index(&hazards->arithmetic.findings, FINDING_INTEGER_OVERFLOW, &finding);
            if (overflow) {
                finding.cause = CAUSE_WRAPPED_INDEX;
                finding.other = overflow->location;
            }
        }
        findings_add(findings, &finding);
    }
}

// After an error a kernel computes with values that were never meant, so a NaN is only an effect.
// So is the root of a number that an overflow has made negative.
static void add_arithmetic(const Hazards *hazards, Findings *findings) {
    const Findings *found = &hazards->arithmetic.findings;
    bool has_error = findings_have_error(findings);
    bool has_overflow = findings_have_kind(found, FINDING_INTEGER_OVERFLOW);
    for (int i = 0; i < found->count; i++) {
        const Finding *finding = &found->items[i];
        bool is_effect = has_error || (has_overflow && finding->cause == CAUSE_OUTSIDE_DOMAIN);
        if (finding->kind != FINDING_NON_FINITE || !is_effect)
            findings_add(findings, finding);
    }
}

// Whether a fault is a mistake of the kernel's that no check has reported. Running out of steps
// counts as a deadlock if it happened in a loop that waits for another thread.
static bool is_unreported_hazard(const Hazards *hazards, const SimFault *fault) {
    if (fault->kind == SIM_FAULT_BUDGET)
        return hazards->roles.of_op[fault->op - hazards->linked->ops.items] & ROLE_SPINS;
    return fault->kind == SIM_FAULT_DEADLOCK || fault->kind == SIM_FAULT_ASSERT ||
           fault->kind == SIM_FAULT_TRAP || fault->kind == SIM_FAULT_STACK_OVERFLOW;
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
    for (int i = 0; i < findings->count; i++)
        reach_describe(&hazards->reaches, &findings->items[i]);

    findings_add_all(findings, &hazards->copies.findings);
    add_misuse(hazards, findings);
    findings_add_all(findings, rows_findings(hazards->rows));
    findings_add_all(findings, &hazards->lifetimes.findings);
    findings_add_all(findings, &hazards->aliases.findings);
    for (int i = 0; i < hazards->definedness.findings.count; i++)
        add_unless_explained(findings, hazards->definedness.findings.items[i]);
    add_arithmetic(hazards, findings);

    bool succeeded = collect_fault(hazards, fault, findings, error);
    findings_sort(findings);
    return succeeded;
}
