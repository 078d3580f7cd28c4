#include "sim/ptx/expansions.h"

#include <stdio.h>
#include <stdlib.h>

enum { GUARD = EXPANSION_MOST_ARGUMENTS - 1 };

typedef struct {
    FILE *out;
    const PtxModule *module;
    const PtxFunction *function;
    const PtxInstruction *source;
    Expansion *expansion;
    int count; // of arguments
} Writer;

#define EMIT(...) fprintf(writer->out, __VA_ARGS__)
#define HAS(NAME) ((writer->source->modifiers & PTX_MOD(NAME)) != 0)

static int register_bytes(const Writer *writer, int argument) {
    const PtxOperand *operand = &writer->expansion->arguments[argument];
    return operand->kind == PTX_OPERAND_REGISTER
               ? ptx_type_bytes(writer->function->registers.items[operand->index].type)
               : -1;
}

// Puts an address, with its offset, in a new 64-bit register.
static void emit_address(Writer *writer, const char *name, int argument) {
    int bytes = register_bytes(writer, argument);
    EMIT(".reg .b64 %s; %s %s, %%$%d;", name, bytes == 4 ? "cvt.u64.u32" : "mov.u64", name,
         argument);
    if (bytes > 0 && writer->expansion->arguments[argument].value)
        EMIT("add.u64 %s, %s, %llu;", name, name,
             (unsigned long long)writer->expansion->arguments[argument].value);
}

static const char *space_of(const Writer *writer) {
    return HAS(SHARED) ? ".shared" : HAS(GLOBAL) ? ".global" : "";
}

// An mbarrier is one 64-bit word: see MBARRIER_COUNT_BITS. `delta` is a register or a number.
static void emit_arrival(Writer *writer, const char *result, int address, const char *delta) {
    EMIT("atom.release.cta%s.arrive.b64 %s, [%%$%d], %s;", space_of(writer), result, address,
         delta);
}

// `delta` becomes an argument times 2 to the power of `shift`, plus `more`.
static void emit_delta(Writer *writer, int argument, int shift, int sign, int more) {
    EMIT(".reg .b64 delta; cvt.u64.u32 delta, %%$%d; mad.lo.s64 delta, delta, %lld, %d;", argument,
         sign * (1LL << shift), more);
}

static void emit_mbarrier_arrival(Writer *writer) {
    if (HAS(EXPECT_TX)) {
        emit_delta(writer, 2, MBARRIER_BYTES_SHIFT, 1, -1);
    } else if (writer->count == 3) {
        emit_delta(writer, 2, 0, -1, 0);
    } else {
        EMIT(".reg .b64 delta; mov.b64 delta, -1;");
    }
    if (HAS(ARRIVE_DROP)) // the same count leaves the number that later phases expect
        EMIT(".reg .b64 drop; bfe.s64 drop, delta, 0, %d; mad.lo.s64 delta, drop, %d, delta;",
             MBARRIER_COUNT_BITS + 1, 1 << MBARRIER_COUNT_BITS);
    emit_arrival(writer, "%$0", 1, "delta");
}

static bool expand_mbarrier(Writer *writer) {
    writer->expansion->is_routine = true;
    if (HAS(INIT)) {
        EMIT(".reg .b64 both; mul.wide.u32 both, %%$1, %d; st%s.b64 [%%$0], both;",
             (1 << MBARRIER_COUNT_BITS) + 1, space_of(writer));
    } else if (HAS(ARRIVE) || HAS(ARRIVE_DROP)) {
        emit_mbarrier_arrival(writer);
    } else if (HAS(EXPECT_TX) || HAS(COMPLETE_TX)) {
        emit_delta(writer, 1, MBARRIER_BYTES_SHIFT, HAS(EXPECT_TX) ? 1 : -1, 0);
        emit_arrival(writer, "_", 0, "delta");
    } else if (HAS(TEST_WAIT) || HAS(TRY_WAIT)) {
        EMIT(".reg .b64 now, then; ld.acquire.cta%s.b64 now, [%%$1]; bfe.u64 now, now, %d, 1;",
             space_of(writer), MBARRIER_PHASE_BIT);
        if (HAS(PARITY))
            EMIT("cvt.u64.u32 then, %%$2; and.b64 then, then, 1;");
        else
            EMIT("bfe.u64 then, %%$2, %d, 1;", MBARRIER_PHASE_BIT);
        EMIT("setp.ne.b64 %%$0, now, then;");
    } else if (HAS(PENDING_COUNT)) {
        EMIT("cvt.u32.u64 %%$0, %%$1; and.b32 %%$0, %%$0, %d;", (1 << MBARRIER_COUNT_BITS) - 1);
    } else {
        return HAS(INVAL);
    }
    return true;
}

// A bulk copy is made by its one thread, 16 bytes at a time.
static bool expand_bulk_copy(Writer *writer) {
    if (!HAS(MBARRIER) || !HAS(GLOBAL) || writer->count < 4)
        return false;
    emit_address(writer, "to", 0);
    emit_address(writer, "from", 1);
    emit_delta(writer, 2, MBARRIER_BYTES_SHIFT, -1, 0);
    EMIT(".reg .b32 left, w<4>; .reg .pred ends; mov.b32 left, %%$2;"
         "next: setp.le.s32 ends, left, 0; @ends bra copied;"
         "ld.global.v4.b32 {w0, w1, w2, w3}, [from]; st.shared.v4.b32 [to], {w0, w1, w2, w3};"
         "add.u64 from, from, 16; add.u64 to, to, 16; sub.s32 left, left, 16; bra next; copied:");
    emit_arrival(writer, "_", 3, "delta");
    return true;
}

// The bytes arrive at once. analysis/hazards/async_copies.h finds those who use them too soon.
static bool expand_copy(Writer *writer) {
    const PtxOperand *arguments = writer->expansion->arguments;
    if (HAS(BULK))
        return expand_bulk_copy(writer);
    if (HAS(MBARRIER)) {
        EMIT("cp.async.wait_all;");
        emit_arrival(writer, "_", 0, HAS(NOINC) ? "-1" : "0");
        return true;
    }
    uint64_t bytes = writer->count >= 3 ? arguments[2].value : 0;
    if (bytes != 4 && bytes != 8 && bytes != 16)
        return false;
    const char *vector = bytes == 4 ? "" : bytes == 8 ? ".v2" : ".v4";
    const char *words = bytes == 4 ? "w0" : bytes == 8 ? "{w0, w1}" : "{w0, w1, w2, w3}";
    int limit = writer->count < 4 ? 8 : register_bytes(writer, 3); // 8 for none, or a cache policy
    EMIT(".reg .b32 w<4>, size, byte; .reg .pred has, whole;");
    if (limit == 8 || (limit < 0 && arguments[3].value == bytes)) {
        EMIT("ld.global%s.b32 %s, [%%$1];", vector, words);
    } else { // only the first `size` bytes are read, and the rest are zeros
        EMIT(limit == 0 ? "selp.b32 size, 0, 16, %%$3;" : "mov.b32 size, %%$3;");
        EMIT("mov.b32 w0, 0; mov.b32 w1, 0; mov.b32 w2, 0; mov.b32 w3, 0; setp.ge.u32 whole, size, "
             "%d;"
             "@whole ld.global%s.b32 %s, [%%$1]; setp.eq.or.u32 has, size, 0, whole; @has bra "
             "loaded;",
             (int)bytes, vector, words);
        for (int i = 0; i < (int)bytes - 1; i++)
            EMIT("setp.gt.u32 has, size, %d; @has ld.global.u8 byte, [%%$1+%d]; @has bfi.b32 w%d, "
                 "byte, w%d, %d, 8;",
                 i, i, i / 4, i / 4, i % 4 * 8);
        EMIT("loaded:");
    }
    EMIT("st.async.shared%s.b32 [%%$0], %s;", vector, words);
    return true;
}

// A barrier for some of the threads counts them in a word of shared memory. The next word counts
// how often all have come, and those who wait watch that.
static bool expand_named_barrier(Writer *writer) {
    if (writer->count != 2 || HAS(RED) || HAS(WARP))
        return false;
    writer->expansion->is_routine = true;
    EMIT(".reg .b32 at, last, turn, now, before; .reg .pred p;"
         "mov.u32 at, %%named_barriers; mad.lo.u32 at, %%$0, 8, at; sub.u32 last, %%$1, 1;"
         "ld.volatile.shared.b32 turn, [at+4]; atom.release.cta.shared.inc.u32 before, [at], last;"
         "setp.eq.u32 p, before, last; @p red.release.cta.shared.add.u32 [at+4], 1;");
    if (HAS(SYNC))
        EMIT("wait: ld.acquire.cta.shared.b32 now, [at+4]; setp.eq.u32 p, now, turn; @p bra wait;"
             "ld.acquire.cta.shared.b32 now, [at];");
    return true;
}

// In an 8x8 matrix of 16-bit cells, lane 4 * row + i has the cells 2 * i and 2 * i + 1 of a row.
static void emit_transpose(Writer *writer, const char *to, const char *from) {
    EMIT("{ .reg .b32 source, low, high, choice;"
         "and.b32 source, %%laneid, 3; shr.u32 low, %%laneid, 3; mad.lo.u32 source, source, 8, low;"
         "shfl.sync.idx.b32 low, %s, source, 31, -1; add.u32 source, source, 4;"
         "shfl.sync.idx.b32 high, %s, source, 31, -1;"
         "bfe.u32 choice, %%laneid, 2, 1; mad.lo.u32 choice, choice, 0x2222, 0x5410;"
         "prmt.b32 %s, low, high, choice; }",
         from, from, to);
}

// Lanes 8 * i to 8 * i + 7 give the addresses of the rows of matrix i.
static bool expand_matrix_access(Writer *writer, bool loads) {
    if (writer->source->matrix.m != 8 || writer->source->type != PTX_B16)
        return false;
    emit_address(writer, "own", loads ? writer->count - 1 : 0);
    EMIT(".reg .b32 rows, row, lane, column, word; cvt.u32.u64 rows, own;"
         "and.b32 column, %%laneid, 3; shr.u32 lane, %%laneid, 2;");
    for (int i = 0; i < writer->count - 1; i++) {
        char cells[16];
        snprintf(cells, sizeof cells, "%%$%d", loads ? i : i + 1);
        EMIT("shfl.sync.idx.b32 row, rows, lane, 31, -1; mad.lo.u32 row, column, 4, row; add.u32 "
             "lane, lane, 8;");
        if (loads)
            EMIT("ld.shared.b32 %s, [row];", HAS(TRANS) ? "word" : cells);
        if (HAS(TRANS))
            emit_transpose(writer, loads ? cells : "word", loads ? "word" : cells);
        if (!loads)
            EMIT("st.shared.b32 [row], %s;", HAS(TRANS) ? "word" : cells);
    }
    return true;
}

static bool expand_pair_conversion(Writer *writer) {
    PtxType type = writer->source->type;
    if ((type != PTX_F16X2 && type != PTX_BF16X2) || writer->source->source_type != PTX_F32 ||
        writer->source->modifiers & ~(PTX_MOD(RN) | PTX_MOD(RZ) | PTX_MOD(RELU)))
        return false;
    EMIT(".reg .b16 part<3>;");
    for (int i = 1; i <= 2; i++)
        EMIT("cvt.%s%s.%s.f32 part%d, %%$%d;", HAS(RZ) ? "rz" : "rn", HAS(RELU) ? ".relu" : "",
             type == PTX_F16X2 ? "f16" : "bf16", i, i);
    EMIT("mov.b32 %%$0, {part2, part1};");
    return true;
}

static bool expand_vector_atomic(Writer *writer) {
    int length = HAS(V4) ? 4 : HAS(V2) ? 2 : 0;
    int results = writer->source->opcode == PTX_ATOM ? length : 0;
    if (!length || !HAS(ADD) || writer->source->type != PTX_F32 || writer->source->order)
        return false;
    for (int i = 0; i < length; i++) {
        char result[16];
        snprintf(result, sizeof result, results ? "%%$%d" : "_", i);
        EMIT("atom%s%s.add.f32 %s, [%%$%d+%d], %%$%d;",
             writer->source->scope == PTX_SCOPE_BLOCK ? ".cta" : "", space_of(writer), result,
             results, 4 * i, results + 1 + i);
    }
    return true;
}

// The heap starts with the number of bytes that have been handed out, and then has a list of free
// blocks for each power of two. A block's first 16 bytes have the address of its list, and its
// link.
enum { HEAP_HEADER_BYTES = 512 };

static void emit_malloc(Writer *writer) {
    EMIT(".reg .b64 size, heap, end, list, block, next, seen; .reg .b32 bits; .reg .pred p;"
         "ld.param.b64 size, [%%$2]; ld.global.v2.b64 {heap, end}, [%s];"
         "min.u64 size, size, 0x10000000000; add.u64 size, size, 15; or.b64 size, size, 31;"
         "bfind.u64 bits, size; mad.wide.u32 list, bits, 8, heap; shl.b64 size, 2, bits;"
         "pop: ld.acquire.gpu.global.b64 block, [list]; setp.eq.b64 p, block, 0; @p bra fresh;"
         "ld.relaxed.gpu.global.b64 next, [block+8]; atom.acq_rel.gpu.global.cas.b64 seen, [list], "
         "block, next;"
         "setp.ne.b64 p, seen, block; @p bra pop; bra found;"
         "fresh: atom.global.add.u64 block, [heap], size; add.u64 block, block, heap; add.u64 "
         "block, block, %d;"
         "add.u64 next, block, size; setp.le.u64 p, next, end; @p bra found;"
         "neg.s64 size, size; red.global.add.u64 [heap], size; mov.b64 block, 0; bra ends;"
         "found: st.relaxed.gpu.global.b64 [block], list; add.u64 block, block, 16;"
         "ends: st.param.b64 [%%$0], block;",
         PTX_HEAP_VARIABLE, HEAP_HEADER_BYTES);
}

static void emit_free(Writer *writer) {
    EMIT(".reg .b64 block, list, next, seen; .reg .pred p;"
         "ld.param.b64 block, [%%$1]; setp.eq.b64 p, block, 0; @p bra ends;"
         "sub.u64 block, block, 16; ld.relaxed.gpu.global.b64 list, [block];"
         "push: ld.acquire.gpu.global.b64 next, [list]; st.relaxed.gpu.global.b64 [block+8], next;"
         "atom.acq_rel.gpu.global.cas.b64 seen, [list], next, block; setp.ne.b64 p, seen, next; @p "
         "bra push; ends:");
}

static bool is_grid_register(const PtxInstruction *move) {
    return move->operand_count == 2 && move->operands[1].kind == PTX_OPERAND_SPECIAL &&
           move->operands[1].index >= PTX_ENVREG1;
}

// The driver gives a cooperative launch the address of its barrier in two registers, upper half
// first.
static void emit_grid_register(Writer *writer) {
    writer->expansion->is_routine = true;
    EMIT("ld.global.u32 %%$0, [%s+%d];", PTX_GRID_VARIABLE,
         writer->expansion->arguments[1].index == PTX_ENVREG1 ? 4 : 0);
}

// A surface is described like a texture. Its x is in bytes. With .trap, a place outside it gets an
// address outside its array, which is then reported like any other.
static bool expand_surface(Writer *writer, bool loads) {
    int values = HAS(V4) ? 4 : HAS(V2) ? 2 : 1;
    int handle = loads ? values : 0;
    int bits = 8 * ptx_type_bytes(writer->source->type);
    int axes = HAS(ONE_D) ? 1 : HAS(TWO_D) || HAS(A1D) ? 2 : 3;
    int listed = axes == 3 ? 4 : axes;
    bool is_layered = HAS(A1D) || HAS(A2D);
    if (!HAS(B) || writer->count != values + 1 + listed)
        return false;
    EMIT(".reg .b64 at; .reg .b32 side, step, place; .reg .pred inside, fits; setp.eq.u32 inside, "
         "0, 0;"
         "ld.const.u64 at, [%%$%d+%d];",
         handle, (int)offsetof(PtxSurface, bytes));
    for (int axis = 0; axis < axes; axis++) {
        bool is_layer = is_layered && axis == axes - 1;
        int stored = is_layer ? 2 : axis;
        EMIT("ld.const.u32 side, [%%$%d+%d]; ld.const.u32 step, [%%$%d+%d]; mov.b32 place, %%$%d; "
             "sub.s32 side, side, %d;",
             handle, (int)offsetof(PtxSurface, sides) + 4 * stored, handle,
             (int)offsetof(PtxSurface, steps) + 4 * stored,
             handle + 1 + (is_layer ? 0 : axis + is_layered), axis ? 1 : values * bits / 8);
        if (HAS(CLAMP))
            EMIT("min.s32 place, place, side; max.s32 place, place, 0;");
        EMIT("setp.le.and.u32 inside, place, side, inside; mad.wide.u32 at, place, step, at;");
    }
    if (HAS(TRAP))
        EMIT("@!inside ld.const.u64 at, [%%$%d+%d]; @!inside sub.u64 at, at, 16; setp.eq.u32 "
             "inside, 0, 0;",
             handle, (int)offsetof(PtxSurface, bytes));
    int first = loads ? 0 : 1 + listed;
    for (int i = 0; i < values && loads; i++)
        EMIT("@!inside mov.b%d %%$%d, 0;", MAX(8 * register_bytes(writer, i), 16), i);
    EMIT("@inside %s.global%s.b%d %s{", loads ? "ld" : "st",
         values == 4   ? ".v4"
         : values == 2 ? ".v2"
                       : "",
         bits, loads ? "" : "[at], ");
    for (int i = 0; i < values; i++)
        EMIT("%s%%$%d", i ? ", " : "", first + i);
    EMIT(loads ? "}, [at];" : "};");
    return true;
}

static bool calls(const Writer *writer, int argument, const char *name) {
    const PtxOperand *target = &writer->expansion->arguments[argument];
    const PtxFunction *callee = target->kind == PTX_OPERAND_FUNCTION
                                    ? &writer->module->functions.items[target->index]
                                    : NULL;
    return callee && writer->count == argument + 2 && !callee->is_defined &&
           strcmp(callee->name, name) == 0;
}

static bool expand_call(Writer *writer) {
    writer->expansion->is_routine = true;
    if (calls(writer, 1, "malloc"))
        emit_malloc(writer);
    else if (calls(writer, 0, "free"))
        emit_free(writer);
    else
        return false;
    return true;
}

static bool expand(Writer *writer) {
    switch (writer->source->opcode) {
    case PTX_MBARRIER: return expand_mbarrier(writer);
    case PTX_CP: return expand_copy(writer);
    case PTX_BAR:
    case PTX_BARRIER: return expand_named_barrier(writer);
    case PTX_LDMATRIX: return expand_matrix_access(writer, true);
    case PTX_STMATRIX: return expand_matrix_access(writer, false);
    case PTX_MOVMATRIX: return emit_transpose(writer, "%$0", "%$1"), true;
    case PTX_CVT: return expand_pair_conversion(writer);
    case PTX_ATOM:
    case PTX_RED: return expand_vector_atomic(writer);
    case PTX_MOV: return emit_grid_register(writer), true;
    case PTX_SULD: return expand_surface(writer, true);
    case PTX_SUST: return expand_surface(writer, false);
    case PTX_CALL: return expand_call(writer);
    default: return false;
    }
}

// A quick test, which spares most instructions the setting up of a Writer.
static bool may_expand(const PtxInstruction *instruction) {
    static const PtxOpcode always[] = {PTX_MBARRIER, PTX_CP,       PTX_BAR,       PTX_BARRIER,
                                       PTX_LDMATRIX, PTX_STMATRIX, PTX_MOVMATRIX, PTX_ATOM,
                                       PTX_RED,      PTX_SULD,     PTX_SUST,      PTX_CALL};
    bool may = (instruction->opcode == PTX_CVT && instruction->operand_count == 3) ||
               (instruction->opcode == PTX_MOV && is_grid_register(instruction));
    for (int i = 0; i < COUNT_OF(always); i++)
        may |= instruction->opcode == always[i];
    return may && !(instruction->modifiers & PTX_MOD(UNKNOWN));
}

// Adds an operand to the arguments, or each item of a list. False if there are too many.
static bool add_arguments(Writer *writer, const PtxOperand *operand) {
    for (int i = 0; operand->kind == PTX_OPERAND_LIST && i < operand->count; i++)
        if (!add_arguments(writer, &operand->items[i]))
            return false;
    if (operand->kind != PTX_OPERAND_LIST && writer->count < GUARD)
        writer->expansion->arguments[writer->count++] = *operand;
    return writer->count < GUARD;
}

bool expansion_find(PtxModule *module, const PtxFunction *function,
                    const PtxInstruction *instruction, Expansion *expansion) {
    if (!may_expand(instruction))
        return false;
    *expansion = (Expansion){.arguments[GUARD] = instruction->guard};
    Writer state = {.out = NULL,
                    .module = module,
                    .function = function,
                    .source = instruction,
                    .expansion = expansion};
    Writer *writer = &state;
    for (int i = 0; i < instruction->operand_count; i++)
        if (!add_arguments(writer, &instruction->operands[i]))
            return false;
    char *text;
    size_t length;
    writer->out = open_memstream(&text, &length);
    EMIT(instruction->guard.kind == PTX_OPERAND_SINK ? "{" : "{ @!%%$%d bra skipped;", GUARD);
    bool is_found = expand(writer);
    EMIT("skipped: }");
    fclose(writer->out);
    expansion->text = is_found ? arena_string(&module->arena, text, length) : NULL;
    free(text);
    return is_found;
}
