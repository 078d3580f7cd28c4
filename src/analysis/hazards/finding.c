#include "analysis/hazards/finding.h"

#include <stdlib.h>
#include <string.h>

static int compare_names(const char *a, const char *b) {
    return a == b ? 0 : strcmp(a ? a : "", b ? b : "");
}

// Aliasing is only a warning, but it explains the races that follow from it.
static bool comes_early(const Finding *finding) {
    return !finding->is_warning || finding->kind == FINDING_ALIASED_SHARED;
}

static int compare_findings(const void *a, const void *b) {
    const Finding *x = a;
    const Finding *y = b;
    const int orders[] = {
        comes_early(y) - comes_early(x),
        (int)x->kind - (int)y->kind,
        finding_is_race(x) ? 0 : (int)x->cause - (int)y->cause,
        x->location.line - y->location.line,
        x->other.line - y->other.line,
    };
    for (int i = 0; i < COUNT_OF(orders); i++)
        if (orders[i])
            return orders[i];
    int order = compare_names(x->location.path, y->location.path);
    return order ? order : compare_names(x->element.array, y->element.array);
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

static bool is_dynamic(const SimRegion *region, const SimKernel *linked) {
    return region->space == PTX_SPACE_SHARED &&
           linked->variables.items[sim_variable_index((uint32_t)region->address)].size == 0;
}

Finding finding_of_fault(const SimFault *fault, const SimKernel *linked) {
    const SimOp *op = fault->op;
    Finding finding = {.location = finding_location_at(linked, op, fault->block, fault->thread),
                       .count = 1};
    if (fault->kind == SIM_FAULT_OUT_OF_BOUNDS || fault->kind == SIM_FAULT_MISALIGNED) {
        finding.kind =
            fault->kind == SIM_FAULT_MISALIGNED ? FINDING_MISALIGNED : FINDING_OUT_OF_BOUNDS;
        finding.element = element_at(&fault->region, fault->offset, op->width);
        finding.wanted = op->width;
        if (finding.kind == FINDING_OUT_OF_BOUNDS && fault->offset >= 0 &&
            is_dynamic(&fault->region, linked))
            finding.cause = CAUSE_DYNAMIC_SIZE;
        return finding;
    }
    finding.location.access = SIM_NO_ACCESS;
    if (fault->kind == SIM_FAULT_ASSERT || fault->kind == SIM_FAULT_TRAP) {
        finding.kind = FINDING_FAILED_ASSERT;
        return finding;
    }
    finding.kind = FINDING_DEADLOCK;
    finding.cause = op->control == SIM_COLLECTIVE ? CAUSE_MASK
                    : op->control == SIM_BARRIER  ? CAUSE_PLAIN
                                                  : CAUSE_SPIN;
    return finding;
}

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
        [FINDING_STREAM_RACE] = "stream-race",
        [FINDING_MISSING_WAIT] = "missing-wait",
        [FINDING_UNWRITTEN_OUTPUT] = "unwritten-output",
        [FINDING_HOST_FAULT] = "host-fault",
        [FINDING_ALIASED_SHARED] = "aliased-shared",
        [FINDING_INVALID_MASK] = "invalid-mask",
        [FINDING_UNINITIALIZED_READ] = "uninitialized-read",
        [FINDING_OUT_OF_BOUNDS] = "out-of-bounds",
        [FINDING_MISALIGNED] = "misaligned",
        [FINDING_SHARED_RACE] = "shared-race",
        [FINDING_GLOBAL_RACE] = "global-race",
        [FINDING_DIVERGENT_BARRIER] = "divergent-barrier",
        [FINDING_DEADLOCK] = "deadlock",
        [FINDING_FAILED_ASSERT] = "failed-assert",
        [FINDING_WRONG_RESULT] = "wrong-result",
    };
    return names[kind];
}

bool finding_is_allowed(const Finding *finding, const char *source, int line) {
    static const char marker[] = "warpglass: allow ";
    for (int number = 1; number < line && *source; number++)
        source = text_next_line(source);
    const char *end = text_next_line(source);
    const char *name = finding_kind_name(finding->kind);
    const char *list = memmem(source, (size_t)(end - source), marker, strlen(marker));
    return line && list && memmem(list, (size_t)(end - list), name, strlen(name));
}
