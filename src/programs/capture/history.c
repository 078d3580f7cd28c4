// A *history* is what a whole run did: its launches, copies and waits, which are its *activities*,
// and its findings. One function, transfer_history, both packs and unpacks a history, so the two
// cannot disagree. An unpacked history keeps its packet, which lets it be stored or copied without
// packing it again.
#include "programs/capture/history.h"

#include <stdlib.h>

static void transfer_history(Transfer *transfer, History *history) {
    TRANSFER_EACH (transfer, history->activities, i)
        TRANSFER(transfer, history->activities.items[i]);
    TRANSFER(transfer, history->is_cut);
    TRANSFER_EACH (transfer, history->places, i)
        records_transfer_location(transfer, &history->places.items[i]);
    records_transfer_findings(transfer, &history->findings);
}

Packet history_pack(History *history) {
    Packet packet = {0};
    transfer_history(&(Transfer){.packet = &packet}, history);
    return packet;
}

History history_unpack(const void *bytes, size_t size) {
    History history = {0};
    packet_put(&history.packet, bytes, size);
    transfer_history(&(Transfer){.packet = &history.packet, .is_taking = true}, &history);
    return history;
}

void history_free(History *history) {
    free(history->activities.items);
    free(history->places.items);
    free(history->findings.items);
    free(history->packet.bytes);
}

// Returns the file and line of a *site*, the identifier of a place in the host's code. The line is
// 0 if the site is not known.
FindingLocation history_place(const History *history, uint64_t site) {
    for (int i = 0; i < history->places.count; i++)
        if (history->places.items[i].site == site)
            return history->places.items[i];
    return (FindingLocation){.site = site};
}
