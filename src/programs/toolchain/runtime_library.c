#include "programs/toolchain/runtime_library.h"

// It is built from modules that the other embedded files are part of, so it can't be among them.
EMBEDDED_FILE(runtime_bytes, RUNTIME_FILE)

const Embedded runtime_library = {
    .name = "libruntime.so", .bytes = runtime_bytes, .end = runtime_bytes_end};
