// Expands asynchronous copies, and the barriers that live in shared memory.
//
// A copy's bytes arrive at once, by a load and a store, and a hazard check finds the threads that
// use them too soon. An mbarrier is a 64-bit word. From the lowest bit, it has the arrivals that
// are pending, those that each phase expects, the phase, and the bytes that are pending. Every
// change to it is one atomic addition of a `delta`, which may change several fields together.
//
// An expansion is PTX text that stands for one instruction. In it `%$0`, `%$1` and so on are that
// instruction's *arguments*: its operands, with the items of a list counted one by one. A *routine*
// is an expansion with memory of its own, which the checks treat like a library's.
#include "sim/ptx/expander.h"

#include <limits.h>

// Adding one of these to an mbarrier adds 1 to that field.
#define ONE_PENDING_ARRIVAL 1LL
#define ONE_EXPECTED_ARRIVAL (1LL << MBARRIER_COUNT_BITS)
#define ONE_PENDING_BYTE (1LL << MBARRIER_BYTES_SHIFT)

enum { COPY_WORD_BYTES = 4 };

// Adds `delta`, which is a register or a number, to the mbarrier whose address is an argument.
// `result` gets the mbarrier's old state.
static void emit_mbarrier_add(Expander *expander, const char *result, int address,
                              const char *delta) {
    expander_emit(expander, "atom.release.cta%s.arrive.b64 %s, [%%$%d], %s;",
                  expander_space(expander), result, address, delta);
}

// Declares the register `delta`, and sets it to an argument times `factor`, plus `more`.
static void emit_delta(Expander *expander, int argument, long long factor, long long more) {
    expander_emit(expander,
                  ".reg .b64 delta;"
                  "cvt.u64.u32 delta, %%$%d;"
                  "mad.lo.s64 delta, delta, %lld, %lld;",
                  argument, factor, more);
}

// mbarrier.init [address], count
static void emit_mbarrier_init(Expander *expander) {
    expander_emit(expander,
                  ".reg .b64 both;"
                  "mul.wide.u32 both, %%$1, %lld;"
                  "st%s.b64 [%%$0], both;",
                  ONE_EXPECTED_ARRIVAL + ONE_PENDING_ARRIVAL, expander_space(expander));
}

// mbarrier.arrive state, [address], count
// The count may be left out. With .expect_tx, it is of bytes to wait for, and one thread arrives.
static void emit_mbarrier_arrive(Expander *expander) {
    if (expander_has(expander, PTX_MOD(EXPECT_TX)))
        emit_delta(expander, 2, ONE_PENDING_BYTE, -ONE_PENDING_ARRIVAL);
    else if (expander->argument_count == 3)
        emit_delta(expander, 2, -ONE_PENDING_ARRIVAL, 0);
    else
        expander_emit(expander, ".reg .b64 delta; mov.b64 delta, %lld;", -ONE_PENDING_ARRIVAL);

    // Threads that drop out are also taken from the number that later phases expect.
    if (expander_has(expander, PTX_MOD(ARRIVE_DROP)))
        expander_emit(expander,
                      ".reg .b64 drop;"
                      "bfe.s64 drop, delta, 0, %d;"
                      "mad.lo.s64 delta, drop, %lld, delta;",
                      MBARRIER_COUNT_BITS + 1, ONE_EXPECTED_ARRIVAL);
    emit_mbarrier_add(expander, "%$0", 1, "delta");
}

// mbarrier.expect_tx [address], bytes, and likewise mbarrier.complete_tx
static void emit_mbarrier_bytes(Expander *expander) {
    emit_delta(expander, 1,
               expander_has(expander, PTX_MOD(EXPECT_TX)) ? ONE_PENDING_BYTE : -ONE_PENDING_BYTE,
               0);
    emit_mbarrier_add(expander, "_", 0, "delta");
}

// mbarrier.test_wait is_over, [address], state
// A phase is over when the mbarrier's phase bit differs from the state's, or from a given parity.
static void emit_mbarrier_test(Expander *expander) {
    expander_emit(expander,
                  ".reg .b64 now, then;"
                  "ld.acquire.cta%s.b64 now, [%%$1];"
                  "bfe.u64 now, now, %d, 1;",
                  expander_space(expander), MBARRIER_PHASE_BIT);
    if (expander_has(expander, PTX_MOD(PARITY)))
        expander_emit(expander, "cvt.u64.u32 then, %%$2; and.b64 then, then, 1;");
    else
        expander_emit(expander, "bfe.u64 then, %%$2, %d, 1;", MBARRIER_PHASE_BIT);
    expander_emit(expander, "setp.ne.b64 %%$0, now, then;");
}

// mbarrier.pending_count count, state
static void emit_mbarrier_pending_count(Expander *expander) {
    expander_emit(expander,
                  "cvt.u32.u64 %%$0, %%$1;"
                  "and.b32 %%$0, %%$0, %d;",
                  (1 << MBARRIER_COUNT_BITS) - 1);
}

bool expand_mbarrier(Expander *expander) {
    expander->expansion->is_routine = true;
    if (expander_has(expander, PTX_MOD(INIT)))
        emit_mbarrier_init(expander);
    else if (expander_has(expander, PTX_MOD(ARRIVE) | PTX_MOD(ARRIVE_DROP)))
        emit_mbarrier_arrive(expander);
    else if (expander_has(expander, PTX_MOD(EXPECT_TX) | PTX_MOD(COMPLETE_TX)))
        emit_mbarrier_bytes(expander);
    else if (expander_has(expander, PTX_MOD(TEST_WAIT) | PTX_MOD(TRY_WAIT)))
        emit_mbarrier_test(expander);
    else if (expander_has(expander, PTX_MOD(PENDING_COUNT)))
        emit_mbarrier_pending_count(expander);
    else
        return expander_has(expander, PTX_MOD(INVAL)); // that needs no instructions
    return true;
}

// cp.async.bulk [to], [from], size, [mbarrier]
// The one thread copies 16 bytes at a time, and then tells the mbarrier that the bytes have come.
static bool expand_bulk_copy(Expander *expander) {
    if (!expander_has(expander, PTX_MOD(MBARRIER)) || !expander_has(expander, PTX_MOD(GLOBAL)) ||
        expander->argument_count < 4)
        return false;

    expander_emit_address(expander, "to", 0);
    expander_emit_address(expander, "from", 1);
    emit_delta(expander, 2, -ONE_PENDING_BYTE, 0);
    expander_emit(expander, "    .reg .b32 left, w<4>;"
                            "    .reg .pred ends;"
                            "    mov.b32 left, %%$2;"
                            "next:"
                            "    setp.le.s32 ends, left, 0;"
                            "    @ends bra copied;"
                            "    ld.global.cg.v4.b32 {w0, w1, w2, w3}, [from];"
                            "    st.async.shared.v4.b32 [to], {w0, w1, w2, w3};"
                            "    add.u64 from, from, 16;"
                            "    add.u64 to, to, 16;"
                            "    sub.s32 left, left, 16;"
                            "    bra next;"
                            "copied:");
    emit_mbarrier_add(expander, "_", 3, "delta");
    return true;
}

// Returns the operand that holds a copy of so many bytes, or NULL if cp.async has no such size.
static const char *words_for(uint64_t bytes) {
    switch (bytes) {
    case 4: return "w0";
    case 8: return "{w0, w1}";
    case 16: return "{w0, w1, w2, w3}";
    default: return NULL;
    }
}

// Says whether a copy is sure to read all its bytes. Its fourth argument, if it has one, is a
// number of bytes to read, a predicate that says to read none, or a 64-bit policy for the cache.
static bool reads_all_bytes(const Expander *expander, int bytes) {
    if (expander->argument_count < 4)
        return true;
    PtxType type = expander_register_type(expander, 3);
    if (type == PTX_NO_TYPE)
        return expander->expansion->arguments[3].value == (uint64_t)bytes;
    return ptx_type_bytes(type) == sizeof(uint64_t);
}

// Loads as many of a copy's bytes as its fourth argument allows, and leaves zeros in the rest. If
// that is all of them, it takes one load, and otherwise one for each byte.
static void emit_partial_load(Expander *expander, int bytes) {
    if (expander_register_type(expander, 3) == PTX_PRED)
        expander_emit(expander, "selp.b32 size, 0, 16, %%$3;");
    else
        expander_emit(expander, "mov.b32 size, %%$3;");

    expander_emit(expander,
                  "mov.b32 w0, 0; mov.b32 w1, 0; mov.b32 w2, 0; mov.b32 w3, 0;"
                  "setp.ge.u32 whole, size, %d;"
                  "@whole ld.global%s.b32 %s, [%%$1];"
                  "setp.eq.or.u32 has, size, 0, whole;"
                  "@has bra loaded;",
                  bytes, expander_vector_modifier(bytes / COPY_WORD_BYTES),
                  words_for((uint64_t)bytes));
    for (int i = 0; i < bytes - 1; i++) {
        int word = i / COPY_WORD_BYTES;
        int first_bit = i % COPY_WORD_BYTES * CHAR_BIT;
        expander_emit(expander,
                      "setp.gt.u32 has, size, %d;"
                      "@has ld.global.u8 byte, [%%$1+%d];"
                      "@has bfi.b32 w%d, byte, w%d, %d, 8;",
                      i, i, word, word, first_bit);
    }
    expander_emit(expander, "loaded:");
}

// cp.async [to], [from], size, source-size
// The store is marked .async, so that the checks know it for a copy's.
static bool expand_small_copy(Expander *expander) {
    uint64_t size = expander->argument_count >= 3 ? expander->expansion->arguments[2].value : 0;
    const char *words = words_for(size);
    if (!words)
        return false;

    int bytes = (int)size;
    const char *vector = expander_vector_modifier(bytes / COPY_WORD_BYTES);
    expander_emit(expander, ".reg .b32 w<4>, size, byte; .reg .pred has, whole;");
    if (reads_all_bytes(expander, bytes))
        expander_emit(expander, "ld.global%s.b32 %s, [%%$1];", vector, words);
    else
        emit_partial_load(expander, bytes);
    expander_emit(expander, "st.async.shared%s.b32 [%%$0], %s;", vector, words);
    return true;
}

bool expand_async_copy(Expander *expander) {
    if (expander_has(expander, PTX_MOD(BULK)))
        return expand_bulk_copy(expander);
    if (!expander_has(expander, PTX_MOD(MBARRIER)))
        return expand_small_copy(expander);

    // cp.async.mbarrier.arrive arrives once the thread's copies are done. Without .noinc, it first
    // adds an arrival to wait for, so the two cancel out.
    emit_mbarrier_add(expander, "_", 0, expander_has(expander, PTX_MOD(NOINC)) ? "-1" : "0");
    return true;
}

// Waits for the warp's other lanes, notes the barrier's `phase`, and chooses the lane that `leads`.
// The second wait keeps that lane from going on before the others have done the same.
static void emit_warp_meeting(Expander *expander) {
    expander_emit(expander, "bar.warp.sync -1;"
                            "ld.volatile.shared.b32 phase, [at+4];"
                            "mov.u32 live, %%lanemask_live;"
                            "mov.u32 below, %%lanemask_lt;"
                            "and.b32 below, below, live;"
                            "setp.eq.u32 leads, below, 0;"
                            "bar.warp.sync -1;");
}

// bar.sync number, threads, and likewise bar.arrive
// A barrier for only some of the threads counts whole warps, however few lanes they have, in a word
// of shared memory. The last to come adds 1 to the next word, the phase, and those that wait watch
// for that.
bool expand_named_barrier(Expander *expander) {
    if (expander->argument_count != 2 || expander_has(expander, PTX_MOD(RED) | PTX_MOD(WARP)))
        return false;

    expander->expansion->is_routine = true;
    expander_emit(expander, ".reg .b32 at, last, phase, now, before, live, below;"
                            ".reg .pred p, leads;"
                            "mov.u32 at, %%named_barriers;"
                            "mad.lo.u32 at, %%$0, 8, at;"
                            "sub.u32 last, %%$1, 1;"
                            "div.u32 last, last, WARP_SZ;");
    emit_warp_meeting(expander);
    expander_emit(expander, "    @!leads bra counted;"
                            "    atom.release.cta.shared.inc.u32 before, [at], last;"
                            "    setp.eq.u32 p, before, last;"
                            "    @p red.release.cta.shared.add.u32 [at+4], 1;"
                            "counted:");

    // The last load acquires what the other warps released when they were counted.
    if (expander_has(expander, PTX_MOD(SYNC)))
        expander_emit(expander, "wait:"
                                "    ld.acquire.cta.shared.b32 now, [at+4];"
                                "    setp.eq.u32 p, now, phase;"
                                "    @p bra wait;"
                                "    ld.acquire.cta.shared.b32 now, [at];");
    return true;
}
