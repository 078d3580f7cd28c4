// The table of scenes, in the order of their keys.
#pragma once

#include "model/scene.h"

extern const SceneTable app_scenes;
