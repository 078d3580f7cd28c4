// What a whole run did, apart from the launch that was captured: the work of its host and its
// streams, its findings, and the lines of the host's code that those name.
#pragma once

#include "runtime/records/records.h"

// It is empty when zeroed. Its strings point into its packet, and its owner frees it.
typedef struct {
    ARRAY(Activity) activities;
    bool is_cut;                   // the run had more activities than these
    ARRAY(FindingLocation) places; // the line of each known site of the host's code
    Findings findings;
    Packet packet;
} History;

// Packs a history's lists into a new packet, which the caller frees. It ignores `history->packet`.
Packet history_pack(History *history);

// Unpacks the bytes of such a packet. The history keeps a copy of them.
History history_unpack(const void *bytes, size_t size);
void history_free(History *history);

// Returns the place of the site that has this identifier. Its line is 0 if the site is not known.
FindingLocation history_place(const History *history, uint64_t site);
