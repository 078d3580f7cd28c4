// The runtime is embedded here, and not in the table of embedded files in `base`. It is itself
// linked with `base`, so that table would have to contain itself.
#include "programs/toolchain/runtime_library.h"

EMBEDDED_FILE(runtime_bytes, RUNTIME_FILE)

const Embedded runtime_library = {
    .name = "libruntime.so",
    .bytes = runtime_bytes,
    .end = runtime_bytes_end,
};
