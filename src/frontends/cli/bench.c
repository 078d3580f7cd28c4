// warpglass bench: chooses what to measure.
#include "base/values.h"
#include "frontends/cli/commands.h"
#include "programs/report/json.h"

#include <sys/resource.h>

uint64_t bench_peak_memory(void) {
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return (uint64_t)usage.ru_maxrss * 1024;
}

// With no name it runs all but the last two, leaving out those that need a GPU if there is none.
bool command_bench(const Request *request, Error *error) {
    static const char *const names[] = {"frames",    "matmul", "bandwidth",
                                        "simulator", "rates",  NULL};
    static bool (*const parts[])(const Request *, json_t *, Error *) = {
        bench_frames, bench_matmul, bench_bandwidth, bench_simulator, bench_rates};
    int first = 0;
    if (request->operand && !values_choice(request->operand, names, &first, error))
        return error_set(error, error->code, "there is no benchmark '%.80s': %s", request->operand,
                         error->message);
    json_t *report = json_pack("{si}", "format", REPORT_FORMAT);
    bool fine = true;
    for (int i = first; fine && i < (request->operand ? first + 1 : COUNT_OF(parts) - 2); i++)
        fine = parts[i](request, report, error);
    if (fine && request->json)
        report_print_json(stdout, report);
    else
        json_decref(report);
    return fine;
}
