// A scene's own numbers, as options and under keys.
#pragma once

#include "model/scene.h"

// Its place among the scene's parameters, or -1 if the scene has none of that name.
int param_find(const Scene *scene, const char *name);

bool param_read(Settings *settings, int index, const char *value, Error *error);
Text param_write(const Settings *settings, int index);

// A parameter whose values have names goes round from the last to the first.
bool param_change(Settings *settings, int index, int change, Error *error);
