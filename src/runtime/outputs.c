#include "runtime/outputs.h"

#include "base/bits.h"
#include "runtime/records/host_copy.h"

#include <stdlib.h>

static bool is_devices(BufferRows rows) {
    return rows.region && !sim_is_host_address(rows.region->address);
}

// A buffer whose type is not known, or is a struct of several types, counts as bytes.
static PtxShape element_of(const SimRegion *region, size_t width) {
    PtxShape number = ptx_shape_number(&region->shape);
    return number.kind != PTX_OPAQUE && number.bytes > 0 && number.bytes <= 8 &&
                   width % (size_t)number.bytes == 0
               ? number
               : (PtxShape){.kind = PTX_UNSIGNED, .bytes = 1};
}

static void gather(const SimRegion *region, HostCopy *copy, Arena *arena) {
    uint8_t *bytes = arena_alloc(arena, (size_t)copy->width * copy->height);
    uint8_t *unset = NULL;
    for (size_t row = 0; row < copy->height; row++) {
        uint64_t start = copy->offset + row * copy->pitch;
        uint64_t end = start + copy->width;
        memcpy(bytes + row * copy->width, region->bytes + start, copy->width);
        for (uint64_t at = start;
             region->set.bits && (at = bits_find(region->set.bits, at, end, false)) < end; at++) {
            unset = unset ? unset : arena_alloc(arena, (size_t)copy->width * copy->height);
            unset[row * copy->width + at - start] = 1;
        }
    }
    copy->bytes = bytes;
    copy->unset = unset;
}

void outputs_report(Runtime *runtime, BufferRows to, BufferRows from, size_t width, size_t height) {
    if (!runtime->config.reports_copies || is_devices(to) == is_devices(from))
        return;
    BufferRows rows = is_devices(from) ? from : to;
    const SimRegion *region = rows.region;
    HostCopy copy = {
        .buffer = region->address,
        .offset = rows.offset,
        .width = (uint32_t)width,
        .pitch = rows.pitch,
        .height = (uint32_t)height,
        .name = region->name,
        .element = element_of(region, width),
        .writer = runtime->last_launches[sim_memory_slot(runtime->memory, region)].number,
    };
    Arena arena = {0};
    if (is_devices(from))
        gather(region, &copy, &arena);
    Packet packet = {.kind = RECORD_COPY};
    host_copy_pack(&packet, copy);
    arena_free(&arena);
    runtime_send(runtime, packet);
}
