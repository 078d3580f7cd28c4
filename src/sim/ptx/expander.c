// The helpers that expansions of every kind use. An expansion's text has no newlines, and nothing
// comes between one piece and the next, so each piece ends in a mark such as a semicolon.
//
// An expansion is PTX text that stands for one instruction. In it `%$0`, `%$1` and so on are that
// instruction's *arguments*: its operands, with the items of a list counted one by one.
#include "sim/ptx/expander.h"

#include <stdarg.h>

void expander_emit(Expander *expander, const char *format, ...) {
    va_list args;
    va_start(args, format);
    vfprintf(expander->text, format, args);
    va_end(args);
}

// Declares a 64-bit register called `name`, and puts an argument's address in it. An address in
// shared memory may be in a 32-bit register. Reading a register leaves out its offset, whereas a
// variable's address includes it.
void expander_emit_address(Expander *expander, const char *name, int argument) {
    int register_bytes = ptx_type_bytes(expander_register_type(expander, argument));
    const char *move = register_bytes == sizeof(uint32_t) ? "cvt.u64.u32" : "mov.u64";
    expander_emit(expander, ".reg .b64 %s; %s %s, %%$%d;", name, move, name, argument);

    unsigned long long offset = expander->expansion->arguments[argument].value;
    if (register_bytes > 0 && offset)
        expander_emit(expander, "add.u64 %s, %s, %llu;", name, name, offset);
}

PtxType expander_register_type(const Expander *expander, int argument) {
    const PtxOperand *operand = &expander->expansion->arguments[argument];
    if (operand->kind != PTX_OPERAND_REGISTER)
        return PTX_NO_TYPE;
    return expander->function->registers.items[operand->index].type;
}

const char *expander_space(const Expander *expander) {
    if (expander_has(expander, PTX_MOD(SHARED)))
        return ".shared";
    return expander_has(expander, PTX_MOD(GLOBAL)) ? ".global" : "";
}

int expander_vector_length(const Expander *expander) {
    if (expander_has(expander, PTX_MOD(V4)))
        return 4;
    return expander_has(expander, PTX_MOD(V2)) ? 2 : 1;
}

const char *expander_vector_modifier(int length) {
    if (length == 4)
        return ".v4";
    return length == 2 ? ".v2" : "";
}
