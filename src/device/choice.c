// The simulator is always opened, since counting and stepping need it even where there is a GPU. If
// no GPU opens, the reason is kept, so that the window and `warpglass devices` can give it.
#include "device/choice.h"

#include "device/gpu.h"

// Tries every GPU but the one that has failed. The user is told only why that first one did.
static void open_another_gpu(Devices *devices) {
    int failed = devices->gpu_number;
    Error ignored;
    int count = gpu_count(&ignored);
    for (int i = 0; i < count && !devices->gpu; i++) {
        if (i == failed)
            continue;
        devices->gpu = gpu_open(i, &ignored);
        devices->gpu_number = i;
    }
}

// Opens the GPU whose number the user gave. With no number it tries `preferred`, or GPU 0 if that
// is negative, and then the others.
static void open_gpu(Devices *devices, DeviceChoice choice, int preferred) {
    devices->gpu_number = choice.is_numbered ? choice.number : MAX(preferred, 0);
    devices->gpu = gpu_open(devices->gpu_number, &devices->why_no_gpu);
    if (!devices->gpu && !choice.is_numbered)
        open_another_gpu(devices);
}

bool devices_open(Devices *devices, DeviceChoice choice, int preferred, Error *error) {
    *devices = (Devices){0};
    if (choice.kind == DEVICE_SIM)
        error_set(&devices->why_no_gpu, ERROR_NONE, "asked for with --device sim");
    else
        open_gpu(devices, choice, preferred);
    if (choice.kind == DEVICE_GPU && !devices->gpu)
        return error_set(error, ERROR_NO_GPU, "%s; leave --device out to use the simulator",
                         devices->why_no_gpu.message);
    devices->simulator = device_open_simulator();
    return true;
}

void devices_close(Devices *devices) {
    device_close(devices->gpu);
    device_close(devices->simulator);
    *devices = (Devices){0};
}
