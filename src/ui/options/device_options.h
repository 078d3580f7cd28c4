// The options that choose where kernels run, and how their pictures reach the screen.
#pragma once

#include "device/choice.h"

// A route is the way from a kernel's picture to the screen.
typedef enum {
    ROUTE_AUTO, // the best one that works
    ROUTE_PBO,  // a GPU paints into OpenGL's pixel buffer
    ROUTE_COPY, // a GPU paints, and the pixels are copied through the host
    ROUTE_SIM,  // the simulator paints
} Route;

// These are indexed by Route.
extern const char *const route_names[];

// Zero takes the best device and the best route.
typedef struct {
    DeviceChoice choice;
    Route route;
} DeviceOptions;

// These read the values of --device and --route. The device must be read first.
bool device_options_read_choice(DeviceOptions *device, const char *value, Error *error);
bool device_options_read_route(DeviceOptions *device, const char *value, Error *error);
