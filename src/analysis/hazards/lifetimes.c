// A local variable has an *owner*, the function that declares it, and lives while a call of that
// function is open. Nearly every access is the owner's own, which takes one comparison. For any
// other, the thread's chain of calls is followed up to the kernel, and the owner must be on it.
#include "analysis/hazards/lifetimes.h"

#include "analysis/variables.h"

#include <stdlib.h>

enum { NO_OWNER = -1 };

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

// Makes a function the owner of all the regions that start in its frame.
static void claim_frame(Lifetimes *lifetimes, int function, int frame) {
    const SimKernel *linked = lifetimes->linked;
    if (!lifetimes->owners) {
        lifetimes->owners = memory_alloc((size_t)linked->variables.count, sizeof(int));
        for (int i = 0; i < linked->variables.count; i++)
            lifetimes->owners[i] = NO_OWNER;
    }

    uint32_t start = (uint32_t)linked->variable_offsets[frame];
    for (int i = 0; i < linked->variables.count; i++) {
        const SimRegion *region = &linked->variables.items[i];
        if (region->space == PTX_SPACE_LOCAL &&
            region->offset - start < linked->module->variables.items[frame].size)
            lifetimes->owners[i] = function;
    }
}

Lifetimes lifetimes_find(const SimKernel *linked) {
    Lifetimes lifetimes = {.linked = linked};
    const PtxModule *module = linked->module;
    for (int pc = 0; module->is_debug && pc < linked->ops.count; pc++) {
        const SimOp *op = &linked->ops.items[pc];
        const PtxFunction *function = &module->functions.items[op->function];
        const PtxOperand *frame = frame_named_by(op, module);
        if (frame && !function->is_kernel && !function->is_library)
            claim_frame(&lifetimes, op->function, frame->index);
    }
    return lifetimes;
}

void lifetimes_free(Lifetimes *lifetimes) {
    free(lifetimes->owners);
    free(lifetimes->findings.items);
}

// Whether a thread that is at `op` has surely left a function. A recursive function remembers only
// its latest call, so the chain cannot be followed past one.
static bool has_left(const SimBlock *block, int thread, const SimOp *op, int function) {
    for (int i = 0; i < MOST_CALLERS; i++) {
        if (op->function == function || block->launch->linked->frames[op->function].most_depth)
            return false;
        op = variables_caller(block, thread, op);
        if (!op)
            return true;
    }
    return false;
}

// Names the variable that an element of a function's frame is in, if the debug information has it.
static void name_variable(Element *element, const PtxModule *module, int owner) {
    const PtxFunction *function = &module->functions.items[owner];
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

static void report(LifetimeChecker *checker, const SimAccess *access, int lane, int owner) {
    const SimKernel *linked = checker->lifetimes->linked;
    int thread = access->warp->index * WARP_SIZE + lane;
    Finding finding = {
        .kind = FINDING_OUT_OF_BOUNDS,
        .cause = CAUSE_RETURNED,
        .location = finding_location_at(linked, access->op, access->warp->block->number, thread),
        .element =
            element_at(sim_access_region(access, lane), access->offsets[lane], access->op->width),
        .count = 1,
    };
    if (element_is_in_frame(&finding.element))
        name_variable(&finding.element, linked->module, owner);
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
    int owner = checker->lifetimes->owners[sim_access_region(access, lane) - block->variables];
    int thread = access->warp->index * WARP_SIZE + lane;
    if (owner != NO_OWNER && has_left(block, thread, access->op, owner))
        report(checker, access, lane, owner);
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
