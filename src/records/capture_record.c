#include "records/capture_record.h"

// The simulator reads whole words, so each run of bytes starts aligned.
enum { ALIGNMENT = 16 };

static void put_aligned(Packet *packet, const void *bytes, size_t size) {
    packet_put(packet, (uint8_t[ALIGNMENT]){0}, ROUND_UP(packet->size, ALIGNMENT) - packet->size);
    packet_put(packet, bytes, size);
}

static void *take_aligned(Packet *packet, size_t size, bool *is_whole) {
    packet_skip(packet, ROUND_UP(packet->taken, ALIGNMENT) - packet->taken);
    void *bytes = packet_skip(packet, size);
    *is_whole &= bytes != NULL;
    return bytes;
}

Packet capture_record_pack(const CaptureRecord *capture) {
    Packet packet = {RECORD_CAPTURE};
    PACKET_PUT(&packet, *capture);
    packet_put_string(&packet, capture->symbol);
    put_aligned(&packet, capture->params, capture->param_bytes);
    for (int form = 0; form < FORM_COUNT; form++)
        put_aligned(&packet, capture->addresses[form],
                    (size_t)capture->variable_counts[form] * sizeof(uint64_t));
    for (int i = 0; i < capture->regions.count; i++) {
        const CapturedRegion *captured = &capture->regions.items[i];
        PACKET_PUT(&packet, *captured);
        packet_put_string(&packet, captured->region.name);
        put_aligned(&packet, captured->region.bytes, captured->region.size);
        if (captured->after)
            put_aligned(&packet, captured->after, captured->region.size);
    }
    return packet;
}

bool capture_record_unpack(CaptureRecord *capture, Packet *packet, Arena *arena) {
    PACKET_TAKE(packet, *capture);
    int count = capture->regions.count;
    memset(&capture->regions, 0, sizeof capture->regions);
    bool is_whole = (capture->symbol = packet_take_string(packet, arena));
    capture->params = take_aligned(packet, capture->param_bytes, &is_whole);
    for (int form = 0; form < FORM_COUNT; form++)
        capture->addresses[form] = take_aligned(
            packet, (size_t)capture->variable_counts[form] * sizeof(uint64_t), &is_whole);
    for (int i = 0; is_whole && i < count; i++) {
        CapturedRegion *captured = ARRAY_PUSH(&capture->regions);
        PACKET_TAKE(packet, *captured);
        is_whole = (captured->region.name = packet_take_string(packet, arena));
        captured->region.bytes = take_aligned(packet, captured->region.size, &is_whole);
        if (captured->after)
            captured->after = take_aligned(packet, captured->region.size, &is_whole);
    }
    return is_whole;
}
