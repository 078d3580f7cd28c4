#include "analysis/hazards/hazards.h"

#include "analysis/hazards/aliases.h"
#include "analysis/hazards/async_copies.h"
#include "analysis/hazards/definedness.h"
#include "analysis/hazards/misuse.h"
#include "analysis/hazards/races.h"
#include "analysis/hazards/screen.h"

#include <stdlib.h>

struct Hazards {
    const SimKernel *linked;
    bool follows_values;
    Roles roles;
    Screen *screen; // NULL once it has failed to rule races out
    Races *races;
    Findings misuse;
    Definedness definedness;
    Aliases aliases;
    AsyncCopies copies;
};

// If blocks hand values on and only some of them run, a value may be unset for that reason alone.
Hazards *hazards_open(const SimLaunch *launch, const SimKernel *optimised, bool is_whole) {
    Hazards *hazards = memory_alloc(1, sizeof *hazards);
    hazards->linked = launch->linked;
    hazards->roles = roles_find(launch->linked, optimised);
    hazards->follows_values = is_whole || !hazards->roles.signals;
    hazards->races = races_open(launch, &hazards->roles);
    if (!hazards->roles.signals && !hazards->roles.polls)
        hazards->screen = screen_open(launch->linked);
    hazards->copies.roles = &hazards->roles;
    hazards->aliases = aliases_find(launch->linked);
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

void hazards_watch(Hazards *hazards, SimLaunch *launch, Observers *observers) {
    hazards->misuse.count = hazards->aliases.findings.count = 0;
    const SimObserver all[] = {hazards->screen ? screen_watch(hazards->screen, launch)
                                               : races_watch(hazards->races, launch),
                               misuse_observer(&hazards->misuse),
                               hazards->follows_values ? definedness_observer(&hazards->definedness)
                                                       : definedness_marker(),
                               aliases_observer(&hazards->aliases),
                               async_copies_observer(&hazards->copies, hazards->linked)};
    for (int i = 0; i < COUNT_OF(all); i++)
        observers_add(observers, &all[i]);
}

bool hazards_need_rerun(Hazards *hazards, const SimFault *fault) {
    if (!hazards->screen)
        return races_need_rerun(hazards->races, fault);
    bool has_overrun = races_note_overrun(hazards->races, fault);
    // Which of two atomics first meets an unset value depends on the order of the blocks.
    bool needs_order = hazards->linked->is_ordered && hazards->definedness.findings.count;
    ScreenVerdict verdict =
        has_overrun || needs_order ? SCREEN_SUSPECT : screen_verdict(hazards->screen);
    if (verdict == SCREEN_SUSPECT) {
        screen_close(hazards->screen);
        hazards->screen = NULL;
    }
    return verdict != SCREEN_CLEAR;
}

// An element may be unset only because its write raced with the read, or went out of bounds.
static void add_unless_explained(Findings *findings, Finding unset) {
    const char *array = unset.element.shape.bytes ? unset.element.array : NULL;
    for (const Finding *other = findings->items; array && other < findings->items + findings->count;
         other++) {
        bool is_lost_write = other->kind == FINDING_OUT_OF_BOUNDS &&
                             other->location.access != SIM_LOAD &&
                             unset.cause != CAUSE_SHORT_COPY && unset.location.access == SIM_LOAD &&
                             other->location.line != unset.location.line;
        bool is_early_read = finding_is_race(other) && finding_is_error(other) &&
                             other->cause != CAUSE_LOST_UPDATE &&
                             (other->location.line == unset.location.line ||
                              other->other.line == unset.location.line);
        if (other->element.array == array && (is_lost_write || is_early_read))
            return;
        if (other->kind == FINDING_DIVERGENT_BARRIER && other->cause == CAUSE_EXITED &&
            unset.element.space == PTX_SPACE_SHARED)
            unset.cause = CAUSE_EXITED;
    }
    findings_add(findings, &unset);
}

bool hazards_collect(Hazards *hazards, const SimFault *fault, Findings *findings, Error *error) {
    if (!races_collect(hazards->races, findings, error))
        return false;
    const SimKernel *linked = hazards->linked;
    findings_add_all(findings, &hazards->copies.findings);
    findings_add_all(findings, &hazards->misuse);
    findings_add_all(findings, &hazards->aliases.findings);
    for (int i = 0; i < hazards->definedness.findings.count; i++)
        add_unless_explained(findings, hazards->definedness.findings.items[i]);
    bool has_ended_badly = fault->kind == SIM_FAULT_DEADLOCK || fault->kind == SIM_FAULT_ASSERT ||
                           fault->kind == SIM_FAULT_TRAP ||
                           (fault->kind == SIM_FAULT_BUDGET &&
                            hazards->roles.of_op[fault->op - linked->ops.items] & ROLE_SPINS);
    if (has_ended_badly) {
        Finding finding = finding_of_fault(fault, linked);
        findings_add(findings, &finding);
    }
    findings_sort(findings);
    // A bad access is among the findings already.
    return has_ended_badly || fault->kind == SIM_FAULT_OUT_OF_BOUNDS ||
           fault->kind == SIM_FAULT_MISALIGNED || !fault->kind ||
           sim_fault_error(fault, linked, error);
}
