// A *request* is one warp's access. Its cost is in *pieces*: sectors of global memory, or
// *wavefronts*, which are passes over the banks of shared memory. An access may have a known
// *pattern*, with each lane's distance from the lowest address and the `span` of them all.
//
// The costs are worked out from the lanes' addresses, by the rules that Nsight Compute's counters
// follow. request_sectors and request_wavefronts do that for any addresses. request_cost first
// tries two shortcuts, for a pattern whose addresses lie close together.
#include "analysis/counts/request.h"

#include "base/bits.h"

#define FIBONACCI_MULTIPLIER 0x9E3779B97F4A7C15U // 2 to the power of 64, over the golden ratio

enum {
    HASH_BITS = 6,
    HASH_SLOTS = 1 << HASH_BITS, // twice the lanes, so that searches are short
    MOST_NEAR_ELEMENTS = 512,
    WAVEFRONT_BYTES = BANK_COUNT * BANK_BYTES,
};

// The different words that each bank is asked for, in the order in which it serves them.
typedef struct {
    uint32_t words[BANK_COUNT][WARP_SIZE];
    int lengths[BANK_COUNT];
} BankQueues;

WarpRequest request_of(const SimAccess *access, PtxSpace space) {
    WarpRequest request = {
        .lanes = sim_access_lanes_in(access, space),
        .width = access->op->width,
        .is_load = access->op->access == SIM_LOAD,
    };
    FOR_LANES (lane, request.lanes) {
        const SimRegion *region = sim_access_region(access, lane);
        uint64_t start = space == PTX_SPACE_SHARED ? region->offset : region->address;
        request.addresses[lane] = start + access->offsets[lane];
    }
    return request;
}

// Counts the distinct aligned pieces of `size` bytes, a power of two, that the lanes' addresses
// fall in. It puts them in a small hash table, and counts the slots that are used.
static int count_pieces(const WarpRequest *request, uint32_t size) {
    uint64_t table[HASH_SLOTS];
    uint64_t used = 0; // a bit for each slot
    FOR_LANES (lane, request->lanes) {
        uint64_t piece = request->addresses[lane] & ~(uint64_t)(size - 1);
        uint64_t slot = (piece * FIBONACCI_MULTIPLIER) >> (WORD_BITS - HASH_BITS);
        while (((used >> slot) & 1) && table[slot] != piece)
            slot = (slot + 1) % HASH_SLOTS;
        table[slot] = piece;
        used |= (uint64_t)1 << slot;
    }
    return __builtin_popcountll(used);
}

RequestCost request_sectors(const WarpRequest *request) {
    int bytes = count_pieces(request, request->width) * (int)request->width;
    return (RequestCost){
        .pieces = count_pieces(request, SECTOR_BYTES),
        .ideal = DIVIDE_UP(bytes, SECTOR_BYTES),
        .bytes = bytes,
    };
}

// Says whether each lane has the same address as lane ^ `distance`, wherever both take part.
static bool pairs_agree(const WarpRequest *request, int distance) {
    FOR_LANES (lane, request->lanes) {
        int partner = lane ^ distance;
        bool has_partner = (request->lanes >> partner) & 1;
        if (has_partner && request->addresses[lane] != request->addresses[partner])
            return false;
    }
    return true;
}

// Returns how many lanes shared memory serves together. A wavefront carries 128 bytes, so wide
// accesses go by half or quarter warps. A load serves twice as many if every lane has the same
// address as lane ^ 1, or every lane the same as lane ^ 2.
static int lanes_at_once(const WarpRequest *request) {
    int lanes = WAVEFRONT_BYTES / MAX((int)request->width, BANK_BYTES);
    bool doubles = lanes < WARP_SIZE && request->is_load &&
                   (pairs_agree(request, 1) || pairs_agree(request, 2));
    return doubles ? 2 * lanes : lanes;
}

// Adds a word to its bank's queue, unless another lane has asked for it too. Returns its position.
static int enqueue(BankQueues *queues, uint32_t word) {
    int bank = (int)(word % BANK_COUNT);
    int position = 0;
    while (position < queues->lengths[bank] && queues->words[bank][position] != word)
        position++;
    queues->words[bank][position] = word;
    queues->lengths[bank] = MAX(queues->lengths[bank], position + 1);
    return position;
}

// Returns the wavefronts that some lanes need, which is the length of the longest queue at a bank.
// If `passes` is not NULL, it gets the wavefront of each lane, counted from `first_pass`.
static int serve_lanes(const WarpRequest *request, SimLanes lanes, int first_pass, int *passes) {
    BankQueues queues;
    memset(queues.lengths, 0, sizeof queues.lengths);
    int longest = 0;
    FOR_LANES (lane, lanes) {
        // A wide access's other words lie in the banks after its first word, so checking the first
        // word is enough.
        int position = enqueue(&queues, (uint32_t)(request->addresses[lane] / BANK_BYTES));
        longest = MAX(longest, position + 1);
        if (passes)
            passes[lane] = first_pass + position;
    }
    return longest;
}

RequestCost request_wavefronts(const WarpRequest *request, int *passes) {
    int together = lanes_at_once(request);
    RequestCost cost = {0};
    for (int first = 0; first < WARP_SIZE; first += together) {
        SimLanes group = request->lanes & (SimLanes)(bits_low((uint64_t)together) << first);
        if (!group)
            continue;
        cost.pieces += serve_lanes(request, group, cost.pieces, passes);
        cost.ideal++;
    }
    return cost;
}

// Counts the groups of `size` bits, a power of two, that have any bit set.
static int count_groups(uint64_t bits, int size, uint64_t lowest_of_each_group) {
    for (int shift = 1; shift < size; shift *= 2)
        bits |= bits >> shift;
    return __builtin_popcountll(bits & lowest_of_each_group);
}

// Counts the sectors of a pattern whose elements are near each other, from a bit for each element.
// `phase` is the offset of its lowest address within a sector.
static RequestCost near_sectors(const SimAccess *access, uint32_t phase) {
    const SimPattern *pattern = access->pattern;
    int log_width = __builtin_ctz(access->op->width);
    uint64_t bitmap[MOST_NEAR_ELEMENTS / WORD_BITS] = {0};
    for (int lane = 0; lane < WARP_SIZE; lane++) { // an inactive lane repeats the lowest one
        uint32_t element = (phase + pattern->distances[lane]) >> log_width;
        bitmap[element / WORD_BITS] |= (uint64_t)1 << (element % WORD_BITS);
    }

    int sector_elements = SECTOR_BYTES >> log_width;
    uint64_t sector_starts = UINT64_MAX / bits_low((uint64_t)sector_elements); // as 0x0101...01
    uint32_t bytes_a_word = (uint32_t)WORD_BITS << log_width;
    RequestCost cost = {0};
    for (uint32_t i = 0; i * bytes_a_word < phase + pattern->span; i++) {
        cost.bytes += __builtin_popcountll(bitmap[i]) << log_width;
        cost.pieces += count_groups(bitmap[i], sector_elements, sector_starts);
    }
    cost.ideal = DIVIDE_UP(cost.bytes, SECTOR_BYTES);
    return cost;
}

static RequestCost global_cost(const SimAccess *access) {
    const SimPattern *pattern = access->pattern;
    uint32_t width = access->op->width;
    if (pattern && pattern->span + SECTOR_BYTES <= MOST_NEAR_ELEMENTS * width) {
        uint64_t lowest = access->region->address + access->offsets[pattern->lowest];
        if (lowest % width == 0)
            return near_sectors(access, (uint32_t)(lowest % SECTOR_BYTES));
    }

    WarpRequest request = request_of(access, PTX_SPACE_GLOBAL);
    return request_sectors(&request);
}

static RequestCost shared_cost(const SimAccess *access) {
    // Narrow accesses that lie within one row of the banks cannot conflict.
    const SimPattern *pattern = access->pattern;
    uint32_t width = access->op->width;
    if (pattern && width <= BANK_BYTES && pattern->span <= WAVEFRONT_BYTES - BANK_BYTES + width)
        return (RequestCost){.pieces = 1, .ideal = 1};

    WarpRequest request = request_of(access, PTX_SPACE_SHARED);
    return request_wavefronts(&request, NULL);
}

RequestCost request_cost(const SimAccess *access, PtxSpace space) {
    return space == PTX_SPACE_SHARED ? shared_cost(access) : global_cost(access);
}

// ptxas merges neighbouring accesses to shared memory. The first access of a merged group has the
// width of the whole group, and the others cost nothing.
RequestCost request_merged_cost(const SimAccess *access) {
    if (!access->op->merged_width)
        return access->op->is_merged_away ? (RequestCost){0} : shared_cost(access);

    WarpRequest request = request_of(access, PTX_SPACE_SHARED);
    request.width = access->op->merged_width;
    FOR_LANES (lane, request.lanes)
        request.addresses[lane] -= request.addresses[lane] % request.width;
    return request_wavefronts(&request, NULL);
}
