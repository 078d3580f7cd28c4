// The tensor cores' products, and WMMA's loads and stores.
#include "sim/fragment.h"
#include "sim/ops/access.h"
#include "sim/small_floats.h"

enum {
    ADDRESSES,
    VALUES,
    BASE,
    FRAGMENT = FRAGMENT_FIRST_STORED
}; // the inputs of a load or a store

static bool ask(SimAccess *access, const SimOp *op, SimWarp *warp, const Fragment *fragment,
                int request) {
    uint64_t *addresses = sim_slot(warp, op->in[ADDRESSES]);
    uint64_t line = (uint64_t)fragment_line(op, fragment);
    EACH_LANE(i)
    {
        uint64_t element = (uint64_t)fragment_element(fragment, request, i);
        uint64_t stride = sim_lane_value(warp, op->in[op->in_count - 2], i);
        addresses[i] = sim_lane_value(warp, op->in[BASE], i) +
                       (uint64_t)fragment->bytes * (element / line * stride + element % line);
    }
    return sim_access_check(access, op, warp, ~0U);
}

static bool is_whole_warp(const SimOp *op, SimWarp *warp, SimLanes lanes) {
    return lanes == ~0U || sim_warp_fault(warp, SIM_FAULT_UNSUPPORTED, op, lanes);
}

static uint8_t *bytes_of(const SimWarp *warp, const Fragment *fragment, const SimSlot *slots,
                         int lane, int index) {
    int shift = fragment->per_register / 2; // of 1, 2 and 4, that is the logarithm
    return (uint8_t *)sim_slot(warp, slots[index >> shift]) + lane * slots->bytes +
           (index & (fragment->per_register - 1)) * fragment->bytes;
}

// These two move a matrix between a warp's registers and its cells' bits, row by row.
static void read_cells(const SimWarp *warp, const Fragment *fragment, const SimSlot *slots,
                       uint64_t *cells) {
    EACH_LANE(lane)
    for (int i = 0; i < fragment->per_lane; i++)
        cells[fragment_cell(fragment, lane, i)] =
            fetch(bytes_of(warp, fragment, slots, lane, i), (size_t)fragment->bytes);
}

static void write_cells(const SimWarp *warp, const Fragment *fragment, const SimSlot *slots,
                        const uint64_t *cells) {
    EACH_LANE(lane)
    for (int i = 0; i < fragment->per_lane; i++)
        deposit(bytes_of(warp, fragment, slots, lane, i), cells[fragment_cell(fragment, lane, i)],
                (size_t)fragment->bytes);
    for (int used = fragment->per_lane / fragment->per_register, i = used; i < fragment->registers;
         i++)
        memmove(sim_slot(warp, slots[i]), sim_slot(warp, slots[i - used]),
                sizeof(uint32_t[WARP_SIZE]));
}

static bool load_fragment(const SimOp *op, SimWarp *warp, SimLanes lanes) {
    if (!is_whole_warp(op, warp, lanes))
        return false;
    Fragment fragment = fragment_moved(op->source);
    int each = (int)op->width / fragment.bytes;
    uint64_t cells[FRAGMENT_MOST_CELLS] = {0};
    for (int request = 0; request < fragment.per_lane / each; request++) {
        SimAccess access;
        if (!ask(&access, op, warp, &fragment, request))
            return false;
        FOR_LANES (lane, access.lanes)
            for (int i = 0, first = fragment_element(&fragment, request, lane); i < each; i++)
                cells[fragment_cell_of_element(op, &fragment, first + i)] = fetch(
                    sim_access_bytes(&access, lane) + i * fragment.bytes, (size_t)fragment.bytes);
    }
    write_cells(warp, &fragment, op->out, cells);
    return true;
}

static bool store_fragment(const SimOp *op, SimWarp *warp, SimLanes lanes) {
    if (!is_whole_warp(op, warp, lanes))
        return false;
    Fragment fragment = fragment_moved(op->source);
    int each = (int)op->width / fragment.bytes;
    uint64_t cells[FRAGMENT_MOST_CELLS] = {0};
    uint64_t *values = sim_slot(warp, op->in[VALUES]);
    read_cells(warp, &fragment, op->in + FRAGMENT, cells);
    for (int request = 0; request < fragment.per_lane / each; request++) {
        EACH_LANE(lane)
        for (int i = 0, first = fragment_element(&fragment, request, lane); i < each; i++)
            deposit((uint8_t *)&values[lane] + i * fragment.bytes,
                    cells[fragment_cell_of_element(op, &fragment, first + i)],
                    (size_t)fragment.bytes);
        SimAccess access;
        if (!ask(&access, op, warp, &fragment, request))
            return false;
        FOR_LANES (lane, access.lanes)
            memcpy(sim_access_bytes(&access, lane), &values[lane], op->width);
    }
    return true;
}

typedef union {
    uint64_t bits;
    float single;
    double wide;
} Cell;

static double value_of(PtxType type, Cell cell) {
    switch (type) {
    case PTX_F64: return cell.wide;
    case PTX_F32: return cell.single;
    case PTX_TF32: return (Cell){.bits = cell.bits & ~(uint64_t)0x1fff}.single;
    case PTX_S32: return (int32_t)cell.bits;
    case PTX_S8: return (int8_t)cell.bits;
    case PTX_U8: return (uint8_t)cell.bits;
    default: return small_float_value(type, cell.bits);
    }
}

static uint64_t bits_of(PtxType type, double value) {
    Cell cell = {.bits = type == PTX_S32   ? (uint64_t)(int64_t)CLAMP(value, -0x1p62, 0x1p62)
                         : type == PTX_F16 ? half_from_float(value)
                                           : 0};
    if (type == PTX_F32)
        cell.single = (float)value;
    else if (type == PTX_F64)
        cell.wide = value;
    return cell.bits;
}

// PTX fixes neither the order of the sum nor its rounding. Here it goes along k, and a sum of
// floats or halves is rounded to a float at each term.
static bool multiply(const SimOp *op, SimWarp *warp, SimLanes lanes) {
    if (!is_whole_warp(op, warp, lanes))
        return false;
    double values[MATRIX_D][FRAGMENT_MOST_CELLS];
    double *sums = values[MATRIX_C];
    uint64_t cells[FRAGMENT_MOST_CELLS] = {0};
    const SimSlot *slots = op->in;
    for (MatrixRole role = MATRIX_A; role < MATRIX_D; role++) {
        Fragment input = fragment_of(op->source, role);
        read_cells(warp, &input, slots, cells);
        for (int i = 0; i < FRAGMENT_MOST_CELLS; i++)
            values[role][i] =
                i < input.per_lane * WARP_SIZE ? value_of(input.type, (Cell){.bits = cells[i]}) : 0;
        slots += input.registers;
    }
    Fragment result = fragment_of(op->source, MATRIX_D);
    int depth = op->source->matrix.k;
    int columns = result.columns;
    for (int row = 0; row < result.rows; row++)
        for (int k = 0; k < depth; k++) {
            double a = values[MATRIX_A][row * depth + k];
            double *b = &values[MATRIX_B][k * columns];
            double *sum = &sums[row * columns];
            if (result.type == PTX_F64 || result.type == PTX_S32)
                for (int i = 0; i < columns; i++)
                    sum[i] = fma(a, b[i], sum[i]);
            else
                for (int i = 0; i < columns; i++)
                    sum[i] = (float)sum[i] + (float)(a * b[i]);
        }
    for (int i = 0; i < result.rows * columns; i++)
        cells[i] = bits_of(result.type, sums[i]);
    write_cells(warp, &result, op->out, cells);
    return true;
}

#define LAYOUTS (PTX_MOD(ROW) | PTX_MOD(COL))
#define PLACES (LAYOUTS | PTX_MOD(GLOBAL) | PTX_MOD(SHARED))
#define SUMS (TYPE(F16) | TYPE(F32) | TYPE(F64) | TYPE(S32))
#define FACTORS (TYPE(F16) | TYPE(BF16) | TYPE(TF32) | TYPE(F64) | TYPE(S8) | TYPE(U8))

const SimSignature FOR_CODE(sim_matrix_signatures)[] = {
    {
        .opcode = PTX_WMMA,
        .types = FACTORS,
        .shape = "F=mu",
        .step = load_fragment,
        .required = PTX_MOD(SYNC) | PTX_MOD(LOAD),
        .optional = PLACES | PTX_MOD(A) | PTX_MOD(B),
        .control = SIM_COLLECTIVE,
    },
    {
        .opcode = PTX_WMMA,
        .types = SUMS,
        .shape = "F=mu",
        .step = load_fragment,
        .required = PTX_MOD(SYNC) | PTX_MOD(LOAD) | PTX_MOD(C),
        .optional = PLACES,
        .control = SIM_COLLECTIVE,
    },
    {
        .opcode = PTX_WMMA,
        .types = SUMS,
        .shape = "mFu",
        .step = store_fragment,
        .required = PTX_MOD(SYNC) | PTX_MOD(STORE) | PTX_MOD(D),
        .optional = PLACES,
        .control = SIM_COLLECTIVE,
    },
    {
        .opcode = PTX_WMMA,
        .types = SUMS,
        .shape = "D=ABC",
        .step = multiply,
        .required = PTX_MOD(SYNC) | PTX_MOD(MMA),
        .optional = LAYOUTS | PTX_MOD(RN),
        .source_types = SUMS,
        .control = SIM_COLLECTIVE,
    },
    {
        .opcode = PTX_MMA,
        .types = SUMS,
        .shape = "D=ABC",
        .step = multiply,
        .required = PTX_MOD(SYNC) | LAYOUTS,
        .source_types = SUMS,
        .control = SIM_COLLECTIVE,
    },
    {0},
};
