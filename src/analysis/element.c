#include "analysis/element.h"

#include "base/half.h"

#include <inttypes.h>
#include <stdio.h>

Element element_at(const SimRegion *region, int64_t offset, uint32_t width) {
    Element element = {region->name, region->space, region->shape, region->size, offset};
    if (element.shape.bytes == 0)
        element.shape = (PtxShape){.bytes = (int)width, .dim_count = 1};
    return element;
}

Text element_name(const Element *element) {
    if (!element->array)
        return text_format("address 0x%" PRIx64, (uint64_t)element->offset);
    const PtxShape *shape = &element->shape;
    int64_t index = element_index(element), stride = 1;
    bool is_inside = element->offset >= 0 && element->offset < element->size;
    for (int i = 1; i < shape->dim_count; i++)
        stride *= MAX(shape->dims[i], 1);
    Text name = text_format("%s", element->array);
    if (!is_inside && (element->space == PTX_SPACE_GLOBAL || index < 0 || shape->dim_count == 0))
        return text_format("%s[%" PRId64 "]", name.s, index);
    for (int i = 0; i < shape->dim_count; i++) {
        static const char *const sides[] = {"col ", "row ", "z "};
        bool is_spelt = element->space == PTX_SPACE_GLOBAL && shape->dim_count > 1 &&
                        shape->dim_count <= PTX_MOST_DIMS;
        text_append(&name, "[%s%" PRId64 "]", is_spelt ? sides[shape->dim_count - 1 - i] : "",
                    index / stride);
        index %= stride;
        stride /= i + 1 < shape->dim_count ? MAX(shape->dims[i + 1], 1) : 1;
    }
    return name;
}

Text element_array_name(const SimRegion *region) {
    return text_format("%s%s", region->name,
                       region->space == PTX_SPACE_SHARED && region->shape.dim_count ? "[]" : "");
}

double element_number(PtxShape shape, uint64_t bits) {
    union {
        uint64_t bits;
        float single;
        double wide;
    } value = {bits};
    int unused = 64 - 8 * CLAMP(shape.bytes, 1, 8);
    if (shape.kind == PTX_REAL)
        return shape.bytes == 2   ? half_to_float((uint16_t)bits)
               : shape.bytes == 4 ? value.single
                                  : value.wide;
    return shape.kind == PTX_SIGNED ? (double)((int64_t)(bits << unused) >> unused)
                                    : (double)(bits << unused >> unused);
}

Word element_value(PtxShape shape, uint64_t bits) {
    Word word;
    double number = element_number(shape, bits);
    if (shape.kind == PTX_REAL)
        return text_value(number);
    if (shape.kind == PTX_BOOLEAN)
        snprintf(word.s, sizeof word.s, "%s", number != 0 ? "true" : "false");
    else if (shape.kind == PTX_OPAQUE || shape.kind == PTX_POINTER)
        snprintf(word.s, sizeof word.s, shape.bytes > 8 ? "{…}" : "0x%" PRIx64,
                 shape.bytes >= 8 ? bits : (uint64_t)number);
    else
        snprintf(word.s, sizeof word.s, "%.0f", number);
    return word;
}

uint32_t element_bytes(const SimRegion *region, uint32_t width) {
    uint32_t bytes = (uint32_t)region->shape.bytes;
    return bytes && bytes <= 8 && width % bytes == 0 ? bytes : MIN(width, 8);
}

uint64_t element_stored(const SimAccess *access, int lane, uint32_t first_byte, uint32_t bytes) {
    const SimOp *op = access->op;
    uint8_t all[SIM_WIDEST_ACCESS];
    size_t each = op->width / op->items;
    for (size_t item = 0; item < op->items; item++)
        memcpy(all + item * each, &(uint64_t){sim_lane_value(access->warp, op->in[1 + item], lane)},
               each);
    uint64_t bits = 0;
    memcpy(&bits, all + first_byte, bytes);
    return bits;
}
