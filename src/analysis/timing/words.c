#include "analysis/timing/words.h"

static const struct {
    const char *name, *label, *advice;
} bounds[BOUNDS] = {
    [BOUND_DRAM] =
        {"dram", "DRAM",
         "only moving fewer bytes would help, as by fusing kernels or using smaller types"},
    [BOUND_L2] = {"l2", "L2",
                  "let a block use each value more often, from shared memory or registers"},
    [BOUND_L1] =
        {"l1", "L1",
         "even a hit takes a cycle, so keep values in registers and use each for several outputs"},
    [BOUND_CONSTANT] =
        {"constant", "constant memory",
         "it serves a warp one address at a time, so keep this table in shared memory"},
    [BOUND_FP32] = {"fp32", "FP32 arithmetic", "only less arithmetic, or tensor cores, would help"},
    [BOUND_FP64] = {"fp64", "FP64 arithmetic",
                    "use float where it will do, and write constants as 1.0f"},
    [BOUND_INTEGER] = {"integer", "integer arithmetic",
                       "work indices out once, and avoid / and % by a variable"},
    [BOUND_SPECIAL] = {"special", "special functions",
                       "take divisions, roots and exponentials out of loops where you can"},
    [BOUND_TENSOR] = {"tensor", "tensor cores",
                      "it is near the most that these instructions can do"},
    [BOUND_ISSUE] =
        {"issue", "issuing instructions",
         "run fewer of them, by avoiding divergence or giving a thread more of the work"},
    [BOUND_ATOMICS] = {"atomics", "atomics", "combine the values within a warp or a block first"},
    [BOUND_STARTS] = {"block-starts", "starting blocks",
                      "use fewer blocks, each with more threads or more work"},
    [BOUND_LATENCY] = {"latency", "latency",
                       "its warps mostly wait, so keep more loads under way, with more warps or "
                       "more values a thread"},
    [BOUND_FEW_BLOCKS] = {"blocks", "too few blocks",
                          "some SMs have nothing to do, so divide the work among more blocks"},
    [BOUND_LAUNCH] = {"launch", "the launch itself",
                      "there is too little work for a GPU, so try a larger size"},
};

static bool is_mostly_shared(const Forecast *forecast, Bound bound) {
    return bound == BOUND_L1 && 2 * forecast->totals.global_seconds < forecast->bounds[BOUND_L1];
}

const char *forecast_bound_name(const Forecast *forecast, Bound bound) {
    return is_mostly_shared(forecast, bound) ? "shared" : bounds[bound].name;
}

const char *forecast_bound_label(const Forecast *forecast, Bound bound) {
    return is_mostly_shared(forecast, bound) ? "shared memory" : bounds[bound].label;
}

static const char *advice_of(const Forecast *forecast) {
    const LogTotals *totals = &forecast->totals;
    Bound limit = (Bound)forecast->limit;
    if (is_mostly_shared(forecast, limit))
        return totals->wavefronts > 1.5 * totals->ideal_wavefronts
                   ? "bank conflicts take much of its time, so pad the rows or change the stride"
                   : "keep what a thread reads in registers, and use it for several outputs";
    if (limit <= BOUND_L1 &&
        (totals->read_sectors + totals->write_sectors) * SECTOR_BYTES > 3 * totals->used_bytes)
        return "most of each sector goes unused, so let neighbouring threads use neighbouring "
               "elements";
    if (limit == BOUND_LATENCY &&
        forecast->blocks < gpu_model_of(forecast->profile).gpu.multiprocessors)
        return bounds[BOUND_FEW_BLOCKS].advice;
    return bounds[limit].advice;
}

Text forecast_advice(const Forecast *forecast) {
    return text_format("It is limited by %s: %s.",
                       forecast_bound_label(forecast, (Bound)forecast->limit), advice_of(forecast));
}
