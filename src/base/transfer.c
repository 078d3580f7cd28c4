#include "base/transfer.h"

void transfer_value(Transfer *transfer, void *value, size_t size) {
    Packet *packet = transfer->packet;
    transfer->is_cut_short |= transfer->is_taking && size > packet->size - packet->taken;
    if (transfer->is_taking)
        packet_take(packet, value, size);
    else
        packet_put(packet, value, size);
}

void *transfer_bytes(Transfer *transfer, const void *bytes, size_t size) {
    Packet *packet = transfer->packet;
    uint8_t is_there = bytes != NULL;
    TRANSFER(transfer, is_there);
    size_t at = transfer->is_taking ? packet->taken : packet->size;
    transfer_value(transfer, (uint8_t[TRANSFER_ALIGNMENT]){0},
                   is_there ? ROUND_UP(at, TRANSFER_ALIGNMENT) - at : 0);
    if (is_there && !transfer->is_taking)
        packet_put(packet, bytes, size);
    if (!transfer->is_taking)
        return (void *)bytes;
    void *taken = is_there ? packet_skip(packet, size) : NULL;
    transfer->is_cut_short |= is_there && !taken;
    return taken;
}

const char *transfer_string(Transfer *transfer, const char *text) {
    uint32_t length = text && !transfer->is_taking ? (uint32_t)strlen(text) : 0;
    TRANSFER(transfer, length);
    text = transfer_bytes(transfer, text, (size_t)length + 1);
    transfer->is_cut_short |= text && text[length];
    return transfer->is_cut_short ? NULL : text;
}

int transfer_count(Transfer *transfer, int count) {
    TRANSFER(transfer, count);
    return count;
}
