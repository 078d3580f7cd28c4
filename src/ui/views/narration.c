// Puts a step into one plain sentence, from its trace.
#include "ui/views/stepping.h"

#include <ctype.h>

enum { MOST_ARRAYS = 4, MOST_CLAUSES = 8 };

// Counts, for each array, the values that one kind of access touched.
typedef struct {
    const SimRegion *arrays[MOST_ARRAYS];
    uint64_t counts[MOST_ARRAYS];
    int count;
} Tally;

typedef struct {
    Tally copied, loaded, constants, read, written, stored, updated;
    uint64_t zeros, strays, unset;
} AccessTallies;

typedef struct {
    Text list[MOST_CLAUSES];
    int count;
    const char *s; // the verb ending that agrees with the sentence's subject: "s" or ""
} Clauses;

static void add(Tally *tally, const SimRegion *array, int amount) {
    int i = 0;
    while (i < tally->count && tally->arrays[i] != array)
        i++;
    if (i == MOST_ARRAYS || (amount < 0 && (i == tally->count || !tally->counts[i])))
        return;
    tally->count = MAX(tally->count, i + 1);
    tally->arrays[i] = array;
    tally->counts[i] += (uint64_t)amount;
}

static AccessTallies tally_accesses(const Trace *trace) {
    AccessTallies tallies = {0};
    for (const TracedAccess *touch = trace->accesses.items;
         touch < trace->accesses.items + trace->accesses.count; touch++) {
        tallies.strays += touch->is_bad;
        tallies.unset += touch->is_unset;
        // The pieces of a struct are one element.
        if (touch->is_bad || (touch->follows && touch->region->shape.kind == PTX_OPAQUE &&
                              touch->offset % MAX(touch->region->shape.bytes, 1)))
            continue;
        bool is_shared = touch->region->space == PTX_SPACE_SHARED;
        if (touch->op->access == SIM_ATOMIC) {
            add(&tallies.updated, touch->region, 1);
        } else if (touch->op->access == SIM_LOAD) {
            add(is_shared                                 ? &tallies.read
                : touch->region->space == PTX_SPACE_CONST ? &tallies.constants
                                                          : &tallies.loaded,
                touch->region, 1);
        } else if (touch->origin.kind == ORIGIN_COPY) {
            add(&tallies.copied, touch->origin.region, 1);
            add(&tallies.loaded, touch->origin.region, -1);
        } else if (touch->origin.kind == ORIGIN_ZERO_FILL) {
            tallies.zeros++;
        } else {
            add(is_shared ? &tallies.written : &tallies.stored, touch->region, 1);
        }
    }
    return tallies;
}

// Adds a clause such as "read 16 values of A and 12 of B", unless the tally is empty.
static void say_tally(Clauses *clauses, const Tally *tally, const char *verb, const char *after) {
    Text values = {0};
    int count = 0;
    for (int i = 0; i < tally->count; i++)
        count += tally->counts[i] > 0;
    for (int i = 0, said = 0; i < tally->count; i++)
        if (tally->counts[i]) {
            text_list(&values, said, count, "and",
                      text_format("%s of %s",
                                  said ? text_count(tally->counts[i]).s
                                       : text_plural(tally->counts[i], "value").s,
                                  element_array_name(tally->arrays[i]).s)
                          .s);
            said++;
        }
    if (count && clauses->count < MOST_CLAUSES)
        clauses->list[clauses->count++] = text_format("%s %s%s", verb, values.s, after);
}

static void say(Clauses *clauses, bool is_so, Text text) {
    if (is_so && clauses->count < MOST_CLAUSES)
        clauses->list[clauses->count++] = text;
}

static Text verb(const Clauses *clauses, const char *stem) {
    return strcmp(stem, "copy") == 0 && *clauses->s ? text_format("copies")
                                                    : text_format("%s%s", stem, clauses->s);
}

// Lists the variables that the step changed. Only the selected thread is examined, and it
// represents all the threads.
static Text changed_variables(const Trace *trace) {
    const char *names[MOST_VARIABLES];
    int count = 0;
    for (const Variable *now = trace->after.list; now < trace->after.list + trace->after.count;
         now++) {
        const Variable *before = variables_find(&trace->before, now->name);
        if (!now->is_param && (!before || before->bits != now->bits))
            names[count++] = now->name;
    }
    Text text = {0};
    for (int i = 0; i < MIN(count, 6); i++)
        text_list(&text, i, MIN(count, 6), "and", names[i]);
    return text;
}

static void say_actions(Clauses *clauses, const Stepping *stepping, unsigned does) {
    AccessTallies tallies = tally_accesses(&stepping->trace);
    const char *running = stepping->frame->run->plan.accumulator.name;
    const Variable *before = running ? variables_find(&stepping->trace.before, running) : NULL;
    const Variable *after = running ? variables_find(&stepping->trace.after, running) : NULL;
    bool is_sum = stepping->frame->run->plan.accumulator.is_sum;
    say_tally(clauses, &tallies.copied, verb(clauses, "copy").s, " into shared memory");
    say(clauses, tallies.zeros,
        text_format("%s in %s", verb(clauses, "fill").s, text_plural(tallies.zeros, "zero").s));
    say_tally(clauses, &tallies.loaded, verb(clauses, "read").s, " from global memory");
    say_tally(clauses, &tallies.constants, verb(clauses, "read").s, " from constant memory");
    if (!tallies.copied.count)
        say_tally(clauses, &tallies.read, verb(clauses, "read").s, " from shared memory");
    say(clauses, does & DOES_MATH && is_sum,
        text_format("%s to %s", verb(clauses, "add").s, running));
    say(clauses, !is_sum && before && after && before->bits != after->bits,
        text_format("%s %s", verb(clauses, "update").s, running));
    say_tally(clauses, &tallies.written, verb(clauses, "write").s, " in shared memory");
    say_tally(clauses, &tallies.stored, verb(clauses, "write").s, " to global memory");
    say_tally(clauses, &tallies.updated, verb(clauses, "update").s, " atomically");
    say(clauses, tallies.strays,
        text_format("%s %s out of bounds", *clauses->s ? "goes" : "go",
                    text_plural(tallies.strays, "time").s));
}

static unsigned what_it_does(const Stepping *stepping) {
    const Outline *outline = stepping->outline;
    if (stepping->grain == GRAIN_INSTRUCTION)
        return stepping->trace.last.op->control == SIM_BARRIER ? DOES_WAIT : 0;
    return stepping->grain == GRAIN_STATEMENT
               ? outline_statement_at(outline, stepping->ticks.from)->does
               : outline->stretches
                     .items[outline_step_at(outline, GRAIN_PHASE, stepping->ticks.from) - 1]
                     .does;
}

static Text sentence_subject(const Stepping *stepping, int threads) {
    const LockstepTick *turn = &stepping->trace.last;
    if (stepping->grain == GRAIN_STATEMENT && stepping->frame->shown->warp_order == WARPS_APART)
        return text_format("%s of warp %d", text_plural((uint64_t)threads, "thread").s,
                           turn->warp->index);
    if (stepping->grain != GRAIN_INSTRUCTION)
        return text_plural((uint64_t)threads, "thread");
    return threads == WARP_SIZE ? text_format("warp %d", turn->warp->index)
                                : text_format("warp %d, with %s,", turn->warp->index,
                                              text_plural((uint64_t)threads, "lane").s);
}

static Text ending_of(const Stepping *stepping, unsigned does, bool is_alone) {
    ThreadTally tally = trace_tally_threads(stepping->block);
    int returned = stepping->trace.live_before - tally.live;
    if (does & DOES_WAIT && tally.waiting < tally.live)
        return text_format(", for %s more", text_count((uint64_t)(tally.live - tally.waiting)).s);
    if (does & DOES_WAIT && is_alone)
        return text_format(". All have arrived, so the block may go on");
    if (returned)
        return tally.live ? text_format("; %s return%s", text_count((uint64_t)returned).s,
                                        returned == 1 ? "s" : "")
                          : text_format(". The block is done");
    return (Text){0};
}

Text stepping_narrate(const Stepping *stepping) {
    const Trace *trace = &stepping->trace;
    int threads = trace_threads(trace);
    int line = trace->last.op->place.line;
    unsigned does = what_it_does(stepping);
    Clauses clauses = {.s = threads == 1 || stepping->grain == GRAIN_INSTRUCTION ? "s" : ""};
    say(&clauses,
        stepping->grain == GRAIN_INSTRUCTION && !(does & DOES_WAIT) && !trace->accesses.count,
        text_format("runs %s, a part of line %d", trace->last.op->source->mnemonic, line));
    say_actions(&clauses, stepping, does);
    Text changed = changed_variables(trace);
    say(&clauses, !clauses.count && *changed.s,
        text_format("%s %s", verb(&clauses, "set").s, changed.s));
    // Threads that have done nothing else may be waiting too.
    int waiting = trace_tally_threads(stepping->block).waiting;
    bool others_wait = does & DOES_WAIT && clauses.count && waiting != threads;
    say(&clauses, does & DOES_WAIT && !others_wait,
        text_format("%s at the barrier", verb(&clauses, "wait").s));
    say(&clauses, !clauses.count && stepping->ticks.from == 0,
        text_format("%s, with the kernel's arguments", verb(&clauses, "start").s));
    say(&clauses, !clauses.count,
        text_format("%s line %d, which touches no memory", verb(&clauses, "run").s, line));

    int phase =
        stepping->outline->stretches
            .items[outline_step_at(stepping->outline, GRAIN_PHASE, stepping->ticks.from) - 1]
            .phase;
    Text text = phase ? text_format("Phase %s of %s: ", text_count((uint64_t)phase).s,
                                    text_count((uint64_t)stepping->outline->phases).s)
                      : (Text){0};
    Text list = {0};
    for (int i = 0; i < clauses.count; i++)
        text_list(&list, i, clauses.count, "and", clauses.list[i].s);
    if (others_wait)
        text_append(&list, ". Then %s wait%s at the barrier",
                    text_plural((uint64_t)waiting, "thread").s, waiting == 1 ? "s" : "");
    text_append(&text, "%s %s%s.", sentence_subject(stepping, threads).s, list.s,
                ending_of(stepping, does, clauses.count == 1 && !others_wait).s);
    text.s[0] = (char)toupper((unsigned char)text.s[0]);
    return text;
}
