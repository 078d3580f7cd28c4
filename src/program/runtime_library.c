#include "program/runtime_library.h"

// It is built from modules that the other embedded files are part of, so it can't be among them.
__asm__(".pushsection .rodata\nruntime_bytes:\n.incbin \"" RUNTIME_FILE
        "\"\nruntime_end:\n.popsection");
__attribute__((visibility("hidden"))) extern const char runtime_bytes[], runtime_end[];

const Embedded runtime_library = {"libruntime.so", runtime_bytes, runtime_end};
