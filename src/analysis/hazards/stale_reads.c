// Each SM has an L1 cache, which other SMs' writes do not update. Plain loads use it. Volatile
// loads, atomics and __ldcg go past it, and a fence or an acquiring load empties it for the whole
// SM. So a block that has seen a flag, but has run no fence since, may still read old data.
//
// That is an error if the block itself has brought the line in, before it saw the flag. Otherwise
// it takes another block on the same SM to do so, and it is a warning. With a ticket or a lock it
// is not even that: there every block runs a fence after its own use of the data, and leaves no
// line behind. Those are told from other flags by being read with atomics. Since they are customary
// with no fence after them, the error is given only for the very sector that the block has read.
#include "analysis/hazards/stale_reads.h"

#include "analysis/hazards/roles.h"

// A load fills only the sectors of a line that it needs.
enum { CACHE_SECTOR_BYTES = 32, SECTORS_PER_LINE = 4 };

void stale_reads_free(BlockCache *cache) {
    vector_clock_clear(&cache->acquired);
    vector_clock_clear(&cache->by_atomics);
    vector_clock_clear(&cache->fenced);
    flags_clear(&cache->sectors);
}

// The table of sectors cannot hold an empty clock, so `acquired` starts with a key of no thread's.
void stale_reads_begin(BlockCache *cache) {
    stale_reads_free(cache);
    vector_clock_raise(&cache->acquired, 0, 1);
}

void stale_reads_note_flag(BlockCache *cache, const SimOp *op, VectorClock *released) {
    const VectorClock *before = cache->acquired;
    vector_clock_join(&cache->acquired, released);
    if (cache->acquired != before)
        cache->flag_line = op->place.line;
    if (op->access == SIM_ATOMIC)
        vector_clock_join(&cache->by_atomics, released);
}

void stale_reads_note_fence(BlockCache *cache, VectorClock *acquired) {
    vector_clock_join(&cache->fenced, acquired);
    flags_clear(&cache->sectors);
}

static bool uses_cache(const SimOp *op) {
    return op->access == SIM_LOAD && !roles_is_strong(op) && !op->source->skips_l1;
}

static uint64_t sector_of(const SimAccess *access, int lane) {
    return sim_lane_address(access, lane) / CACHE_SECTOR_BYTES;
}

void stale_reads_note_sectors(BlockCache *cache, const SimAccess *access, SimLanes lanes) {
    if (!uses_cache(access->op))
        return;

    uint64_t previous = 0;
    FOR_LANES (lane, lanes) {
        uint64_t sector = sector_of(access, lane);
        if (sector != previous && !flags_find(&cache->sectors, sector))
            flags_release(&cache->sectors, sector, cache->acquired);
        previous = sector;
    }
}

// Whether the block read a sector before it had acquired a write.
static bool is_older(const BlockCache *cache, uint64_t sector, AccessEpoch write) {
    const VectorClock *when_cached = flags_find(&cache->sectors, sector);
    return when_cached && !happens_before_is_in_clock(when_cached, write);
}

static bool is_line_older(const BlockCache *cache, uint64_t sector, AccessEpoch write) {
    uint64_t first = sector - sector % SECTORS_PER_LINE;
    for (uint64_t i = first; i < first + SECTORS_PER_LINE; i++)
        if (is_older(cache, i, write))
            return true;
    return false;
}

void stale_reads_check(const BlockCache *cache, const SimAccess *access, int lane,
                       AccessEpoch write, Findings *findings) {
    const SimOp *op = access->op;
    if (!uses_cache(op) || happens_before_is_in_clock(cache->fenced, write))
        return;
    uint64_t sector = sector_of(access, lane);
    if (happens_before_is_in_clock(cache->by_atomics, write) && !is_older(cache, sector, write))
        return;

    bool has_old_line = is_line_older(cache, sector, write);
    const SimBlock *block = access->warp->block;
    const SimKernel *linked = block->launch->linked;
    int thread = access->warp->index * WARP_SIZE + lane;
    Finding finding = {
        .kind = FINDING_GLOBAL_RACE,
        .cause = has_old_line ? CAUSE_STALE_LINE : CAUSE_UNFENCED_FLAG,
        .location = finding_location_at(linked, op, block->number, thread),
        .other = finding_location_at(linked, &linked->ops.items[write.pc], write.block - 1,
                                     write.thread),
        .element = element_at(sim_access_region(access, lane), access->offsets[lane], op->width),
        .flag_line = (uint64_t)cache->flag_line,
        .count = 1,
        .is_warning = !has_old_line,
    };
    findings_add(findings, &finding);
}
