#include "sim/ptx/names.h"

#include "base/memory.h"

#include <string.h>

#define NAME_OF(NAME, name) #name,
#define NAME_OF_TYPE(NAME, name, bytes) #name,
#define BYTES_OF_TYPE(NAME, name, bytes) bytes,
#define FIND(names) find(names, COUNT_OF(names), word, length)

static int find(const char *const *names, int count, const char *word, size_t length) {
    for (int i = 0; i < count && length > 0; i++)
        if (names[i][0] == word[0] && strncmp(names[i], word, length) == 0 && !names[i][length])
            return i;
    return -1;
}

PtxOpcode ptx_opcode_named(const char *word, size_t length) {
    static const char *const names[] = {PTX_OPCODES(NAME_OF)};
    return (PtxOpcode)(FIND(names) + 1);
}

PtxType ptx_type_named(const char *word, size_t length) {
    static const char *const names[] = {PTX_TYPES(NAME_OF_TYPE)};
    return (PtxType)(FIND(names) + 1);
}

int ptx_special_named(const char *word, size_t length) {
    static const char *const names[] = {PTX_SPECIALS(NAME_OF)};
    return FIND(names);
}

int ptx_scope_named(const char *word, size_t length) {
    static const char *const scopes[] = {"cta", "sys"};
    return FIND(scopes) + 1;
}

int ptx_order_named(const char *word, size_t length) {
    static const char *const orders[] = {"relaxed", "acquire", "release", "acq_rel"};
    return FIND(orders) + 1;
}

PtxModifiers ptx_modifier_named(const char *word, size_t length) {
    static const char *const names[] = {PTX_MODIFIERS(NAME_OF)};
    // The simulator has no caches, and its memory is sequentially consistent. So cache hints and
    // scopes mean nothing to it, and every ordered access is as good as a volatile one.
    static const char *const hints[] = {
        "nc",      "ca",    "cg",         "cs", "lu",  "cv",      "wb",   "wt",
        "sc",      "cta",   "gpu",        "gl", "sys", "aligned", "weak", "noftz",
        "cluster", "proxy", "noComplete", "x1", "x2",  "x4",      "read"};
    int bit = FIND(names) + 1;
    if (bit == PTX_BIT_UNKNOWN && (FIND(hints) >= 0 || (length > 1 && word[0] == 'L'))) // L1, L2
        return 0;
    if (bit == PTX_BIT_UNKNOWN && ptx_order_named(word, length))
        return PTX_MOD(VOLATILE);
    return (PtxModifiers)1 << bit;
}

int ptx_type_bytes(PtxType type) {
    static const int bytes[] = {0, PTX_TYPES(BYTES_OF_TYPE)};
    return bytes[type];
}
