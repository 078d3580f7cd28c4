// A thread *owns* the cells of the output that it stores to. A query runs the selected block once
// and lists every store to global memory, all of which are taken to be to the output. Selecting
// another thread of the same block then needs no new run.
#include "ui/views/owners.h"

#include "device/instance.h"
#include "ui/state/cursor.h"
#include "ui/views/patches.h"

#include <stdlib.h>

enum { MARK_OWNED = 1, MOST_KEPT_BLOCKS = 16 };

typedef struct {
    Dim3 cell;
    int thread; // its number in the block
} CellOwner;

// The query's answer.
typedef struct {
    const Plan *plan; // valid only while the block runs
    ARRAY(CellOwner) cells;
} BlockOwners;

// Is called by the simulator for each access of a warp, and lists the cells that a store writes.
static void note_store(void *self, const SimAccess *access) {
    BlockOwners *owners = self;
    if (access->op->access != SIM_STORE)
        return;

    const PlanBuffer *output = &owners->plan->buffers[plan_output(owners->plan)];
    uint32_t cell_bytes = (uint32_t)plan_buffer_cell_bytes(output);
    FOR_LANES (lane, sim_access_lanes_in(access, PTX_SPACE_GLOBAL)) {
        // A wide store covers several cells.
        for (uint32_t byte = 0; byte < access->op->width; byte += cell_bytes)
            *ARRAY_PUSH(&owners->cells) = (CellOwner){
                .cell = dim3_at((access->offsets[lane] + byte) / cell_bytes, output->size),
                .thread = access->warp->index * WARP_SIZE + lane,
            };
    }
}

// Answers the query, by running the block that its key names.
static bool find_owners(const Query *query, void *answer, Error *error) {
    BlockOwners *owners = answer;
    SimInstance *instance = query_open_instance(query, KERNEL_OPTIMISED, error);
    if (!instance)
        return false;
    owners->plan = &instance->run.plan;

    // This replaces the observer that would fill the inputs, whose values do not matter here.
    SimObserver observer = {.self = owners, .access = note_store};
    SimLaunch launch = instance->launch;
    launch.observer = &observer;
    SimFault fault =
        sim_launch_blocks(&launch, (SimBlocks){.first = query->key.about.block, .count = 1});
    if (fault.kind)
        sim_fault_error(&fault, launch.linked, error);

    instance_close(instance);
    return !fault.kind;
}

static void release_owners(void *answer) {
    BlockOwners *owners = answer;
    free(owners->cells.items);
}

static const QueryKind owners_query = {
    .size = sizeof(BlockOwners),
    .find = find_owners,
    .release = release_owners,
    .pace = QUERY_URGENT,
    .most_kept = MOST_KEPT_BLOCKS,
};

// Outlines the cells that belong to `threads` threads from the `first` on. Returns how many they
// are.
static uint64_t outline_owned(Frame *frame, const CellArea *output, const BlockOwners *owners,
                              int first, int threads, Shape outline) {
    Patches marks = patches_open(output);
    uint64_t count = 0;
    for (int i = 0; i < owners->cells.count; i++) {
        const CellOwner *owner = &owners->cells.items[i];
        if (owner->thread >= first && owner->thread < first + threads) {
            patches_set(&marks, owner->cell, MARK_OWNED);
            count++;
        }
    }
    patches_outline(frame, &marks, MARK_OWNED, outline.stroke, outline.line);
    patches_close(&marks);
    return count;
}

// Outlines the output's cells that the selected thread and its warp own. Returns how many cells
// they and their block own, which are all 0 until the block has run.
OwnedCells owners_draw(Frame *frame, const CellArea *output, const Settings *settings) {
    LaunchThread selected = cursor_thread(frame->shown);
    const BlockOwners *owners = query_ask_about(frame->from.queries, &owners_query, settings,
                                                (LaunchThread){.block = selected.block}, NULL);
    if (!owners)
        return (OwnedCells){0};

    int first_of_warp = selected.thread / WARP_SIZE * WARP_SIZE;
    OwnedCells counts = {.block = (uint64_t)owners->cells.count};
    counts.warp = outline_owned(frame, output, owners, first_of_warp, WARP_SIZE,
                                (Shape){.stroke = frame->theme->purple, .line = 5});
    counts.thread = outline_owned(frame, output, owners, selected.thread, 1,
                                  (Shape){.stroke = frame->theme->ink, .line = 4});
    return counts;
}
