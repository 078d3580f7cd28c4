// A local variable has an *owner*, the function that declares it, and lives while a call of that
// function is open. Nearly every access is the owner's own, which takes one comparison. For any
// other, the thread's chain of calls is followed up to the kernel, and the owner must be on it.
//
// An array in inner braces, or in an inlined function, has a *scope* too: a range of its owner's
// instructions. Neither the thread nor the call that it is in may be past that range.
#include "analysis/hazards/lifetimes.h"

#include "analysis/variables.h"
#include "sim/ptx/stack_pointer.h"

#include <stdlib.h>

// The observer's context for one core.
typedef struct {
    const Lifetimes *lifetimes;
    Findings findings;
} LifetimeChecker;

// Returns the frame whose address an operation takes, as each function does first; or else NULL.
static const PtxOperand *frame_named_by(const SimOp *op, const PtxModule *module) {
    const PtxInstruction *source = op->source;
    if (source->opcode != PTX_MOV || source->operand_count != 2)
        return NULL;
    const PtxOperand *from = &source->operands[1];
    bool is_frame = from->kind == PTX_OPERAND_VARIABLE &&
                    module->variables.items[from->index].space == PTX_SPACE_LOCAL;
    return is_frame ? from : NULL;
}

// Whether any instruction from `first` on has a register among its operands.
static bool is_used_from(const PtxFunction *function, int reg, int first) {
    for (int i = first; i < function->code.count; i++) {
        const PtxInstruction *instruction = &function->code.items[i];
        for (int j = 0; j < instruction->operand_count; j++)
            if (instruction->operands[j].kind == PTX_OPERAND_REGISTER &&
                instruction->operands[j].index == reg)
                return true;
    }
    return false;
}

// Whether the compiler itself uses an offset in the frame from an instruction on, as it may for a
// destructor, or for an array that the debug information lacks.
static bool is_named_from(const PtxFunction *function, uint32_t offset, int first) {
    for (int i = 0; i < function->code.count; i++) {
        const PtxInstruction *add = &function->code.items[i];
        if (ptx_adds_to_stack_pointer(function, add) && add->operands[2].value == offset &&
            is_used_from(function, add->operands[0].index, first))
            return true;
    }
    return false;
}

// Returns the array at an offset in a function's frame, if it has a scope; or else NULL. The arrays
// of inlined calls may share a place, and then the last to end stands for all.
static const PtxLocal *find_scoped(const PtxFunction *function, int frame, uint32_t offset) {
    const PtxLocal *last = NULL;
    for (int i = 0; i < function->locals.count; i++) {
        const PtxLocal *local = &function->locals.items[i];
        const PtxHome *home = local->home_count ? &local->homes[0] : NULL;
        if (!home || home->is_register || home->index != frame || home->offset != offset)
            continue;
        if (!local->scope_end || !local->shape.dim_count)
            return NULL;
        if (!last || local->scope_end > last->scope_end)
            last = local;
    }
    return last && !is_named_from(function, offset, last->scope_end) ? last : NULL;
}

// Makes a function the owner of the regions that start in its frame, and that end before a thread.
static void claim_frame(Lifetimes *lifetimes, const PtxFunction *function, int frame) {
    const SimKernel *linked = lifetimes->linked;
    uint32_t start = (uint32_t)linked->variable_offsets[frame];
    for (int i = 0; i < linked->variables.count; i++) {
        const SimRegion *region = &linked->variables.items[i];
        if (region->space != PTX_SPACE_LOCAL ||
            region->offset - start >= linked->module->variables.items[frame].size)
            continue;

        const PtxLocal *scoped =
            region->shape.dim_count ? find_scoped(function, frame, region->offset - start) : NULL;
        if (function->is_kernel && !scoped)
            continue;
        if (!lifetimes->owners)
            lifetimes->owners = memory_alloc((size_t)linked->variables.count, sizeof(Owner));
        lifetimes->owners[i] = (Owner){.function = function, .scoped = scoped};
    }
}

Lifetimes lifetimes_find(const SimKernel *linked) {
    Lifetimes lifetimes = {.linked = linked};
    const PtxModule *module = linked->module;
    for (int pc = 0; module->is_debug && pc < linked->ops.count; pc++) {
        const SimOp *op = &linked->ops.items[pc];
        const PtxFunction *function = &module->functions.items[op->function];
        const PtxOperand *frame = frame_named_by(op, module);
        if (frame && !function->is_library)
            claim_frame(&lifetimes, function, frame->index);
    }
    return lifetimes;
}

void lifetimes_free(Lifetimes *lifetimes) {
    free(lifetimes->owners);
    free(lifetimes->findings.items);
}

// Whether one of the owner's instructions is past a variable's scope. Its initialiser may come
// before the range. So may the last part of a statement come after it, but then its line is in
// there too.
static bool is_past_scope(Owner owner, const PtxInstruction *instruction) {
    const PtxInstruction *code = owner.function->code.items;
    int first = owner.scoped->scope_first;
    int end = MIN(owner.scoped->scope_end, owner.function->code.count);
    if (instruction - code < end)
        return false;

    for (int i = first; i < end; i++)
        if (ptx_same_place(code[i].place, instruction->place))
            return false;
    return true;
}

// Says why a variable has surely ended for a thread that is at `op`, or returns CAUSE_PLAIN. A
// recursive function remembers only its latest call, so the chain cannot be followed past one.
static FindingCause why_ended(const SimBlock *block, int thread, const SimOp *op, Owner owner) {
    const SimKernel *linked = block->launch->linked;
    for (int i = 0; i < MOST_CALLERS && !linked->frames[op->function].most_depth; i++) {
        if (&linked->module->functions.items[op->function] == owner.function)
            return owner.scoped && is_past_scope(owner, op->source) ? CAUSE_SCOPE_ENDED
                                                                    : CAUSE_PLAIN;
        op = variables_caller(block, thread, op);
        if (!op)
            return CAUSE_RETURNED;
    }
    return CAUSE_PLAIN;
}

// Names the variable that an element of a function's frame is in, if the debug information has it.
static void name_variable(Element *element, const PtxModule *module, const PtxFunction *function) {
    for (int i = 0; i < function->locals.count; i++) {
        const PtxLocal *local = &function->locals.items[i];
        const PtxHome *home = local->home_count ? &local->homes[0] : NULL;
        if (!home || home->is_register || local->shape.dim_count ||
            module->variables.items[home->index].space != PTX_SPACE_LOCAL)
            continue;

        int64_t within = element->offset - home->offset;
        if (within >= 0 && within < local->shape.bytes) {
            element->array = local->name;
            element->shape = local->shape;
            element->offset = 0;
            return;
        }
    }
}

static void report(LifetimeChecker *checker, const SimAccess *access, int lane, Owner owner,
                   FindingCause cause) {
    const SimKernel *linked = checker->lifetimes->linked;
    int thread = access->warp->index * WARP_SIZE + lane;
    Finding finding = {
        .kind = FINDING_OUT_OF_BOUNDS,
        .cause = cause,
        .location = finding_location_at(linked, access->op, access->warp->block->number, thread),
        .element =
            element_at(sim_access_region(access, lane), access->offsets[lane], access->op->width),
        .count = 1,
    };
    if (element_is_in_frame(&finding.element))
        name_variable(&finding.element, linked->module, owner.function);
    findings_add(&checker->findings, &finding);
}

// Lanes that access local memory together nearly always came by the same calls, so the first of
// them stands for all.
static void check_access(void *context, const SimAccess *access) {
    LifetimeChecker *checker = context;
    SimLanes lanes = sim_access_lanes_in(access, PTX_SPACE_LOCAL);
    if (!lanes)
        return;

    int lane = sim_first_lane(lanes);
    const SimBlock *block = access->warp->block;
    Owner owner = checker->lifetimes->owners[sim_access_region(access, lane) - block->variables];
    int thread = access->warp->index * WARP_SIZE + lane;
    FindingCause cause = owner.function ? why_ended(block, thread, access->op, owner) : CAUSE_PLAIN;
    if (cause != CAUSE_PLAIN)
        report(checker, access, lane, owner, cause);
}

static bool only_counts(void *context, const SimOp *op, const SimRegion *region) {
    (void)context;
    (void)op;
    return region->space != PTX_SPACE_LOCAL;
}

static void *open_checker(void *self, const SimBlock *block) {
    (void)block;
    LifetimeChecker *checker = memory_alloc(1, sizeof *checker);
    checker->lifetimes = self;
    return checker;
}

static void close_checker(void *self, void *context) {
    Lifetimes *lifetimes = self;
    LifetimeChecker *checker = context;
    findings_add_all(&lifetimes->findings, &checker->findings);
    free(checker->findings.items);
    free(checker);
}

SimObserver lifetimes_observer(Lifetimes *lifetimes) {
    lifetimes->findings.count = 0;
    return (SimObserver){
        .self = lifetimes->owners ? lifetimes : NULL,
        .open = open_checker,
        .close = close_checker,
        .access = check_access,
        .only_counts = only_counts,
    };
}
