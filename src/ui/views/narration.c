// Puts one step of a block's run into a sentence. The step's *grain* is its size: a phase, a
// statement or one warp's instruction. Its *trace* lists what the threads did in it, and `does` has
// a DOES_ flag for each kind of work. A *zero fill* is a zero that a tile gets in place of an
// element beyond its input's edge.
//
// The sentence has a subject, a list of *clauses* and perhaps an ending. The subject is the threads
// that took part. Each clause is one thing that they did, such as "read 16 values of A from global
// memory". Most clauses come from tallies of the trace's accesses. A step that has no accesses is
// described by the variables that it set, or else by its line.
#include "ui/views/narration.h"

#include <ctype.h>
#include <string.h>

// A sentence names no more than this, and leaves the rest out.
enum { MOST_ARRAYS = 4, MOST_CLAUSES = 8, MOST_NAMED_VARIABLES = 6 };

// Counts, for each array, the values that one kind of access reached.
typedef struct {
    const SimRegion *arrays[MOST_ARRAYS];
    uint64_t values[MOST_ARRAYS];
    int count; // of the arrays
} ArrayTally;

typedef struct {
    ArrayTally copies; // into shared memory, by the array that they came from
    ArrayTally global_reads, constant_reads, shared_reads;
    ArrayTally global_writes, shared_writes;
    ArrayTally atomics;
    uint64_t zero_fills, out_of_bounds;
} StepTallies;

typedef struct {
    Text list[MOST_CLAUSES];
    int count;
    bool is_singular; // the subject is one thread or one warp, and the verbs must agree
} Clauses;

// Returns an array's index in a tally, or the tally's count if it is not there.
static int find_array(const ArrayTally *tally, const SimRegion *array) {
    int i = 0;
    while (i < tally->count && tally->arrays[i] != array)
        i++;
    return i;
}

static void add_value(ArrayTally *tally, const SimRegion *array) {
    int i = find_array(tally, array);
    if (i == MOST_ARRAYS)
        return;
    tally->count = MAX(tally->count, i + 1);
    tally->arrays[i] = array;
    tally->values[i]++;
}

static void remove_value(ArrayTally *tally, const SimRegion *array) {
    int i = find_array(tally, array);
    if (i < tally->count && tally->values[i] > 0)
        tally->values[i]--;
}

static void tally_load(StepTallies *tallies, const SimRegion *array) {
    if (array->space == PTX_SPACE_SHARED)
        add_value(&tallies->shared_reads, array);
    else if (array->space == PTX_SPACE_CONST)
        add_value(&tallies->constant_reads, array);
    else
        add_value(&tallies->global_reads, array);
}

static void tally_store(StepTallies *tallies, const TracedAccess *store) {
    if (store->origin.kind == ORIGIN_COPY) {
        // The load that fetched the value is a part of the copy, and is not told of again.
        add_value(&tallies->copies, store->origin.region);
        remove_value(&tallies->global_reads, store->origin.region);
    } else if (store->origin.kind == ORIGIN_ZERO_FILL) {
        tallies->zero_fills++;
    } else if (store->region->space == PTX_SPACE_SHARED) {
        add_value(&tallies->shared_writes, store->region);
    } else {
        add_value(&tallies->global_writes, store->region);
    }
}

// Whether an access is to a later piece of a struct. All the pieces count as one value.
static bool continues_a_struct(const TracedAccess *access) {
    const PtxShape *shape = &access->region->shape;
    return access->follows && shape->kind == PTX_OPAQUE &&
           access->offset % MAX(shape->bytes, 1) != 0;
}

static StepTallies tally_accesses(const Trace *trace) {
    StepTallies tallies = {0};
    for (int i = 0; i < trace->accesses.count; i++) {
        const TracedAccess *access = &trace->accesses.items[i];
        if (access->is_bad)
            tallies.out_of_bounds++;
        else if (continues_a_struct(access))
            continue;
        else if (access->op->access == SIM_ATOMIC)
            add_value(&tallies.atomics, access->region);
        else if (access->op->access == SIM_LOAD)
            tally_load(&tallies, access->region);
        else
            tally_store(&tallies, access);
    }
    return tallies;
}

// Returns the form of a verb that agrees with the subject.
static Text conjugate(const Clauses *clauses, const char *verb) {
    if (!clauses->is_singular)
        return text_format("%s", verb);
    if (strcmp(verb, "copy") == 0)
        return text_format("copies");
    if (strcmp(verb, "go") == 0)
        return text_format("goes");
    return text_format("%ss", verb);
}

// Adds a clause that has a verb, given in its plural form, and then some more words.
static void say(Clauses *clauses, const char *verb, const char *rest) {
    if (clauses->count == MOST_CLAUSES)
        return;
    Text clause = text_format("%s %s", conjugate(clauses, verb).s, rest);
    clauses->list[clauses->count++] = clause;
}

// Adds a clause such as "read 16 values of A and 12 of B from global memory", unless the tally is
// empty. `ending` is what follows the values.
static void say_tally(Clauses *clauses, const char *verb, const ArrayTally *tally,
                      const char *ending) {
    int arrays = 0;
    for (int i = 0; i < tally->count; i++)
        if (tally->values[i])
            arrays++;
    if (!arrays)
        return;

    Text list = {0};
    int listed = 0;
    for (int i = 0; i < tally->count; i++) {
        uint64_t values = tally->values[i];
        if (!values)
            continue;
        Text item = listed ? text_format("%s", text_count(values).s) : text_plural(values, "value");
        text_append(&item, " of %s", element_array_name(tally->arrays[i]).s);
        text_list(&list, listed++, arrays, "and", item.s);
    }
    say(clauses, verb, text_format("%s %s", list.s, ending).s);
}

// Tells what the step did to the accumulator, the variable in which a thread builds up its output.
static void say_arithmetic(Clauses *clauses, const Stepping *stepping, unsigned does) {
    const Accumulator *accumulator = &stepping->frame->run->plan.accumulator;
    if (!accumulator->name)
        return;
    if (accumulator->is_sum) {
        if (does & DOES_MATH)
            say(clauses, "add", text_format("to %s", accumulator->name).s);
        return;
    }

    const Variable *before = variables_find(&stepping->trace.before, accumulator->name);
    const Variable *after = variables_find(&stepping->trace.after, accumulator->name);
    if (before && after && before->bits != after->bits)
        say(clauses, "update", accumulator->name);
}

// Tells of the step's work in the order in which a kernel usually does it: reading, computing and
// then writing.
static void say_work(Clauses *clauses, const Stepping *stepping, unsigned does) {
    StepTallies tallies = tally_accesses(&stepping->trace);

    say_tally(clauses, "copy", &tallies.copies, "into shared memory");
    if (tallies.zero_fills)
        say(clauses, "fill", text_format("in %s", text_plural(tallies.zero_fills, "zero").s).s);
    say_tally(clauses, "read", &tallies.global_reads, "from global memory");
    say_tally(clauses, "read", &tallies.constant_reads, "from constant memory");
    if (!tallies.copies.count)
        say_tally(clauses, "read", &tallies.shared_reads, "from shared memory");

    say_arithmetic(clauses, stepping, does);

    say_tally(clauses, "write", &tallies.shared_writes, "in shared memory");
    say_tally(clauses, "write", &tallies.global_writes, "to global memory");
    say_tally(clauses, "update", &tallies.atomics, "atomically");
    if (tallies.out_of_bounds)
        say(clauses, "go",
            text_format("%s out of bounds", text_plural(tallies.out_of_bounds, "time").s).s);
}

// Names the local variables that the step changed, if there are any. Only the selected thread is
// examined, and it represents all the threads.
static void say_changed_variables(Clauses *clauses, const Stepping *stepping) {
    const Variables *variables = &stepping->trace.after;
    const char *names[MOST_NAMED_VARIABLES];
    int count = 0;
    for (int i = 0; i < variables->count && count < MOST_NAMED_VARIABLES; i++) {
        const Variable *variable = &variables->list[i];
        if (!variable->is_param && stepping_changes(stepping, variable))
            names[count++] = variable->name;
    }

    Text list = {0};
    for (int i = 0; i < count; i++)
        text_list(&list, i, count, "and", names[i]);
    if (count)
        say(clauses, "set", list.s);
}

// Returns the clauses for all that the step does, apart from waiting. If it waits, there may be
// none.
static Clauses list_clauses(const Stepping *stepping, unsigned does, int threads) {
    const SimOp *last = stepping->trace.last.op;
    bool is_instruction = stepping->grain == GRAIN_INSTRUCTION;
    bool waits = does & DOES_WAIT;
    Clauses clauses = {.is_singular = threads == 1 || is_instruction};

    if (is_instruction && !waits && !stepping->trace.accesses.count)
        say(&clauses, "run",
            text_format("%s, a part of line %d", last->source->mnemonic, last->place.line).s);
    say_work(&clauses, stepping, does);
    if (!clauses.count)
        say_changed_variables(&clauses, stepping);
    if (clauses.count || waits)
        return clauses;

    if (stepping->ticks.from == 0)
        clauses.list[clauses.count++] = text_format("%s, with the kernel's arguments",
                                                    clauses.is_singular ? "starts" : "start");
    else
        say(&clauses, "run", text_format("line %d, which touches no memory", last->place.line).s);
    return clauses;
}

// Returns the *stretch* that the step begins in: a part of the run that ends at a barrier or with
// an iteration of the main loop.
static const Stretch *stretch_of(const Stepping *stepping) {
    int number = outline_step_at(stepping->outline, GRAIN_PHASE, stepping->ticks.from);
    return &stepping->outline->stretches.items[number - 1];
}

// Returns the step's DOES_ flags. For one instruction, only DOES_WAIT is known.
static unsigned what_step_does(const Stepping *stepping) {
    if (stepping->grain == GRAIN_INSTRUCTION)
        return stepping->trace.last.op->control == SIM_BARRIER ? DOES_WAIT : 0;
    if (stepping->grain == GRAIN_STATEMENT)
        return outline_statement_at(stepping->outline, stepping->ticks.from)->does;
    return stretch_of(stepping)->does;
}

// Returns words such as "Phase 2 of 3: ", or none if the step is outside the kernel's main loop.
static Text opening_of(const Stepping *stepping) {
    int phase = stretch_of(stepping)->phase;
    if (!phase)
        return (Text){0};
    return text_format("Phase %s of %s: ", text_count((uint64_t)phase).s,
                       text_count((uint64_t)stepping->outline->phases).s);
}

// Names the threads that took part, and their warp if the step is of only one.
static Text subject_of(const Stepping *stepping, int threads) {
    const SimWarp *warp = stepping->trace.last.warp;
    if (stepping->grain == GRAIN_INSTRUCTION && threads == WARP_SIZE)
        return text_format("warp %d", warp->index);
    if (stepping->grain == GRAIN_INSTRUCTION)
        return text_format("warp %d, with %s,", warp->index,
                           text_plural((uint64_t)threads, "lane").s);

    Text subject = text_plural((uint64_t)threads, "thread");
    if (stepping->grain == GRAIN_STATEMENT && stepping->frame->shown->warp_order == WARPS_APART)
        text_append(&subject, " of warp %d", warp->index);
    return subject;
}

// Tells how many threads a barrier still waits for, or else how many have just returned.
static Text ending_of(const Stepping *stepping, ThreadTally tally, bool waits, bool only_waits) {
    if (waits && tally.waiting < tally.live)
        return text_format(", for %s more", text_count((uint64_t)(tally.live - tally.waiting)).s);
    if (only_waits)
        return text_format(". All have arrived, so the block may go on");

    int returned = stepping->trace.live_before - tally.live;
    if (!returned)
        return (Text){0};
    if (!tally.live)
        return text_format(". The block is done");
    return text_format("; %s return%s", text_count((uint64_t)returned).s, returned == 1 ? "s" : "");
}

// Returns what happened in the step, such as "Phase 1 of 3: 16 threads copy 16 values of A into
// shared memory and wait at the barrier."
Text narration_of_step(const Stepping *stepping) {
    int threads = trace_threads(&stepping->trace);
    ThreadTally tally = trace_tally_threads(stepping->block);
    unsigned does = what_step_does(stepping);
    Clauses clauses = list_clauses(stepping, does, threads);

    // If the threads that wait are not just those that did the work, they get their own sentence.
    bool waits = does & DOES_WAIT;
    bool only_waits = waits && !clauses.count;
    bool others_wait = waits && !only_waits && tally.waiting != threads;
    if (waits && !others_wait)
        say(&clauses, "wait", "at the barrier");

    Text actions = {0};
    for (int i = 0; i < clauses.count; i++)
        text_list(&actions, i, clauses.count, "and", clauses.list[i].s);
    if (others_wait)
        text_append(&actions, ". Then %s wait%s at the barrier",
                    text_plural((uint64_t)tally.waiting, "thread").s,
                    tally.waiting == 1 ? "s" : "");

    Text text = opening_of(stepping);
    text_append(&text, "%s %s%s.", subject_of(stepping, threads).s, actions.s,
                ending_of(stepping, tally, waits, only_waits).s);
    text.s[0] = (char)toupper((unsigned char)text.s[0]);
    return text;
}
