#include "analysis/timing/hierarchy.h"

#include "analysis/timing/line_cache.h"

#include <math.h>
#include <stdlib.h>

// Waves are replayed until they have made this many accesses, and the rest are taken to be like the
// later of those. A wave is cut short only at the second figure.
enum { REPLAY_BUDGET = 4000000, LONGEST_REPLAY = 60000000 };
// A long replay follows only one line in up to MOST_THINNING, through caches that are that much
// smaller.
enum { MOST_THINNING = 16, FOLLOWED_ACCESSES = 150000, FEWEST_FOLLOWED_LINES = 1024 };
enum { L1_WAYS = 16, L2_WAYS = 16, SLICE_LINES = 4, SLICES = 1021, ACCESSES_A_TURN = 8 };

// Counts of the lines that are followed.
typedef struct {
    double accesses; // of all lines
    double l1_sectors, l2_sectors, l1_lines, l2_lines;
    double dram_sectors, dram_lines, written_sectors;
} Tally;

typedef struct {
    double rounds,
        missing_rounds; // of a block's loads, and of those that its own earlier ones do not serve
    double lines, l2_lines, dram_lines;
} AccessTally;

typedef struct {
    const LaunchLog *log;
    Residency residency;
    int sms;
    LineAccesses *onward; // by log: the accesses that the block's own earlier ones do not serve
    double onward_count;  // in the whole launch
    bool *bypasses_l1;    // by access
    uint32_t thinning;
    LineCache *l1, l2;
    Tally tally;
    AccessTally *by_access;
    double slice_turns[SLICES];
    MemoryTraffic traffic;

    const BlockLog *followed; // may be NULL
    int warp, requests;
    LineFates fates;
} Replay;

// A block that is running.
typedef struct {
    const LineAccess *next, *end;
    Dim3 shift;      // from its stand-in, in blocks
    int64_t further; // the same as a difference of numbers
    int sm;
    bool is_followed;
} Resident;

static bool bypasses_l1(const SimOp *op) {
    return op->access != SIM_LOAD || op->source->order ||
           op->source->modifiers & PTX_MOD(VOLATILE) || strstr(op->source->mnemonic, ".cg") ||
           strstr(op->source->mnemonic, ".cv");
}

static int count_bits(uint32_t bits) {
    return __builtin_popcount(bits);
}

// Returns the sectors that an L1 lacks, and which it now has.
static unsigned fetch_into(LineCache *l1, uint32_t line, unsigned sectors) {
    CacheLine evicted;
    CacheLine *place = line_cache_touch(l1, line, &evicted);
    sectors &= ~place->sectors;
    place->sectors |= sectors;
    return sectors;
}

// Most hits are on lines that the block itself has just loaded. They are found once for each log,
// in the block's share of the L1, which spares the replay most of its work.
static void filter_log(Replay *replay, LineCache *share, int index) {
    const BlockLog *block = &replay->log->blocks.items[index];
    MemoryTraffic *traffic = &replay->traffic;
    uint32_t round = UINT32_MAX;
    uint32_t missing_round = UINT32_MAX;
    line_cache_empty(share);
    for (int i = 0; i < block->lines.count; i++) {
        LineAccess access = block->lines.items[i];
        AccessTally *tally = &replay->by_access[access.access];
        SimAccessKind kind = replay->log->motions[access.access].op->access;
        unsigned sectors = line_sectors(access.words);
        tally->rounds += access.round != round;
        round = access.round;
        if (!replay->bypasses_l1[access.access] &&
            !(sectors = fetch_into(share, access.line, sectors)))
            continue;
        tally->missing_rounds += round != missing_round;
        missing_round = round;
        access.words = kind == SIM_LOAD ? line_words(sectors) : access.words;
        *ARRAY_PUSH(&replay->onward[index]) = access;
        replay->onward_count += block->weight;
        *(kind == SIM_LOAD    ? &traffic->l2_read_sectors
          : kind == SIM_STORE ? &traffic->l2_write_sectors
                              : &traffic->atomic_sectors) += block->weight * count_bits(sectors);
        *(kind == SIM_LOAD ? &traffic->l2_read_lines : &traffic->l2_write_lines) +=
            kind == SIM_ATOMIC ? 0 : block->weight;
    }
}

static double buffer_lines(const LaunchLog *log) {
    double lines = 0;
    for (int i = 0; i < log->context.buffer_count; i++)
        lines += ceil((double)log->context.buffers[i]->size / LINE_BYTES);
    return lines;
}

static void open_replay(Replay *replay) {
    const LaunchLog *log = replay->log;
    int l1_lines = replay->residency.l1_bytes / LINE_BYTES;
    replay->sms = log->context.card->gpu.multiprocessors;
    replay->by_access = memory_alloc((size_t)log->access_count, sizeof(AccessTally));
    replay->bypasses_l1 = memory_alloc((size_t)log->access_count, sizeof(bool));
    for (int i = 0; i < log->access_count; i++)
        replay->bypasses_l1[i] = bypasses_l1(log->motions[i].op);
    replay->onward = memory_alloc((size_t)log->blocks.count, sizeof(LineAccesses));
    LineCache share = line_cache_open(l1_lines / replay->residency.blocks, L1_WAYS);
    for (int i = 0; i < log->blocks.count; i++)
        filter_log(replay, &share, i);
    free(share.lines);

    replay->thinning = 1;
    while (!replay->followed && replay->thinning < MOST_THINNING &&
           replay->onward_count > (double)FOLLOWED_ACCESSES * replay->thinning &&
           buffer_lines(log) > (double)FEWEST_FOLLOWED_LINES * replay->thinning)
        replay->thinning *= 2;
    replay->l1 = memory_alloc((size_t)replay->sms, sizeof(LineCache));
    for (int sm = 0; sm < replay->sms; sm++)
        replay->l1[sm] = line_cache_open(l1_lines / (int)replay->thinning, L1_WAYS);
    replay->l2 =
        line_cache_open(log->context.card->l2_bytes / LINE_BYTES / (int)replay->thinning, L2_WAYS);
}

static void close_replay(Replay *replay) {
    for (int i = 0; i < replay->log->blocks.count; i++)
        free(replay->onward[i].items);
    for (int sm = 0; sm < replay->sms; sm++)
        free(replay->l1[sm].lines);
    free(replay->onward);
    free(replay->l1);
    free(replay->l2.lines);
    free(replay->by_access);
    free(replay->bypasses_l1);
}

static unsigned whole_sectors(uint32_t words) {
    return ~line_sectors(~words) % (1U << LINE_SECTORS);
}

// A store waits in the L2 until its line is evicted. If it has left part of a sector unwritten, the
// rest must then be read from DRAM. Returns the sectors that DRAM sends now.
static unsigned pass_l2(Replay *replay, uint32_t line, uint32_t words, SimAccessKind kind) {
    Tally *tally = &replay->tally;
    CacheLine evicted;
    CacheLine *place = line_cache_touch(&replay->l2, line, &evicted);
    unsigned patched =
        line_sectors(evicted.written) & ~whole_sectors(evicted.written) & ~evicted.sectors;
    unsigned missing = kind == SIM_STORE
                           ? 0
                           : line_sectors(words) & ~place->sectors & ~whole_sectors(place->written);
    unsigned bursts = ((missing | missing >> 1) & 5) * 3 & ~place->sectors;
    tally->dram_sectors += count_bits(bursts) + count_bits(patched);
    tally->dram_lines +=
        (bursts && !place->sectors) + (evicted.written != 0) + (patched != 0) / 2.0;
    place->sectors |= bursts;
    if (kind != SIM_LOAD) {
        tally->written_sectors += count_bits(line_sectors(words) & ~line_sectors(place->written));
        place->written |= words;
    }
    return bursts;
}

static void note_fate(Replay *replay, LineAccess access, unsigned asked_of_l2, unsigned from_dram) {
    LineFates *fates = &replay->fates;
    replay->requests +=
        !fates->count || fates->items[fates->count - 1].access.round != access.round;
    if (replay->requests > MOST_FOLLOWED_REQUESTS)
        return;
    LineFate *fate = ARRAY_PUSH(fates);
    *fate = (LineFate){.access = access, .from_dram = (uint8_t)from_dram};
    for (int i = 0; i < LINE_SECTORS; i++)
        fate->levels[i] = !(line_sectors(access.words) >> i & 1) ? LEVEL_NONE
                          : from_dram >> i & 1                   ? LEVEL_DRAM
                          : asked_of_l2 >> i & 1                 ? LEVEL_L2
                                                                 : LEVEL_L1;
}

static void pass_line(Replay *replay, const Resident *block, const LineAccess *access,
                      uint32_t line, uint32_t words) {
    // Fibonacci hashing spreads the lines that are followed evenly.
    if (!words || (uint64_t)(line * 0x9e3779b9U) * replay->thinning >> 32)
        return;
    const LogContext *context = &replay->log->context;
    if ((int)(line >> LINE_BITS) >= context->buffer_count ||
        (uint64_t)line % (1U << LINE_BITS) * LINE_BYTES >=
            context->buffers[line >> LINE_BITS]->size)
        return;
    SimAccessKind kind = replay->log->motions[access->access].op->access;
    unsigned sectors = line_sectors(words);
    unsigned onward = replay->bypasses_l1[access->access]
                          ? sectors
                          : fetch_into(&replay->l1[block->sm], line, sectors);
    unsigned from_dram = onward ? pass_l2(replay, line, words & line_words(onward), kind) : 0;
    if (kind == SIM_LOAD) {
        replay->tally.l1_sectors += count_bits(sectors);
        replay->tally.l2_sectors += count_bits(onward);
        replay->tally.l1_lines++;
        replay->tally.l2_lines += onward != 0;
    }
    AccessTally *own = &replay->by_access[access->access];
    own->lines++;
    own->l2_lines += onward != 0;
    own->dram_lines += from_dram != 0;
    if (block->is_followed && access->warp == replay->warp)
        note_fate(replay, *access, onward, from_dram);
}

// A load keeps its place within a sector, since the block's own hits depend on that.
static void pass_access(Replay *replay, const Resident *block, const LineAccess *access) {
    const AccessMotion *motion = &replay->log->motions[access->access];
    int64_t word = (int64_t)access->line * LINE_WORDS;
    if (motion->is_regular)
        word += motion->strides[0] * block->shift.x + motion->strides[1] * block->shift.y +
                motion->strides[2] * block->shift.z;
    else if (block->further && motion->range)
        word = motion->lowest +
               ((word - motion->lowest + motion->strides[0] * (block->further % motion->range)) %
                    motion->range +
                motion->range) %
                   motion->range;
    if (word < 0)
        return;
    if (motion->op->access == SIM_LOAD || !motion->is_regular)
        word -= word % SECTOR_WORDS;
    uint32_t line = (uint32_t)(word / LINE_WORDS);
    uint64_t words = (uint64_t)access->words << word % LINE_WORDS;
    if (access->turns) {
        const double *rates = replay->log->context.card->rates;
        bool is_float = ptx_type_is_float(motion->op->source->type);
        replay->slice_turns[line / SLICE_LINES % SLICES] +=
            access->turns *
            (is_float ? rates[RATE_ONE_ADDRESS_ATOMICS] / rates[RATE_ONE_ADDRESS_FLOAT_ATOMICS]
                      : 1);
    }
    pass_line(replay, block, access, line, (uint32_t)words);
    pass_line(replay, block, access, line + 1, (uint32_t)(words >> LINE_WORDS));
}

static Resident resident_of(const Replay *replay, int64_t number) {
    const LaunchLog *log = replay->log;
    bool is_followed = replay->followed && replay->followed->number == number;
    int index = launch_log_stand_in(log, number);
    const LineAccesses *lines = is_followed ? &replay->followed->lines : &replay->onward[index];
    int64_t from = is_followed ? number : log->blocks.items[index].number;
    Dim3 at = dim3_at(number, log->context.launch->grid);
    Dim3 other = dim3_at(from, log->context.launch->grid);
    return (Resident){
        .next = lines->items,
        .end = lines->count ? lines->items + lines->count : lines->items,
        .shift = {at.x - other.x, at.y - other.y, at.z - other.z},
        .further = number - from,
        .sm = (int)(number % replay->sms),
        .is_followed = is_followed,
    };
}

// The wave's blocks take turns, and keep in step. Rounds with few accesses are taken several at
// once.
static void run_wave(Replay *replay, int64_t first, int count) {
    Resident *blocks = memory_alloc((size_t)count, sizeof *blocks);
    for (int i = 0; i < count; i++)
        blocks[i] = resident_of(replay, first + i);
    for (uint32_t until = 1; count && replay->tally.accesses < LONGEST_REPLAY &&
                             replay->requests <= MOST_FOLLOWED_REQUESTS &&
                             !sim_is_cancelled(replay->log->context.launch);) {
        int kept = 0;
        uint32_t next = UINT32_MAX;
        for (Resident *block = blocks; block < blocks + count; block++) {
            for (; block->next < block->end && block->next->round < until;
                 block->next++, replay->tally.accesses++)
                pass_access(replay, block, block->next);
            if (block->next < block->end) {
                next = MIN(next,
                           block->next[MIN(block->end - block->next, ACCESSES_A_TURN) - 1].round);
                blocks[kept++] = *block;
            }
        }
        count = kept;
        until = next + 1;
    }
    free(blocks);
}

// Runs waves from `first` on, and returns the tally at about the middle of them.
static Tally run_waves(Replay *replay, int64_t first, int64_t end) {
    int64_t wave = (int64_t)replay->sms * replay->residency.blocks;
    Tally middle = {0};
    for (int64_t at = first; at < end && replay->onward_count > 0; at += wave) {
        if (!replay->followed && at - first >= 2 * wave &&
            replay->tally.accesses + (double)at >= REPLAY_BUDGET)
            break;
        if (at - first == wave || replay->tally.accesses < REPLAY_BUDGET / 2.0)
            middle = replay->tally;
        run_wave(replay, at, (int)MIN(wave, end - at));
    }
    return middle.accesses < replay->tally.accesses ? middle : (Tally){0};
}

static double share(double part, double whole, double otherwise) {
    return whole > 0 ? part / whole : otherwise;
}

static void find_latencies(const Replay *replay, double *latencies) {
    const double *rates = replay->log->context.card->rates;
    for (int i = 0; i < replay->log->access_count; i++) {
        const AccessTally *own = &replay->by_access[i];
        double beyond_l1 =
            share(own->l2_lines, own->lines, 1) * (rates[LATENCY_L2] - rates[LATENCY_L1]) +
            share(own->dram_lines, own->lines, 0) * (rates[LATENCY_DRAM] - rates[LATENCY_L2]);
        latencies[i] = rates[LATENCY_L1] + share(own->missing_rounds, own->rounds, 0) * beyond_l1;
    }
}

MemoryTraffic hierarchy_run(const LaunchLog *log, Residency residency, double *latencies) {
    Replay replay = {.log = log, .residency = residency};
    open_replay(&replay);
    Tally middle = run_waves(&replay, 0, dim3_volume(log->context.launch->grid));
    Tally end = replay.tally;
    double rest =
        end.accesses < REPLAY_BUDGET / 2.0
            ? 0
            : share(MAX(replay.onward_count - end.accesses, 0), end.accesses - middle.accesses, 0);
    double unwritten = 0;
    double turns = 0;
    double thinning = replay.thinning;
    for (int i = 0; i < replay.l2.sets * replay.l2.ways; i++)
        unwritten += count_bits(line_sectors(replay.l2.lines[i].written));
    for (int i = 0; i < SLICES; i++)
        turns = MAX(turns, replay.slice_turns[i]);
#define IN_ALL(count) (end.count + rest * (end.count - middle.count))
    MemoryTraffic traffic = replay.traffic;
    traffic.l2_read_sectors *= share(IN_ALL(l2_sectors), IN_ALL(l1_sectors), 1);
    traffic.l2_read_lines *= share(IN_ALL(l2_lines), IN_ALL(l1_lines), 1);
    traffic.busiest_atomic_steps = turns * share(IN_ALL(accesses), end.accesses, 1);
    traffic.dram_read_bytes = IN_ALL(dram_sectors) * thinning * SECTOR_BYTES;
    traffic.dram_write_bytes = (IN_ALL(written_sectors) - unwritten) * thinning * SECTOR_BYTES;
    traffic.dram_lines = IN_ALL(dram_lines) * thinning;
#undef IN_ALL
    if (rest > 0 &&
        buffer_lines(log) * LINE_BYTES < log->context.card->l2_bytes) { // nothing is evicted
        traffic.dram_read_bytes = MIN(traffic.dram_read_bytes, buffer_lines(log) * LINE_BYTES);
        traffic.dram_lines = MIN(traffic.dram_lines, buffer_lines(log));
        traffic.dram_write_bytes = 0;
    }
    find_latencies(&replay, latencies);
    close_replay(&replay);
    return traffic;
}

// As many of the waves before the block's are replayed as is quick.
LineFates hierarchy_follow(const LaunchLog *log, Residency residency, const BlockLog *block,
                           int warp) {
    Replay replay = {.log = log, .residency = residency, .followed = block, .warp = warp};
    open_replay(&replay);
    int64_t all = dim3_volume(log->context.launch->grid);
    int64_t wave = (int64_t)replay.sms * residency.blocks;
    int64_t own = block->number / wave;
    int64_t earlier =
        (int64_t)(REPLAY_BUDGET / ((replay.onward_count / (double)all + 1) * (double)wave));
    run_waves(&replay, MAX(own - earlier, 0) * wave, MIN((own + 1) * wave, all));
    close_replay(&replay);
    return replay.fates;
}
