// A copy to the host is one of the program's outputs, so its record carries its bytes, and says
// which of them nothing had written. Of a copy to the device, only the place is sent.
#include "runtime/core/outputs.h"

#include "base/bits.h"
#include "runtime/records/host_copy.h"

// Returns the type of the numbers in a row. A buffer whose type is not known, or is a struct of
// several types, counts as bytes. A struct's numbers are then found through its layout.
static PtxShape element_of(BufferRows rows) {
    PtxShape number = ptx_shape_number(&rows.region->shape);
    bool is_number =
        number.kind != PTX_OPAQUE && number.bytes > 0 && number.bytes <= (int)sizeof(uint64_t);
    if (is_number && rows.width % (uint64_t)number.bytes == 0)
        return number;
    return (PtxShape){.kind = PTX_UNSIGNED, .bytes = 1};
}

// Returns the layout of the structs in a row, or none if the row is not made of whole ones. Each
// row of a matrix is taken to start with a struct, since its pitch need not be a multiple of one.
static PtxLayout layout_of(BufferRows rows) {
    PtxLayout layout = rows.region->layout;
    if (!layout.field_count || rows.width % layout.bytes != 0)
        return (PtxLayout){0};
    bool starts_with_struct = rows.height > 1 || rows.offset % layout.bytes == 0;
    return starts_with_struct ? layout : (PtxLayout){0};
}

// A buffer gets its type from a kernel that is given it. An output may instead be filled by a copy
// from another buffer, and then it takes that one's type.
static void pass_type_on(Runtime *runtime, const SimRegion *to, const SimRegion *from) {
    if (to->shape.bytes || !from->shape.bytes)
        return;

    SimRegion *region = sim_memory_edit(runtime->memory, to->address);
    region->shape = from->shape;
    region->shape.dim_count = 1;
    region->shape.dims[0] = 0; // its length is not that of the other
    region->layout = from->layout;
}

// Returns the rows' bytes, end to end.
static uint8_t *gather_bytes(BufferRows rows, Arena *arena) {
    uint8_t *bytes = arena_alloc(arena, (size_t)(rows.width * rows.height));
    for (uint64_t row = 0; row < rows.height; row++)
        memcpy(bytes + row * rows.width, rows.region->bytes + rows.offset + row * rows.pitch,
               (size_t)rows.width);
    return bytes;
}

// Returns a 1 for each of those bytes that is unset, or NULL if none is.
static uint8_t *gather_unset(BufferRows rows, Arena *arena) {
    const uint64_t *bits = rows.region->set.bits;
    uint8_t *unset = NULL;
    for (uint64_t row = 0; bits && row < rows.height; row++) {
        uint64_t start = rows.offset + row * rows.pitch;
        uint64_t end = start + rows.width;
        uint64_t at = bits_find(bits, start, end, false);
        while (at < end) {
            if (!unset)
                unset = arena_alloc(arena, (size_t)(rows.width * rows.height));
            unset[row * rows.width + (at - start)] = 1;
            at = bits_find(bits, at + 1, end, false);
        }
    }
    return unset;
}

// Tells warpglass of a copy between the host and the device, if the run asks for those, as it does
// to grade an assignment.
void outputs_report(Runtime *runtime, BufferRows to, BufferRows from) {
    bool leaves_device = buffer_is_on_device(from.region);
    bool reaches_device = buffer_is_on_device(to.region);
    if (!runtime->config.reports_copies)
        return;
    if (leaves_device && reaches_device)
        pass_type_on(runtime, to.region, from.region);
    if (leaves_device == reaches_device)
        return;

    BufferRows rows = leaves_device ? from : to;
    HostCopy copy = {
        .buffer = rows.region->address,
        .offset = (uint32_t)rows.offset,
        .width = (uint32_t)rows.width,
        .pitch = (uint32_t)rows.pitch,
        .height = (uint32_t)rows.height,
        .name = rows.region->name,
        .element = element_of(rows),
        .writer = buffers_last_launch(runtime, rows.region)->number,
    };
    Arena arena = {0};
    if (leaves_device) {
        copy.layout = layout_of(rows);
        copy.site = runtime_identify_call(runtime);
        copy.bytes = gather_bytes(rows, &arena);
        copy.unset = gather_unset(rows, &arena);
    }

    Packet packet = {.kind = RECORD_COPY};
    host_copy_pack(&packet, copy);
    arena_free(&arena);
    runtime_send(runtime, packet);
}
