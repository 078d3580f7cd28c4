// A packet: values laid end to end, to go between two processes, or into a page, of the same build.
// They are taken out in the order in which they were put in.
#pragma once

#include "base/memory.h"

#include <stdbool.h>
#include <stdint.h>

// A packet is empty when zeroed. Its owner frees `bytes`.
typedef struct {
    uint32_t kind; // what it holds, as its sender and its receiver have agreed
    uint8_t *bytes;
    size_t size, capacity;
    size_t taken; // how many of the bytes have been read
} Packet;

// Adds bytes at the end.
void packet_put(Packet *packet, const void *bytes, size_t size);

// Copies the next bytes out. If there are too few, it takes none and gives zeros.
void packet_take(Packet *packet, void *bytes, size_t size);

// Takes the next bytes without copying them, and returns where they are. If there are too few, it
// takes none and returns NULL.
uint8_t *packet_skip(Packet *packet, size_t size);

#define PACKET_PUT(packet, value) packet_put(packet, &(value), sizeof(value))
#define PACKET_TAKE(packet, value) packet_take(packet, &(value), sizeof(value))

// Returns false if the socket's other end has gone. A signal handler may call this.
bool packet_send(const Packet *packet, int socket);

// Waits for a whole packet. If the stream ends first, it returns false and an empty packet.
bool packet_receive(Packet *packet, int socket);
