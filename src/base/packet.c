#include "base/packet.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/socket.h>

#define MOST_BYTES ((uint64_t)1 << 34)

void packet_put(Packet *packet, const void *bytes, size_t size) {
    if (size > packet->capacity - packet->size) {
        packet->capacity = 2 * packet->size + size + 1024;
        uint8_t *grown = memory_alloc(packet->capacity, 1);
        if (packet->size)
            memcpy(grown, packet->bytes, packet->size);
        free(packet->bytes);
        packet->bytes = grown;
    }
    if (size)
        memcpy(packet->bytes + packet->size, bytes, size);
    packet->size += size;
}

uint8_t *packet_skip(Packet *packet, size_t size) {
    if (!packet->bytes || size > packet->size - packet->taken)
        return NULL;
    packet->taken += size;
    return packet->bytes + packet->taken - size;
}

void packet_take(Packet *packet, void *bytes, size_t size) {
    const uint8_t *from = packet_skip(packet, size);
    if (from)
        memcpy(bytes, from, size);
    else
        memset(bytes, 0, size);
}

static bool move(int socket, void *bytes, size_t size, bool sends) {
    for (size_t done = 0; done < size;) {
        ssize_t moved = sends ? send(socket, (char *)bytes + done, size - done, MSG_NOSIGNAL)
                              : recv(socket, (char *)bytes + done, size - done, 0);
        if (moved == 0 || (moved < 0 && errno != EINTR))
            return false;
        done += (size_t)MAX(moved, 0);
    }
    return true;
}

bool packet_send(const Packet *packet, int socket) {
    uint64_t header[] = {packet->kind, packet->size};
    return move(socket, header, sizeof header, true) &&
           move(socket, packet->bytes, packet->size, true);
}

bool packet_receive(Packet *packet, int socket) {
    uint64_t header[2];
    *packet = (Packet){0};
    if (!move(socket, header, sizeof header, false) || header[1] > MOST_BYTES)
        return false;
    *packet = (Packet){.kind = (uint32_t)header[0],
                       .bytes = malloc(header[1] + 1),
                       .size = header[1],
                       .capacity = header[1]};
    if (packet->bytes && move(socket, packet->bytes, packet->size, false))
        return true;
    free(packet->bytes);
    *packet = (Packet){0};
    return false;
}
