// A list of findings stays short, because repeats share an entry, so it is simply searched. One
// comparison both sorts the list and decides what counts as a repeat. Which repeat an entry shows
// does not depend on the order in which blocks ran, so reports are the same on any number of cores.
#include "analysis/hazards/finding.h"

#include "analysis/hazards/fault_causes.h"

#include <stdlib.h>
#include <string.h>

// A missing name counts as an empty one.
static int compare_names(const char *a, const char *b) {
    if (a == b)
        return 0;
    return strcmp(a ? a : "", b ? b : "");
}

// Aliasing and overflow are only warnings, but they explain the errors that follow from them.
static bool comes_early(const Finding *finding) {
    return !finding->is_warning || finding->kind == FINDING_ALIASED_SHARED ||
           finding->kind == FINDING_INTEGER_OVERFLOW;
}

// Races between two lines are one finding whatever their causes, so those are not compared.
static int compare_findings(const void *first, const void *second) {
    const Finding *a = first;
    const Finding *b = second;
    if (comes_early(a) != comes_early(b))
        return comes_early(a) ? -1 : 1;
    if (a->kind != b->kind)
        return (int)a->kind - (int)b->kind;
    if (a->cause != b->cause && !finding_is_race(a))
        return (int)a->cause - (int)b->cause;
    if (a->location.line != b->location.line)
        return a->location.line - b->location.line;
    if (a->other.line != b->other.line)
        return a->other.line - b->other.line;

    int order = compare_names(a->location.path, b->location.path);
    return order ? order : compare_names(a->element.array, b->element.array);
}

bool finding_repeats(const Finding *a, const Finding *b) {
    return compare_findings(a, b) == 0;
}

FindingLocation finding_location_at(const SimKernel *linked, const SimOp *op, int64_t block,
                                    int thread) {
    return (FindingLocation){
        .path = ptx_file_path(linked->module, op->place.file),
        .line = op->place.line,
        .block = block,
        .thread = thread,
        .access = op->access,
    };
}

// Whether a region is an `extern __shared__` array, whose size the launch gives.
static bool is_dynamic_shared(const SimRegion *region, const SimKernel *linked) {
    return region->space == PTX_SPACE_SHARED &&
           linked->variables.items[sim_variable_index((uint32_t)region->address)].size == 0;
}

static void describe_bad_access(Finding *finding, const SimFault *fault, const SimKernel *linked) {
    bool is_misaligned = fault->kind == SIM_FAULT_MISALIGNED;
    finding->kind = is_misaligned ? FINDING_MISALIGNED : FINDING_OUT_OF_BOUNDS;
    finding->element = element_at(&fault->region, fault->offset, fault->op->width);
    finding->access_bytes = fault->op->width;
    if (!is_misaligned && fault->offset >= 0 && is_dynamic_shared(&fault->region, linked))
        finding->cause = CAUSE_DYNAMIC_SIZE;
}

static void describe_overflow(Finding *finding, const SimFault *fault, const SimKernel *linked) {
    finding->kind = FINDING_STACK_OVERFLOW;
    finding->cause = CAUSE_RECURSION;
    finding->depth = fault->depth;
    finding->frame_bytes = linked->frames[fault->op->target].gpu_bytes;
    finding->stack_limit = linked->gpu_stack_limit;
}

static FindingCause deadlock_cause(const SimOp *waiting_at) {
    // A named barrier is carried out by warp-level calls and a loop, which are not the user's.
    PtxOpcode expanded_from = waiting_at->source->expanded_from;
    if (expanded_from == PTX_BAR || expanded_from == PTX_BARRIER)
        return CAUSE_PLAIN;

    switch (waiting_at->control) {
    case SIM_COLLECTIVE: return CAUSE_MASK;
    case SIM_BARRIER: return CAUSE_PLAIN;
    default: return CAUSE_SPIN;
    }
}

Finding finding_of_fault(const SimFault *fault, const SimKernel *linked) {
    Finding finding = {
        .location = finding_location_at(linked, fault->op, fault->block, fault->thread),
        .count = 1,
    };
    if (fault->kind == SIM_FAULT_OUT_OF_BOUNDS || fault->kind == SIM_FAULT_MISALIGNED) {
        describe_bad_access(&finding, fault, linked);
        fault_causes_of_access(&finding, fault, linked);
        return finding;
    }

    finding.location.access = SIM_NO_ACCESS;
    if (fault->kind == SIM_FAULT_ASSERT || fault->kind == SIM_FAULT_TRAP) {
        finding.kind = FINDING_FAILED_ASSERT;
        finding.cause = fault_causes_of_trap(fault, linked);
    } else if (fault->kind == SIM_FAULT_STACK_OVERFLOW) {
        describe_overflow(&finding, fault, linked);
    } else {
        finding.kind = FINDING_DEADLOCK;
        finding.cause = deadlock_cause(fault->op);
    }
    return finding;
}

// Of two repeats, the one to show has the more telling cause, which comes later among the causes,
// or else the lower blocks.
static bool is_better_example(const Finding *a, const Finding *b) {
    if (a->cause != b->cause)
        return a->cause > b->cause;
    return MAX(a->location.block, a->other.block) < MAX(b->location.block, b->other.block);
}

Finding *findings_add(Findings *findings, const Finding *finding) {
    for (int i = 0; i < findings->count; i++) {
        Finding *known = &findings->items[i];
        if (compare_findings(known, finding) != 0)
            continue;

        uint64_t count = known->count + finding->count;
        if (is_better_example(finding, known))
            *known = *finding;
        known->count = count;
        return known;
    }

    Finding *added = ARRAY_PUSH(findings);
    *added = *finding;
    return added;
}

void findings_add_all(Findings *findings, const Findings *more) {
    for (int i = 0; i < more->count; i++)
        findings_add(findings, &more->items[i]);
}

void findings_sort(Findings *findings) {
    if (findings->count)
        qsort(findings->items, (size_t)findings->count, sizeof(Finding), compare_findings);
}

bool findings_have_kind(const Findings *findings, FindingKind kind) {
    for (int i = 0; i < findings->count; i++)
        if (findings->items[i].kind == kind)
            return true;
    return false;
}

bool findings_have_error(const Findings *findings) {
    for (int i = 0; i < findings->count; i++)
        if (finding_is_error(&findings->items[i]))
            return true;
    return false;
}

const char *finding_kind_name(FindingKind kind) {
    static const char *const names[] = {
        [FINDING_INVALID_CALL] = "invalid-call",
        [FINDING_INVALID_LAUNCH] = "invalid-launch",
        [FINDING_SUSPECT_CALL] = "suspect-call",
        [FINDING_STREAM_RACE] = "stream-race",
        [FINDING_MISSING_WAIT] = "missing-wait",
        [FINDING_SHORT_GRID] = "short-grid",
        [FINDING_UNWRITTEN_OUTPUT] = "unwritten-output",
        [FINDING_HOST_FAULT] = "host-fault",
        [FINDING_ALIASED_SHARED] = "aliased-shared",
        [FINDING_INVALID_MASK] = "invalid-mask",
        [FINDING_UNINITIALIZED_READ] = "uninitialized-read",
        [FINDING_DIVISION_BY_ZERO] = "division-by-zero",
        [FINDING_INTEGER_OVERFLOW] = "integer-overflow",
        [FINDING_OUT_OF_BOUNDS] = "out-of-bounds",
        [FINDING_MISALIGNED] = "misaligned",
        [FINDING_SHARED_RACE] = "shared-race",
        [FINDING_GLOBAL_RACE] = "global-race",
        [FINDING_DIVERGENT_BARRIER] = "divergent-barrier",
        [FINDING_NON_FINITE] = "non-finite",
        [FINDING_DEADLOCK] = "deadlock",
        [FINDING_STACK_OVERFLOW] = "stack-overflow",
        [FINDING_FAILED_ASSERT] = "failed-assert",
        [FINDING_WRONG_RESULT] = "wrong-result",
    };
    return names[kind];
}

// Whether a line of the source has a comment such as `warpglass: allow global-race` for the
// finding.
bool finding_is_allowed(const Finding *finding, const char *source, int line) {
    static const char marker[] = "warpglass: allow ";
    if (line == 0)
        return false;

    const char *start = source;
    for (int number = 1; number < line && *start; number++)
        start = text_next_line(start);
    const char *end = text_next_line(start);

    const char *list = memmem(start, (size_t)(end - start), marker, strlen(marker));
    const char *name = finding_kind_name(finding->kind);
    return list && memmem(list, (size_t)(end - list), name, strlen(name));
}
