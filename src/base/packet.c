// On a socket, a packet is a header with its kind and size, and then its bytes. The other end may
// be a user's program that has crashed or damaged its memory, so no size is trusted, and one that
// cannot be allocated is a failure rather than the end of warpglass.
#include "base/packet.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/socket.h>

#define MOST_PACKET_BYTES ((uint64_t)16 << 30)

enum { SPARE_BYTES = 1024 };

typedef struct {
    uint64_t kind, size;
} PacketHeader;

// Makes room for `size` more bytes, and at least doubles the room that is in use.
static void grow(Packet *packet, size_t size) {
    packet->capacity = 2 * packet->size + size + SPARE_BYTES;
    uint8_t *grown = memory_alloc(packet->capacity, 1);
    if (packet->size)
        memcpy(grown, packet->bytes, packet->size);
    free(packet->bytes);
    packet->bytes = grown;
}

void packet_put(Packet *packet, const void *bytes, size_t size) {
    if (size > packet->capacity - packet->size)
        grow(packet, size);
    if (size)
        memcpy(packet->bytes + packet->size, bytes, size);
    packet->size += size;
}

// Moves past the next `size` bytes and returns where they are, or NULL if too few are left.
uint8_t *packet_skip(Packet *packet, size_t size) {
    if (!packet->bytes || size > packet->size - packet->taken)
        return NULL;
    uint8_t *next = packet->bytes + packet->taken;
    packet->taken += size;
    return next;
}

void packet_take(Packet *packet, void *bytes, size_t size) {
    const uint8_t *from = packet_skip(packet, size);
    if (from)
        memcpy(bytes, from, size);
    else
        memset(bytes, 0, size);
}

// Says whether send or recv has met an error or the end of the connection. A call that a signal
// interrupted has not failed, and is tried again.
static bool has_failed(ssize_t result) {
    return result == 0 || (result < 0 && errno != EINTR);
}

static bool send_all(int socket, const void *bytes, size_t size) {
    size_t done = 0;
    while (done < size) {
        ssize_t sent = send(socket, (const char *)bytes + done, size - done, MSG_NOSIGNAL);
        if (has_failed(sent))
            return false;
        done += (size_t)MAX(sent, 0);
    }
    return true;
}

static bool receive_all(int socket, void *bytes, size_t size) {
    size_t done = 0;
    while (done < size) {
        ssize_t received = recv(socket, (char *)bytes + done, size - done, 0);
        if (has_failed(received))
            return false;
        done += (size_t)MAX(received, 0);
    }
    return true;
}

bool packet_send(const Packet *packet, int socket) {
    PacketHeader header = {.kind = packet->kind, .size = packet->size};
    return send_all(socket, &header, sizeof header) &&
           send_all(socket, packet->bytes, packet->size);
}

bool packet_receive(Packet *packet, int socket) {
    *packet = (Packet){0};
    PacketHeader header;
    if (!receive_all(socket, &header, sizeof header) || header.size > MOST_PACKET_BYTES)
        return false;

    uint8_t *bytes = malloc(header.size + 1); // malloc(0) might give NULL
    if (!bytes || !receive_all(socket, bytes, header.size)) {
        free(bytes);
        return false;
    }
    *packet = (Packet){
        .kind = (uint32_t)header.kind,
        .bytes = bytes,
        .size = header.size,
        .capacity = header.size,
    };
    return true;
}
