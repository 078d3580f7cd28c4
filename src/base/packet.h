// Values laid end to end, to go between two processes, or into a page, of the same build.
#pragma once

#include "base/memory.h"

#include <stdbool.h>
#include <stdint.h>

// Zero is empty, and its owner frees the bytes. Taking more than is there gives zeros.
typedef struct {
    uint32_t kind;
    uint8_t *bytes;
    size_t size, capacity, taken;
} Packet;

void packet_put(Packet *packet, const void *bytes, size_t size);

void packet_take(Packet *packet, void *bytes, size_t size);

// The next bytes where they lie, or NULL if there are too few.
uint8_t *packet_skip(Packet *packet, size_t size);

#define PACKET_PUT(packet, value) packet_put(packet, &(value), sizeof(value))
#define PACKET_TAKE(packet, value) packet_take(packet, &(value), sizeof(value))

// Sends it over a socket. False if the other end has gone. A signal handler may call this.
bool packet_send(const Packet *packet, int socket);

// Waits for a whole one. False at the end.
bool packet_receive(Packet *packet, int socket);
