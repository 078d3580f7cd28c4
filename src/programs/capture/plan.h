// Describes a captured launch as a plan, which is all that the views and the queries need of it.
#pragma once

#include "device/instance.h"
#include "programs/capture/capture.h"

// The plan points into the capture.
Plan capture_plan(const Capture *capture);
