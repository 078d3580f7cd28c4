#include "analysis/finding.h"

#include <stdlib.h>
#include <string.h>

static int compare_names(const char *a, const char *b) {
    return a == b ? 0 : strcmp(a ? a : "", b ? b : "");
}

static int compare_findings(const void *a, const void *b) {
    const Finding *x = a, *y = b;
    const int orders[] = {
        finding_is_error(y) - finding_is_error(x),
        (int)x->kind - (int)y->kind,
        (int)x->cause - (int)y->cause,
        x->party.line - y->party.line,
        x->other.line - y->other.line,
    };
    for (int i = 0; i < COUNT_OF(orders); i++)
        if (orders[i])
            return orders[i];
    int order = compare_names(x->party.path, y->party.path);
    return order ? order : compare_names(x->element.array, y->element.array);
}

bool finding_repeats(const Finding *a, const Finding *b) {
    return compare_findings(a, b) == 0;
}

Finding finding_of_fault(const SimFault *fault, const SimKernel *linked) {
    const SimOp *op = fault->op;
    FindingKind kind = fault->kind == SIM_FAULT_OUT_OF_BOUNDS ? FINDING_OUT_OF_BOUNDS
                       : fault->kind == SIM_FAULT_MISALIGNED  ? FINDING_MISALIGNED
                       : fault->kind == SIM_FAULT_ASSERT || fault->kind == SIM_FAULT_TRAP
                           ? FINDING_FAILED_ASSERT
                           : FINDING_DEADLOCK;
    bool is_access = kind <= FINDING_MISALIGNED;
    return (Finding){kind,
                     .party = {ptx_file_path(linked->module, op->place.file), op->place.line,
                               fault->block, fault->thread, is_access ? op->access : SIM_NO_ACCESS},
                     .element = is_access ? element_at(&fault->region, fault->offset, op->width)
                                          : (Element){0},
                     .count = 1};
}

Finding *findings_add(Findings *findings, const Finding *finding) {
    for (int i = 0; i < findings->count; i++) {
        Finding *known = &findings->items[i];
        if (compare_findings(known, finding) != 0)
            continue;
        uint64_t count = known->count + finding->count;
        if (MAX(finding->party.block, finding->other.block) <
            MAX(known->party.block, known->other.block))
            *known = *finding;
        known->count = count;
        return known;
    }
    Finding *added = ARRAY_PUSH(findings);
    *added = *finding;
    return added;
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
    static const char *const names[] = {"invalid-call",       "invalid-launch",    "out-of-bounds",
                                        "misaligned",         "shared-race",       "global-race",
                                        "uninitialized-read", "divergent-barrier", "deadlock",
                                        "failed-assert",      "wrong-result"};
    return names[kind];
}

Text finding_index(int64_t number, Dim3 size) {
    Dim3 at = dim3_at(number, size);
    Text text = text_format("x=%d", at.x);
    if (size.y > 1 || size.z > 1)
        text_append(&text, " y=%d", at.y);
    if (size.z > 1)
        text_append(&text, " z=%d", at.z);
    return text;
}

static Text who(const Party *party, bool names_block, Dim3 grid, Dim3 block) {
    Text text = finding_index(party->thread, block);
    if (names_block && dim3_volume(grid) > 1)
        text_append(&text, " of block %s", finding_index(party->block, grid).s);
    return text;
}

static const char *verb(const Party *party) {
    return party->access == SIM_LOAD ? "reads" : party->access == SIM_STORE ? "writes" : "updates";
}

static Text access_account(const Finding *finding, const char *first, const char *second) {
    const Element *element = &finding->element;
    Text text = text_format("Thread %s %s %s on line %d", first, verb(&finding->party),
                            element_name(element).s, finding->party.line);
    if (finding_is_race(finding))
        text_append(&text, " and thread %s %s it on line %d, with %s between them.", second,
                    verb(&finding->other), finding->other.line,
                    finding->party.block == finding->other.block ? "no barrier" : "no order");
    else if (finding->kind == FINDING_UNINITIALIZED_READ)
        text_append(&text, ", but no thread has written it.");
    else if (finding->kind == FINDING_MISALIGNED)
        text_append(&text, " at byte %lld, which is not a multiple of the access's size.",
                    (long long)element->offset);
    else if (element->array)
        text_append(&text, ", but %s has only %s.", element->array,
                    text_plural(element->size / (uint32_t)element->shape.bytes, "element").s);
    else
        text_append(&text, ", which is not in the GPU's memory.");
    return text;
}

Text finding_account(const Finding *finding, Dim3 grid, Dim3 block) {
    Error error = {0};
    if (finding->words)
        return text_format("%s", finding->words);
    if (finding->kind == FINDING_INVALID_LAUNCH) {
        sim_check_launch(grid, block, finding->got, &error);
        return text_format("The kernel never runs: %s.", error.message);
    }
    const Party *party = &finding->party, *other = &finding->other;
    Text first = who(party, true, grid, block), name = element_name(&finding->element);
    Text second = who(other, other->block != party->block, grid, block);
    switch (finding->kind) {
    case FINDING_DIVERGENT_BARRIER:
        return text_format("Thread %s waits at the barrier on line %d, but thread %s %s line %d.",
                           first.s, party->line, second.s,
                           finding->cause == CAUSE_EXITED ? "has returned, after"
                                                          : "waits at the one on",
                           other->line);
    case FINDING_DEADLOCK:
        return text_format("Thread %s waits on line %d for something that never happens.", first.s,
                           party->line);
    case FINDING_FAILED_ASSERT:
        return text_format("Thread %s fails the assert, or traps, on line %d.", first.s,
                           party->line);
    case FINDING_WRONG_RESULT:
        if (finding->cause == CAUSE_UNWRITTEN)
            return text_format("No thread writes %s. In all, %s never written.", name.s,
                               text_format("%s %s", text_plural(finding->count, "output").s,
                                           finding->count == 1 ? "is" : "are")
                                   .s);
        return text_format("Thread %s writes %s to %s, which should be %s. In all, %s %s wrong.",
                           first.s, element_value(finding->element.shape, finding->got).s, name.s,
                           element_value(finding->element.shape, finding->wanted).s,
                           text_plural(finding->count, "output").s,
                           finding->count == 1 ? "is" : "are");
    default: return access_account(finding, first.s, second.s);
    }
}

static const char *race_advice(const Finding *finding) {
    if (finding->cause == CAUSE_SAME_VALUE)
        return "Both write the same value, so this does no harm; one thread would be enough.";
    if (finding->cause == CAUSE_LOCKSTEP)
        return "A warp's lanes need not keep in step, even with volatile: add __syncwarp().";
    if (finding->party.access == SIM_STORE && finding->other.access == SIM_STORE)
        return "Give each element to one thread, or use an atomic.";
    if (finding->party.line == finding->other.line)
        return "Use an atomic such as atomicAdd, or read first and write after a barrier.";
    if (finding->party.block != finding->other.block)
        return "Blocks cannot wait for each other: use an atomic, or a second launch.";
    return finding->party.access == SIM_LOAD
               ? "Put __syncthreads() after the write, so that the read waits for it."
               : "Put __syncthreads() after the read, so that the write waits for it.";
}

Text finding_advice(const Finding *finding) {
    static const char *const advice[] = {
        [FINDING_INVALID_CALL] =
            "The call does nothing and returns an error: check what each call returns.",
        [FINDING_FAILED_ASSERT] = "That ends the launch, and every later call fails.",
        [FINDING_INVALID_LAUNCH] = "Change the grid or the block, and check cudaGetLastError().",
        [FINDING_OUT_OF_BOUNDS] = "Check the index against the array's size first.",
        [FINDING_MISALIGNED] = "Cast a pointer to a wider type only where it is aligned for it.",
        [FINDING_UNINITIALIZED_READ] =
            "Shared memory starts as garbage: fill every element that is read.",
        [FINDING_DIVERGENT_BARRIER] =
            "Let all threads of the block reach the same __syncthreads().",
        [FINDING_DEADLOCK] = "Make sure that the threads it waits for can get there.",
        [FINDING_WRONG_RESULT] = "Fix the other findings first.",
    };
    if (finding->kind == FINDING_OUT_OF_BOUNDS && !finding->element.array)
        return text_format("%s",
                           finding->element.offset >> 56 == 1
                               ? "That memory has been freed, or the index is far out."
                           : (uint64_t)finding->element.offset < 1 << 24
                               ? "The pointer is null: check that cudaMalloc set it."
                               : "Pass a pointer from cudaMalloc, not one to the host's memory.");
    if (finding->cause == CAUSE_UNWRITTEN)
        return text_format("Round the grid up, so that every output has a thread.");
    return text_format("%s",
                       finding_is_race(finding) ? race_advice(finding) : advice[finding->kind]);
}
