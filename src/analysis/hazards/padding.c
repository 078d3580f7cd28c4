// A bulk copy must start and end at aligned addresses, so it often takes in a little of the
// neighbouring tiles. Another block may be writing those, which does no harm if nobody looks at the
// copy. So each granule of shared memory remembers the read that filled it. A race of that read is
// reported when a thread first uses the granule, and if none does, the read leaves the shadow.
#include "analysis/hazards/padding.h"

#include <stdlib.h>

enum { BULK_STEP_BYTES = 16 }; // A bulk copy loads this much, and then stores it.

// A copy's read of one granule of global memory, whose value nobody has used yet.
typedef struct {
    AccessEpoch *readers; // in that granule's shadow; NULL if there is no such read
    AccessEpoch epoch;
    int race; // its place in the list of held races, counted from 1; 0 for none
} UnusedRead;

// What one lane has loaded, and is about to store.
typedef struct {
    UnusedRead reads[BULK_STEP_BYTES];
    size_t count;
} LoadedStep;

struct Padding {
    int granule_shift;
    bool has_reads; // in this block
    Findings held;
    LoadedStep loaded[WARP_SIZE];
    size_t granule_count;
    UnusedRead granules[];
};

Padding *padding_open(size_t granules, int granule_shift) {
    Padding *padding = memory_alloc(1, sizeof *padding + granules * sizeof(UnusedRead));
    padding->granule_shift = granule_shift;
    padding->granule_count = granules;
    return padding;
}

void padding_close(Padding *padding) {
    if (padding)
        free(padding->held.items);
    free(padding);
}

void padding_note_load(Padding *padding, AccessEpoch now, AccessEpoch *readers,
                       const Finding *race) {
    LoadedStep *step = &padding->loaded[now.thread % WARP_SIZE];
    if (step->count == BULK_STEP_BYTES) // Stores that were out of bounds have left these.
        step->count = 0;
    if (race)
        *ARRAY_PUSH(&padding->held) = *race;

    step->reads[step->count++] = (UnusedRead){
        .readers = readers,
        .epoch = now,
        .race = race ? padding->held.count : 0,
    };
    padding->has_reads = true;
}

static void forget_read(UnusedRead *read) {
    for (int i = 0; read->readers && i < SHADOW_READERS; i++)
        if (memcmp(&read->readers[i], &read->epoch, sizeof read->epoch) == 0)
            read->readers[i] = (AccessEpoch){0};
    *read = (UnusedRead){0};
}

static void use_read(const Padding *padding, UnusedRead *read, Findings *findings) {
    if (read->race)
        findings_add(findings, &padding->held.items[read->race - 1]);
    *read = (UnusedRead){0};
}

void padding_note_access(Padding *padding, const SimAccess *access, Findings *findings) {
    if (!padding->has_reads)
        return;

    const SimOp *op = access->op;
    size_t count = MAX(op->width >> padding->granule_shift, 1);
    FOR_LANES (lane, sim_access_lanes_in(access, PTX_SPACE_SHARED)) {
        size_t offset = (size_t)sim_access_region(access, lane)->offset + access->offsets[lane];
        UnusedRead *reads = &padding->granules[offset >> padding->granule_shift];
        for (size_t i = 0; i < count; i++)
            if (op->access == SIM_STORE)
                forget_read(&reads[i]);
            else
                use_read(padding, &reads[i], findings);

        // A lane that has loaded a step stores it next.
        LoadedStep *step = &padding->loaded[lane];
        memcpy(reads, step->reads, MIN(step->count, count) * sizeof *reads);
        step->count = 0;
    }
}

void padding_end_block(Padding *padding) {
    for (size_t i = 0; padding->has_reads && i < padding->granule_count; i++)
        forget_read(&padding->granules[i]);
    padding->has_reads = false;
    padding->held.count = 0;
}
