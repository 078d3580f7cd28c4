#include "device/choice.h"

#include "device/gpu.h"

static void open_gpu(Devices *devices, DeviceChoice choice, int preferred) {
    devices->gpu_number = choice.is_numbered ? choice.number : MAX(preferred, 0);
    devices->gpu = gpu_open(devices->gpu_number, &devices->why_no_gpu);
    Error later; // discarded: the user is told why the first GPU failed
    int count = devices->gpu || choice.is_numbered ? 0 : gpu_count(&later);
    for (int i = 0; i < count && !devices->gpu; i++) {
        devices->gpu = i == MAX(preferred, 0) ? NULL : gpu_open(i, &later);
        devices->gpu_number = i;
    }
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
