// Splits long launches into pieces, so that they report progress, can be cancelled, and are never
// killed by a display's watchdog.
#include "device/device.h"

#define PIECE_SECONDS 0.01
#define WATCHDOG_SECONDS 0.8 // below the watchdog's 1 s, in case an estimate is too low

// This many loop iterations, summed over all threads, take well under a second even on a small GPU.
#define SAFE_GPU_TURNS ((int64_t)1 << 27)
#define QUICK_SIM_TURNS ((int64_t)1 << 21)

void device_close(Device *device) {
    if (device)
        device->ops->close(device);
}

bool device_launch(Device *device, const Launch *launch, double *seconds, Error *error) {
    double unwanted;
    return device->ops->launch(device, launch,
                               (SimBlocks){.first = 0, .count = dim3_volume(launch->grid)},
                               (DeviceWatch){0}, seconds ? seconds : &unwanted, error);
}

static int64_t turns_per_block(const Launch *launch) {
    return (int64_t)dim3_warps(launch->block) * WARP_SIZE * MAX(launch->loop_iterations, 1);
}

static bool keep_going(DeviceWatch watch, Error *error) {
    return !cancel_poll(watch.cancel) || error_set(error, ERROR_CANCELLED, "cancelled");
}

// Checks that a launch will end before the watchdog kills it. It times more and more of the first
// blocks, until the estimate for the whole grid is short enough or is clearly too long.
static bool prove_short(Device *device, const Launch *launch, DeviceWatch watch, Error *error) {
    int64_t all = dim3_volume(launch->grid);
    for (int64_t blocks = MAX(SAFE_GPU_TURNS / turns_per_block(launch), 1); blocks < all;
         blocks *= 4) {
        Launch probe = *launch;
        probe.grid.x = (int)MIN(blocks, launch->grid.x);
        probe.grid.y = (int)MIN(blocks / probe.grid.x, launch->grid.y);
        probe.grid.z = (int)(blocks / probe.grid.x / probe.grid.y);
        double seconds;
        if (!keep_going(watch, error) || !device_launch(device, &probe, &seconds, error))
            return false;
        // This estimate is too high while the probe leaves some SMs idle, so a quick probe with a
        // high estimate is followed by a larger probe.
        double expected = seconds * (double)all / (double)dim3_volume(probe.grid);
        if (expected < WATCHDOG_SECONDS)
            return true;
        if (8 * seconds > WATCHDOG_SECONDS || 4 * blocks >= all)
            return error_set(error, ERROR_TOO_SLOW,
                             "%s would hold this GPU for about %s, and its display's watchdog "
                             "allows 1 s: choose a smaller size or a squarer block",
                             launch->kernel.name, text_seconds(expected).s);
    }
    return true;
}

bool device_run(Device *device, const Launch *launch, DeviceWatch watch, Error *error) {
    // The smallest piece is one block in the simulator. On a GPU it is one row of blocks if the
    // launch has bands, and otherwise the whole grid.
    bool in_bands = device->is_gpu && launch->has_bands && launch->grid.z == 1;
    int64_t all = dim3_volume(launch->grid);
    int64_t unit = in_bands ? launch->grid.x : device->is_gpu ? all : 1;
    Launch smallest = in_bands ? launch_band(launch, 0, 1) : *launch;
    if (device->has_watchdog && !prove_short(device, &smallest, watch, error))
        return false;

    int64_t turns = device->is_gpu ? SAFE_GPU_TURNS : QUICK_SIM_TURNS;
    int64_t units = MAX(turns / turns_per_block(launch) / unit, 1);
    for (int64_t done = 0; done < all;) {
        SimBlocks blocks = {.first = done, .count = MIN(units * unit, all - done)};
        Launch piece = *launch;
        if (in_bands)
            piece = launch_band(launch, (int)(done / unit), (int)(blocks.count / unit));
        double seconds;
        if (!keep_going(watch, error) ||
            !device->ops->launch(device, &piece, blocks, watch, &seconds, error))
            return false;
        done += blocks.count;
        if (watch.blocks_done)
            atomic_store(watch.blocks_done, done);
        // The simulator gets longer pieces: it can be cancelled within a piece, and it needs enough
        // blocks to keep its cores busy.
        double aim = device->is_gpu ? PIECE_SECONDS : 5 * PIECE_SECONDS;
        units = (int64_t)((double)units * MIN(aim / MAX(seconds, 1e-9), 4));
        units = MAX(units, device->is_gpu ? 1 : 16);
    }
    return true;
}
