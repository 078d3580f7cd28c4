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
    Device *gpu; // NULL if there is none, and then `why_no_gpu` says so
    int gpu_number;
    Error why_no_gpu;
} Devices;

// With no number it tries `preferred` first, then the other GPUs. Only `auto` may end without one.
bool devices_open(Devices *devices, DeviceChoice choice, int preferred, Error *error);
void devices_close(Devices *devices);

static inline Device *devices_best(const Devices *devices) {
    return devices->gpu ? devices->gpu : devices->simulator;
}
