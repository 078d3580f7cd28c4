// Keeps the *padding* of bulk copies out of the race search: the bytes of global memory that a copy
// brings into shared memory, but that no thread then reads. Whoever opens a Padding closes it.
#pragma once

#include "analysis/hazards/finding.h"
#include "analysis/hazards/shadow.h"

typedef struct Padding Padding;

// Makes the notes for one core. `granules` is the size of shared memory.
Padding *padding_open(size_t granules, int granule_shift);
void padding_close(Padding *padding); // It may be NULL.

// Notes that a bulk copy has loaded its next granule. That read is `now`, and has been recorded in
// `readers`. `race` is NULL, or else is held back until the granule proves to be no padding.
void padding_note_load(Padding *padding, AccessEpoch now, AccessEpoch *readers,
                       const Finding *race);

// Follows the lanes of any access that go to shared memory. If they read what a bulk copy brought,
// this adds the races that were held back to `findings`.
void padding_note_access(Padding *padding, const SimAccess *access, Findings *findings);

// Forgets the reads of all that the block has left unused.
void padding_end_block(Padding *padding);
