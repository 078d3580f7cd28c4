// Each function here both packs and unpacks: a transfer that `is_taking` reads from its packet, and
// any other writes to it. A plain value is packed as its bytes. A pointer is packed as a byte that
// says whether it is NULL, then padding, and then the bytes that it points to. Thanks to the
// padding, those can be used where they lie in the packet, with no copy. A string has its length
// before all that.
#include "base/transfer.h"

void transfer_value(Transfer *transfer, void *value, size_t size) {
    Packet *packet = transfer->packet;
    if (!transfer->is_taking) {
        packet_put(packet, value, size);
        return;
    }
    if (size > packet->size - packet->taken)
        transfer->is_cut_short = true;
    packet_take(packet, value, size);
}

// Adds or skips zeros, up to the next multiple of TRANSFER_ALIGNMENT.
static void transfer_padding(Transfer *transfer) {
    size_t at = transfer->is_taking ? transfer->packet->taken : transfer->packet->size;
    uint8_t padding[TRANSFER_ALIGNMENT] = {0};
    transfer_value(transfer, padding, ROUND_UP(at, TRANSFER_ALIGNMENT) - at);
}

void *transfer_bytes(Transfer *transfer, const void *bytes, size_t size) {
    uint8_t is_there = bytes != NULL;
    TRANSFER(transfer, is_there);
    if (!is_there)
        return NULL;

    transfer_padding(transfer);
    if (!transfer->is_taking) {
        packet_put(transfer->packet, bytes, size);
        return (void *)bytes;
    }
    void *taken = packet_skip(transfer->packet, size);
    if (!taken)
        transfer->is_cut_short = true;
    return taken;
}

const char *transfer_string(Transfer *transfer, const char *text) {
    uint32_t length = text && !transfer->is_taking ? (uint32_t)strlen(text) : 0;
    TRANSFER(transfer, length);
    text = transfer_bytes(transfer, text, (size_t)length + 1);

    bool is_unterminated = text && text[length] != '\0';
    if (is_unterminated)
        transfer->is_cut_short = true;
    return transfer->is_cut_short ? NULL : text;
}

int transfer_count(Transfer *transfer, int count) {
    TRANSFER(transfer, count);
    return count;
}
