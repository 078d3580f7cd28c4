#include "ui/views/owners.h"

#include "device/instance.h"
#include "ui/state/cursor.h"
#include "ui/views/patches.h"

#include <stdlib.h>

typedef struct {
    Dim3 cell;
    int thread;
} Owned;

typedef struct {
    const SimInstance *instance; // valid only while the block runs
    ARRAY(Owned) cells;
} Owners;

static void note_store(void *self, const SimAccess *access) {
    Owners *owners = self;
    const Plan *plan = &owners->instance->run.plan;
    const PlanBuffer *output = &plan->buffers[plan_output(plan)];
    uint32_t bytes = (uint32_t)plan_buffer_cell_bytes(output);
    FOR_LANES (lane,
               access->op->access == SIM_STORE ? sim_access_lanes_in(access, PTX_SPACE_GLOBAL) : 0)
        for (uint32_t byte = 0; byte < access->op->width; byte += bytes)
            *ARRAY_PUSH(&owners->cells) =
                (Owned){.cell = dim3_at((access->offsets[lane] + byte) / bytes, output->size),
                        .thread = access->warp->index * WARP_SIZE + lane};
}

// The inputs may be left unfilled, since their values don't matter.
static bool find_owners(const Query *query, void *answer, Error *error) {
    Owners *owners = answer;
    SimInstance *instance = query_open_instance(query, KERNEL_OPTIMISED, error);
    if (!instance)
        return false;
    owners->instance = instance;
    SimLaunch launch = instance->launch;
    launch.observer = &(SimObserver){.self = owners, .access = note_store};
    SimFault fault =
        sim_launch_blocks(&launch, (SimBlocks){.first = query->key.about.block, .count = 1});
    bool fine = !fault.kind || sim_fault_error(&fault, launch.linked, error);
    instance_close(instance);
    return fine;
}

static void release(void *answer) {
    free(((Owners *)answer)->cells.items);
}

static const QueryKind owners_query = {.size = sizeof(Owners),
                                       .find = find_owners,
                                       .release = release,
                                       .pace = QUERY_URGENT,
                                       .most_kept = 16};

OwnedCells owners_draw(Frame *frame, const CellArea *output, const Settings *settings) {
    LaunchThread selected = cursor_thread(frame->shown);
    const Owners *owners = query_ask_about(frame->from.queries, &owners_query, settings,
                                           (LaunchThread){.block = selected.block}, NULL);
    OwnedCells count = {0};
    Patches warp = patches_open(output);
    Patches thread = patches_open(output);
    for (int i = 0; owners && i < owners->cells.count; i++) {
        const Owned *owned = &owners->cells.items[i];
        bool in_warp = owned->thread / WARP_SIZE == selected.thread / WARP_SIZE;
        patches_set(&warp, owned->cell, in_warp);
        patches_set(&thread, owned->cell, owned->thread == selected.thread);
        count.thread += owned->thread == selected.thread;
        count.warp += in_warp;
        count.block++;
    }
    const Theme *theme = frame->theme;
    patches_outline(frame, &warp, 1, theme->purple, 5);
    patches_outline(frame, &thread, 1, theme->ink, 4);
    patches_close(&warp);
    patches_close(&thread);
    return count;
}
