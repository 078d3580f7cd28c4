// Texture fetches of up to three dimensions, or from layers, by the rules of the CUDA Programming
// Guide's appendix.
#include "sim/texture.h"

#include "base/half.h"
#include "sim/access_check.h"
#include "sim/ops/lanes.h"

enum { CHANNELS = 4, WEIGHT_STEPS = 256 };

// Where a fetch falls along one axis: a texel, and the weight of the next texel when filtering.
typedef struct {
    int64_t first;
    float weight;
} Sampled;

static bool find_texture(const SimMemory *memory, uint64_t handle, SimTexture *texture) {
    const SimRegion *region = sim_memory_region(memory, handle);
    if (region && region->space == PTX_SPACE_GLOBAL)
        *texture = (SimTexture){.texels = region->address,
                                .sizes = {(int)(region->size / 4), 1, 1},
                                .channels = 1,
                                .channel_bytes = 4};
    else if (region && region->size == sizeof *texture)
        memcpy(texture, region->bytes, sizeof *texture);
    else
        return false;
    uint64_t row =
        (uint64_t)texture->sizes[0] * (uint64_t)(texture->channels * texture->channel_bytes);
    return sim_memory_bytes(
        memory, texture->texels,
        (uint64_t)texture->pitch * ((uint64_t)texture->sizes[1] * (uint64_t)texture->sizes[2] - 1) +
            row);
}

static Sampled sample_axis(const SimTexture *texture, int axis, float place) {
    double at = isnan(place)                    ? 0
                : texture->has_unit_coordinates ? (double)place * texture->sizes[axis]
                                                : place;
    at = CLAMP(at, -1e15, 1e15);
    if (texture->is_filtered)
        at = floor((at - 0.5) * WEIGHT_STEPS + 0.5) / WEIGHT_STEPS;
    return (Sampled){.first = (int64_t)floor(at),
                     .weight = texture->is_filtered ? (float)(at - floor(at)) : 0};
}

// Applies the address mode to a texel's index. A negative result means the border colour. Wrapping
// and mirroring apply only to normalised coordinates.
static int64_t bring_inside(const SimTexture *texture, int axis, int64_t at) {
    int64_t size = texture->sizes[axis];
    int64_t turned = (at % (2 * size) + 2 * size) % (2 * size);
    SimEdge edge = texture->edges[axis];
    if (edge == SIM_BORDER)
        return at < size ? at : -1;
    if (edge == SIM_CLAMP || !texture->has_unit_coordinates)
        return CLAMP(at, 0, size - 1);
    return edge == SIM_WRAP ? turned % size : MIN(turned, 2 * size - 1 - turned);
}

typedef union {
    uint32_t bits;
    float real;
} Channel;

static Channel read_channel(const SimTexture *texture, const uint8_t *from) {
    Channel channel = {0};
    memcpy(&channel.bits, from, (size_t)texture->channel_bytes);
    uint32_t top = 1U << (8 * texture->channel_bytes - 1);
    if (texture->kind == PTX_SIGNED)
        channel.bits = (channel.bits ^ top) - top;
    if (texture->kind == PTX_REAL && texture->channel_bytes == 2)
        channel.real = half_to_float((uint16_t)channel.bits);
    else if (texture->has_unit_values)
        channel.real = texture->kind == PTX_SIGNED
                           ? fmaxf((float)(int32_t)channel.bits / (float)(top - 1), -1)
                           : (float)channel.bits / (float)(2 * top - 1);
    return channel;
}

// Reads a texel and records it in the access. Its row is counted over all layers. A negative x or y
// gives the border colour, and records nothing.
static void read_texel(const SimTexture *texture, int64_t x, int64_t y, SimAccess *access, int lane,
                       Channel *texel) {
    for (int i = 0; i < CHANNELS; i++)
        texel[i].real = texture->border[i];
    if (x < 0 || y < 0)
        return;
    const SimRegion *region =
        sim_memory_region(access->warp->block->launch->memory, texture->texels);
    uint64_t offset =
        texture->texels - region->address +
        (uint64_t)(y * texture->pitch + x * texture->channels * texture->channel_bytes);
    for (int i = 0; i < texture->channels; i++)
        texel[i] = read_channel(texture, region->bytes + offset + i * texture->channel_bytes);
    // Observers see every fetch as a load of one aligned word.
    if (offset / 4 < region->size / 4) {
        access->lanes |= 1U << lane;
        access->regions[lane] = region;
        access->offsets[lane] = (uint32_t)offset / 4 * 4;
    }
}

// Fetches one lane's value. A filtered fetch reads up to eight texels, and observers are told only
// of the last one read.
static void sample(const SimTexture *texture, SimAccess *access, int lane, Channel *result) {
    const SimOp *op = access->op;
    int is_layered = (op->source->modifiers & (PTX_MOD(A1D) | PTX_MOD(A2D))) != 0;
    int axes = MIN(op->in_count - 1, 3) - is_layered;
    Channel x = {.bits = (uint32_t)sim_lane_value(access->warp, op->in[1], lane)};
    if (op->source->source_type == PTX_S32) {
        read_texel(texture, x.bits < (uint32_t)texture->sizes[0] ? x.bits : -(int64_t)1, 0, access,
                   lane, result);
        return;
    }
    Sampled along[3] = {0};
    for (int axis = 0; axis < axes; axis++)
        along[axis] = sample_axis(texture, axis,
                                  (Channel){.bits = (uint32_t)sim_lane_value(
                                                access->warp, op->in[1 + is_layered + axis], lane)}
                                      .real);
    double sums[CHANNELS] = {0};
    for (int corner = (1 << axes) - 1; corner >= 0; corner--) {
        int64_t at[3] = {0, 0, is_layered ? MIN(x.bits, (uint32_t)texture->sizes[2] - 1) : 0};
        double weight = 1;
        for (int axis = 0; axis < axes; axis++) {
            weight *= corner >> axis & 1 ? along[axis].weight : 1 - along[axis].weight;
            at[axis] = bring_inside(texture, axis, along[axis].first + (corner >> axis & 1));
        }
        if (weight == 0)
            continue;
        read_texel(texture, at[0], MIN(at[1], at[2]) < 0 ? -1 : at[2] * texture->sizes[1] + at[1],
                   access, lane, result);
        for (int i = 0; i < CHANNELS; i++)
            sums[i] += weight * result[i].real;
    }
    // The hardware filters normalised unsigned values in 16-bit fixed point.
    bool is_fixed = texture->has_unit_values && texture->kind == PTX_UNSIGNED;
    for (int i = 0; texture->is_filtered && i < CHANNELS; i++)
        result[i].real = (float)(is_fixed ? round(sums[i] * UINT16_MAX) / UINT16_MAX : sums[i]);
}

// An observer may fill the memory when it is told of the access, so the texels are then read again.
static bool fetch(const SimOp *op, SimWarp *warp, SimLanes lanes) {
    SimBlock *block = warp->block;
    uint32_t values[CHANNELS][WARP_SIZE] = {0};
    for (bool is_watched = block->observer.access;; is_watched = false) {
        SimAccess access = {.op = op, .warp = warp};
        FOR_LANES (lane, lanes) {
            SimTexture texture;
            Channel texel[CHANNELS] = {0};
            if (!find_texture(block->launch->memory, sim_lane_value(warp, op->in[0], lane),
                              &texture))
                return sim_warp_fault(warp, SIM_FAULT_OUT_OF_BOUNDS, op, 1U << lane);
            sample(&texture, &access, lane, texel);
            for (int i = 0; i < CHANNELS; i++)
                values[i][lane] = texel[i].bits;
        }
        if (!is_watched || !access.lanes)
            break;
        block->observer.access(block->context, &access);
    }
    for (int i = op->out_count - 1; i >= 0; i--)
        keep(warp, op->out[i], values[i], 4, lanes);
    return true;
}

#define WORDS (INTS_OF(32) | TYPE(F32))

const SimSignature FOR_CODE(sim_texture_signatures)[] = {
    {
        .opcode = PTX_TEX,
        .types = WORDS,
        .shape = "V=x",
        .step = fetch,
        .required = PTX_MOD(ONE_D) | PTX_MOD(V4),
        .source_types = TYPE(S32) | TYPE(F32),
    },
    {
        .opcode = PTX_TEX,
        .types = WORDS,
        .shape = "V=x",
        .step = fetch,
        .required = PTX_MOD(V4),
        .optional = PTX_MOD(TWO_D) | PTX_MOD(THREE_D) | PTX_MOD(A1D) | PTX_MOD(A2D),
        .source_types = TYPE(F32),
    },
    {0},
};
