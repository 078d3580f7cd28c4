// Every kind of float has a sign, then an exponent, and then a fraction. An exponent of all ones is
// an infinity if the fraction is zero, and otherwise a NaN. So one mask for each type is all that
// is needed, and no value has to be converted.
#include "analysis/hazards/floats.h"

#include "base/bits.h"

static uint64_t exponent_mask(PtxType type) {
    switch (ptx_type_item(type)) {
    case PTX_F16: return 0x7c00;
    case PTX_BF16: return 0x7f80;
    case PTX_F64: return 0x7ff0000000000000;
    default: return 0x7f800000;
    }
}

int floats_classify(PtxType type, uint64_t bits, int bytes) {
    if (!ptx_type_is_float(type))
        return 0;

    int size = ptx_type_bytes(ptx_type_item(type));
    uint64_t exponent = exponent_mask(type);
    uint64_t below_sign = bits_low_bytes((uint64_t)size) >> 1;
    int set = 0;
    for (int at = 0; at + size <= bytes; at += size) {
        uint64_t item = bits >> 8 * at;
        uint64_t magnitude = item & below_sign;
        if (magnitude > exponent)
            set |= FLOAT_NAN;
        else if (magnitude == exponent)
            set |= item & (below_sign + 1) ? FLOAT_MINUS_INFINITY : FLOAT_PLUS_INFINITY;
        else if (!(magnitude & exponent))
            set |= FLOAT_ZERO;
    }
    return set;
}

// Whether any of a warp's worth of words has all the bits of a mask.
static bool any_word_has(const uint32_t *words, uint32_t mask) {
    uint32_t found = 0;
    for (int i = 0; i < WARP_SIZE; i++)
        found |= 0U - ((words[i] & mask) == mask);
    return found;
}

// The register is searched as words. The lower word of a double may then look like an upper one.
bool floats_may_be_non_finite(const SimWarp *warp, SimSlot slot, PtxType type) {
    uint64_t exponent = exponent_mask(type);
    uint32_t mask = (uint32_t)(type == PTX_F64 ? exponent >> 32 : exponent);
    bool is_small = mask <= UINT16_MAX;

    const uint32_t *words = sim_slot(warp, slot);
    for (int at = 0; at < slot.bytes; at += SIM_WORD_BYTES, words += WARP_SIZE)
        if (any_word_has(words, mask) || (is_small && any_word_has(words, mask << 16)))
            return true;
    return false;
}

// Halves are stored as plain bits, and floats may be too. Then only the array's type tells.
PtxType floats_stored_type(const SimOp *op, const SimRegion *region) {
    if (ptx_type_is_float(op->source->type))
        return op->source->type;

    PtxShape number = ptx_shape_number(&region->shape);
    if (op->access != SIM_STORE || (number.kind != PTX_REAL && number.kind != PTX_BFLOAT))
        return PTX_NO_TYPE;
    if (number.bytes == 2)
        return number.kind == PTX_BFLOAT ? PTX_BF16 : PTX_F16;
    return number.bytes == 8 ? PTX_F64 : PTX_F32;
}

bool floats_are_computed_by(const SimOp *op) {
    if (!ptx_type_is_float(op->source->type) || op->access || op->is_glue || !op->out_count)
        return false;

    PtxOpcode opcode = op->source->opcode;
    bool moves = opcode == PTX_MOV || opcode == PTX_LD || opcode == PTX_SELP || opcode == PTX_SLCT;
    bool compares = opcode == PTX_SETP || opcode == PTX_SET || opcode == PTX_TESTP;
    return !moves && !compares;
}
