// A load looks in its SM's L1, and then in the L2. Stores and atomics go straight to the L2, and
// reach DRAM only when their line is evicted. DRAM takes whole sectors, so if part of a sector was
// neither written nor fetched, it must then be read first.
//
// A cache line has four sectors of eight words each, and `sectors` and `words` are sets of bits.
// DRAM is read in aligned *bursts* of two sectors.
#include "analysis/timing/gpu_caches.h"

#include <stdlib.h>

enum {
    ALL_SECTORS = (1 << LINE_SECTORS) - 1,
    FIRST_SECTORS_OF_BURSTS = 0x5, // sectors 0 and 2
};

// Reading the rest of an evicted line's sectors is counted as this much of another visit to DRAM.
#define COMPLETING_LINES 0.5

GpuCaches gpu_caches_open(int sms, int l1_lines, int l2_lines) {
    GpuCaches caches = {
        .sms = sms,
        .l1s = memory_alloc((size_t)sms, sizeof(LineCache)),
        .l2 = line_cache_open(l2_lines, L2_WAYS),
    };
    for (int sm = 0; sm < sms; sm++)
        caches.l1s[sm] = line_cache_open(l1_lines, L1_WAYS);
    return caches;
}

void gpu_caches_close(GpuCaches *caches) {
    for (int sm = 0; sm < caches->sms; sm++)
        free(caches->l1s[sm].lines);
    free(caches->l1s);
    free(caches->l2.lines);
}

static int count_sectors(unsigned sectors) {
    return __builtin_popcount(sectors);
}

// Returns a bit for each sector of a line that has all of its words among `words`.
static unsigned whole_sectors(uint32_t words) {
    return ALL_SECTORS & ~line_sectors(~words);
}

// Returns all the sectors of the bursts that have any of `sectors`.
static unsigned whole_bursts(unsigned sectors) {
    unsigned firsts = (sectors | (sectors >> 1)) & FIRST_SECTORS_OF_BURSTS;
    return firsts | (firsts << 1);
}

// Counts DRAM's work for a line with written words that the L2 has evicted.
static void write_back(CacheCounts *counts, const CacheLine *evicted) {
    counts->dram_lines++;
    unsigned incomplete =
        line_sectors(evicted->written) & ~whole_sectors(evicted->written) & ~evicted->sectors;
    if (incomplete) {
        counts->dram_sectors += count_sectors(incomplete);
        counts->dram_lines += COMPLETING_LINES;
    }
}

// Has DRAM send those of a line's `sectors` that the L2 lacks. Returns all the sectors that it
// sends.
static unsigned fetch_from_dram(CacheCounts *counts, CacheLine *place, unsigned sectors) {
    unsigned missing = sectors & ~place->sectors & ~whole_sectors(place->written);
    unsigned sent = whole_bursts(missing) & ~place->sectors;
    if (!sent)
        return 0;

    counts->dram_sectors += count_sectors(sent);
    if (!place->sectors)
        counts->dram_lines++;
    place->sectors |= sent;
    return sent;
}

// Passes an access to some words of a line through the L2. Returns the sectors that DRAM sends for
// it.
static unsigned serve_in_l2(GpuCaches *caches, uint32_t line, uint32_t words, SimAccessKind kind) {
    CacheCounts *counts = &caches->counts;
    CacheLine evicted;
    CacheLine *place = line_cache_use(&caches->l2, line, &evicted);
    if (evicted.written)
        write_back(counts, &evicted);

    unsigned sectors = line_sectors(words);
    unsigned from_dram = kind == SIM_STORE ? 0 : fetch_from_dram(counts, place, sectors);
    if (kind != SIM_LOAD) {
        counts->written_sectors += count_sectors(sectors & ~line_sectors(place->written));
        place->written |= words;
    }
    return from_dram;
}

// Passes an access through the caches. Returns the sectors that went to the L2, and that DRAM sent.
CacheMisses gpu_caches_serve(GpuCaches *caches, const CacheRequest *request) {
    unsigned sectors = line_sectors(request->words);
    CacheMisses misses = {.asked_of_l2 = sectors};
    if (!request->bypasses_l1)
        misses.asked_of_l2 = line_cache_fetch(&caches->l1s[request->sm], request->line, sectors);
    if (misses.asked_of_l2) {
        uint32_t words = request->words & line_words(misses.asked_of_l2);
        misses.from_dram = serve_in_l2(caches, request->line, words, request->kind);
    }

    if (request->kind == SIM_LOAD) {
        CacheCounts *counts = &caches->counts;
        counts->l1_sectors += count_sectors(sectors);
        counts->l1_lines++;
        counts->l2_sectors += count_sectors(misses.asked_of_l2);
        if (misses.asked_of_l2)
            counts->l2_lines++;
    }
    return misses;
}

double gpu_caches_dirty_sectors(const GpuCaches *caches) {
    double sectors = 0;
    for (int i = 0; i < caches->l2.sets * caches->l2.ways; i++)
        sectors += count_sectors(line_sectors(caches->l2.lines[i].written));
    return sectors;
}
