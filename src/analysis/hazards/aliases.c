// All `extern __shared__` arrays start at the same address. This file finds where one overwrites
// another.
//
// An address cannot say which of the arrays an access means, so the code is read first, to give
// each operation the *name* of the array that its address comes from. During the run, each word of
// shared memory remembers its last store, and the store under another name that this one overwrote.
// A load under that other name is the mistake.
#include "analysis/hazards/aliases.h"

#include <stdlib.h>

enum { WORD_BYTES = 4 };

typedef struct {
    const SimOp *last;        // NULL if there is none, or once its value has been read
    const SimOp *overwritten; // the last store before it that used another name, or NULL
    int thread, barriers;     // of the last store
} WordStores;

// The observer's context for one core.
typedef struct {
    const Aliases *aliases;
    const SimKernel *linked;
    WordStores *words;
    int barriers; // that the block has passed
    Findings findings;
} AliasChecker;

// Returns the name of an `extern __shared__` array that is among an operation's operands, or NULL.
static const char *name_among_operands(const PtxModule *module, const SimOp *op) {
    for (int i = 0; i < op->source->operand_count; i++) {
        const PtxOperand *operand = &op->source->operands[i];
        if (operand->kind != PTX_OPERAND_VARIABLE)
            continue;
        const PtxVariable *variable = &module->variables.items[operand->index];
        if (variable->space == PTX_SPACE_SHARED && variable->size == 0)
            return variable->source_name;
    }
    return NULL;
}

static bool has_two_names(const SimKernel *linked) {
    const char *known = NULL;
    for (int pc = 0; pc < linked->ops.count; pc++) {
        const char *name = name_among_operands(linked->module, &linked->ops.items[pc]);
        if (!name)
            continue;
        if (known && name != known)
            return true;
        known = name;
    }
    return false;
}

// Returns the first name that an operation's input registers carry, or NULL. Of an access, only the
// address counts. `by_register` is indexed by a slot's offset in words.
static const char *name_among_registers(const char *const *by_register, const SimOp *op) {
    int inputs = op->access ? 1 : op->in_count;
    for (int i = 0; i < inputs; i++)
        if (op->in[i].bank == SIM_BANK_REGISTERS && by_register[op->in[i].offset / WORD_BYTES])
            return by_register[op->in[i].offset / WORD_BYTES];
    return NULL;
}

// Each array's address is followed straight down the code, through the registers.
Aliases aliases_find(const SimKernel *linked) {
    if (!has_two_names(linked))
        return (Aliases){0};

    const char **names = memory_alloc((size_t)linked->ops.count, sizeof *names);
    const char **by_register =
        memory_alloc(linked->register_bytes / WORD_BYTES, sizeof *by_register);
    for (int pc = 0; pc < linked->ops.count; pc++) {
        const SimOp *op = &linked->ops.items[pc];
        names[pc] = name_among_operands(linked->module, op);
        if (!names[pc])
            names[pc] = name_among_registers(by_register, op);
        for (int i = 0; i < op->out_count; i++)
            by_register[op->out[i].offset / WORD_BYTES] = op->access ? NULL : names[pc];
    }
    free(by_register);
    return (Aliases){.names = names};
}

void aliases_free(Aliases *aliases) {
    free(aliases->names);
    free(aliases->findings.items);
}

// Returns the name that an operation uses. `op` and the result may be NULL.
static const char *name_of(const AliasChecker *checker, const SimOp *op) {
    return op ? checker->aliases->names[op - checker->linked->ops.items] : NULL;
}

// Reports the store that overwrote what one lane's load was meant to read.
static void report(AliasChecker *checker, const SimAccess *load, int lane, const WordStores *word) {
    int64_t block = load->warp->block->number;
    Element element =
        element_at(sim_access_region(load, lane), load->offsets[lane], word->last->width);
    element.array = name_of(checker, word->last);

    Finding finding = {
        .kind = FINDING_ALIASED_SHARED,
        .location = finding_location_at(checker->linked, word->last, block, word->thread),
        .other = finding_location_at(checker->linked, word->overwritten, block, word->thread),
        .barriers = word->barriers,
        .element = element,
        .count = 1,
        .is_warning = true,
    };
    findings_add(&checker->findings, &finding);
}

static void check_load(AliasChecker *checker, const SimAccess *load, int lane, WordStores *word) {
    const char *name = name_of(checker, load->op);
    if (name && name == name_of(checker, word->overwritten)) {
        report(checker, load, lane, word);
        word->overwritten = NULL;
    }

    // Once a value has been read, its memory may be used again for any purpose.
    if (name == name_of(checker, word->last) && !word->overwritten)
        word->last = NULL;
}

// A store whose array is not known may be meant for any, so it clears the suspicion.
static void note_store(const AliasChecker *checker, const SimOp *op, int thread, WordStores *word) {
    const char *name = name_of(checker, op);
    if (!name)
        word->overwritten = NULL;
    else if (name != name_of(checker, word->last))
        word->overwritten = word->last;

    word->last = op;
    word->thread = thread;
    word->barriers = checker->barriers;
}

static void check_access(void *context, const SimAccess *access) {
    AliasChecker *checker = context;
    const SimOp *op = access->op;
    FOR_LANES (lane, sim_access_lanes_in(access, PTX_SPACE_SHARED)) {
        uint32_t offset = sim_access_region(access, lane)->offset + access->offsets[lane];
        WordStores *words = &checker->words[offset / WORD_BYTES];
        if (op->access == SIM_LOAD)
            check_load(checker, access, lane, words);
        else
            for (uint32_t i = 0; i < op->width / WORD_BYTES; i++)
                note_store(checker, op, access->warp->index * WARP_SIZE + lane, &words[i]);
    }
}

static void count_barrier(void *context, const SimBlock *block) {
    (void)block;
    AliasChecker *checker = context;
    checker->barriers++;
}

static size_t word_count(const SimBlock *block) {
    return block->shared_bytes / WORD_BYTES + 1;
}

static void begin_block(void *context, const SimBlock *block) {
    AliasChecker *checker = context;
    checker->barriers = 0;
    memset(checker->words, 0, word_count(block) * sizeof(WordStores));
}

static void *open_checker(void *self, const SimBlock *block) {
    AliasChecker *checker = memory_alloc(1, sizeof *checker);
    checker->aliases = self;
    checker->linked = block->launch->linked;
    checker->words = memory_alloc(word_count(block), sizeof(WordStores));
    return checker;
}

static void close_checker(void *self, void *context) {
    Aliases *aliases = self;
    AliasChecker *checker = context;
    findings_add_all(&aliases->findings, &checker->findings);
    free(checker->findings.items);
    free(checker->words);
    free(checker);
}

// An observer whose `self` is NULL is left out of the run.
SimObserver aliases_observer(Aliases *aliases) {
    aliases->findings.count = 0;
    return (SimObserver){
        .self = aliases->names ? aliases : NULL,
        .open = open_checker,
        .close = close_checker,
        .block_begin = begin_block,
        .access = check_access,
        .barrier = count_barrier,
    };
}
