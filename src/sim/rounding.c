#include "sim/rounding.h"

#include "sim/block.h"

#include <fenv.h>

// The width of a floating-point format, and its bit patterns for infinity and 1. A 32-bit word
// holds two halves.
typedef struct {
    int bits;
    uint64_t infinity, one;
} Format;

static Format format_of(PtxType type) {
    return type == PTX_F64   ? (Format){64, 0x7ff0000000000000, 0x3ff0000000000000}
           : type == PTX_F32 ? (Format){32, 0x7f800000, 0x3f800000}
                             : (Format){16, 0x7c00, 0x3c00};
}

static inline uint64_t adjust(uint64_t word, Format format, bool flushes, bool saturates) {
    uint64_t result = 0, sign = (uint64_t)1 << (format.bits - 1);
    for (int shift = 0; shift < MAX(format.bits, 32); shift += format.bits) {
        uint64_t bits = word >> shift & (2 * sign - 1);
        if (flushes && !(bits & format.infinity))
            bits &= sign;
        if (saturates) // as unsigned bits, NaNs and negative numbers are above infinity
            bits = bits > format.infinity ? 0 : MIN(bits, format.one);
        result |= bits << shift;
    }
    return result;
}

// Returns the type as which .ftz flushes an input, or PTX_NO_TYPE if it leaves that input alone.
static PtxType flushed_type(const SimOp *op, int input) {
    const PtxInstruction *source = op->source;
    PtxType type = source->source_type ? source->source_type : source->type;
    bool is_spared = !ptx_type_is_float(type) || op->in[input].bytes == 0 ||
                     (source->opcode == PTX_CVT && type != PTX_F32) ||
                     (source->opcode == PTX_SLCT && input < 2);
    return is_spared ? PTX_NO_TYPE : type;
}

bool sim_step_adjusted(const SimOp *op, SimWarp *warp, SimLanes lanes) {
    const PtxInstruction *source = op->source;
    PtxModifiers how = source->modifiers;
    bool flushes = how & PTX_MOD(FTZ);
    uint64_t flushed[SIM_MOST_ADJUSTED][WARP_SIZE] = {0};
    SimOp plain = *op;
    warp->banks[SIM_BANK_FLUSHED] = (uint8_t *)flushed;
    for (int i = 0; flushes && i < op->in_count; i++) {
        if (!flushed_type(op, i))
            continue;
        Format format = format_of(flushed_type(op, i));
        plain.in[i] =
            (SimSlot){(uint32_t)(i * sizeof flushed[0]), SIM_BANK_FLUSHED, op->in[i].bytes};
        FOR_LANES (lane, lanes)
            sim_set_lane(warp, plain.in[i], lane,
                         adjust(sim_lane_value(warp, op->in[i], lane), format, true, false));
    }
    int rounding = how & PTX_MOD(RZ)   ? FE_TOWARDZERO
                   : how & PTX_MOD(RM) ? FE_DOWNWARD
                   : how & PTX_MOD(RP) ? FE_UPWARD
                                       : FE_TONEAREST;
    if (rounding != FE_TONEAREST)
        fesetround(rounding);
    op->plain(&plain, warp, lanes);
    if (rounding != FE_TONEAREST)
        fesetround(FE_TONEAREST);
    warp->banks[SIM_BANK_FLUSHED] = NULL;

    bool gives_float =
        ptx_type_is_float(source->type) && op->out[0].bytes && source->opcode != PTX_SLCT;
    flushes &= source->opcode != PTX_CVT || source->type == PTX_F32;
    Format format = format_of(source->type);
    FOR_LANES (lane, gives_float && (flushes || how & PTX_MOD(SAT)) ? lanes : 0)
        sim_set_lane(
            warp, op->out[0], lane,
            adjust(sim_lane_value(warp, op->out[0], lane), format, flushes, how & PTX_MOD(SAT)));
    return true;
}
