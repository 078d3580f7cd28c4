#include "analysis/element.h"

#include "base/half.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

Element element_at(const SimRegion *region, int64_t offset, uint32_t width) {
    Element element = {.array = region->name,
                       .space = region->space,
                       .shape = region->shape,
                       .size = region->size,
                       .offset = offset};
    if (element.shape.bytes == 0)
        element.shape = (PtxShape){.bytes = (int)width, .dim_count = 1};
    return element;
}

Text element_name(const Element *element) {
    if (!element->array)
        return text_format("address 0x%" PRIx64, (uint64_t)element->offset);
    const PtxShape *shape = &element->shape;
    int64_t index = element_index(element);
    int64_t stride = 1;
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
        int side = shape->dim_count - 1 - i - shape->is_picture;
        text_append(&name, "[%s%" PRId64 "]", is_spelt && side >= 0 ? sides[side] : "",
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
    } value = {.bits = bits};
    int unused = 64 - 8 * CLAMP(shape.bytes, 1, 8);
    if (shape.kind == PTX_BFLOAT)
        return bfloat_to_float((uint16_t)bits);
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
    if (shape.kind == PTX_REAL || shape.kind == PTX_BFLOAT)
        return text_value(number);
    if (shape.kind == PTX_BOOLEAN)
        snprintf(word.s, sizeof word.s, "%s", number != 0 ? "true" : "false");
    else if (shape.kind == PTX_OPAQUE || shape.kind == PTX_POINTER)
        snprintf(word.s, sizeof word.s, shape.bytes > 8 ? "{…}" : "0x%" PRIx64,
                 shape.bytes >= 8 ? bits : (uint64_t)number);
    else if (shape.bytes < 8)
        snprintf(word.s, sizeof word.s, "%.0f", number);
    else if (shape.kind == PTX_SIGNED) // a double holds only 53 of its bits
        snprintf(word.s, sizeof word.s, "%" PRId64, (int64_t)bits);
    else
        snprintf(word.s, sizeof word.s, "%" PRIu64, bits);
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

PtxShape element_shape_of(PtxType type) {
    bool is_unsigned = (type >= PTX_U8 && type <= PTX_U64) || ptx_type_bytes(type) <= 1;
    return (PtxShape){
        .kind = ptx_type_item(type) == PTX_BF16            ? PTX_BFLOAT
                : ptx_type_is_float(type)                  ? PTX_REAL
                : is_unsigned && !ptx_type_is_signed(type) ? PTX_UNSIGNED
                                                           : PTX_SIGNED,
        .bytes = CLAMP(ptx_type_bytes(ptx_type_item(type)), 1, 8),
    };
}

void number_range_add(NumberRange *range, double number) {
    float value = (float)number;
    if (isfinite(value))
        *range = (NumberRange){
            .least = MIN(range->least, value),
            .most = MAX(range->most, value),
            .has_fraction = range->has_fraction || value != floorf(value),
        };
}

PtxShape element_accessed(const SimRegion *region, const SimOp *op) {
    PtxShape shape = element_shape_of(op->source->type);
    PtxShape declared = ptx_shape_number(&region->shape);
    bool is_declared = declared.kind != PTX_OPAQUE && declared.bytes == shape.bytes;
    if (is_declared && shape.kind != PTX_REAL)
        shape.kind = declared.kind;
    else if (shape.kind == PTX_UNSIGNED && shape.bytes > 1) // nvcc moves any integer as unsigned
        shape.kind = PTX_SIGNED;
    return shape;
}

int number_range_digits(NumberRange range) {
    float largest = MAX(range.most, -range.least);
    int whole = MAX(snprintf(NULL, 0, "%.0f", range.most), snprintf(NULL, 0, "%.0f", range.least));
    return whole + (!range.has_fraction || largest >= 100 ? 0 : largest < 1 ? 3 : 2);
}
