// What a whole run did, apart from the launch that was captured: its host's and streams' work, its
// findings, and the lines of the host's code that those name.
#pragma once

#include "runtime/records/records.h"

// It is empty when zeroed. Its strings point into its packet, and its owner frees it.
typedef struct {
    ARRAY(Activity) activities;
    bool is_cut;                   // the run had more activities
    ARRAY(FindingLocation) places; // each has its site
    Findings findings;
    Packet packet;
} History;

// The history's own packet is not used.
Packet history_pack(History *history);

// Unpacks a copy of a packet's bytes.
History history_unpack(const void *bytes, size_t size);
void history_free(History *history);

// Line 0 if the site is not known.
FindingLocation history_place(const History *history, uint64_t site);
