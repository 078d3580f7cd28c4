#include "analysis/counts/request.h"

WarpRequest request_of(const SimAccess *access, PtxSpace space) {
    WarpRequest request = {.lanes = sim_access_lanes_in(access, space),
                           .width = access->op->width,
                           .is_load = access->op->access == SIM_LOAD};
    FOR_LANES (lane, request.lanes) {
        const SimRegion *region = sim_access_region(access, lane);
        request.addresses[lane] =
            (space == PTX_SPACE_SHARED ? region->offset : region->address) + access->offsets[lane];
    }
    return request;
}

// Counts the distinct aligned pieces of `size` bytes, a power of two, that the lanes' addresses
// fall in.
static int count_pieces(const WarpRequest *request, uint32_t size) {
    uint64_t table[64];
    uint64_t used = 0;
    FOR_LANES (lane, request->lanes) {
        uint64_t piece = request->addresses[lane] & ~(uint64_t)(size - 1);
        uint64_t slot = piece * 0x9E3779B97F4A7C15U >> 58;
        while (used >> slot & 1 && table[slot] != piece)
            slot = (slot + 1) % 64;
        table[slot] = piece;
        used |= (uint64_t)1 << slot;
    }
    return __builtin_popcountll(used);
}

RequestCost request_sectors(const WarpRequest *request) {
    int bytes = count_pieces(request, request->width) * (int)request->width;
    return (RequestCost){.pieces = count_pieces(request, SECTOR_BYTES),
                         .ideal = DIVIDE_UP(bytes, SECTOR_BYTES),
                         .bytes = bytes};
}

static bool pairs_agree(const WarpRequest *request, int distance) {
    FOR_LANES (lane, request->lanes)
        if (request->lanes >> (lane ^ distance) & 1 &&
            request->addresses[lane] != request->addresses[lane ^ distance])
            return false;
    return true;
}

// Returns how many lanes shared memory serves together. A wavefront carries 128 bytes, so wide
// accesses go by half or quarter warps. A load serves twice as many if every lane has the same
// address as lane ^ 1, or every lane the same as lane ^ 2.
static int lanes_at_once(const WarpRequest *request) {
    int lanes = BANK_COUNT * BANK_BYTES / MAX((int)request->width, BANK_BYTES);
    bool doubles = lanes < WARP_SIZE && request->is_load &&
                   (pairs_agree(request, 1) || pairs_agree(request, 2));
    return doubles ? 2 * lanes : lanes;
}

RequestCost request_wavefronts(const WarpRequest *request, int *passes) {
    RequestCost cost = {0};
    int together = lanes_at_once(request);
    for (int first = 0; first < WARP_SIZE; first += together) {
        // A wide access's other words lie in the banks after its first word, so checking the first
        // word is enough.
        uint32_t rows[BANK_COUNT][WARP_SIZE];
        int depths[BANK_COUNT] = {0};
        int deepest = 0;
        FOR_LANES (lane, request->lanes & ~0U >> (WARP_SIZE - together) << first) {
            uint32_t word = (uint32_t)(request->addresses[lane] / BANK_BYTES);
            int bank = (int)(word % BANK_COUNT);
            int turn = 0;
            while (turn < depths[bank] && rows[bank][turn] != word)
                turn++;
            rows[bank][turn] = word;
            depths[bank] = MAX(depths[bank], turn + 1);
            deepest = MAX(deepest, turn + 1);
            if (passes)
                passes[lane] = cost.pieces + turn;
        }
        cost.pieces += deepest;
        cost.ideal += deepest > 0;
    }
    return cost;
}

enum { NEAR_ELEMENTS = 512 };

// Counts the sectors of a pattern whose elements are near each other, from a bit for each element.
static RequestCost near_sectors(const SimAccess *access, uint32_t phase) {
    const SimPattern *pattern = access->pattern;
    int shift = __builtin_ctz(access->op->width);
    int each = SECTOR_BYTES >> shift;
    uint64_t words[NEAR_ELEMENTS / 64] = {0};
    uint64_t firsts = UINT64_MAX / ((UINT64_MAX >> (64 - each)));
    for (int lane = 0; lane < WARP_SIZE; lane++) { // an inactive lane repeats the lowest one
        uint32_t element = (phase + pattern->distances[lane]) >> shift;
        words[element / 64] |= (uint64_t)1 << element % 64;
    }
    RequestCost cost = {0};
    for (uint32_t i = 0; 64 * i << shift < phase + pattern->span; i++) {
        uint64_t word = words[i];
        cost.bytes += __builtin_popcountll(word) << shift;
        for (int by = 1; by < each; by *= 2)
            word |= word >> by;
        cost.pieces += __builtin_popcountll(word & firsts);
    }
    cost.ideal = DIVIDE_UP(cost.bytes, SECTOR_BYTES);
    return cost;
}

RequestCost request_cost(const SimAccess *access, PtxSpace space) {
    const SimPattern *pattern = access->pattern;
    uint32_t width = access->op->width;
    if (pattern && space == PTX_SPACE_SHARED && width <= BANK_BYTES &&
        pattern->span <= (BANK_COUNT - 1) * BANK_BYTES + width)
        return (RequestCost){.pieces = 1, .ideal = 1};
    if (pattern && space == PTX_SPACE_GLOBAL &&
        pattern->span + SECTOR_BYTES <= NEAR_ELEMENTS * width) {
        uint64_t lowest = access->region->address + access->offsets[pattern->lowest];
        if (lowest % width == 0)
            return near_sectors(access, (uint32_t)(lowest % SECTOR_BYTES));
    }
    WarpRequest request = request_of(access, space);
    return space == PTX_SPACE_SHARED ? request_wavefronts(&request, NULL)
                                     : request_sectors(&request);
}

RequestCost request_merged_cost(const SimAccess *access) {
    if (!access->op->merged_width)
        return access->op->is_merged_away ? (RequestCost){0}
                                          : request_cost(access, PTX_SPACE_SHARED);
    WarpRequest request = request_of(access, PTX_SPACE_SHARED);
    request.width = access->op->merged_width;
    FOR_LANES (lane, request.lanes)
        request.addresses[lane] -= request.addresses[lane] % request.width;
    return request_wavefronts(&request, NULL);
}
