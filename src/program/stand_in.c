#include "program/stand_in.h"

// It is built from modules that the other embedded files are part of, so it can't be among them.
__asm__(".pushsection .rodata\nstand_in_bytes:\n.incbin \"" RUNTIME_FILE
        "\"\nstand_in_end:\n.popsection");
__attribute__((visibility("hidden"))) extern const char stand_in_bytes[], stand_in_end[];

const Embedded stand_in_library = {"libruntime.so", stand_in_bytes, stand_in_end};
