// Expands a kernel's calls of malloc and free into a small allocator, whose structures are in
// heap_layout.h. It has a list of free blocks for each size, which threads push and pop with
// compare-and-swap.
//
// The heap must run out when a GPU's would. So each block is also *charged* what it takes on a GPU,
// and malloc fails once the charges pass cudaLimitMallocHeapSize.
//
// An expansion is PTX text that stands for one instruction. In it `%$0`, `%$1` and so on are that
// instruction's *arguments*: its operands, with the items of a list counted one by one. A *routine*
// is an expansion with memory of its own, which the checks treat like a library's.
#include "sim/ptx/expander.h"
#include "sim/ptx/heap_layout.h"

#include <stddef.h>

// A GPU cuts its heap into *chunks*, and a chunk into 24 of the next smaller size. A block, with 16
// bytes of the GPU's own, takes whole chunks of the smallest size at which they all fit in one
// larger chunk. These numbers were measured on an H200.
static const int chunk_sizes[] = {80, 2208, 53248, 1278976};
enum { CHUNKS_PER_CHUNK = 24, GPU_BLOCK_HEADER_BYTES = 16 };

// No block is larger, so that all its positions fit in a pointer.
enum { LARGEST_BLOCK = INT32_MAX - 2 * HEAP_FIRST_POSITION };

// Puts the number of chunks of one size that the block needs in `chunks`.
static void emit_chunk_count(Expander *expander, int chunk_bytes) {
    expander_emit(expander, "add.u32 chunks, size, %d; div.u32 chunks, chunks, %d;",
                  GPU_BLOCK_HEADER_BYTES + chunk_bytes - 1, chunk_bytes);
}

// Puts what a block of `size` bytes takes on a GPU in `charge`. That is its share of the larger
// chunk that it lies in, where what is left over is lost.
static void emit_charge(Expander *expander) {
    int largest = COUNT_OF(chunk_sizes) - 1;
    expander_emit(expander, ".reg .b32 chunks, sharers;");
    emit_chunk_count(expander, chunk_sizes[largest]);
    expander_emit(expander, "mul.lo.u32 charge, chunks, %d;", chunk_sizes[largest]);

    for (int i = largest - 1; i >= 0; i--) {
        emit_chunk_count(expander, chunk_sizes[i]);
        expander_emit(expander,
                      "div.u32 sharers, %d, chunks;"
                      "setp.ne.u32 p, sharers, 0;"
                      "@p div.u32 charge, %d, sharers;",
                      CHUNKS_PER_CHUNK, chunk_sizes[i + 1]);
    }
}

// Reads the size, and charges it to the heap. If that is too much, it goes to `refund` or `ends`.
static void emit_admission(Expander *expander) {
    expander_emit(expander,
                  "mov.b64 pointer, 0;"
                  "ld.param.b64 wide, [%%$2];"
                  "setp.gt.u64 p, wide, %d;"
                  "@p bra ends;"
                  "cvt.u32.u64 size, wide;"
                  "ld.global.v2.b64 {heap, limit}, [%s];"
                  "setp.eq.b64 p, heap, 0;"
                  "@p bra ends;",
                  LARGEST_BLOCK, PTX_HEAP_VARIABLE);
    emit_charge(expander);
    expander_emit(expander,
                  "cvt.u64.u32 wide_charge, charge;"
                  "atom.global.add.u64 wide, [heap+%zu], wide_charge;"
                  "add.u64 wide, wide, wide_charge;"
                  "setp.gt.u64 p, wide, limit;"
                  "@p bra refund;",
                  offsetof(HeapHeader, charged));
}

// Pops a block from the list of its size class, and goes to `found`. If the list is empty, it goes
// to `fresh`. The class's size is left in `bytes`.
static void emit_pop(Expander *expander) {
    expander_emit(expander,
                  "    add.u32 class, size, %zu;"
                  "    or.b32 class, class, %d;"
                  "    bfind.u32 class, class;"
                  "    shl.b64 bytes, 2, class;"
                  "    mad.lo.u32 list, class, 4, %zu;"
                  "    mad.wide.u32 head, list, 1, heap;"
                  "pop:"
                  "    ld.acquire.gpu.global.b32 offset, [head];"
                  "    setp.eq.b32 p, offset, 0;"
                  "    @p bra fresh;"
                  "    mad.wide.u32 block, offset, 1, heap;"
                  "    ld.relaxed.gpu.global.b32 next, [block+%zu];"
                  "    atom.acq_rel.gpu.global.cas.b32 seen, [head], offset, next;"
                  "    setp.ne.b32 p, seen, offset;"
                  "    @p bra pop;"
                  "    bra found;",
                  sizeof(HeapBlockHeader) - 1, (1 << HEAP_BLOCK_ALIGNMENT_BITS) - 1,
                  offsetof(HeapHeader, free_lists), offsetof(HeapBlockHeader, link));
}

// Makes a block of bytes that were never used. If they go past the heap's end, it gives them back.
static void emit_fresh(Expander *expander) {
    expander_emit(expander,
                  "fresh:"
                  "    atom.global.add.u64 wide, [heap+%zu], bytes;"
                  "    add.u64 wide, wide, %zu;"
                  "    cvt.u32.u64 offset, wide;"
                  "    add.u64 block, heap, wide;"
                  "    add.u64 wide, wide, bytes;"
                  "    ld.global.b64 limit, [%s+16];"
                  "    setp.le.u64 p, wide, limit;"
                  "    @p st.relaxed.gpu.global.b32 [block+%zu], 0;"
                  "    @p bra found;"
                  "    neg.s64 bytes, bytes;"
                  "    red.global.add.u64 [heap+%zu], bytes;"
                  "refund:"
                  "    neg.s64 wide_charge, wide_charge;"
                  "    red.global.add.u64 [heap+%zu], wide_charge;"
                  "    bra ends;",
                  offsetof(HeapHeader, used), sizeof(HeapHeader), PTX_HEAP_VARIABLE,
                  offsetof(HeapBlockHeader, generation), offsetof(HeapHeader, used),
                  offsetof(HeapHeader, charged));
}

static void emit_header_store(Expander *expander, size_t field, const char *value) {
    expander_emit(expander, "st.relaxed.gpu.global.b32 [block+%zu], %s;", field, value);
}

static void emit_header_load(Expander *expander, size_t field, const char *to) {
    expander_emit(expander, "ld.relaxed.gpu.global.b32 %s, [block+%zu];", to, field);
}

// Puts the pointer to the first byte of the block at `offset` in the register `pointer`.
static void emit_pointer(Expander *expander) {
    emit_header_load(expander, offsetof(HeapBlockHeader, generation), "generation");
    expander_emit(expander,
                  "cvt.u64.u32 wide, generation;"
                  "shl.b64 wide, wide, %d;"
                  "mad.wide.u32 pointer, offset, %d, wide;"
                  "add.u64 pointer, pointer, %llu;",
                  HEAP_GENERATION_SHIFT, 1 << (HEAP_POSITION_BITS - HEAP_BLOCK_ALIGNMENT_BITS),
                  1ULL << HEAP_POINTER_BIT | HEAP_FIRST_POSITION);
}

static void emit_registers(Expander *expander) {
    expander_emit(expander,
                  ".reg .b64 heap, limit, head, block, pointer, given, bytes, wide, wide_charge;"
                  ".reg .b32 size, charge, class, list, offset, next, seen, generation, line;"
                  ".reg .pred p;"
                  "mov.b32 line, %d;",
                  expander->source->place.line);
}

// call (result), malloc, (size)
static void emit_malloc(Expander *expander) {
    emit_registers(expander);
    emit_admission(expander);
    emit_pop(expander);
    emit_fresh(expander);

    expander_emit(expander, "found:");
    emit_header_store(expander, offsetof(HeapBlockHeader, size), "size");
    emit_header_store(expander, offsetof(HeapBlockHeader, list), "list");
    emit_header_store(expander, offsetof(HeapBlockHeader, charge), "charge");
    emit_header_store(expander, offsetof(HeapBlockHeader, malloc_line), "line");
    emit_pointer(expander);
    expander_emit(expander, "ends: st.param.b64 [%%$0], pointer;");
}

// Finds the block of the pointer `given`, which must be just what malloc returned. Otherwise this
// makes an access that the access check refuses: through the pointer if its block has been freed,
// and through a null pointer if malloc never gave it.
static void emit_validation(Expander *expander) {
    uint64_t fixed_bits = 1ULL << HEAP_POINTER_BIT | ((1ULL << HEAP_POSITION_BITS) - 1);
    expander_emit(expander,
                  "    and.b64 wide, given, %llu;"
                  "    setp.ne.b64 p, wide, %llu;"
                  "    @p mov.b64 given, 0;"
                  "    @p bra refuse;"
                  "    bfe.u64 wide, given, %d, %d;"
                  "    shl.b64 wide, wide, %d;"
                  "    cvt.u32.u64 offset, wide;"
                  "    ld.global.b64 heap, [%s];"
                  "    add.u64 block, heap, wide;",
                  (unsigned long long)fixed_bits, 1ULL << HEAP_POINTER_BIT | HEAP_FIRST_POSITION,
                  HEAP_POSITION_BITS, HEAP_NUMBER_BITS, HEAP_BLOCK_ALIGNMENT_BITS,
                  PTX_HEAP_VARIABLE);
    emit_pointer(expander);
    expander_emit(expander, "    setp.eq.b64 p, pointer, given;"
                            "    @p bra valid;"
                            "refuse:"
                            "    ld.global.u8 seen, [given];"
                            "    bra ends;"
                            "valid:");
}

// call free, (pointer)
// It ends the block's generation, refunds its charge and pushes it onto its list.
static void emit_free(Expander *expander) {
    emit_registers(expander);
    expander_emit(expander, "ld.param.b64 given, [%%$1];"
                            "setp.eq.b64 p, given, 0;"
                            "@p bra ends;");
    emit_validation(expander);

    expander_emit(expander, "add.u32 generation, generation, 1;");
    emit_header_store(expander, offsetof(HeapBlockHeader, generation), "generation");
    emit_header_store(expander, offsetof(HeapBlockHeader, free_line), "line");
    emit_header_load(expander, offsetof(HeapBlockHeader, charge), "charge");
    emit_header_load(expander, offsetof(HeapBlockHeader, list), "list");
    expander_emit(expander,
                  "    cvt.u64.u32 wide_charge, charge;"
                  "    neg.s64 wide_charge, wide_charge;"
                  "    red.global.add.u64 [heap+%zu], wide_charge;"
                  "    mad.wide.u32 head, list, 1, heap;"
                  "push:"
                  "    ld.acquire.gpu.global.b32 next, [head];",
                  offsetof(HeapHeader, charged));
    emit_header_store(expander, offsetof(HeapBlockHeader, link), "next");
    expander_emit(expander, "    atom.acq_rel.gpu.global.cas.b32 seen, [head], next, offset;"
                            "    setp.ne.b32 p, seen, next;"
                            "    @p bra push;"
                            "ends:");
}

// Says whether a call has so many results and one parameter, and is of a function called `name`
// that the module does not define itself.
static bool calls(const Expander *expander, const char *name, int result_count) {
    const PtxOperand *target = &expander->expansion->arguments[result_count];
    if (target->kind != PTX_OPERAND_FUNCTION || expander->argument_count != result_count + 2)
        return false;
    const PtxFunction *callee = &expander->module->functions.items[target->index];
    return !callee->is_defined && strcmp(callee->name, name) == 0;
}

bool expand_heap_call(Expander *expander) {
    expander->expansion->is_routine = true;
    if (calls(expander, "malloc", 1))
        emit_malloc(expander);
    else if (calls(expander, "free", 0))
        emit_free(expander);
    else
        return false;
    return true;
}
