// An *explanation* says what an element of an array was made from, or what it fed. It is found in
// three steps.
//
// 1. The element is looked up by its name, or else chosen by explain_output.c.
// 2. explain_search.c finds the blocks that write it. If there are none, it is an input, and the
//    blocks that read it are found instead.
// 3. Those blocks are *traced*: run again, while a graph records what each value was made from. The
//    explanation of a store is a backward slice of that graph. For an input, the graph is limited
//    to the values that depend on it.
//
// An element of shared memory belongs to a known block, so it needs no search. If the element's
// `count` of indices is 0, none was named.
//
// A *query* is work that is done in the background, and whose answer is remembered under a *key*.
// An *instance* is a launch with memory of its own in the simulator. The *backup* saves what a run
// overwrites, so that memory can be restored. The *-G form* is the kernel as it is compiled for
// debugging.
#include "ui/queries/explain_job.h"

#include "analysis/observers.h"
#include "device/simulator.h"

#include <stdlib.h>

// The -G form follows the source more closely, but it runs ten times as many instructions. So a
// block of more optimised steps than this is followed in the optimised form.
enum { MOST_STEPS_FOR_DEBUG = 200000 };

// What tracing some blocks yields. Its owner frees the graph.
typedef struct {
    ValueGraph graph;
    SharedArrays shared; // the shared arrays of the block that the explanation shows
} TracedValues;

// Passes the accesses of one block on to what works out its shared arrays.
typedef struct {
    SharedUsage *usage;
    int64_t block;
} SharedUsageWatch;

static void note_shared_usage(void *self, const SimAccess *access) {
    const SharedUsageWatch *watch = self;
    if (access->warp->block->number == watch->block)
        shared_usage_note(watch->usage, access);
}

// Traces some blocks, and then restores memory. The caller frees the graph, after a failure too.
static bool trace_blocks(const ExplainJob *job, TraceJob tracing, SimBlocks blocks,
                         int64_t shown_block, TracedValues *values) {
    SharedUsageWatch watch = {
        .usage = shared_usage_open(&job->traced, job->debug),
        .block = shown_block,
    };
    tracing.self = &watch;
    tracing.access = note_shared_usage;

    values->graph = graph_open(job->traced.linked);
    bool has_run = tracer_run(&values->graph, &tracing, &job->traced, blocks, job->error);
    values->shared = shared_usage_close(watch.usage);
    backup_restore(job->backup);

    if (has_run && atomic_load(&values->graph.is_full))
        return error_set(job->error, ERROR_OVER_LIMIT,
                         "there are over %s values to follow: choose a smaller size",
                         text_count(MOST_NODES).s);
    return has_run;
}

// In an *ordered* kernel any block may hand a value on to a later one, so all its blocks are
// traced.
static SimBlocks blocks_to_trace(const ExplainJob *job, const ElementUsers *users) {
    if (job->optimised.linked->is_ordered)
        return sim_all_blocks(&job->optimised);
    return (SimBlocks){.count = users->blocks.count, .list = users->blocks.items};
}

static void set_element(Explained *answer, const SimRegion *region, int64_t index) {
    answer->index = index;
    const uint32_t width_if_untyped = 1;
    answer->element = element_at(region, index * region->shape.bytes, width_if_untyped);
}

static void set_store(Explained *answer, const TracedValues *values, const Slice *slice) {
    answer->is_written = true;
    answer->explanation = explanation_of_store(&values->graph, slice, &values->shared);
}

// Explains the store to the answer's element of a buffer. If `has_skipped_warps` is set and the
// value needs what those warps computed, this succeeds but leaves the answer as it was.
static bool explain_traced_store(const ExplainJob *job, const TracedValues *values,
                                 bool has_skipped_warps) {
    Explained *answer = job->answer;
    const ElementRef *ref = &job->key->element;
    int nth = ref->count ? ref->nth : ELEMENT_LAST_VALUE;
    uint64_t address =
        job->instance->regions[answer->buffer]->address + (uint64_t)answer->element.offset;
    NodeId store = graph_find_store(&values->graph, address, nth);
    if (store == NO_NODE)
        return error_set(job->error, ERROR_NOT_APPLICABLE,
                         "the kernel writes it only when it is optimised");

    Slice slice = slice_backward(&values->graph, store);
    if (!has_skipped_warps || !slice_is_partial(&slice)) {
        set_store(answer, values, &slice);
        // The last value is known already, from the search for the writers.
        if (nth != ELEMENT_LAST_VALUE)
            answer->value = graph_node(&values->graph, store)->value;
    }
    slice_free(&slice);
    return true;
}

// Traces the writers without the arithmetic of some warps, and explains the store if that suffices.
// `skipped_warps` has a bit for each of those warps.
static bool trace_writers(const ExplainJob *job, const ElementUsers *writers,
                          uint32_t skipped_warps) {
    TraceJob tracing = {.skipped_warps = skipped_warps};
    TracedValues values;
    bool fine =
        trace_blocks(job, tracing, blocks_to_trace(job, writers), writers->last.block, &values) &&
        explain_traced_store(job, &values, skipped_warps != 0);
    graph_free(&values.graph);
    return fine;
}

static bool explain_written(ExplainJob *job, const ElementUsers *writers) {
    job->answer->value = writers->value;
    job->answer->block_count = writers->blocks.count;
    if (writers->steps > MOST_STEPS_FOR_DEBUG)
        job->traced = job->optimised;

    // The arithmetic of the writer's own warp is usually all that matters, and is quick to trace.
    if (writers->blocks.count == 1) {
        uint32_t own_warp = 1U << (writers->last.thread / WARP_SIZE);
        if (!trace_writers(job, writers, ~own_warp))
            return false;
        if (job->answer->is_written)
            return true;
    }
    return trace_writers(job, writers, 0);
}

// Finds what the answer's element fed in the blocks that read it.
static bool trace_readers(const ExplainJob *job, const ElementUsers *readers) {
    Explained *answer = job->answer;
    answer->value = readers->value;
    answer->block_count = readers->blocks.count;
    if (readers->blocks.count == 0)
        return true;

    TraceJob tracing = {
        .only_region = job->instance->regions[answer->buffer],
        .only_offset = (uint32_t)answer->element.offset,
    };
    int64_t first_reader = readers->blocks.items[0];
    TracedValues values;
    bool fine = trace_blocks(job, tracing, blocks_to_trace(job, readers), first_reader, &values);
    if (fine)
        answer->explanation = explanation_of_input(&values.graph, &values.shared, first_reader);
    graph_free(&values.graph);
    return fine;
}

static bool explain_input(const ExplainJob *job) {
    ElementUsers readers = {0};
    bool fine = explain_find_readers(job, &readers) && trace_readers(job, &readers);
    free(readers.blocks.items);
    return fine;
}

// Explains an element of an output. If no block writes it, it is explained as an input.
static bool explain_output(ExplainJob *job) {
    ElementUsers writers = {0};
    bool fine = explain_find_writers(job, &writers);
    if (fine)
        fine = writers.blocks.count > 0 ? explain_written(job, &writers) : explain_input(job);
    free(writers.blocks.items);
    return fine;
}

// Sets the answer's element to the element of a buffer that the key names, or else chooses one.
static bool find_buffer_element(const ExplainJob *job) {
    Explained *answer = job->answer;
    const ElementRef *ref = &job->key->element;
    const SimRegion *const *regions = job->instance->regions;
    int64_t index = 0;
    bool is_found = ref->count
                        ? element_ref_index(ref, regions[answer->buffer]->shape, &index, job->error)
                        : explain_choose_output(job, &answer->buffer, &index);
    if (!is_found)
        return false;

    set_element(answer, regions[answer->buffer], index);
    if (answer->element.shape.kind == PTX_OPAQUE)
        return error_set(job->error, ERROR_NOT_APPLICABLE, "the cells of %s are not numbers",
                         answer->element.array);
    return true;
}

static bool explain_in_buffer(ExplainJob *job) {
    if (!find_buffer_element(job))
        return false;
    const Explained *answer = job->answer;

    // An input may be filled only as it is read, so this makes sure that the element has been.
    instance_supply(job->instance, answer->buffer, (size_t)answer->element.offset);

    const ElementRef *ref = &job->key->element;
    bool wants_first_value = ref->count && ref->nth == 0;
    if (wants_first_value || plan_is_input(&job->instance->run.plan, answer->buffer))
        return explain_input(job);
    return explain_output(job);
}

// Returns the index of the last shared array that has this name, or -1.
static int find_shared_array(const SharedArrays *shared, const char *name) {
    for (int i = shared->count - 1; i >= 0; i--)
        if (strcmp(shared->list[i].region.name, name) == 0)
            return i;
    return -1;
}

// Fails with a list of the arrays that the launch does have.
static bool refuse_unknown_array(const ExplainJob *job, const SharedArrays *shared) {
    const Plan *plan = &job->instance->run.plan;
    int count = plan->buffer_count + shared->count;
    Text names = {0};
    for (int i = 0; i < plan->buffer_count; i++)
        text_list(&names, i, count, "and", plan->buffers[i].name);
    for (int i = 0; i < shared->count; i++)
        text_list(&names, plan->buffer_count + i, count, "and", shared->list[i].region.name);
    return error_set(job->error, ERROR_UNKNOWN_NAME, "this launch has no array named %s; it has %s",
                     job->key->element.array, count ? names.s : "none");
}

static bool explain_shared_store(const ExplainJob *job, const TracedValues *values) {
    Explained *answer = job->answer;
    const ElementRef *ref = &job->key->element;
    answer->shared = find_shared_array(&values->shared, ref->array);
    if (answer->shared < 0)
        return refuse_unknown_array(job, &values->shared);

    const SimRegion *region = &values->shared.list[answer->shared].region;
    int64_t index;
    if (!element_ref_index(ref, region->shape, &index, job->error))
        return false;

    // Shared memory has no value before its first store.
    uint64_t address = region->address + (uint64_t)(index * region->shape.bytes);
    NodeId store = graph_find_store(&values->graph, address, MAX(ref->nth, 1));
    if (store == NO_NODE)
        return error_set(job->error, ERROR_NOT_APPLICABLE, "this block never writes %s",
                         element_ref_write(ref).s);

    Slice slice = slice_backward(&values->graph, store);
    set_element(answer, region, index);
    set_store(answer, values, &slice);
    answer->value = graph_node(&values->graph, store)->value;
    slice_free(&slice);
    return true;
}

// A block's shared arrays are known only once it has run, so it is traced before the element's name
// is looked up.
static bool explain_in_shared_memory(const ExplainJob *job) {
    int64_t block = MAX(job->key->about.block, 0);
    SimBlocks blocks = {.first = block, .count = 1};
    TracedValues values;
    bool fine = trace_blocks(job, (TraceJob){0}, blocks, block, &values) &&
                explain_shared_store(job, &values);
    graph_free(&values.graph);
    return fine;
}

// Explains the key's element in the launch that the answer's instance has selected.
static bool explain_in_launch(const QueryKey *key, Explained *answer, Error *error) {
    SimInstance *instance = answer->instance;
    const SimKernel *debug = instance_debug_form(instance, error);
    if (!debug)
        return false;

    // The tracer takes only a launch, so the backup is made part of the launch's own observer.
    Backup *backup = backup_open();
    SimObserver saver = backup_observer(backup);
    Observers observers = {0};
    observers_add(&observers, instance->launch.observer);
    observers_add(&observers, &saver);
    SimObserver joined = observers_join(&observers);
    SimLaunch undoable = instance->launch;
    undoable.observer = &joined;

    ExplainJob job = {
        .key = key,
        .answer = answer,
        .instance = instance,
        .error = error,
        .optimised = undoable,
        .traced = undoable,
        .backup = backup,
        .debug = debug,
    };
    job.traced.linked = debug;

    bool names_no_buffer = key->element.count && answer->buffer < 0;
    bool fine = names_no_buffer ? explain_in_shared_memory(&job) : explain_in_buffer(&job);
    answer->module = job.traced.linked->module;
    backup_close(backup);
    return fine;
}

// A buffer that a later launch writes is explained in that launch. This runs the launches from the
// main one up to it, and selects it.
static bool advance_to_writer(SimInstance *instance, int buffer, Error *error) {
    const Plan *plan = &instance->run.plan;
    for (int i = plan_main_index(plan); i < plan->buffers[buffer].writer; i++) {
        SimFault fault = sim_launch(&instance->launch);
        if (fault.kind)
            return sim_fault_error(&fault, instance->launch.linked, error);
        if (!instance_select_launch(instance, i + 1, KERNEL_OPTIMISED, error))
            return false;
    }
    return true;
}

static bool find_explained(const Query *query, void *answer, Error *error) {
    Explained *explained = answer;
    SimInstance *instance = query_open_instance(query, KERNEL_OPTIMISED, error);
    if (!instance)
        return false;

    explained->instance = instance;
    explained->buffer = plan_find_buffer(&instance->run.plan, query->key.element.array);
    explained->shared = -1; // like `buffer`, it is -1 unless the element is in such an array
    if (explained->buffer >= 0 && !advance_to_writer(instance, explained->buffer, error))
        return false;
    return explain_in_launch(&query->key, explained, error);
}

static void release_explained(void *answer) {
    Explained *explained = answer;
    explanation_free(&explained->explanation);
    instance_close(explained->instance);
}

static const QueryKind explain_query = {
    .size = sizeof(Explained),
    .find = find_explained,
    .release = release_explained,
    .pace = QUERY_URGENT,
    .most_kept = 3,
};

// Asks for the explanation of an element. If it is in shared memory, `block` says whose. Returns
// NULL until the answer is known.
const Explained *explain_ask_element(Scheduler *queries, const Settings *settings,
                                     const ElementRef *element, int64_t block,
                                     const Error **failure) {
    QueryKey key = {.settings = *settings, .element = *element, .about = {.block = block}};
    return query_ask_key(queries, &explain_query, &key, failure);
}

// Asks for the explanation of something that a thread's block stores. If that block stores only
// zeros and `tries_first_block` is set, block 0 is tried too. Returns NULL until it is known.
const Explained *explain_ask_output(Scheduler *queries, const Settings *settings,
                                    LaunchThread thread, bool tries_first_block,
                                    const Error **failure) {
    QueryKey key = {.settings = *settings, .about = thread, .tries_first_block = tries_first_block};
    return query_ask_key(queries, &explain_query, &key, failure);
}
