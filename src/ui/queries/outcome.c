#include "ui/queries/outcome.h"

#include "analysis/counts/sample.h"
#include "analysis/observers.h"
#include "ui/settings/scene.h"

#include <stdlib.h>

typedef struct {
    uint32_t block, pc : 22, thread : 10; // `block` is the block's number + 1, or 0 for no writer
} Writer;

typedef struct {
    SimInstance *buggy, *correct;
    int output;
    Sample sample; // chosen from the correct launch's grid
    Dim3 extent;
    Writer *writers; // the last writer of each output element
    bool *strays;    // for each cell of the extent: whether its thread went out of bounds
} Trial;

static void note_write(void *self, const SimAccess *access) {
    Trial *trial = self;
    const SimRegion *output = trial->buggy->regions[trial->output];
    const SimBlock *block = access->warp->block;
    FOR_LANES (lane, access->op->access == SIM_LOAD ? 0 : access->lanes)
        if (sim_access_region(access, lane) == output)
            trial->writers[access->offsets[lane] / (uint32_t)output->shape.bytes] = (Writer){
                .block = (uint32_t)block->number + 1,
                .pc = (uint32_t)(access->op - block->launch->linked->ops.items),
                .thread = (uint32_t)(access->warp->index * WARP_SIZE + lane),
            };
}

static void note_stray(void *self, const SimFault *fault) {
    Trial *trial = self;
    Dim3 cell = launch_cell_of(&trial->buggy->main_launch,
                               (LaunchThread){.block = fault->block, .thread = fault->thread});
    trial->strays[dim3_linear(cell, trial->extent)] = true;
}

static int64_t sampled_block(const Trial *trial, int64_t turn) {
    return trial->sample.list ? trial->sample.list[turn] : turn;
}

static bool run_buggy(Trial *trial, int lanes_together, Error *error) {
    SimLaunch launch = trial->buggy->launch;
    Observers observers = {0};
    observers_add(&observers, launch.observer);
    observers_add(&observers,
                  &(SimObserver){.self = trial, .access = note_write, .bad_access = note_stray});
    SimObserver all = observers_join(&observers);
    launch.observer = &all;
    launch.cores = 1;
    launch.lanes_together = lanes_together;
    ARRAY(int64_t) blocks = {0};
    for (int64_t turn = 0; turn < trial->sample.count; turn++) {
        Dim3 at = dim3_at(sampled_block(trial, turn), trial->correct->main_launch.grid);
        Dim3 grid = launch.grid;
        if (at.x < grid.x && at.y < grid.y && at.z < grid.z)
            *ARRAY_PUSH(&blocks) = dim3_linear(at, grid);
    }
    SimFault fault =
        blocks.count
            ? sim_launch_blocks(
                  &launch, (SimBlocks){.first = 0, .count = blocks.count, .list = blocks.items})
            : (SimFault){0};
    free(blocks.items);
    return !fault.kind || sim_fault_error(&fault, launch.linked, error);
}

static void judge(const Trial *trial, Dim3 cell, uint64_t weight, Outcome *outcome) {
    const SimRegion *output = trial->buggy->regions[trial->output];
    Dim3 size = trial->buggy->run.plan.buffers[trial->output].size;
    bool strays = trial->strays[dim3_linear(cell, trial->extent)];
    FatedCell fated = {.cell = cell, .fate = strays ? CELL_STRAY : CELL_RIGHT};
    outcome->counts[CELL_STRAY] += strays ? weight : 0;
    if (cell.x < size.x && cell.y < size.y && cell.z < size.z) {
        int64_t index = dim3_linear(cell, size);
        int64_t offset = index * output->shape.bytes;
        Finding finding = {.kind = FINDING_WRONG_RESULT,
                           .element = element_at(output, offset, 0),
                           .count = weight};
        size_t bytes = MIN((size_t)output->shape.bytes, sizeof finding.got);
        memcpy(&finding.got, output->bytes + offset, bytes);
        memcpy(&finding.wanted, trial->correct->regions[trial->output]->bytes + offset, bytes);
        Writer writer = trial->writers[index];
        const SimKernel *linked = trial->buggy->launch.linked;
        PtxPlace place = linked->ops.items[writer.pc].place;
        fated.value = finding.got;
        if (writer.block)
            finding.location = (FindingLocation){
                .path = ptx_file_path(linked->module, place.file),
                .line = place.line,
                .block = writer.block - 1,
                .thread = writer.thread,
                .access = SIM_STORE,
            };
        finding.cause = writer.block ? CAUSE_PLAIN : CAUSE_UNWRITTEN;
        if (!writer.block || finding.got != finding.wanted) {
            fated.fate = writer.block ? CELL_WRONG : CELL_UNWRITTEN;
            outcome->counts[fated.fate] += weight;
            findings_add(&outcome->findings, &finding);
        }
    }
    if (fated.fate != CELL_RIGHT)
        *ARRAY_PUSH(&outcome->cells) = fated;
}

static bool try_schedule(Trial *trial, int lanes_together, Outcome *outcome, Error *error) {
    outcome->cells.count = outcome->findings.count = 0;
    memset(outcome->counts, 0, sizeof outcome->counts);
    outcome->lanes_together = lanes_together;
    if (!run_buggy(trial, lanes_together, error))
        return false;
    const Launch *correct = &trial->correct->main_launch;
    for (int64_t turn = 0; turn < trial->sample.count; turn++) {
        int64_t block = sampled_block(trial, turn);
        for (int thread = 0; thread < dim3_volume(correct->block); thread++)
            judge(trial, launch_cell_of(correct, (LaunchThread){.block = block, .thread = thread}),
                  (uint64_t)sample_weight(&trial->sample, block), outcome);
    }
    return true;
}

static bool try_schedules(Trial *trial, bool has_race, Outcome *outcome, Error *error) {
    static const int lane_group_sizes[] = {WARP_SIZE, 8, 2, 1};
    SimFault fault = sim_launch_blocks(&trial->correct->launch, sample_blocks(&trial->sample));
    if (fault.kind)
        return sim_fault_error(&fault, trial->correct->launch.linked, error);
    trial->writers = calloc((size_t)dim3_volume(trial->extent), sizeof(Writer));
    trial->strays = calloc((size_t)dim3_volume(trial->extent), sizeof(bool));
    bool fine =
        (trial->writers && trial->strays) ||
        error_set(error, ERROR_NO_MEMORY, "there is not enough memory to compare the outputs");
    for (int i = 0;
         fine && i < (has_race ? COUNT_OF(lane_group_sizes) : 1) && !outcome->counts[CELL_WRONG];
         i++)
        fine = trial->writers && trial->strays &&
               try_schedule(trial, lane_group_sizes[i], outcome, error);
    free(trial->writers);
    free(trial->strays);
    return fine;
}

bool outcome_find(Device *simulator, const Settings *settings, int64_t sample, bool has_race,
                  Cancel *cancel, Outcome *outcome, Error *error) {
    Settings correct = settings_without_bug(settings);
    Plan plan = settings_plan(&correct);
    Trial trial = {
        .output = plan_output(&plan),
        .sample = sample_choose(plan_main_launch(&plan)->grid, sample),
        .extent = settings_extent(&correct),
    };
    InstanceJob job = {
        .simulator = simulator,
        .form = KERNEL_OPTIMISED,
        .is_partial = trial.sample.list,
        .cancel = cancel,
    };
    bool fine = (trial.buggy = settings_open_instance(settings, job, error)) &&
                (trial.correct = settings_open_instance(&correct, job, error)) &&
                try_schedules(&trial, has_race, outcome, error);
    instance_close(trial.correct);
    instance_close(trial.buggy);
    sample_free(&trial.sample);
    return fine;
}

void outcome_free(Outcome *outcome) {
    free(outcome->cells.items);
    free(outcome->findings.items);
    *outcome = (Outcome){0};
}
