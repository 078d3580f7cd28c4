// The calls about errors. Each thread has a last error, which any call that fails sets. It stays
// until cudaGetLastError takes it, except that a *sticky* error, such as a kernel's fault, is
// returned for ever. RETURN_IN_ANY_THREAD sees to that: it takes the runtime's lock, and returns
// any sticky error in place of its argument.
#include "runtime/api/call.h"
#include "runtime/core/error_names.h"

EXPORT cudaError_t cudaPeekAtLastError(void) {
    RETURN_IN_ANY_THREAD(entry_last_error());
}

EXPORT cudaError_t cudaGetLastError(void) {
    cudaError_t error = cudaPeekAtLastError();
    entry_clear_last_error();
    return error;
}

EXPORT const char *cudaGetErrorName(cudaError_t error) {
    return error_names_symbol(error);
}

EXPORT const char *cudaGetErrorString(cudaError_t error) {
    return error_names_description(error);
}

// A program is linked with a call of this in place of each of NVIDIA's functions that is not here.
// It ends the program with the message.
EXPORT void warpglass_refuse(const char *message);
void warpglass_refuse(const char *message) {
    Error error;
    error_set(&error, ERROR_UNSUPPORTED, "%s", message);

    // entry_begin takes the lock and returns the runtime. The program ends here, so the lock is
    // never dropped.
    runtime_stop(entry_begin(), &error);
}
