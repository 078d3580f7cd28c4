// Expands a surface's loads and stores into those of global memory:
//
// `suld {values}, [handle, {coordinates}]` and `sust [handle, {coordinates}], {values}`
//
// The handle points to a PtxSurface, from which the address is worked out one axis at a time, in
// the register `at`. The predicate `inside` says whether all the coordinates so far are within the
// surface.
//
// An expansion is PTX text that stands for one instruction. In it `%$0`, `%$1` and so on are that
// instruction's *arguments*: its operands, with the items of a list counted one by one.
#include "sim/ptx/expander.h"

#include <limits.h>

enum { SURFACE_AXES = 3, LAYER_AXIS = 2, NARROWEST_REGISTER_BITS = 16 };

// What an instruction's modifiers say of the access, and where its arguments are.
typedef struct {
    bool is_load;
    bool is_layered; // the last axis is the layer, whose coordinate comes first
    int axes;
    int values, value_bytes;
    int handle, first_value; // indices of arguments; the coordinates follow the handle
    int argument_count;      // that it ought to have
} SurfaceAccess;

static int count_axes(const Expander *expander) {
    if (expander_has(expander, PTX_MOD(ONE_D)))
        return 1;
    return expander_has(expander, PTX_MOD(TWO_D) | PTX_MOD(A1D)) ? 2 : SURFACE_AXES;
}

static SurfaceAccess describe_access(const Expander *expander) {
    bool is_load = expander->source->opcode == PTX_SULD;
    int axes = count_axes(expander);
    int coordinates = axes == SURFACE_AXES ? 4 : axes; // PTX has no vectors of three
    int values = expander_vector_length(expander);
    return (SurfaceAccess){
        .is_load = is_load,
        .is_layered = expander_has(expander, PTX_MOD(A1D) | PTX_MOD(A2D)),
        .axes = axes,
        .values = values,
        .value_bytes = ptx_type_bytes(expander->source->type),
        .handle = is_load ? values : 0,
        .first_value = is_load ? 0 : 1 + coordinates,
        .argument_count = values + 1 + coordinates,
    };
}

// Moves `at` along one axis by its coordinate, and clears `inside` if that is out of range.
static void emit_axis(Expander *expander, const SurfaceAccess *access, int axis) {
    bool is_layer = access->is_layered && axis == access->axes - 1;
    int first_coordinate = access->handle + 1;
    int x_coordinate = access->is_layered ? first_coordinate + 1 : first_coordinate;
    int coordinate = is_layer ? first_coordinate : x_coordinate + axis;
    size_t field = sizeof(uint32_t) * (size_t)(is_layer ? LAYER_AXIS : axis);
    int extent = axis == 0 ? access->values * access->value_bytes : 1; // x is in bytes

    // `side` becomes the highest coordinate at which the access fits.
    expander_emit(expander,
                  "ld.const.u32 side, [%%$%d+%zu];"
                  "ld.const.u32 step, [%%$%d+%zu];"
                  "mov.b32 place, %%$%d;"
                  "sub.s32 side, side, %d;",
                  access->handle, offsetof(PtxSurface, sides) + field, access->handle,
                  offsetof(PtxSurface, steps) + field, coordinate, extent);
    if (expander_has(expander, PTX_MOD(CLAMP)))
        expander_emit(expander, "min.s32 place, place, side;"
                                "max.s32 place, place, 0;");
    expander_emit(expander, "setp.le.and.u32 inside, place, side, inside;"
                            "mad.wide.u32 at, place, step, at;");
}

// Declares `at` and `inside`, and gives them their final values.
static void emit_address(Expander *expander, const SurfaceAccess *access) {
    expander_emit(expander,
                  ".reg .b64 at;"
                  ".reg .b32 side, step, place;"
                  ".reg .pred inside;"
                  "setp.eq.u32 inside, 0, 0;"
                  "ld.const.u64 at, [%%$%d+%zu];",
                  access->handle, offsetof(PtxSurface, bytes));
    for (int axis = 0; axis < access->axes; axis++)
        emit_axis(expander, access, axis);

    // With .trap, an access outside the surface goes ahead at an address just before its array.
    // That is then reported like any other access out of bounds.
    if (expander_has(expander, PTX_MOD(TRAP)))
        expander_emit(expander,
                      "@!inside ld.const.u64 at, [%%$%d+%zu];"
                      "@!inside sub.u64 at, at, 16;"
                      "setp.eq.u32 inside, 0, 0;",
                      access->handle, offsetof(PtxSurface, bytes));
}

// Writes the values as a list in braces.
static void emit_values(Expander *expander, const SurfaceAccess *access) {
    expander_emit(expander, "{%%$%d", access->first_value);
    for (int i = 1; i < access->values; i++)
        expander_emit(expander, ", %%$%d", access->first_value + i);
    expander_emit(expander, "}");
}

// A load from outside the surface gives zeros.
static void emit_load(Expander *expander, const SurfaceAccess *access) {
    for (int i = 0; i < access->values; i++) {
        int bits = CHAR_BIT * ptx_type_bytes(expander_register_type(expander, i));
        expander_emit(expander, "@!inside mov.b%d %%$%d, 0;", MAX(bits, NARROWEST_REGISTER_BITS),
                      i);
    }
    expander_emit(expander, "@inside ld.global%s.b%d ", expander_vector_modifier(access->values),
                  CHAR_BIT * access->value_bytes);
    emit_values(expander, access);
    expander_emit(expander, ", [at];");
}

// A store outside the surface is dropped.
static void emit_store(Expander *expander, const SurfaceAccess *access) {
    expander_emit(expander, "@inside st.global%s.b%d [at], ",
                  expander_vector_modifier(access->values), CHAR_BIT * access->value_bytes);
    emit_values(expander, access);
    expander_emit(expander, ";");
}

// Only the form with .b is expanded, which moves bytes as they are.
bool expand_surface_access(Expander *expander) {
    SurfaceAccess access = describe_access(expander);
    if (!expander_has(expander, PTX_MOD(B)) || expander->argument_count != access.argument_count)
        return false;

    emit_address(expander, &access);
    if (access.is_load)
        emit_load(expander, &access);
    else
        emit_store(expander, &access);
    return true;
}
