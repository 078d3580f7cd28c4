// These only choose the words and the severity. runtime_report sends the finding, with the place in
// the host's code where the call was made.
#include "runtime/core/blame.h"

cudaError_t blame_with(const Runtime *runtime, cudaError_t error, const char *words,
                       const char *advice) {
    runtime_blame(runtime, words, advice);
    return error;
}

cudaError_t blame_mildly(const Runtime *runtime, const char *words, const char *advice) {
    Finding finding = {
        .kind = FINDING_INVALID_CALL,
        .is_warning = true,
        .account = words,
        .advice = advice,
    };
    runtime_report(runtime, finding);
    return cudaErrorInvalidValue;
}

cudaError_t blame_null(const Runtime *runtime) {
    return runtime_blame(runtime,
                         "This call gets a null pointer where it needs the address of a variable.",
                         "Put & before the variable's name, as in cudaMalloc(&buffer, size).");
}

cudaError_t blame_flags(const Runtime *runtime, unsigned flags, const char *allowed) {
    return runtime_blame(runtime, text_format("This call does not take the flags 0x%x.", flags).s,
                         text_format("Pass %s.", allowed).s);
}
