// Opens the device that the user asked for, or the best one there is.
#pragma once

#include "device/device.h"

typedef struct {
    enum { DEVICE_AUTO, DEVICE_GPU, DEVICE_SIM } kind;
    bool is_numbered;
    int number;
} DeviceChoice;

typedef struct {
    Device *simulator;
    Device *gpu; // NULL if there is no GPU, and then `why_no_gpu` gives the reason
    int gpu_number;
    Error why_no_gpu;
} Devices;

// Opens the simulator and, unless the choice is DEVICE_SIM, a GPU. If the choice has no GPU number,
// this tries `preferred` first and then the others. Finding no GPU is an error only for DEVICE_GPU.
bool devices_open(Devices *devices, DeviceChoice choice, int preferred, Error *error);
void devices_close(Devices *devices);

static inline Device *devices_best(const Devices *devices) {
    return devices->gpu ? devices->gpu : devices->simulator;
}
