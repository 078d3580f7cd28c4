// An *outcome* says how a deliberate bug has changed a kernel's outputs. Each thread has a *cell*,
// which is its place in the output, and that cell's *fate* is to be right, stray, unwritten or
// wrong. An *instance* is a launch with memory of its own in the simulator.
//
// The correct kernel and the buggy one each run in an instance of their own, over the same sample
// of blocks. While the buggy one runs, an observer notes who wrote each output, and which threads
// *strayed*: made an access out of bounds. Then each thread's cell is given its fate.
//
// A race often does no harm while a warp's lanes run in lockstep. CUDA does not promise that they
// do, so a kernel with a race is run again with fewer and fewer lanes together, until an output is
// wrong.
#include "ui/queries/outcome.h"

#include "analysis/counts/sample.h"
#include "analysis/observers.h"
#include "ui/settings/scene.h"

#include <stdlib.h>

// The last store to an output element. There is one of these for every element, so it is packed.
typedef struct {
    uint32_t block_plus_one; // 0 if nothing has written the element
    uint32_t pc : 22;        // the index of the store among the kernel's operations
    uint32_t thread : 10;
} OutputStore;

typedef struct {
    SimInstance *buggy, *correct;
    int output;          // the index of the buffer that is compared
    Sample sample;       // the blocks to run, numbered in the correct launch's grid
    Dim3 extent;         // the cells that the correct launch's threads cover
    OutputStore *stores; // for each output element
    bool *strays;        // for each cell of the extent, whether its thread strayed
} OutputComparison;

static void note_store(void *self, const SimAccess *access) {
    OutputComparison *comparison = self;
    if (access->op->access == SIM_LOAD)
        return;

    const SimRegion *output = comparison->buggy->regions[comparison->output];
    const SimBlock *block = access->warp->block;
    FOR_LANES (lane, access->lanes) {
        if (sim_access_region(access, lane) != output)
            continue;
        uint32_t index = access->offsets[lane] / (uint32_t)output->shape.bytes;
        comparison->stores[index] = (OutputStore){
            .block_plus_one = (uint32_t)block->number + 1,
            .pc = (uint32_t)(access->op - block->launch->linked->ops.items),
            .thread = (uint32_t)(access->warp->index * WARP_SIZE + lane),
        };
    }
}

static void note_stray(void *self, const SimFault *fault) {
    OutputComparison *comparison = self;
    LaunchThread thread = {.block = fault->block, .thread = fault->thread};
    Dim3 cell = launch_cell_of(&comparison->buggy->main_launch, thread);
    comparison->strays[dim3_linear(cell, comparison->extent)] = true;
}

static bool is_within(Dim3 at, Dim3 size) {
    return at.x < size.x && at.y < size.y && at.z < size.z;
}

// Returns the number of the sample's nth block.
static int64_t sampled_block(const Sample *sample, int64_t nth) {
    return sample->list ? sample->list[nth] : nth;
}

static bool run_buggy(OutputComparison *comparison, int lanes_together, Error *error) {
    SimLaunch launch = comparison->buggy->launch;
    launch.cores = 1;
    launch.lanes_together = lanes_together;

    // The bug may be a grid that is too small. Its blocks then have other numbers, and some of the
    // sample's are missing.
    ARRAY(int64_t) numbers = {0};
    for (int64_t i = 0; i < comparison->sample.count; i++) {
        int64_t block = sampled_block(&comparison->sample, i);
        Dim3 at = dim3_at(block, comparison->correct->main_launch.grid);
        if (is_within(at, launch.grid))
            *ARRAY_PUSH(&numbers) = dim3_linear(at, launch.grid);
    }
    if (numbers.count == 0)
        return true;

    SimBlocks blocks = {.count = numbers.count, .list = numbers.items};
    SimObserver observer = {.self = comparison, .access = note_store, .bad_access = note_stray};
    SimFault fault = observers_run(&launch, blocks, &observer, 1);
    free(numbers.items);
    return !fault.kind || sim_fault_error(&fault, launch.linked, error);
}

static FindingLocation location_of(const SimKernel *linked, OutputStore store) {
    PtxPlace place = linked->ops.items[store.pc].place;
    return (FindingLocation){
        .path = ptx_file_path(linked->module, place.file),
        .line = place.line,
        .block = store.block_plus_one - 1,
        .thread = store.thread,
        .access = SIM_STORE,
    };
}

// Describes an output element as a wrong result, whether or not it is one: what it holds, what it
// should hold, and which store wrote it.
static Finding describe_output(const OutputComparison *comparison, int64_t index) {
    const SimRegion *got = comparison->buggy->regions[comparison->output];
    const SimRegion *wanted = comparison->correct->regions[comparison->output];
    int64_t offset = index * got->shape.bytes;
    const uint32_t width_if_untyped = 0;
    Finding finding = {
        .kind = FINDING_WRONG_RESULT,
        .cause = CAUSE_UNWRITTEN,
        .element = element_at(got, offset, width_if_untyped),
    };

    size_t bytes = MIN((size_t)got->shape.bytes, sizeof finding.got);
    memcpy(&finding.got, got->bytes + offset, bytes);
    memcpy(&finding.wanted, wanted->bytes + offset, bytes);

    OutputStore store = comparison->stores[index];
    if (store.block_plus_one) {
        finding.cause = CAUSE_PLAIN;
        finding.location = location_of(comparison->buggy->launch.linked, store);
    }
    return finding;
}

// Adds one thread's cell to the outcome. In the counts, it stands for `weight` cells of the launch.
static void judge_cell(const OutputComparison *comparison, Dim3 cell, uint64_t weight,
                       Outcome *outcome) {
    FatedCell fated = {.cell = cell, .fate = CELL_RIGHT};
    if (comparison->strays[dim3_linear(cell, comparison->extent)]) {
        fated.fate = CELL_STRAY;
        outcome->counts[CELL_STRAY] += weight;
    }

    // A thread past the edge of the output has no element to compare.
    Dim3 size = comparison->buggy->run.plan.buffers[comparison->output].size;
    if (is_within(cell, size)) {
        Finding finding = describe_output(comparison, dim3_linear(cell, size));
        finding.count = weight;
        fated.value = finding.got;

        bool is_unwritten = finding.cause == CAUSE_UNWRITTEN;
        if (is_unwritten || finding.got != finding.wanted) {
            fated.fate = is_unwritten ? CELL_UNWRITTEN : CELL_WRONG;
            outcome->counts[fated.fate] += weight;
            findings_add(&outcome->findings, &finding);
        }
    }

    if (fated.fate != CELL_RIGHT)
        *ARRAY_PUSH(&outcome->cells) = fated;
}

// Runs the buggy kernel with this many lanes together, and replaces the outcome with that run's.
static bool try_schedule(OutputComparison *comparison, int lanes_together, Outcome *outcome,
                         Error *error) {
    outcome->cells.count = 0;
    outcome->findings.count = 0;
    memset(outcome->counts, 0, sizeof outcome->counts);
    outcome->lanes_together = lanes_together;
    if (!run_buggy(comparison, lanes_together, error))
        return false;

    const Launch *correct = &comparison->correct->main_launch;
    for (int64_t i = 0; i < comparison->sample.count; i++) {
        int64_t block = sampled_block(&comparison->sample, i);
        uint64_t weight = (uint64_t)sample_weight(&comparison->sample, block);
        for (int thread = 0; thread < dim3_volume(correct->block); thread++) {
            Dim3 cell = launch_cell_of(correct, (LaunchThread){.block = block, .thread = thread});
            judge_cell(comparison, cell, weight, outcome);
        }
    }
    return true;
}

static bool try_schedules(OutputComparison *comparison, bool has_race, Outcome *outcome,
                          Error *error) {
    static const int lanes_together[] = {WARP_SIZE, 8, 2, 1};
    int schedules = has_race ? COUNT_OF(lanes_together) : 1;
    for (int i = 0; i < schedules && outcome->counts[CELL_WRONG] == 0; i++)
        if (!try_schedule(comparison, lanes_together[i], outcome, error))
            return false;
    return true;
}

// Opens both instances, runs the correct one, and makes room for the notes on the buggy one. The
// caller closes the comparison, after a failure too.
static bool open_comparison(OutputComparison *comparison, const Settings *buggy, InstanceJob job,
                            Error *error) {
    comparison->buggy = settings_open_instance(buggy, job, error);
    if (!comparison->buggy)
        return false;
    Settings correct = settings_without_bug(buggy);
    comparison->correct = settings_open_instance(&correct, job, error);
    if (!comparison->correct)
        return false;

    const SimLaunch *launch = &comparison->correct->launch;
    SimFault fault = sim_launch_blocks(launch, sample_blocks(&comparison->sample));
    if (fault.kind) {
        sim_fault_error(&fault, launch->linked, error);
        return false;
    }

    size_t cells = (size_t)dim3_volume(comparison->extent);
    comparison->stores = calloc(cells, sizeof(OutputStore));
    comparison->strays = calloc(cells, sizeof(bool));
    if (comparison->stores && comparison->strays)
        return true;
    error_set(error, ERROR_NO_MEMORY, "there is not enough memory to compare the outputs");
    return false;
}

static void close_comparison(OutputComparison *comparison) {
    free(comparison->stores);
    free(comparison->strays);
    instance_close(comparison->correct);
    instance_close(comparison->buggy);
    sample_free(&comparison->sample);
}

// Runs about `sample` blocks, or all if it is 0. The caller frees the outcome, after a failure too.
bool outcome_find(Device *simulator, const Settings *settings, int64_t sample, bool has_race,
                  Cancel *cancel, Outcome *outcome, Error *error) {
    Settings correct = settings_without_bug(settings);
    Plan plan = settings_plan(&correct);
    OutputComparison comparison = {
        .output = plan_output(&plan),
        .sample = sample_choose(plan_main_launch(&plan)->grid, sample),
        .extent = settings_extent(&correct),
    };
    InstanceJob job = {
        .simulator = simulator,
        .form = KERNEL_OPTIMISED,
        .is_partial = comparison.sample.list != NULL,
        .cancel = cancel,
    };

    bool fine = open_comparison(&comparison, settings, job, error) &&
                try_schedules(&comparison, has_race, outcome, error);
    close_comparison(&comparison);
    return fine;
}

void outcome_free(Outcome *outcome) {
    free(outcome->cells.items);
    free(outcome->findings.items);
    *outcome = (Outcome){0};
}
