// The dynamic linker knows all of this. It finds the next function of a name, and it has mapped the
// program's table of the names that it imports.
#include "runtime/native/interposing.h"

#include <dlfcn.h>
#include <link.h>
#include <string.h>

AnyFunction interposing_original(const char *name, _Atomic(void *) *known) {
    // C has no cast from dlsym's result to a pointer to a function.
    union {
        void *address;
        AnyFunction function;
    } original = {.address = *known};
    if (!original.address) {
        original.address = dlsym(RTLD_NEXT, name);
        *known = original.address;
    }
    return original.function;
}

// The linker defines these two, at the start of this library and at the end of its code.
// NOLINTBEGIN(bugprone-reserved-identifier): the linker's names
extern const char __ehdr_start[] __attribute__((visibility("hidden")));
extern const char __etext[] __attribute__((visibility("hidden")));
// NOLINTEND(bugprone-reserved-identifier)

bool interposing_is_own_code(uintptr_t address) {
    return address >= as_address(__ehdr_start) && address < as_address(__etext);
}

// The first of the linker's maps is the program's.
bool interposing_is_imported(const char *text) {
    const char *names = NULL;
    size_t size = 0;
    for (const ElfW(Dyn) *entry = _r_debug.r_map->l_ld; entry->d_tag != DT_NULL; entry++) {
        if (entry->d_tag == DT_STRTAB)
            names = as_pointer(entry->d_un.d_ptr);
        if (entry->d_tag == DT_STRSZ)
            size = entry->d_un.d_val;
    }
    return names && memmem(names, size, text, strlen(text));
}
