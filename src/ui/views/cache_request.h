// Shows where the memory hierarchy found each sector of one request. The request is borrowed, and
// what is drawn belongs to the frame.
#pragma once

#include "analysis/timing/forecast.h"
#include "ui/views/frame.h"

// Fills the frame's content with one of a warp's requests, and sets the caption. `thread` is any
// thread of that warp.
void cache_request_draw(Frame *frame, LaunchThread thread, const FollowedWarp *warp,
                        const FollowedRequest *request);
