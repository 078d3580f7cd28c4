// The tensor cores' products, and WMMA's loads and stores. A warp holds a matrix as a *fragment*,
// with some cells in each lane's registers. Each *step* here, which is the function that carries
// out an instruction, first gathers whole matrices into plain arrays, row by row, and then deals
// its result out to the lanes again.
//
// A load or a store is made in several *requests*, each of which is checked and counted like any
// other access. In one, each lane moves a few neighbouring elements.
#include "sim/fragment.h"
#include "sim/ops/access.h"
#include "sim/small_floats.h"
#include "sim/warp_run.h"

// These are the inputs of a load or a store. The first two are temporary registers for one request.
// After them come a store's fragment, then the stride between lines, and last the mask.
enum { INPUT_ADDRESSES, INPUT_VALUES, INPUT_BASE };

// Works out the addresses of one request, and puts them through the access check.
static bool check_request(SimAccess *access, const SimOp *op, SimWarp *warp,
                          const Fragment *fragment, int request) {
    uint64_t *addresses = sim_slot(warp, op->in[INPUT_ADDRESSES]);
    uint64_t line = (uint64_t)fragment_line(op, fragment); // the length of a row, or of a column
    for (int lane = 0; lane < WARP_SIZE; lane++) {
        uint64_t element = (uint64_t)fragment_element(fragment, request, lane);
        uint64_t base = sim_lane_value(warp, op->in[INPUT_BASE], lane);
        uint64_t stride = sim_lane_value(warp, op->in[op->in_count - 2], lane);
        uint64_t index = element / line * stride + element % line;
        addresses[lane] = base + index * (uint64_t)fragment->bytes;
    }
    return sim_access_check(access, op, warp, ~0U);
}

// The tensor cores need all lanes. This records a fault and returns false if any is missing.
static bool is_whole_warp(const SimOp *op, SimWarp *warp, SimLanes lanes) {
    return lanes == ~0U || sim_warp_fault(warp, SIM_FAULT_UNSUPPORTED, op, lanes);
}

// Returns where one of a lane's cells is, in the registers `slots` that hold a fragment.
static uint8_t *bytes_of(const SimWarp *warp, const Fragment *fragment, const SimSlot *slots,
                         int lane, int index) {
    int shift = fragment->per_register / 2; // of 1, 2 and 4, that is the logarithm
    uint8_t *lanes = sim_slot(warp, slots[index >> shift]);
    int within_register = index & (fragment->per_register - 1);
    return lanes + lane * slots->bytes + within_register * fragment->bytes;
}

// These two move a matrix between a warp's registers and its cells' bits, row by row.
static void read_cells(const SimWarp *warp, const Fragment *fragment, const SimSlot *slots,
                       uint64_t *cells) {
    for (int lane = 0; lane < WARP_SIZE; lane++)
        for (int i = 0; i < fragment->per_lane; i++)
            cells[fragment_cell(fragment, lane, i)] =
                fetch(bytes_of(warp, fragment, slots, lane, i), (size_t)fragment->bytes);
}

static void write_cells(const SimWarp *warp, const Fragment *fragment, const SimSlot *slots,
                        const uint64_t *cells) {
    for (int lane = 0; lane < WARP_SIZE; lane++)
        for (int i = 0; i < fragment->per_lane; i++)
            deposit(bytes_of(warp, fragment, slots, lane, i),
                    cells[fragment_cell(fragment, lane, i)], (size_t)fragment->bytes);

    // Any registers that are left over repeat the first ones.
    int used = fragment->per_lane / fragment->per_register;
    for (int i = used; i < fragment->registers; i++)
        memmove(sim_slot(warp, slots[i]), sim_slot(warp, slots[i - used]),
                sizeof(uint32_t[WARP_SIZE]));
}

static bool load_fragment(const SimOp *op, SimWarp *warp, SimLanes lanes) {
    if (!is_whole_warp(op, warp, lanes))
        return false;

    Fragment fragment = fragment_moved(op->source);
    size_t bytes = (size_t)fragment.bytes;
    int per_request = (int)op->width / fragment.bytes;
    uint64_t cells[FRAGMENT_MOST_CELLS] = {0};
    for (int request = 0; request < fragment.per_lane / per_request; request++) {
        SimAccess access;
        if (!check_request(&access, op, warp, &fragment, request))
            return false;

        FOR_LANES (lane, access.lanes) {
            const uint8_t *from = sim_access_bytes(&access, lane);
            int first = fragment_element(&fragment, request, lane);
            for (int i = 0; i < per_request; i++) {
                int cell = fragment_cell_of_element(op, &fragment, first + i);
                cells[cell] = fetch(from + i * bytes, bytes);
            }
        }
    }

    write_cells(warp, &fragment, op->out, cells);
    return true;
}

static bool store_fragment(const SimOp *op, SimWarp *warp, SimLanes lanes) {
    if (!is_whole_warp(op, warp, lanes))
        return false;

    Fragment fragment = fragment_moved(op->source);
    uint64_t cells[FRAGMENT_MOST_CELLS] = {0};
    read_cells(warp, &fragment, &op->in[FRAGMENT_FIRST_STORED], cells);

    // Each request's values go into a register first, where an observer expects those of a store.
    size_t bytes = (size_t)fragment.bytes;
    int per_request = (int)op->width / fragment.bytes;
    uint64_t *values = sim_slot(warp, op->in[INPUT_VALUES]);
    for (int request = 0; request < fragment.per_lane / per_request; request++) {
        for (int lane = 0; lane < WARP_SIZE; lane++) {
            int first = fragment_element(&fragment, request, lane);
            for (int i = 0; i < per_request; i++) {
                int cell = fragment_cell_of_element(op, &fragment, first + i);
                deposit((uint8_t *)&values[lane] + i * bytes, cells[cell], bytes);
            }
        }

        SimAccess access;
        if (!check_request(&access, op, warp, &fragment, request))
            return false;
        FOR_LANES (lane, access.lanes)
            memcpy(sim_access_bytes(&access, lane), &values[lane], op->width);
    }
    return true;
}

static double value_of(PtxType type, uint64_t bits) {
    switch (type) {
    case PTX_F64: return (FloatBits){.bits = bits}.wide;
    case PTX_F32: return (FloatBits){.bits = bits}.single;
    case PTX_TF32: return (FloatBits){.bits = bits & ~(uint64_t)TF32_DROPPED_BITS}.single;
    case PTX_S32: return (int32_t)bits;
    case PTX_S8: return (int8_t)bits;
    case PTX_U8: return (uint8_t)bits;
    default: return small_float_value(type, bits);
    }
}

// Returns the bits of a sum. An integer wraps around, and is clamped only so that C can convert it.
static uint64_t bits_of(PtxType type, double value) {
    FloatBits cell = {0};
    switch (type) {
    case PTX_F64: cell.wide = value; break;
    case PTX_F32: cell.single = (float)value; break;
    case PTX_S32: cell.bits = (uint64_t)(int64_t)CLAMP(value, -0x1p62, 0x1p62); break;
    default: cell.bits = half_from_float(value); break;
    }
    return cell.bits;
}

// Reads a fragment into FRAGMENT_MOST_CELLS doubles, row by row, with zeros after its last cell.
static void read_matrix(const SimWarp *warp, const Fragment *fragment, const SimSlot *slots,
                        double *values) {
    uint64_t cells[FRAGMENT_MOST_CELLS];
    int count = fragment->per_lane * WARP_SIZE;
    memset(cells, 0, (size_t)count * sizeof cells[0]);
    read_cells(warp, fragment, slots, cells);
    for (int i = 0; i < count; i++)
        values[i] = value_of(fragment->type, cells[i]);
    for (int i = count; i < FRAGMENT_MOST_CELLS; i++)
        values[i] = 0;
}

// Adds a multiple of a row of B to a row of sums. PTX fixes neither the order of a sum nor its
// rounding. Here a sum of floats or halves is rounded to a float at each term.
static inline void add_row(double *restrict sums, double a, const double *restrict b,
                           const Fragment *result) {
    if (result->type == PTX_F64 || result->type == PTX_S32)
        for (int i = 0; i < result->columns; i++)
            sums[i] = fma(a, b[i], sums[i]);
    else
        for (int i = 0; i < result->columns; i++)
            sums[i] = (float)sums[i] + (float)(a * b[i]);
}

// Computes D = A B + C.
static bool multiply(const SimOp *op, SimWarp *warp, SimLanes lanes) {
    if (!is_whole_warp(op, warp, lanes))
        return false;

    double inputs[MATRIX_D][FRAGMENT_MOST_CELLS];
    const SimSlot *slots = op->in;
    for (MatrixRole role = MATRIX_A; role < MATRIX_D; role++) {
        Fragment input = fragment_of(op->source, role);
        read_matrix(warp, &input, slots, inputs[role]);
        slots += input.registers;
    }

    const Fragment result = fragment_of(op->source, MATRIX_D);
    int depth = op->source->matrix.k;
    double *sums = inputs[MATRIX_C];
    for (int row = 0; row < result.rows; row++)
        for (int k = 0; k < depth; k++)
            add_row(&sums[row * result.columns], inputs[MATRIX_A][row * depth + k],
                    &inputs[MATRIX_B][k * result.columns], &result);

    uint64_t cells[FRAGMENT_MOST_CELLS];
    for (int i = 0; i < result.rows * result.columns; i++)
        cells[i] = bits_of(result.type, sums[i]);
    write_cells(warp, &result, op->out, cells);
    return true;
}

#define LAYOUTS (PTX_MOD(ROW) | PTX_MOD(COL))
#define STORAGES (LAYOUTS | PTX_MOD(GLOBAL) | PTX_MOD(SHARED))
#define SUMS (TYPE(F16) | TYPE(F32) | TYPE(F64) | TYPE(S32))
#define FACTORS (TYPE(F16) | TYPE(BF16) | TYPE(TF32) | TYPE(F64) | TYPE(S8) | TYPE(U8))
#define LOADS (PTX_MOD(SYNC) | PTX_MOD(LOAD))
#define STORES (PTX_MOD(SYNC) | PTX_MOD(STORE))

// Each row gives an opcode, its types, the shape of its operands, and its step. In a shape, the
// result comes before the `=`; a capital is a fragment, m its address, and u the stride. FOR_CODE
// adds the kind of CPU to a name, as this file is compiled once for each.
const SimSignature FOR_CODE(sim_matrix_signatures)[] = {
    COLLECTIVE(WMMA, FACTORS, "F=mu", load_fragment, .required = LOADS,
               .optional = STORAGES | PTX_MOD(A) | PTX_MOD(B)),
    COLLECTIVE(WMMA, SUMS, "F=mu", load_fragment, .required = LOADS | PTX_MOD(C),
               .optional = STORAGES),
    COLLECTIVE(WMMA, SUMS, "mFu", store_fragment, .required = STORES | PTX_MOD(D),
               .optional = STORAGES),
    COLLECTIVE(WMMA, SUMS, "D=ABC", multiply, .source_types = SUMS,
               .required = PTX_MOD(SYNC) | PTX_MOD(MMA), .optional = LAYOUTS | PTX_MOD(RN)),
    COLLECTIVE(MMA, SUMS, "D=ABC", multiply, .source_types = SUMS,
               .required = PTX_MOD(SYNC) | LAYOUTS),
    {0},
};
