// This file reads --device and --route. A *route* is the way by which a kernel's picture reaches
// OpenGL. The simulator's route has a name, for reports, but nobody can ask for it with --route: it
// follows from --device sim.
#include "ui/options/device_options.h"

#include "base/values.h"

#include <string.h>
#include <strings.h>

enum { LAST_GPU_NUMBER = 1023 };

const char *const route_names[] = {"auto", "pbo", "copy", "sim"};

// device = "auto" | "gpu" | "sim" | "gpu:" number
bool device_options_read_choice(DeviceOptions *device, const char *value, Error *error) {
    static const char *const kinds[] = {"auto", "gpu", "sim", NULL};
    static const char prefix[] = "gpu:";

    int kind = DEVICE_GPU;
    int number = 0;
    bool is_numbered = strncasecmp(value, prefix, strlen(prefix)) == 0;
    bool is_valid = is_numbered
                        ? values_whole(value + strlen(prefix), 0, LAST_GPU_NUMBER, &number, error)
                        : values_choice(value, kinds, &kind, error);
    if (!is_valid)
        return error_set(error, ERROR_BAD_VALUE, "expected auto, gpu, gpu:N (from 0) or sim");

    device->choice = (DeviceChoice){.kind = kind, .is_numbered = is_numbered, .number = number};
    return true;
}

bool device_options_read_route(DeviceOptions *device, const char *value, Error *error) {
    const char *const names[] = {route_names[ROUTE_AUTO], route_names[ROUTE_PBO],
                                 route_names[ROUTE_COPY], NULL};
    int route = 0;
    if (!values_choice(value, names, &route, error))
        return false;
    if (route != ROUTE_AUTO && device->choice.kind == DEVICE_SIM)
        return error_set(error, ERROR_NOT_APPLICABLE, "that route needs a GPU, not --device sim");

    device->route = (Route)route;
    return true;
}
