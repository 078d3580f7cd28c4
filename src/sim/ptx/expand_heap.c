// Expands a kernel's calls of malloc and free into a small allocator.
//
// A block's size is a power of two. The heap starts with a header: the number of bytes that have
// been handed out, and then the head of a list of free blocks for each size. Threads push and pop
// those lists with compare-and-swap. A block starts with 16 bytes of its own, which have the
// address of its list and its link in that list.
//
// An expansion is PTX text that stands for one instruction. In it `%$0`, `%$1` and so on are that
// instruction's *arguments*: its operands, with the items of a list counted one by one. A *routine*
// is an expansion with memory of its own, which the checks treat like a library's.
#include "sim/ptx/expander.h"

enum { HEAP_HEADER_BYTES = 512 };

// call (result), malloc, (size)
static void emit_malloc(Expander *expander) {
    // Round the size, with the block's own 16 bytes, up to a power of two of at least 32, and find
    // its list. A huge size is first cut down to 1 TiB, so that this cannot overflow.
    expander_emit(expander,
                  ".reg .b64 size, heap, end, list, block, next, seen;"
                  ".reg .b32 bits;"
                  ".reg .pred p;"
                  "ld.param.b64 size, [%%$2];"
                  "ld.global.v2.b64 {heap, end}, [%s];"
                  "min.u64 size, size, 0x10000000000;"
                  "add.u64 size, size, 15;"
                  "or.b64 size, size, 31;"
                  "bfind.u64 bits, size;"
                  "mad.wide.u32 list, bits, 8, heap;"
                  "shl.b64 size, 2, bits;",
                  PTX_HEAP_VARIABLE);

    // Pop a block from the list, unless it is empty.
    expander_emit(expander, "pop:"
                            "    ld.acquire.gpu.global.b64 block, [list];"
                            "    setp.eq.b64 p, block, 0;"
                            "    @p bra fresh;"
                            "    ld.relaxed.gpu.global.b64 next, [block+8];"
                            "    atom.acq_rel.gpu.global.cas.b64 seen, [list], block, next;"
                            "    setp.ne.b64 p, seen, block;"
                            "    @p bra pop;"
                            "    bra found;");

    // Otherwise take fresh bytes. If they go past the heap's end, give them back and return NULL.
    expander_emit(expander,
                  "fresh:"
                  "    atom.global.add.u64 block, [heap], size;"
                  "    add.u64 block, block, heap;"
                  "    add.u64 block, block, %d;"
                  "    add.u64 next, block, size;"
                  "    setp.le.u64 p, next, end;"
                  "    @p bra found;"
                  "    neg.s64 size, size;"
                  "    red.global.add.u64 [heap], size;"
                  "    mov.b64 block, 0;"
                  "    bra ends;",
                  HEAP_HEADER_BYTES);

    expander_emit(expander, "found:"
                            "    st.relaxed.gpu.global.b64 [block], list;"
                            "    add.u64 block, block, 16;"
                            "ends:"
                            "    st.param.b64 [%%$0], block;");
}

// call free, (pointer)
// It pushes the block onto its list, unless the pointer is NULL.
static void emit_free(Expander *expander) {
    expander_emit(expander, "    .reg .b64 block, list, next, seen;"
                            "    .reg .pred p;"
                            "    ld.param.b64 block, [%%$1];"
                            "    setp.eq.b64 p, block, 0;"
                            "    @p bra ends;"
                            "    sub.u64 block, block, 16;"
                            "    ld.relaxed.gpu.global.b64 list, [block];"
                            "push:"
                            "    ld.acquire.gpu.global.b64 next, [list];"
                            "    st.relaxed.gpu.global.b64 [block+8], next;"
                            "    atom.acq_rel.gpu.global.cas.b64 seen, [list], next, block;"
                            "    setp.ne.b64 p, seen, next;"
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
