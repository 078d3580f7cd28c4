// There are three signs. The simulator itself notes a product that overflows (sim/watches.c). A NaN
// or an infinity is looked for only as it is stored in global memory, so the arithmetic before
// that runs at full speed. And an atomic sum cannot overflow unless all the launch's terms together
// are large enough. Each core has a screen of its own, and they are merged at the end.
#include "analysis/hazards/arithmetic_screen.h"

#include "analysis/hazards/floats.h"
#include "analysis/hazards/overflows.h"
#include "sim/access_check.h"

#include <stdlib.h>

// The observer's context for one core.
typedef struct {
    ArithmeticScreen screen;
    const SimBlock *block;
    bool is_running; // a block has begun and not ended
} CoreScreen;

static void add_suspect(Suspects *suspects, int64_t block) {
    int at = 0;
    while (at < suspects->count && suspects->blocks[at] < block)
        at++;
    if (at == MOST_SUSPECTS || (at < suspects->count && suspects->blocks[at] == block))
        return;

    suspects->count = MIN(suspects->count + 1, MOST_SUSPECTS);
    for (int i = suspects->count - 1; i > at; i--)
        suspects->blocks[i] = suspects->blocks[i - 1];
    suspects->blocks[at] = block;
}

static void add_suspects(Suspects *suspects, const Suspects *more) {
    for (int i = 0; i < more->count; i++)
        add_suspect(suspects, more->blocks[i]);
}

// Returns the set of FLOAT_ flags for what some lanes store, if any of that is not finite.
static int classify_stored(const SimAccess *access, SimLanes lanes) {
    const SimOp *op = access->op;
    PtxType type = floats_stored_type(op, sim_access_region(access, sim_first_lane(lanes)));
    int items = MAX(op->items, 1);
    int set = 0;
    for (int item = 0; type && item < items; item++) {
        SimSlot slot = op->in[1 + item];
        if (!floats_may_be_non_finite(access->warp, slot, type))
            continue;

        int size = (int)op->width / items;
        FOR_LANES (lane, lanes)
            set |= floats_classify(type, sim_lane_value(access->warp, slot, lane), size);
    }
    return set;
}

// Another core may be adding to the same int.
static void note_sum(ArithmeticScreen *screen, const SimAccess *access) {
    const void *bytes = sim_access_bytes(access, sim_first_lane(access->lanes));
    int32_t sum = __atomic_load_n((const int32_t *)bytes, __ATOMIC_RELAXED);
    screen->largest_sum = MAX(screen->largest_sum, (uint64_t)llabs(sum));

    const int32_t *terms = sim_slot(access->warp, access->op->in[1]);
    if (!sim_is_register(access->op->in[1])) {
        screen->added += (uint64_t)llabs(terms[0]) * (uint64_t)sim_lane_count(access->lanes);
        return;
    }
    FOR_LANES (lane, access->lanes) {
        screen->added += (uint64_t)llabs(terms[lane]);
        screen->lowest_term = MIN(screen->lowest_term, terms[lane]);
        screen->highest_term = MAX(screen->highest_term, terms[lane]);
    }
}

static void screen_write(void *context, const SimAccess *access) {
    CoreScreen *core = context;
    ArithmeticScreen *screen = &core->screen;
    if (access->op->access == SIM_ATOMIC && overflows_is_signed_sum(access)) {
        note_sum(screen, access);
        return;
    }

    SimLanes lanes = sim_access_lanes_in(access, PTX_SPACE_GLOBAL);
    if (!lanes || !screen->computes_floats)
        return;

    // An infinite half may be converted to a float before it is stored.
    int set = classify_stored(access, lanes);
    if (set & (screen->computes_halves ? FLOAT_NON_FINITE : FLOAT_NAN))
        add_suspect(&screen->non_finite, core->block->number);
    else if (set & screen->made_infinities)
        add_suspect(&screen->infinite, core->block->number);
}

static bool ignores(void *context, const SimOp *op) {
    const CoreScreen *core = context;
    if (sim_writes_no_global(context, op))
        return true;
    return op->access == SIM_STORE && !core->screen.computes_floats;
}

static void begin_block(void *context, const SimBlock *block) {
    (void)block;
    CoreScreen *core = context;
    core->is_running = true;
}

static void end_block(void *context, const SimBlock *block) {
    CoreScreen *core = context;
    core->is_running = false;
    if (block->has_overflow)
        add_suspect(&core->screen.overflowing, block->number);
}

static void *open_screen(void *self, const SimBlock *block) {
    const ArithmeticScreen *screen = self;
    CoreScreen *core = memory_alloc(1, sizeof *core);
    core->screen.computes_floats = screen->computes_floats;
    core->screen.computes_halves = screen->computes_halves;
    core->screen.made_infinities = screen->made_infinities;
    core->block = block;
    return core;
}

// An index that has overflowed may end its block with a fault.
static void close_screen(void *self, void *context) {
    ArithmeticScreen *screen = self;
    CoreScreen *core = context;
    if (core->is_running)
        end_block(core, core->block);

    add_suspects(&screen->overflowing, &core->screen.overflowing);
    add_suspects(&screen->non_finite, &core->screen.non_finite);
    add_suspects(&screen->infinite, &core->screen.infinite);
    screen->added += core->screen.added;
    screen->largest_sum = MAX(screen->largest_sum, core->screen.largest_sum);
    screen->lowest_term = MIN(screen->lowest_term, core->screen.lowest_term);
    screen->highest_term = MAX(screen->highest_term, core->screen.highest_term);
    free(core);
}

// Returns the set of FLOAT_ flags for an instruction's constants. A float may be given as its bits.
static int classify_constants(const PtxInstruction *instruction) {
    int set = 0;
    for (int i = 0; i < instruction->operand_count; i++) {
        const PtxOperand *operand = &instruction->operands[i];
        if (operand->kind == PTX_OPERAND_SINGLE || operand->kind == PTX_OPERAND_INTEGER)
            set |= floats_classify(PTX_F32, operand->value, sizeof(float));
        if (operand->kind == PTX_OPERAND_DOUBLE || operand->kind == PTX_OPERAND_INTEGER)
            set |= floats_classify(PTX_F64, operand->value, sizeof(double));
    }
    return set;
}

// Masks, and the distances of a search for paths, are infinite on purpose, and to trace them would
// slow every launch. So a kernel is suspected only of an infinity that it has not as a constant,
// and only if it multiplies or raises to a power.
static int find_made_infinities(const SimKernel *linked) {
    bool can_grow = false;
    int constants = 0;
    for (int pc = 0; pc < linked->ops.count; pc++) {
        const SimOp *op = &linked->ops.items[pc];
        PtxOpcode opcode = op->source->opcode;
        if (opcode == PTX_MUL || opcode == PTX_FMA || opcode == PTX_EX2)
            can_grow |= floats_are_computed_by(op);
        else if (opcode == PTX_MOV || opcode == PTX_SELP)
            constants |= classify_constants(op->source);
    }
    return can_grow ? FLOAT_INFINITE & ~constants : 0;
}

SimObserver arithmetic_screen_observer(ArithmeticScreen *screen, const SimKernel *linked) {
    *screen = (ArithmeticScreen){.made_infinities = find_made_infinities(linked)};
    for (int pc = 0; pc < linked->ops.count; pc++) {
        const SimOp *op = &linked->ops.items[pc];
        if (!floats_are_computed_by(op))
            continue;
        screen->computes_floats = true;
        screen->computes_halves |= ptx_type_item(op->source->type) == PTX_F16;
    }

    return (SimObserver){
        .self = screen,
        .open = open_screen,
        .close = close_screen,
        .block_begin = begin_block,
        .block_end = end_block,
        .access = screen_write,
        .ignores = ignores,
    };
}
