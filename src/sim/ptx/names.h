// The words of PTX that the decoder knows: opcodes, types, modifiers and special registers.
//
// Each list is a macro that calls `X` for each word, with its name in C and its spelling in PTX.
// Both the enumerations here and the tables of spellings in names.c are made from the lists, so
// they cannot fall out of step.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// clang-format off
#define PTX_OPCODES(X) \
    X(ABS, abs) X(ACTIVEMASK, activemask) X(ADD, add) X(AND, and) X(ATOM, atom) X(BAR, bar) \
    X(BARRIER, barrier) X(BFE, bfe) X(BFI, bfi) X(BRA, bra) X(BREV, brev) X(CALL, call) \
    X(CLZ, clz) X(COPYSIGN, copysign) X(CVT, cvt) X(CVTA, cvta) X(DIV, div) X(EXIT, exit) \
    X(FENCE, fence) X(FMA, fma) X(LD, ld) X(MAD, mad) X(MAX, max) X(MEMBAR, membar) X(MIN, min) \
    X(MOV, mov) X(MUL, mul) X(NEG, neg) X(NOT, not) X(OR, or) X(POPC, popc) X(PRMT, prmt) \
    X(RCP, rcp) X(RED, red) X(REM, rem) X(RET, ret) X(SELP, selp) X(SETP, setp) X(SHF, shf) \
    X(SHFL, shfl) X(SHL, shl) X(SHR, shr) X(SQRT, sqrt) X(ST, st) X(SUB, sub) X(TEX, tex) \
    X(TRAP, trap) X(VOTE, vote) X(WMMA, wmma) X(XOR, xor) X(ADDC, addc) X(BFIND, bfind) \
    X(BMSK, bmsk) X(BRX, brx) X(CNOT, cnot) X(COS, cos) X(DP2A, dp2a) X(DP4A, dp4a) X(EX2, ex2) \
    X(FNS, fns) X(ISSPACEP, isspacep) X(LDU, ldu) X(LG2, lg2) X(LOP3, lop3) X(MAD24, mad24) \
    X(MADC, madc) X(MATCH, match) X(MUL24, mul24) X(NANOSLEEP, nanosleep) X(PREFETCH, prefetch) \
    X(RSQRT, rsqrt) X(SAD, sad) X(SET, set) X(SIN, sin) X(SLCT, slct) X(SUBC, subc) \
    X(SZEXT, szext) X(TANH, tanh) X(TESTP, testp) X(REDUX, redux) X(CP, cp) X(MBARRIER, mbarrier) \
    X(MMA, mma) X(LDMATRIX, ldmatrix) X(STMATRIX, stmatrix) X(MOVMATRIX, movmatrix) \
    X(VABSDIFF2, vabsdiff2) X(VABSDIFF4, vabsdiff4) X(PMEVENT, pmevent) X(BRKPT, brkpt) \
    X(SULD, suld) X(SUST, sust) X(ELECT, elect) X(GRIDDEPCONTROL, griddepcontrol)

// The last column is the type's size in bytes. The signed types stand together, and the
// floating-point ones come last.
#define PTX_TYPES(X) \
    X(PRED, pred, 0) X(B8, b8, 1) X(B16, b16, 2) X(B32, b32, 4) X(B64, b64, 8) \
    X(U8, u8, 1) X(U16, u16, 2) X(U32, u32, 4) X(U64, u64, 8) \
    X(S8, s8, 1) X(S16, s16, 2) X(S32, s32, 4) X(S64, s64, 8) \
    X(B128, b128, 16) X(U16X2, u16x2, 4) X(S16X2, s16x2, 4) \
    X(F16, f16, 2) X(F16X2, f16x2, 4) X(BF16, bf16, 2) X(BF16X2, bf16x2, 4) \
    X(TF32, tf32, 4) X(F32, f32, 4) X(F64, f64, 8)

#define PTX_MODIFIERS(X) \
    X(GLOBAL, global) X(SHARED, shared) X(LOCAL, local) X(CONST, const) X(PARAM, param) X(TO, to) \
    X(V2, v2) X(V4, v4) X(VOLATILE, volatile) X(LO, lo) X(HI, hi) X(WIDE, wide) \
    X(RN, rn) X(RZ, rz) X(RM, rm) X(RP, rp) X(RNI, rni) X(RZI, rzi) X(RMI, rmi) X(RPI, rpi) \
    X(SAT, sat) X(EQ, eq) X(NE, ne) X(LT, lt) X(LE, le) X(GT, gt) X(GE, ge) X(EQU, equ) \
    X(NEU, neu) X(LTU, ltu) X(LEU, leu) X(GTU, gtu) X(GEU, geu) X(NUM, num) X(NAN, nan) \
    X(SYNC, sync) X(WARP, warp) X(UP, up) X(DOWN, down) X(BFLY, bfly) X(IDX, idx) X(ALL, all) \
    X(ANY, any) X(UNI, uni) X(BALLOT, ballot) X(AND, and) X(OR, or) X(XOR, xor) X(ADD, add) \
    X(MIN, min) X(MAX, max) X(INC, inc) X(DEC, dec) X(CAS, cas) X(EXCH, exch) \
    X(L, l) X(R, r) X(WRAP, wrap) X(CLAMP, clamp) X(ONE_D, 1d) \
    X(LOAD, load) X(STORE, store) X(MMA, mma) X(A, a) X(B, b) X(C, c) X(D, d) X(ROW, row) \
    X(COL, col) X(TWO_D, 2d) X(FTZ, ftz) X(APPROX, approx) X(FULL, full) \
    X(CC, cc) X(SHIFTAMT, shiftamt) X(RED, red) X(POPC, popc) X(FINITE, finite) \
    X(INFINITE, infinite) X(NUMBER, number) X(NOTANUMBER, notanumber) X(NORMAL, normal) \
    X(SUBNORMAL, subnormal) X(RELU, relu) X(KEEPS_NAN, NaN) X(RNA, rna) X(ASYNC, async) \
    X(COMMIT_GROUP, commit_group) X(WAIT_GROUP, wait_group) X(WAIT_ALL, wait_all) X(BULK, bulk) \
    X(MBARRIER, mbarrier) X(ARRIVE, arrive) X(ARRIVE_DROP, arrive_drop) X(NOINC, noinc) \
    X(INIT, init) X(INVAL, inval) X(TEST_WAIT, test_wait) X(TRY_WAIT, try_wait) X(PARITY, parity) \
    X(EXPECT_TX, expect_tx) X(COMPLETE_TX, complete_tx) X(PENDING_COUNT, pending_count) \
    X(TRANS, trans) X(THREE_D, 3d) X(A1D, a1d) X(A2D, a2d) X(TRAP, trap) X(ZERO, zero)

// tid, ntid, ctaid and nctaid each have an x, a y and a z, in that order. The special registers
// from `clock` on are not stored, but computed when they are read. Only the simulator has
// lanemask_live, which is the lanes that have not exited.
#define PTX_SPECIALS(X) \
    X(TID_X, tid.x) X(TID_Y, tid.y) X(TID_Z, tid.z) \
    X(NTID_X, ntid.x) X(NTID_Y, ntid.y) X(NTID_Z, ntid.z) \
    X(CTAID_X, ctaid.x) X(CTAID_Y, ctaid.y) X(CTAID_Z, ctaid.z) \
    X(NCTAID_X, nctaid.x) X(NCTAID_Y, nctaid.y) X(NCTAID_Z, nctaid.z) \
    X(LANEID, laneid) X(WARPID, warpid) X(SMID, smid) X(CLOCK, clock) X(CLOCK64, clock64) \
    X(GLOBALTIMER, globaltimer) X(GLOBALTIMER_LO, globaltimer_lo) X(NSMID, nsmid) \
    X(DYNAMIC_SMEM_SIZE, dynamic_smem_size) X(LANEMASK_EQ, lanemask_eq) X(LANEMASK_LT, lanemask_lt) \
    X(LANEMASK_LE, lanemask_le) X(LANEMASK_GT, lanemask_gt) X(LANEMASK_GE, lanemask_ge) \
    X(LANEMASK_LIVE, lanemask_live) X(ENVREG1, envreg1) X(ENVREG2, envreg2)
// clang-format on

#define PTX_AS_OPCODE(NAME, name) PTX_##NAME,
#define PTX_AS_TYPE(NAME, name, bytes) PTX_##NAME,
#define PTX_AS_MODIFIER(NAME, name) PTX_BIT_##NAME,
#define PTX_AS_SPECIAL(NAME, name) PTX_##NAME,

typedef enum { PTX_UNKNOWN_OPCODE, PTX_OPCODES(PTX_AS_OPCODE) } PtxOpcode;
typedef enum { PTX_NO_TYPE, PTX_TYPES(PTX_AS_TYPE) } PtxType;
typedef enum { PTX_SPECIALS(PTX_AS_SPECIAL) } PtxSpecial;
enum { PTX_KEPT_SPECIALS = PTX_CLOCK }; // how many of the special registers are stored
enum { PTX_BIT_UNKNOWN, PTX_MODIFIERS(PTX_AS_MODIFIER) PTX_BIT_COUNT };
_Static_assert(PTX_BIT_COUNT <= 128, "a set of modifiers is one integer");

// An instruction's modifiers are a set, since PTX takes them in several orders.
typedef __uint128_t PtxModifiers;
#define PTX_MOD(NAME) ((PtxModifiers)1 << PTX_BIT_##NAME)

// An access with no order is a plain or volatile one, or an older form of atomic.
typedef enum { PTX_NO_ORDER, PTX_RELAXED, PTX_ACQUIRE, PTX_RELEASE, PTX_ACQUIRE_RELEASE } PtxOrder;

// The threads to which a fence or an ordered access applies.
typedef enum { PTX_SCOPE_DEVICE, PTX_SCOPE_BLOCK, PTX_SCOPE_SYSTEM } PtxScope;

// These functions look up a word, given without its leading dot or percent sign. For a word that is
// not of their kind, those that return an enumeration give its first value, which is 0.
PtxOpcode ptx_opcode_named(const char *word, size_t length);
PtxType ptx_type_named(const char *word, size_t length);
PtxOrder ptx_order_named(const char *word, size_t length);
PtxScope ptx_scope_named(const char *word, size_t length);
int ptx_special_named(const char *word, size_t length); // -1 if there is none

// Returns the set that holds just the named modifier. A hint that can't change a result gives the
// empty set, and a word that is not listed gives PTX_MOD(UNKNOWN).
PtxModifiers ptx_modifier_named(const char *word, size_t length);

int ptx_type_bytes(PtxType type);

static inline bool ptx_type_is_signed(PtxType type) {
    return type >= PTX_S8 && type <= PTX_S64;
}

// Returns the type of each half of a pair in one word, such as f16x2. Any other type is its own
// item.
static inline PtxType ptx_type_item(PtxType type) {
    switch (type) {
    case PTX_F16X2: return PTX_F16;
    case PTX_BF16X2: return PTX_BF16;
    case PTX_U16X2: return PTX_U16;
    case PTX_S16X2: return PTX_S16;
    default: return type;
    }
}

static inline bool ptx_type_is_float(PtxType type) {
    return type >= PTX_F16;
}
