#include "analysis/hazards/aliases.h"

#include <stdlib.h>

enum { WORD_BYTES = 4 };

// A word's last store, and the last one before that which used another name.
typedef struct {
    const SimOp *last, *overwritten;
    int thread, barriers;
} History;

typedef struct {
    const Aliases *aliases;
    const SimKernel *linked;
    History *words;
    int barriers;
    Findings findings;
} Checker;

static const char *name_among_operands(const PtxModule *module, const PtxInstruction *instruction) {
    for (int i = 0; i < instruction->operand_count; i++) {
        const PtxOperand *operand = &instruction->operands[i];
        const PtxVariable *variable =
            operand->kind == PTX_OPERAND_VARIABLE ? &module->variables.items[operand->index] : NULL;
        if (variable && variable->space == PTX_SPACE_SHARED && variable->size == 0)
            return variable->source_name;
    }
    return NULL;
}

static bool has_two_names(const SimKernel *linked) {
    const char *first = NULL;
    for (int pc = 0; pc < linked->ops.count; pc++) {
        const char *name = name_among_operands(linked->module, linked->ops.items[pc].source);
        if (name && first && name != first)
            return true;
        first = name ? name : first;
    }
    return false;
}

// Follows each array's address straight down the code, through the registers.
Aliases aliases_find(const SimKernel *linked) {
    if (!has_two_names(linked))
        return (Aliases){0};
    const char **names = memory_alloc((size_t)linked->ops.count, sizeof *names);
    const char **held = memory_alloc(linked->register_bytes / WORD_BYTES, sizeof *held);
    for (int pc = 0; pc < linked->ops.count; pc++) {
        const SimOp *op = &linked->ops.items[pc];
        names[pc] = name_among_operands(linked->module, op->source);
        for (int i = 0; !names[pc] && i < (op->access ? 1 : op->in_count); i++)
            if (op->in[i].bank == SIM_BANK_REGISTERS)
                names[pc] = held[op->in[i].offset / WORD_BYTES];
        for (int i = 0; i < op->out_count; i++)
            held[op->out[i].offset / WORD_BYTES] = op->access ? NULL : names[pc];
    }
    free(held);
    return (Aliases){.names = names};
}

void aliases_free(Aliases *aliases) {
    free(aliases->names);
    free(aliases->findings.items);
}

static const char *name_of(const Checker *checker, const SimOp *op) {
    return op ? checker->aliases->names[op - checker->linked->ops.items] : NULL;
}

static void report(Checker *checker, const SimAccess *access, int lane, const History *word) {
    int64_t block = access->warp->block->number;
    Finding finding = {
        .kind = FINDING_ALIASED_SHARED,
        .location = finding_location_at(checker->linked, word->last, block, word->thread),
        .other = finding_location_at(checker->linked, word->overwritten, block, word->thread),
        .barriers = word->barriers,
        .element =
            element_at(sim_access_region(access, lane), access->offsets[lane], word->last->width),
        .count = 1,
        .is_warning = true,
    };
    finding.element.array = name_of(checker, word->last);
    findings_add(&checker->findings, &finding);
}

static void check_access(void *context, const SimAccess *access) {
    Checker *checker = context;
    const SimOp *op = access->op;
    const char *name = name_of(checker, op);
    FOR_LANES (lane, sim_access_lanes_in(access, PTX_SPACE_SHARED)) {
        uint32_t first =
            (sim_access_region(access, lane)->offset + access->offsets[lane]) / WORD_BYTES;
        History *word = &checker->words[first];
        if (op->access == SIM_LOAD && name && name == name_of(checker, word->overwritten)) {
            report(checker, access, lane, word);
            word->overwritten = NULL;
        }
        // Once a value has been read, its memory may be used again for any purpose.
        if (op->access == SIM_LOAD && name == name_of(checker, word->last) && !word->overwritten)
            word->last = NULL;
        for (uint32_t i = 0; op->access != SIM_LOAD && i < op->width / WORD_BYTES; i++)
            word[i] = (History){
                .last = op,
                .overwritten = !name                                    ? NULL
                               : name_of(checker, word[i].last) == name ? word[i].overwritten
                                                                        : word[i].last,
                .thread = access->warp->index * WARP_SIZE + lane,
                .barriers = checker->barriers,
            };
    }
}

static void count_barrier(void *context, const SimBlock *block) {
    (void)block;
    ((Checker *)context)->barriers++;
}

static size_t word_count(const SimBlock *block) {
    return block->shared_bytes / WORD_BYTES + 1;
}

static void begin_block(void *context, const SimBlock *block) {
    Checker *checker = context;
    checker->barriers = 0;
    memset(checker->words, 0, word_count(block) * sizeof(History));
}

static void *open_checker(void *self, const SimBlock *block) {
    Checker *checker = memory_alloc(1, sizeof *checker);
    *checker = (Checker){.aliases = self,
                         .linked = block->launch->linked,
                         .words = memory_alloc(word_count(block), sizeof(History))};
    return checker;
}

static void close_checker(void *self, void *context) {
    Checker *checker = context;
    findings_add_all(&((Aliases *)self)->findings, &checker->findings);
    free(checker->findings.items);
    free(checker->words);
    free(checker);
}

SimObserver aliases_observer(Aliases *aliases) {
    return (SimObserver){
        .self = aliases->names ? aliases : NULL,
        .open = open_checker,
        .close = close_checker,
        .block_begin = begin_block,
        .access = check_access,
        .barrier = count_barrier,
    };
}
