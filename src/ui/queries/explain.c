#include "ui/queries/explain.h"

#include "analysis/backup.h"
#include "analysis/observers.h"
#include "device/simulator.h"
#include "ui/queries/check.h"

#include <pthread.h>
#include <stdlib.h>

enum { MOST_GUESSES = 12 };

// The -G form follows the source more closely, but it runs ten times as many instructions. So a
// block of more optimised steps than this is followed in the optimised form.
enum { MOST_STEPS_FOR_DEBUG = 200000 };

typedef struct {
    const Query *query;
    Explained *answer;
    SimInstance *instance;
    SimLaunch optimised, traced; // both keep a backup of what they write
    const SimKernel *debug;
    Backup *backup;
    Observers observers;
    SimObserver joined;
    Error *error;
} Job;

// Finds the blocks that read or write some bytes.
typedef struct {
    const SimRegion *region;
    uint32_t offset, size;
    bool wants_writes;
    pthread_mutex_t lock;
    ARRAY(int64_t) blocks;
    LaunchThread last;
    uint64_t steps; // that a block had run by its last such access
} Search;

static void note_access(void *self, const SimAccess *access) {
    Search *search = self;
    bool is_wanted = access->op->access == SIM_ATOMIC ||
                     (access->op->access == SIM_STORE) == search->wants_writes;
    if (!is_wanted || (access->region && access->region != search->region))
        return;
    FOR_LANES (lane, access->lanes) {
        if (sim_access_region(access, lane) != search->region ||
            access->offsets[lane] >= search->offset + search->size ||
            access->offsets[lane] + access->op->width <= search->offset)
            continue;
        int64_t block = access->warp->block->number;
        pthread_mutex_lock(&search->lock);
        if (!search->blocks.count || search->blocks.items[search->blocks.count - 1] != block)
            *ARRAY_PUSH(&search->blocks) = block;
        search->steps = MAX(search->steps, access->warp->block->steps);
        if (block >= search->last.block)
            search->last =
                (LaunchThread){.block = block, .thread = access->warp->index * WARP_SIZE + lane};
        pthread_mutex_unlock(&search->lock);
    }
}

static int compare_blocks(const void *a, const void *b) {
    return (*(const int64_t *)a > *(const int64_t *)b) -
           (*(const int64_t *)a < *(const int64_t *)b);
}

static int sort_blocks(int64_t *blocks, int count) {
    int kept = 0;
    if (count)
        qsort(blocks, (size_t)count, sizeof *blocks, compare_blocks);
    for (int i = 0; i < count; i++)
        if (!kept || blocks[kept - 1] != blocks[i])
            blocks[kept++] = blocks[i];
    return kept;
}

static double value_now(const Job *job) {
    const Element *element = &job->answer->element;
    uint64_t bits = 0;
    memcpy(&bits, job->instance->regions[job->answer->buffer]->bytes + element->offset,
           (size_t)MIN(element->shape.bytes, 8));
    return element_number(element->shape, bits);
}

// Runs the optimised form, which also gives the element its true value.
static bool search_blocks(Job *job, Search *search, SimBlocks blocks, int cores) {
    Observers observers = {0};
    observers_add(&observers, job->optimised.observer);
    observers_add(
        &observers,
        &(SimObserver){.self = search, .access = note_access, .bad_access = sim_drop_bad_access});
    SimObserver all = observers_join(&observers);
    SimLaunch launch = job->optimised;
    launch.observer = &all;
    launch.cores = cores;
    launch.has_wild_faults = false;
    SimFault fault = sim_launch_blocks(&launch, blocks);
    if (search->wants_writes)
        job->answer->value = value_now(job);
    backup_restore(job->backup);
    search->blocks.count = sort_blocks(search->blocks.items, search->blocks.count);
    return fault.kind <= SIM_FAULT_ASSERT || sim_fault_error(&fault, launch.linked, job->error);
}

static int guess_side(int way, int at, int size, int blocks, int threads) {
    int guess = way == 0   ? at / threads
                : way == 1 ? at / DIVIDE_UP(size, blocks)
                           : (int)((int64_t)at * blocks / size);
    return MIN(guess, blocks - 1);
}

// Lists the blocks that are likely to write the element: those at its place in the grid, perhaps
// with the sides swapped, or at its place in the order of the blocks.
static int guess_writers(const Job *job, int64_t *guesses) {
    const Launch *launch = &job->instance->main_launch;
    const PlanBuffer *buffer = &job->instance->run.plan.buffers[job->answer->buffer];
    int64_t index = job->answer->index / plan_buffer_channels(buffer);
    Dim3 at = dim3_at(index, buffer->size);
    Dim3 size = buffer->size;
    Dim3 grid = launch->grid;
    Dim3 patch = launch->is_apart ? launch->block : launch_patch(launch);
    int count = 0;
    int blocks = (int)MIN(dim3_volume(grid), INT_MAX);
    for (int way = 0; way < 3; way++) {
        int z = guess_side(way, at.z, size.z, grid.z, patch.z);
        guesses[count++] = dim3_linear((Dim3){guess_side(way, at.x, size.x, grid.x, patch.x),
                                              guess_side(way, at.y, size.y, grid.y, patch.y), z},
                                       grid);
        guesses[count++] = dim3_linear((Dim3){guess_side(way, at.y, size.y, grid.x, patch.x),
                                              guess_side(way, at.x, size.x, grid.y, patch.y), z},
                                       grid);
        guesses[count++] = guess_side(way, (int)index, (int)plan_buffer_cells(buffer), blocks,
                                      (int)dim3_volume(launch->block));
    }
    guesses[count++] = index / dim3_volume(launch->block) % blocks; // a grid-stride loop
    return sort_blocks(guesses, count);
}

// In a long launch whose blocks cannot meet, a few guesses nearly always save running them all.
static bool find_blocks(Job *job, Search *search) {
    bool is_long = check_quick_sample(&job->query->key.settings) > 0;
    int64_t guesses[MOST_GUESSES];
    if (is_long && search->wants_writes && !job->optimised.linked->is_ordered &&
        !search_blocks(
            job, search,
            (SimBlocks){.first = 0, .count = guess_writers(job, guesses), .list = guesses}, 0))
        return false;
    return search->blocks.count ||
           search_blocks(job, search,
                         (SimBlocks){.first = 0, .count = dim3_volume(job->optimised.grid)},
                         !is_long);
}

// Blocks that may meet are all followed, since any of them may hand a value on.
static SimBlocks blocks_to_follow(const Job *job, const Search *search) {
    return job->optimised.linked->is_ordered
               ? (SimBlocks){.first = 0, .count = dim3_volume(job->optimised.grid)}
               : (SimBlocks){
                     .first = 0, .count = search->blocks.count, .list = search->blocks.items};
}

typedef struct {
    SharedUsage *usage;
    int64_t block;
} UsageWatch;

static void note_usage(void *self, const SimAccess *access) {
    const UsageWatch *watch = self;
    if (access->warp->block->number == watch->block)
        shared_usage_note(watch->usage, access);
}

// Makes a graph, which the caller frees, and finds the shared arrays of one block.
static bool trace(Job *job, TraceJob how, SimBlocks blocks, int64_t block, ValueGraph *graph,
                  SharedArrays *shared) {
    UsageWatch watch = {.usage = shared_usage_open(&job->traced, job->debug), .block = block};
    how.self = &watch;
    how.access = note_usage;
    *graph = graph_open(job->traced.linked);
    bool fine = tracer_run(graph, &how, &job->traced, blocks, job->error);
    *shared = shared_usage_close(watch.usage);
    backup_restore(job->backup);
    return fine && (!atomic_load(&graph->is_full) ||
                    error_set(job->error, ERROR_OVER_LIMIT,
                              "there are over %s values to follow: choose a smaller size",
                              text_count(MOST_NODES).s));
}

static void explain_store(Job *job, const ValueGraph *graph, const Slice *slice,
                          const SharedArrays *shared) {
    job->answer->is_written = true;
    job->answer->explanation = explanation_of_store(graph, slice, shared);
}

// The writer's own warp is tried first. If its value needs what another warp computed, all are.
static bool explain_written(Job *job, const Search *search) {
    const ElementRef *ref = &job->query->key.element;
    int nth = ref->count ? ref->nth : ELEMENT_LAST_VALUE;
    bool fine = true, is_done = false;
    if (search->steps > MOST_STEPS_FOR_DEBUG)
        job->traced = job->optimised;
    for (int tries_one = search->blocks.count == 1; fine && !is_done; tries_one--) {
        ValueGraph graph;
        SharedArrays shared;
        fine = trace(
            job,
            (TraceJob){.skipped_warps = tries_one ? ~(1U << search->last.thread / WARP_SIZE) : 0},
            blocks_to_follow(job, search), search->last.block, &graph, &shared);
        NodeId root = graph_find_store(&graph, search->region->address + search->offset, nth);
        fine = fine && (root || error_set(job->error, ERROR_NOT_APPLICABLE,
                                          "the kernel writes it only when it is optimised"));
        Slice slice = fine ? slice_backward(&graph, root) : (Slice){0};
        is_done = fine && (!tries_one || !slice_is_partial(&slice));
        if (is_done)
            explain_store(job, &graph, &slice, &shared);
        if (is_done && nth != ELEMENT_LAST_VALUE)
            job->answer->value = graph_node(&graph, root)->value;
        slice_free(&slice);
        graph_free(&graph);
    }
    return fine;
}

static bool explain_input(Job *job, Search *search) {
    search->wants_writes = false;
    if (!find_blocks(job, search))
        return false;
    job->answer->value = value_now(job); // now that an input which is filled on demand is there
    job->answer->block_count = search->blocks.count;
    if (!search->blocks.count)
        return true;
    ValueGraph graph;
    SharedArrays shared;
    bool fine = trace(job, (TraceJob){.only_region = search->region, .only_offset = search->offset},
                      blocks_to_follow(job, search), *search->blocks.items, &graph, &shared);
    job->answer->explanation = explanation_of_input(&graph, &shared, *search->blocks.items);
    graph_free(&graph);
    return fine;
}

static void choose(Explained *answer, const SimRegion *region, int64_t index) {
    answer->index = index;
    answer->element = element_at(region, index * region->shape.bytes, 1);
}

static bool explain_global(Job *job, bool is_input) {
    Explained *answer = job->answer;
    const SimRegion *region = job->instance->regions[answer->buffer];
    instance_supply(job->instance, answer->buffer, (size_t)answer->element.offset);
    Search search = {
        .region = region,
        .offset = (uint32_t)answer->element.offset,
        .size = (uint32_t)region->shape.bytes,
        .wants_writes = true,
        .lock = PTHREAD_MUTEX_INITIALIZER,
    };
    bool fine = is_input || find_blocks(job, &search);
    answer->block_count = search.blocks.count;
    fine =
        fine && (search.blocks.count ? explain_written(job, &search) : explain_input(job, &search));
    free(search.blocks.items);
    return fine;
}

static bool refuse_name(Job *job, const SharedArrays *shared) {
    const Plan *plan = &job->instance->run.plan;
    Text names = {0};
    int count = plan->buffer_count + shared->count;
    for (int i = 0; i < count; i++)
        text_list(&names, i, count, "and",
                  i < plan->buffer_count ? plan->buffers[i].name
                                         : shared->list[i - plan->buffer_count].region.name);
    return error_set(job->error, ERROR_UNKNOWN_NAME, "this launch has no array named %s; it has %s",
                     job->query->key.element.array, count ? names.s : "none");
}

static bool explain_shared(Job *job) {
    const QueryKey *key = &job->query->key;
    Explained *answer = job->answer;
    ValueGraph graph;
    SharedArrays shared;
    int64_t block = MAX(key->about.block, 0);
    int64_t index = 0;
    bool fine =
        trace(job, (TraceJob){0}, (SimBlocks){.first = block, .count = 1}, block, &graph, &shared);
    for (int i = 0; i < shared.count; i++)
        answer->shared =
            strcmp(shared.list[i].region.name, key->element.array) == 0 ? i : answer->shared;
    const SimRegion *region = &shared.list[MAX(answer->shared, 0)].region;
    fine = fine && (answer->shared >= 0 || refuse_name(job, &shared)) &&
           element_ref_index(&key->element, region->shape, &index, job->error);
    NodeId root =
        fine ? graph_find_store(&graph, region->address + (uint64_t)(index * region->shape.bytes),
                                MAX(key->element.nth, 1))
             : NO_NODE;
    if (root) {
        Slice slice = slice_backward(&graph, root);
        choose(answer, region, index);
        answer->value = graph_node(&graph, root)->value;
        explain_store(job, &graph, &slice, &shared);
        slice_free(&slice);
    }
    graph_free(&graph);
    return fine &&
           (root || error_set(job->error, ERROR_NOT_APPLICABLE, "this block never writes %s",
                              element_ref_write(&key->element).s));
}

// Finds a store to a buffer that is worth explaining: one that is not zero, by the wanted thread.
typedef struct {
    const SimInstance *instance;
    int thread, buffer, worth;
    uint32_t offset;
} Output;

enum { IS_STORE = 1, IS_OWN = 1, IS_NOT_ZERO = 2 };

static void note_output(void *self, const SimAccess *access) {
    Output *output = self;
    FOR_LANES (lane, access->op->access == SIM_LOAD ? 0 : access->lanes) {
        int buffer = instance_buffer_of(output->instance, sim_access_region(access, lane));
        int worth = IS_STORE + IS_OWN * (access->warp->index * WARP_SIZE + lane == output->thread) +
                    IS_NOT_ZERO * (sim_lane_value(access->warp, access->op->in[1], lane) != 0);
        if (buffer >= 0 && worth > output->worth)
            *output = (Output){.instance = output->instance,
                               .thread = output->thread,
                               .buffer = buffer,
                               .worth = worth,
                               .offset = access->offsets[lane]};
    }
}

static bool choose_output(Job *job) {
    LaunchThread about = job->query->key.about;
    Output output = {.instance = job->instance,
                     .thread = about.thread,
                     .buffer = plan_output(&job->instance->run.plan)};
    Observers observers = {0};
    observers_add(&observers, job->optimised.observer);
    observers_add(
        &observers,
        &(SimObserver){.self = &output, .access = note_output, .bad_access = sim_drop_bad_access});
    SimObserver all = observers_join(&observers);
    SimLaunch launch = job->optimised;
    launch.observer = &all;
    sim_launch_blocks(&launch, (SimBlocks){.first = MAX(about.block, 0), .count = 1});
    if (output.worth < IS_STORE + IS_NOT_ZERO && job->query->key.numbers[0])
        sim_launch_blocks(&launch, (SimBlocks){.first = 0, .count = 1});
    backup_restore(job->backup);
    const SimRegion *region = job->instance->regions[output.buffer];
    if (!region)
        return error_set(job->error, ERROR_NOT_APPLICABLE, "this launch has no buffer");
    job->answer->buffer = output.buffer;
    choose(job->answer, region, output.offset / (uint32_t)region->shape.bytes);
    return true;
}

static bool explain(Job *job) {
    const ElementRef *ref = &job->query->key.element;
    const Plan *plan = &job->instance->run.plan;
    Explained *answer = job->answer;
    int64_t index;
    if (ref->count && answer->buffer < 0)
        return explain_shared(job);
    if (ref->count ? !element_ref_index(ref, job->instance->regions[answer->buffer]->shape, &index,
                                        job->error)
                   : !choose_output(job))
        return false;
    if (ref->count)
        choose(answer, job->instance->regions[answer->buffer], index);
    if (answer->element.shape.kind == PTX_OPAQUE)
        return error_set(job->error, ERROR_NOT_APPLICABLE, "the cells of %s are not numbers",
                         answer->element.array);
    return explain_global(job, (ref->count && !ref->nth) ||
                                   plan->buffers[answer->buffer].writer < plan_main_index(plan));
}

// A buffer that a later launch writes is explained in that launch.
static bool select_launch(SimInstance *instance, int buffer, Error *error) {
    const Plan *plan = &instance->run.plan;
    for (int i = plan_main_index(plan); buffer >= 0 && i < plan->buffers[buffer].writer; i++) {
        SimFault fault = sim_launch(&instance->launch);
        if ((fault.kind && !sim_fault_error(&fault, instance->launch.linked, error)) ||
            !instance_select_launch(instance, i + 1, KERNEL_OPTIMISED, error))
            return false;
    }
    return true;
}

static bool find_explained(const Query *query, void *answer, Error *error) {
    Explained *explained = answer;
    SimInstance *instance = explained->instance =
        query_open_instance(query, KERNEL_OPTIMISED, error);
    explained->shared = -1;
    explained->buffer =
        instance ? plan_find_buffer(&instance->run.plan, query->key.element.array) : -1;
    if (!instance || !select_launch(instance, explained->buffer, error))
        return false;
    Job job = {
        .query = query,
        .answer = explained,
        .instance = instance,
        .optimised = instance->launch,
        .traced = instance->launch,
        .backup = backup_open(),
        .error = error,
    };
    SimObserver copying = backup_observer(job.backup);
    observers_add(&job.observers, instance->launch.observer);
    observers_add(&job.observers, &copying);
    job.joined = observers_join(&job.observers);
    job.optimised.observer = job.traced.observer = &job.joined;
    job.traced.linked = job.debug = instance_debug_form(instance, error);
    bool fine = job.debug && explain(&job);
    explained->module = fine ? job.traced.linked->module : NULL;
    backup_close(job.backup);
    return fine;
}

static void release_explained(void *answer) {
    Explained *explained = answer;
    explanation_free(&explained->explanation);
    instance_close(explained->instance);
}

const QueryKind explain_query = {.size = sizeof(Explained),
                                 .find = find_explained,
                                 .release = release_explained,
                                 .pace = QUERY_URGENT,
                                 .most_kept = 3};

static bool find_flow(const Query *query, void *answer, Error *error) {
    BlockFlow *own = answer;
    return (own->instance = query_open_instance(query, KERNEL_DEBUG, error)) &&
           flow_open(&own->flow, &own->instance->launch, query->key.about.block,
                     query->key.element.array, error);
}

static void release_flow(void *answer) {
    BlockFlow *own = answer;
    flow_free(&own->flow);
    instance_close(own->instance);
}

const QueryKind flow_query = {.size = sizeof(BlockFlow),
                              .find = find_flow,
                              .release = release_flow,
                              .pace = QUERY_URGENT,
                              .most_kept = 3};
