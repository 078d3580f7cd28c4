// A scene's own numbers, as options and under keys.
#pragma once

#include "scenes/scene.h"

bool param_read(Settings *settings, const char *name, const char *value, Error *error);

// Empty if the scene has no such dial.
Text param_write(const Settings *settings, const char *name);

// A dial with names goes round.
bool param_change(Settings *settings, int index, int change, Error *error);
