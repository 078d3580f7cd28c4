// `warpglass bench` runs the part that is named, or else the usual parts. Under --json they all add
// to one report, which is printed only if every part has succeeded.
#include "frontends/cli/bench.h"

#include "base/values.h"
#include "frontends/cli/invocation.h"
#include "programs/report/json.h"

typedef struct {
    const char *name;
    bool (*run)(const BenchJob *job, Error *error);
    bool is_usual; // it runs when no part is named
} BenchPart;

static const BenchPart parts[] = {
    {.name = "frames", .run = bench_frames, .is_usual = true},
    {.name = "matmul", .run = bench_matmul, .is_usual = true},
    {.name = "bandwidth", .run = bench_bandwidth, .is_usual = true},
    {.name = "simulator", .run = bench_simulator},
    {.name = "rates", .run = bench_rates},
};

static bool run_named_part(const char *name, const BenchJob *job, Error *error) {
    const char *names[COUNT_OF(parts) + 1] = {0};
    for (int i = 0; i < COUNT_OF(parts); i++)
        names[i] = parts[i].name;

    int index = 0;
    if (!values_choice(name, names, &index, error))
        return error_set(error, error->code, "there is no benchmark '%.80s': %s", name,
                         error->message);
    return parts[index].run(job, error);
}

static bool run_usual_parts(const BenchJob *job, Error *error) {
    for (int i = 0; i < COUNT_OF(parts); i++)
        if (parts[i].is_usual && !parts[i].run(job, error))
            return false;
    return true;
}

bool command_bench(const Invocation *invocation, Error *error) {
    const Request *request = &invocation->request;
    const char *name = invocation->operand;
    BenchJob job = {
        .state = &request->state,
        .has_size = arguments_value(invocation->arguments, "size") != NULL,
        .device = request->device,
        .is_alone = name != NULL,
        .prints = !request->result.json,
        .report = json_pack("{si}", "format", REPORT_FORMAT),
    };

    bool fine = name ? run_named_part(name, &job, error) : run_usual_parts(&job, error);
    if (fine && request->result.json)
        report_print_json(stdout, job.report);
    else
        json_decref(job.report);
    return fine;
}
