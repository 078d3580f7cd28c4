// warpglass bench: chooses what to measure.
#include "cli/commands.h"
#include "scenes/values.h"

#include <sys/resource.h>

uint64_t bench_peak_memory(void) {
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return (uint64_t)usage.ru_maxrss * 1024;
}

bool command_bench(const Request *request, Error *error) {
    static const char *const names[] = {"frames", "simulator", NULL};
    static bool (*const parts[])(const Request *, Error *) = {bench_frames, bench_simulator};
    int part = 0;
    if (request->operand && !values_choice(request->operand, names, &part, error))
        return error_set(error, error->code, "there is no benchmark '%.80s': %s", request->operand,
                         error->message);
    return parts[part](request, error);
}
