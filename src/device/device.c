// Splits long launches into pieces, so that they report progress, can be cancelled, and are never
// killed by a display's watchdog. The first piece is sized from a count of its *work*, which is
// loop iterations summed over all threads. Each later piece is sized from how long the last one
// took.
#include "device/device.h"

// The time that one piece should take. The simulator gets longer pieces: it can be cancelled within
// one, and it needs enough blocks to keep its cores busy.
#define GPU_PIECE_SECONDS 0.01
#define SIM_PIECE_SECONDS (5 * GPU_PIECE_SECONDS)
#define WATCHDOG_SECONDS 0.8  // below the watchdog's 1 s, in case an estimate is too low
#define SHORTEST_SECONDS 1e-9 // stands in for a time of zero

// The work of a first piece. On even a small GPU, this much takes well under a second.
#define GPU_FIRST_WORK ((int64_t)1 << 27)
#define SIM_FIRST_WORK ((int64_t)1 << 21)

enum {
    MOST_GROWTH = 4, // from one piece, or one probe, to the next
    SIM_FEWEST_BLOCKS = 16,
};

void device_close(Device *device) {
    if (device)
        device->ops->close(device);
}

bool device_launch(Device *device, const Launch *launch, double *seconds, Error *error) {
    double unwanted;
    SimBlocks all = {.count = dim3_volume(launch->grid)};
    return device->ops->launch(device, launch, all, (DeviceWatch){0}, seconds ? seconds : &unwanted,
                               error);
}

static int64_t work_per_block(const Launch *launch) {
    return (int64_t)dim3_warps(launch->block) * WARP_SIZE * MAX(launch->loop_iterations, 1);
}

static bool check_not_cancelled(DeviceWatch watch, Error *error) {
    if (cancel_poll(watch.cancel))
        return error_set(error, ERROR_CANCELLED, "cancelled");
    return true;
}

// Returns the launch with its grid cut down to at most that many of its first blocks.
static Launch first_blocks(const Launch *launch, int64_t blocks) {
    Launch part = *launch;
    part.grid.x = (int)MIN(blocks, launch->grid.x);
    part.grid.y = (int)MIN(blocks / part.grid.x, launch->grid.y);
    part.grid.z = (int)(blocks / part.grid.x / part.grid.y);
    return part;
}

// Checks that a launch will end before the watchdog kills it. It times more and more of the first
// blocks, until the estimate for the whole grid is short enough or is clearly too long. The launch
// may be one *band*, a row of blocks. Tall, narrow blocks put many rows of the output in one band,
// so the error suggests a squarer block.
static bool check_short_enough(Device *device, const Launch *launch, DeviceWatch watch,
                               Error *error) {
    int64_t all = dim3_volume(launch->grid);
    int64_t blocks = MAX(GPU_FIRST_WORK / work_per_block(launch), 1);
    for (; blocks < all; blocks *= MOST_GROWTH) {
        Launch probe = first_blocks(launch, blocks);
        double seconds;
        if (!check_not_cancelled(watch, error) || !device_launch(device, &probe, &seconds, error))
            return false;

        double expected = seconds * (double)all / (double)dim3_volume(probe.grid);
        if (expected < WATCHDOG_SECONDS)
            return true;

        // The estimate is too high while the probe leaves some SMs idle. So a larger probe follows,
        // if that would be safe even at twice its expected time.
        bool is_next_safe = 2 * MOST_GROWTH * seconds <= WATCHDOG_SECONDS;
        if (!is_next_safe || MOST_GROWTH * blocks >= all)
            return error_set(error, ERROR_TOO_SLOW,
                             "%s would hold this GPU for about %s, and its display's watchdog "
                             "allows 1 s: choose a smaller size or a squarer block",
                             launch->kernel.name, text_seconds(expected).s);
    }
    return true;
}

// A GPU can only run whole grids, so it can split a launch only into bands of whole rows of blocks,
// and only if the launch allows that.
static bool runs_in_bands(const Device *device, const Launch *launch) {
    return device->is_gpu && launch->has_bands && launch->grid.z == 1;
}

// Returns the blocks in a *unit*, which is the smallest piece that the device can run.
static int64_t blocks_per_unit(const Device *device, const Launch *launch) {
    if (runs_in_bands(device, launch))
        return launch->grid.x;
    return device->is_gpu ? dim3_volume(launch->grid) : 1;
}

// Returns the launch to start for some whole units of blocks. A band becomes a grid of its own,
// whose blockIdx.y starts at 0 again. So launch_band moves its arguments on, as by pointing them at
// a later row of a matrix.
static Launch piece_of(const Device *device, const Launch *launch, SimBlocks blocks) {
    if (!runs_in_bands(device, launch))
        return *launch;
    return launch_band(launch, (int)(blocks.first / launch->grid.x),
                       (int)(blocks.count / launch->grid.x));
}

// Returns the units for the next piece, given those of the last and the time that it took.
static int64_t next_units(const Device *device, int64_t units, double seconds) {
    double aim = device->is_gpu ? GPU_PIECE_SECONDS : SIM_PIECE_SECONDS;
    double growth = MIN(aim / MAX(seconds, SHORTEST_SECONDS), MOST_GROWTH);
    int64_t fewest = device->is_gpu ? 1 : SIM_FEWEST_BLOCKS;
    return MAX((int64_t)((double)units * growth), fewest);
}

bool device_run(Device *device, const Launch *launch, DeviceWatch watch, Error *error) {
    int64_t all = dim3_volume(launch->grid);
    int64_t unit = blocks_per_unit(device, launch);
    Launch smallest = piece_of(device, launch, (SimBlocks){.count = unit});
    if (device->has_watchdog && !check_short_enough(device, &smallest, watch, error))
        return false;

    int64_t first_work = device->is_gpu ? GPU_FIRST_WORK : SIM_FIRST_WORK;
    int64_t units = MAX(first_work / work_per_block(launch) / unit, 1);
    int64_t done = 0;
    while (done < all) {
        SimBlocks blocks = {.first = done, .count = MIN(units * unit, all - done)};
        Launch piece = piece_of(device, launch, blocks);
        double seconds;
        if (!check_not_cancelled(watch, error) ||
            !device->ops->launch(device, &piece, blocks, watch, &seconds, error))
            return false;

        done += blocks.count;
        if (watch.blocks_done)
            atomic_store(watch.blocks_done, done);
        units = next_units(device, units, seconds);
    }
    return true;
}
