// Looks up the registers and shared memory that the built-in kernels use.
#include "device/usage.h"

#include "base/embedded.h"

// A GPU runs the machine code that has its major compute capability and the highest minor version
// that is not above its own.
bool occupancy_usage(Kernel kernel, const GpuInfo *gpu, KernelUsage *usage) {
    const Embedded *account = kernel_file(kernel, "usage");
    Text symbol;
    if (!account || !kernel_symbol(kernel, &symbol, &(Error){0}))
        return false;
    for (int minor = gpu->minor; minor >= 0; minor--)
        if (occupancy_read_usage(account->bytes,
                                 text_format("'%s' for 'sm_%d%d'", symbol.s, gpu->major, minor).s,
                                 usage))
            return true;
    return false;
}
