// The table of scenes, in the order of their keys.
#pragma once

#include "ui/settings/scene.h"
#include "ui/settings/scene_table.h"

extern const SceneTable app_scenes;
