// The table of scenes, in the order of their keys.
#pragma once

#include "ui/settings/scene.h"

extern const SceneTable app_scenes;
