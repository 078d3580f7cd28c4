// A *probe* runs one block that the launch does not have, under a backup of memory. The block just
// past the grid's end does nothing if the grid is large enough. If it does use an element, that
// may only mean that the kernel has no guard, and is given a part of a larger buffer on purpose. So
// a block far beyond is probed too. An access that the near block makes and the far one does not is
// *guarded*: the kernel itself knows where the data ends, and the grid ends before that.
#include "analysis/hazards/short_grid.h"

#include "analysis/backup.h"
#include "analysis/observers.h"

enum {
    FAR_THREADS = 1 << 24, // the far block is at least this many threads along
    FAR_FACTOR = 4,        // and this many times as far as the grid reaches
    PROBE_STEPS = 1 << 20, // a block that needs more warp instructions is given up
    MOST_NOTED_OPS = 256,
    AXES = 3,
};

// The first access that an operation made to global memory.
typedef struct {
    const SimOp *op;
    GridWitness element; // zero if it was out of bounds
} NotedAccess;

typedef struct {
    NotedAccess accesses[MOST_NOTED_OPS];
    int count;
    bool has_output;   // it wrote global memory, in bounds or not
    bool has_bad_load; // so the block could not be added to the grid
    bool is_complete;  // it ran to its end, and all its operations were noted
} Probe;

static int *side_of(Dim3 *size, int axis) {
    int *sides[] = {&size->x, &size->y, &size->z};
    return sides[axis];
}

static int side(Dim3 size, int axis) {
    return *side_of(&size, axis);
}

static bool has_run(const Probe *probe, const SimOp *op) {
    for (int i = 0; i < probe->count; i++)
        if (probe->accesses[i].op == op)
            return true;
    return false;
}

static void note(Probe *probe, const SimOp *op, GridWitness element) {
    if (op->access != SIM_LOAD)
        probe->has_output = true;
    if (probe->count < MOST_NOTED_OPS && !has_run(probe, op))
        probe->accesses[probe->count++] = (NotedAccess){.op = op, .element = element};
}

static void note_access(void *context, const SimAccess *access) {
    SimLanes lanes = sim_access_lanes_in(access, PTX_SPACE_GLOBAL);
    if (!lanes)
        return;

    int lane = sim_first_lane(lanes);
    const SimRegion *region = sim_access_region(access, lane);
    GridWitness element = {
        .buffer = region->address,
        .offset = access->offsets[lane],
        .is_written = access->op->access != SIM_LOAD,
    };
    if (!sim_region_is_internal(region))
        note(context, access->op, element);
}

static void note_bad_access(void *context, const SimFault *fault) {
    Probe *probe = context;
    if (fault->op->access == SIM_LOAD)
        probe->has_bad_load = true;
    note(probe, fault->op, (GridWitness){0});
}

// Runs the block at `index` along an axis, and at 0 along the others.
static Probe run_probe(const SimLaunch *real, int axis, int index) {
    SimLaunch launch = *real;
    launch.observer = NULL;
    launch.output = NULL;
    launch.has_wild_faults = false;
    launch.step_budget = PROBE_STEPS;
    *side_of(&launch.grid, axis) = index + 1;

    int64_t number = index;
    for (int lower = 0; lower < axis; lower++)
        number *= side(launch.grid, lower);

    Probe probe = {0};
    Backup *backup = backup_open();
    const SimObserver observers[] = {
        backup_observer(backup),
        {
            .self = &probe,
            .access = note_access,
            .bad_access = note_bad_access,
            .ignores = sim_stays_in_block,
        },
    };
    SimBlocks one = {.first = number, .count = 1};
    SimFault fault = observers_run(&launch, one, observers, COUNT_OF(observers));
    backup_restore(backup);
    backup_close(backup);

    probe.is_complete = fault.kind == SIM_FAULT_NONE && probe.count < MOST_NOTED_OPS;
    return probe;
}

// Returns the index of the far block, which is within CUDA's limits on a grid.
static int far_index(const SimLaunch *launch, int axis) {
    int64_t by_threads = FAR_THREADS / side(launch->block, axis);
    int64_t by_grid = (int64_t)FAR_FACTOR * side(launch->grid, axis);
    int64_t most = axis == 0 ? INT32_MAX : SIM_MOST_GRID_ROWS;
    return (int)MIN(MAX(by_threads, by_grid), most - 1);
}

// Returns the first index along an axis at which a guarded operation is not run, by bisection.
static int count_blocks_let_in(const SimLaunch *launch, int axis, const SimOp *guarded) {
    int inside = side(launch->grid, axis);
    int outside = far_index(launch, axis);
    while (outside - inside > 1) {
        // Most short grids lack just one block, so the search first goes out in growing steps.
        int step = MIN(inside - side(launch->grid, axis) + 1, (outside - inside) / 2);
        Probe probe = run_probe(launch, axis, inside + step);
        if (has_run(&probe, guarded))
            inside += step;
        else
            outside = inside + step;
    }
    return outside;
}

// Adds the near block's guarded writes, or its guarded reads. Returns the last of them, or NULL.
static const SimOp *add_witnesses(ShortGrid *found, const Probe *near, const Probe *far,
                                  bool of_writes) {
    const SimOp *last = NULL;
    int room = MOST_GRID_WITNESSES / 2;
    for (int i = 0; i < near->count && room > 0; i++) {
        const NotedAccess *access = &near->accesses[i];
        if (!access->element.buffer || access->element.is_written != of_writes ||
            has_run(far, access->op))
            continue;

        found->witnesses[found->witness_count++] = access->element;
        last = access->op;
        room--;
    }
    return last;
}

static ShortGrid probe_axis(const SimLaunch *launch, int axis) {
    ShortGrid found = {.axis = axis};
    Probe near = run_probe(launch, axis, side(launch->grid, axis));
    if (!near.is_complete || !near.has_output || near.has_bad_load)
        return found;

    // A far block that reads out of bounds has no guard, and what it skips depends on that read.
    Probe far = run_probe(launch, axis, far_index(launch, axis));
    if (!far.is_complete || far.has_bad_load)
        return found;

    const SimOp *write = add_witnesses(&found, &near, &far, true);
    const SimOp *read = add_witnesses(&found, &near, &far, false);
    if (found.witness_count)
        found.blocks = count_blocks_let_in(launch, axis, write ? write : read);
    return found;
}

// A kernel that reads gridDim fits its work to the grid, as a grid-stride loop does.
static bool can_be_short(const SimLaunch *launch, int axis) {
    return sim_reads_special(launch->linked, (PtxSpecial)(PTX_CTAID_X + axis)) &&
           !sim_reads_special(launch->linked, (PtxSpecial)(PTX_NCTAID_X + axis)) &&
           side(launch->grid, axis) < far_index(launch, axis);
}

ShortGrid short_grid_probe(const SimLaunch *launch) {
    for (int axis = 0; axis < AXES; axis++) {
        if (!can_be_short(launch, axis))
            continue;
        ShortGrid found = probe_axis(launch, axis);
        if (found.witness_count)
            return found;
    }
    return (ShortGrid){0};
}

// The sides are swapped if the other one has just the threads, or the blocks, that this one needs.
static bool are_sides_swapped(const ShortGrid *found, Dim3 grid, Dim3 block) {
    if (found->axis > 1)
        return false;

    int other = 1 - found->axis;
    int64_t other_threads = (int64_t)side(grid, other) * side(block, other);
    return side(grid, other) == found->blocks ||
           DIVIDE_UP(other_threads, side(block, found->axis)) == found->blocks;
}

const char *short_grid_advice(const ShortGrid *found, Dim3 grid, Dim3 block) {
    bool lacks_one = found->blocks == side(grid, found->axis) + 1;
    if (are_sides_swapped(found, grid, block))
        return "Check that the grid's sides are not swapped: x goes with columns, and y with rows. "
               "Round each up: (n + block - 1) / block.";
    if (lacks_one)
        return "Round the grid up: (n + block - 1) / block.";
    return "Work the grid out from the size in the kernel's guard: (n + block - 1) / block, along "
           "each side.";
}
