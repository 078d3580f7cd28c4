// Texture fetches of up to three dimensions, or from layers, by the rules of the CUDA Programming
// Guide's appendix. Each lane is done on its own. Its coordinates fall in a box of up to eight
// texels, and the result is the weighted sum of that box's *corners*. Without filtering, one corner
// has all the weight.
#include "sim/texture.h"

#include "base/half.h"
#include "sim/access_check.h"
#include "sim/ops/lanes.h"
#include "sim/warp_run.h"

enum { CHANNELS = 4, MOST_AXES = 3 };

// The hardware keeps a filter's weights in fixed point, with this many steps from 0 to 1.
enum { WEIGHT_STEPS = 256 };

// A coordinate is clamped to this, which is far outside any texture and exact as an integer.
#define FARTHEST_TEXEL 1e15

// An index of a texel that stands for the border colour.
enum { BORDER = -1 };

// Where a fetch falls along one axis: a texel, and the weight of the next texel when filtering.
typedef struct {
    int64_t first;
    float weight;
} AxisSample;

// One of a texel's four values, or one coordinate.
typedef union {
    uint32_t bits;
    float real;
} TextureWord;

// Returns the bytes from the start of a texture's first texel to the end of its last.
static uint64_t extent_of(const SimTexture *texture) {
    uint64_t texel_bytes = (uint64_t)texture->channels * (uint64_t)texture->channel_bytes;
    uint64_t rows = (uint64_t)texture->sizes[1] * (uint64_t)texture->sizes[2];
    return texture->pitch * (rows - 1) + (uint64_t)texture->sizes[0] * texel_bytes;
}

// Finds the texture that a handle stands for. A handle is the address of a SimTexture in constant
// memory, or of a global allocation whose words are the texels. Returns false unless all the texels
// are allocated.
static bool find_texture(const SimMemory *memory, uint64_t handle, SimTexture *texture) {
    const SimRegion *region = sim_memory_region(memory, handle);
    if (!region)
        return false;

    if (region->space == PTX_SPACE_GLOBAL)
        *texture = (SimTexture){
            .texels = region->address,
            .sizes = {(int)(region->size / SIM_WORD_BYTES), 1, 1},
            .channels = 1,
            .channel_bytes = SIM_WORD_BYTES,
        };
    else if (region->size == sizeof *texture)
        memcpy(texture, region->bytes, sizeof *texture);
    else
        return false;
    bool is_empty = texture->sizes[0] == 0 || texture->sizes[1] == 0;
    return !is_empty && sim_memory_bytes(memory, texture->texels, extent_of(texture)) != NULL;
}

static AxisSample sample_axis(const SimTexture *texture, int axis, float coordinate) {
    double scale = texture->has_unit_coordinates ? texture->sizes[axis] : 1;
    double at = isnan(coordinate) ? 0 : coordinate * scale;
    at = CLAMP(at, -FARTHEST_TEXEL, FARTHEST_TEXEL);
    if (!texture->is_filtered)
        return (AxisSample){.first = (int64_t)floor(at)};

    // A texel's value belongs to its centre.
    at = floor((at - 0.5) * WEIGHT_STEPS + 0.5) / WEIGHT_STEPS;
    return (AxisSample){.first = (int64_t)floor(at), .weight = (float)(at - floor(at))};
}

// Applies the address mode to a texel's index, which gives one inside the texture or BORDER.
// Wrapping and mirroring apply only to normalised coordinates.
static int64_t bring_inside(const SimTexture *texture, int axis, int64_t at) {
    int64_t size = texture->sizes[axis];
    SimEdge edge = texture->edges[axis];
    if (edge == SIM_BORDER)
        return at >= 0 && at < size ? at : BORDER;
    if (edge == SIM_CLAMP || !texture->has_unit_coordinates)
        return CLAMP(at, 0, size - 1);

    int64_t period = 2 * size; // the texture and its mirror image
    int64_t in_period = (at % period + period) % period;
    return edge == SIM_WRAP ? in_period % size : MIN(in_period, period - 1 - in_period);
}

// Reads one channel of a texel, and converts it to what a fetch gives.
static TextureWord read_channel(const SimTexture *texture, const uint8_t *from) {
    TextureWord channel = {0};
    memcpy(&channel.bits, from, (size_t)texture->channel_bytes);
    uint32_t top = 1U << (8 * texture->channel_bytes - 1);
    if (texture->kind == PTX_SIGNED)
        channel.bits = (channel.bits ^ top) - top;

    if (texture->kind == PTX_REAL && texture->channel_bytes == 2)
        channel.real = half_to_float((uint16_t)channel.bits);
    else if (texture->has_unit_values && texture->kind == PTX_SIGNED)
        channel.real = fmaxf((float)(int32_t)channel.bits / (float)(top - 1), -1);
    else if (texture->has_unit_values)
        channel.real = (float)channel.bits / (float)(2 * top - 1);
    return channel;
}

// Reads the texel at an x, y and z, and records it as one lane's in the access. If any of those is
// BORDER, it gives the border colour and records nothing.
static void read_texel(const SimTexture *texture, const int64_t at[MOST_AXES], SimAccess *access,
                       int lane, TextureWord *texel) {
    for (int i = 0; i < CHANNELS; i++)
        texel[i].real = texture->border[i];
    if (at[0] == BORDER || at[1] == BORDER || at[2] == BORDER)
        return;

    const SimRegion *region =
        sim_memory_region(access->warp->block->launch->memory, texture->texels);
    int64_t row = at[2] * texture->sizes[1] + at[1];
    int64_t within = row * texture->pitch + at[0] * texture->channels * texture->channel_bytes;
    uint64_t offset = texture->texels - region->address + (uint64_t)within;
    for (int i = 0; i < texture->channels; i++)
        texel[i] = read_channel(texture, region->bytes + offset + i * texture->channel_bytes);

    // Observers, the analyses that watch a launch, see every fetch as a load of one aligned word.
    uint64_t word = offset / SIM_WORD_BYTES;
    if (word < region->size / SIM_WORD_BYTES) {
        access->lanes |= 1U << lane;
        access->regions[lane] = region;
        access->offsets[lane] = (uint32_t)word * SIM_WORD_BYTES;
    }
}

// Returns one item of a lane's list of coordinates, which follows the handle.
static TextureWord coordinate_of(const SimAccess *access, int lane, int index) {
    uint64_t bits = sim_lane_value(access->warp, access->op->in[1 + index], lane);
    return (TextureWord){.bits = (uint32_t)bits};
}

// Finds the texel at one corner, which has a bit for each axis, and returns that corner's weight.
static double find_corner(const SimTexture *texture, const AxisSample *along, int axes, int corner,
                          int64_t at[MOST_AXES]) {
    double weight = 1;
    for (int axis = 0; axis < axes; axis++) {
        int step = corner >> axis & 1;
        weight *= step ? along[axis].weight : 1 - along[axis].weight;
        at[axis] = bring_inside(texture, axis, along[axis].first + step);
    }
    return weight;
}

// Fetches one lane's value by coordinates that are floats, after a layer if the texture has those.
// Of the texels that a filtered fetch reads, observers are told only of the last.
static void sample(const SimTexture *texture, SimAccess *access, int lane, TextureWord *result) {
    const SimOp *op = access->op;
    bool is_layered = op->source->modifiers & (PTX_MOD(A1D) | PTX_MOD(A2D));
    int first_coordinate = is_layered ? 1 : 0;
    int axes = MIN(op->in_count - 1, MOST_AXES) - first_coordinate;
    uint32_t layer = is_layered ? coordinate_of(access, lane, 0).bits : 0;

    AxisSample along[MOST_AXES] = {0};
    for (int axis = 0; axis < axes; axis++) {
        float coordinate = coordinate_of(access, lane, first_coordinate + axis).real;
        along[axis] = sample_axis(texture, axis, coordinate);
    }

    double sums[CHANNELS] = {0};
    for (int corner = (1 << axes) - 1; corner >= 0; corner--) {
        int64_t at[MOST_AXES] = {0, 0, MIN(layer, (uint32_t)texture->sizes[2] - 1)};
        double weight = find_corner(texture, along, axes, corner, at);
        if (weight == 0)
            continue;
        read_texel(texture, at, access, lane, result);
        for (int i = 0; i < CHANNELS; i++)
            sums[i] += weight * result[i].real;
    }
    if (!texture->is_filtered)
        return;

    // The hardware filters normalised unsigned values in 16-bit fixed point.
    bool is_fixed = texture->has_unit_values && texture->kind == PTX_UNSIGNED;
    for (int i = 0; i < CHANNELS; i++)
        result[i].real = (float)(is_fixed ? round(sums[i] * UINT16_MAX) / UINT16_MAX : sums[i]);
}

// Fetches one lane's value by an integer index, as tex1Dfetch does.
static void look_up(const SimTexture *texture, SimAccess *access, int lane, TextureWord *result) {
    int64_t index = coordinate_of(access, lane, 0).bits;
    int64_t at[MOST_AXES] = {index < texture->sizes[0] ? index : BORDER};
    read_texel(texture, at, access, lane, result);
}

// Fetches the lanes' values, and records in `access` what they read. Returns false on a fault.
static bool fetch_lanes(SimAccess *access, SimWarp *warp, SimLanes lanes,
                        uint32_t values[CHANNELS][WARP_SIZE]) {
    const SimOp *op = access->op;
    FOR_LANES (lane, lanes) {
        SimTexture texture;
        uint64_t handle = sim_lane_value(warp, op->in[0], lane);
        if (!find_texture(warp->block->launch->memory, handle, &texture))
            return sim_warp_fault(warp, SIM_FAULT_OUT_OF_BOUNDS, op, 1U << lane);

        TextureWord texel[CHANNELS] = {0};
        if (op->source->source_type == PTX_S32)
            look_up(&texture, access, lane, texel);
        else
            sample(&texture, access, lane, texel);
        for (int i = 0; i < CHANNELS; i++)
            values[i][lane] = texel[i].bits;
    }
    return true;
}

// This is the *step* of `tex`: the function that carries it out for a warp.
static bool fetch(const SimOp *op, SimWarp *warp, SimLanes lanes) {
    const SimBlock *block = warp->block;
    uint32_t values[CHANNELS][WARP_SIZE] = {0};
    SimAccess access = {.op = op, .warp = warp};
    if (!fetch_lanes(&access, warp, lanes, values))
        return false;

    // An observer may fill the memory when it is told of the access, so the texels are read again.
    if (block->observer.access && access.lanes) {
        block->observer.access(block->context, &access);
        if (!fetch_lanes(&access, warp, lanes, values))
            return false;
    }

    for (int i = op->out_count - 1; i >= 0; i--)
        keep(warp, op->out[i], values[i], 4, lanes);
    return true;
}

// Each row gives an opcode, its types, the shape of its operands, and its step. The shape "V=x" is
// a vector of results, from a texture and its coordinates. FOR_CODE adds the kind of CPU to a name,
// as this file is compiled once for each.
const SimSignature FOR_CODE(sim_texture_signatures)[] = {
    SIGNATURE(TEX, ANY_32, "V=x", fetch, .source_types = TYPE(S32) | TYPE(F32),
              .required = PTX_MOD(ONE_D) | PTX_MOD(V4)),
    SIGNATURE(TEX, ANY_32, "V=x", fetch, .source_types = TYPE(F32), .required = PTX_MOD(V4),
              .optional = PTX_MOD(TWO_D) | PTX_MOD(THREE_D) | PTX_MOD(A1D) | PTX_MOD(A2D)),
    {0},
};
