// Each table here has the spellings in the order of an enumeration in names.h. Most of those
// enumerations start with a value for "none", so a word's value is its index plus one, and a word
// that is not found, with the index -1, gets that first value.
#include "sim/ptx/names.h"

#include "base/memory.h"

#include <string.h>

#define NAME_OF(NAME, name) #name,
#define NAME_OF_TYPE(NAME, name, bytes) #name,
#define BYTES_OF_TYPE(NAME, name, bytes) bytes,

// Returns the index of a word among `names`, or -1. The word need not end in a zero byte.
static int find(const char *const *names, int count, const char *word, size_t length) {
    for (int i = 0; i < count && length > 0; i++)
        if (names[i][0] == word[0] && strncmp(names[i], word, length) == 0 && !names[i][length])
            return i;
    return -1;
}

PtxOpcode ptx_opcode_named(const char *word, size_t length) {
    static const char *const names[] = {PTX_OPCODES(NAME_OF)};
    return (PtxOpcode)(find(names, COUNT_OF(names), word, length) + 1);
}

PtxType ptx_type_named(const char *word, size_t length) {
    static const char *const names[] = {PTX_TYPES(NAME_OF_TYPE)};
    return (PtxType)(find(names, COUNT_OF(names), word, length) + 1);
}

int ptx_special_named(const char *word, size_t length) {
    static const char *const names[] = {PTX_SPECIALS(NAME_OF)};
    return find(names, COUNT_OF(names), word, length);
}

PtxScope ptx_scope_named(const char *word, size_t length) {
    static const char *const names[] = {"cta", "sys"};
    return (PtxScope)(find(names, COUNT_OF(names), word, length) + 1);
}

PtxOrder ptx_order_named(const char *word, size_t length) {
    static const char *const names[] = {"relaxed", "acquire", "release", "acq_rel"};
    return (PtxOrder)(find(names, COUNT_OF(names), word, length) + 1);
}

// Says whether a modifier means nothing to the simulator, which has no caches, and whose memory is
// sequentially consistent.
static bool is_hint(const char *word, size_t length) {
    static const char *const names[] = {
        "nc",           "ca",      "cg",    "cs",         "lu",
        "cv",           "wb",      "wt",    "sc",         "cta",
        "gpu",          "gl",      "sys",   "aligned",    "weak",
        "noftz",        "cluster", "proxy", "noComplete", "x1",
        "x2",           "x4",      "read",  "wait",       "launch_dependents",
        "mbarrier_init"};
    bool names_cache_level = length > 1 && word[0] == 'L'; // L1 or L2
    return names_cache_level || find(names, COUNT_OF(names), word, length) >= 0;
}

PtxModifiers ptx_modifier_named(const char *word, size_t length) {
    static const char *const names[] = {PTX_MODIFIERS(NAME_OF)};
    int bit = find(names, COUNT_OF(names), word, length) + 1;
    if (bit != PTX_BIT_UNKNOWN)
        return (PtxModifiers)1 << bit;
    if (is_hint(word, length))
        return 0;
    // In the simulator's memory, a volatile access is as good as any ordered one.
    return ptx_order_named(word, length) ? PTX_MOD(VOLATILE) : PTX_MOD(UNKNOWN);
}

int ptx_type_bytes(PtxType type) {
    static const int bytes[] = {0, PTX_TYPES(BYTES_OF_TYPE)};
    return bytes[type];
}
