// The slow way through the access check, which looks up each lane's region on its own. A bad lane
// ends the launch, unless the observer wants to hear of bad accesses: then only that lane is
// dropped. A pointer from a kernel's malloc always comes this way, since each block has bounds of
// its own.
//
// A *region* is one allocation or variable. The *observer* is the analysis that watches the launch.
// A bad access is *wild* if a real GPU would notice it too, and a launch may ask to end at those
// even with such an observer.
#include "sim/access_check.h"

#include "sim/heap_check.h"

// The bounds that an address is held to, which are those of a region or of a block of the heap.
typedef struct {
    const SimRegion *region; // that has the bytes; NULL if the address is near none
    uint32_t start;          // of the bounds, in that region
    uint32_t size;           // 0 for a block that has been freed
    uint64_t offset;         // of the address, from `start`
} Bounds;

static Bounds bounds_of(const SimBlock *block, PtxSpace space, uint64_t address) {
    uint64_t start = 0;
    const SimRegion *region = sim_region_near(block, space, address, &start);
    if (region)
        return (Bounds){.region = region, .size = region->size, .offset = address - start};

    SimHeapBlock found = sim_heap_block_of(block->launch->memory, address);
    if (!found.heap)
        return (Bounds){.offset = address - start};
    return (Bounds){
        .region = found.heap,
        .start = found.start,
        .size = found.is_freed ? 0 : found.size,
        .offset = (uint64_t)found.offset,
    };
}

// If a bad access was meant for a block of the heap, this makes that block the fault's region.
static void describe_heap_block(SimFault *fault, const SimMemory *memory) {
    SimHeapBlock found = sim_heap_block_of(memory, fault->address);
    if (!found.heap)
        return;

    fault->region = (SimRegion){
        .name = SIM_HEAP_BLOCK_NAME,
        .space = PTX_SPACE_GLOBAL,
        .size = found.size,
    };
    fault->heap_line = found.line;
    fault->is_freed = found.is_freed;
}

// Finds the region and the offset of one lane of an access. If its address is bad, this describes
// the fault instead, and returns false.
static bool locate_lane(SimAccess *access, const SimWarp *warp, int lane, SimFault *fault) {
    const SimOp *op = access->op;
    uint64_t address = sim_access_address(op, warp, lane);
    Bounds bounds = bounds_of(warp->block, op->space, address);
    const SimRegion *region = bounds.region;
    bool is_inside = region && bounds.size >= op->width && bounds.offset <= bounds.size - op->width;
    if (is_inside && (region->offset + bounds.offset) % op->width == 0) {
        access->regions[lane] = region;
        access->offsets[lane] = bounds.start + (uint32_t)bounds.offset;
        return true;
    }

    *fault = (SimFault){
        .kind = is_inside ? SIM_FAULT_MISALIGNED : SIM_FAULT_OUT_OF_BOUNDS,
        .op = op,
        .block = warp->block->number,
        .thread = warp->index * WARP_SIZE + lane,
        .address = address,
        .region = region ? *region : (SimRegion){0},
        .offset = (int64_t)bounds.offset,
    };
    describe_heap_block(fault, warp->block->launch->memory);
    return false;
}

// Finds each lane's region, and takes the bad lanes out of the access. Returns false on a fault.
bool sim_access_check_each_lane(SimAccess *access, SimWarp *warp) {
    SimBlock *block = warp->block;
    bool is_wild = false;
    access->region = NULL;
    access->pattern = NULL;

    FOR_LANES (lane, access->lanes) {
        SimFault fault;
        if (locate_lane(access, warp, lane, &fault))
            continue;
        if (!block->observer.bad_access) {
            block->fault = fault;
            return false;
        }

        // The observer hears of every bad lane, even after one that will end the launch.
        block->observer.bad_access(block->context, &fault);
        access->lanes &= ~(1U << lane);
        if (!is_wild && block->launch->has_wild_faults && sim_fault_is_wild(&fault)) {
            block->fault = fault;
            is_wild = true;
        }
    }
    return !is_wild;
}

// Reads on a thread's behalf, unseen by the observer. Returns the bytes at a generic address, of
// which `*room` are left in the region, or NULL if the address is bad.
const void *sim_peek(const SimWarp *warp, int lane, uint64_t address, size_t *room) {
    Bounds bounds = bounds_of(warp->block, PTX_SPACE_GENERIC, address);
    if (!bounds.region || bounds.offset >= bounds.size) {
        *room = 0;
        return NULL;
    }

    SimAccess access = {.warp = warp, .region = bounds.region};
    access.offsets[lane] = bounds.start + (uint32_t)bounds.offset;
    *room = bounds.size - bounds.offset;
    return sim_access_bytes(&access, lane);
}
