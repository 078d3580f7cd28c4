// Reads, writes and changes a scene's parameters, for the options and keys that set them.
#pragma once

#include "ui/settings/scene.h"

// Returns the index of the named parameter, or -1 if the scene has no parameter of that name.
int param_find(const Scene *scene, const char *name);

// These convert a parameter from and to the value of its option. `auto` is written as empty text.
bool param_read(Settings *settings, int index, const char *value, Error *error);
Text param_write(const Settings *settings, int index);

// Adds `change` to a parameter. If its values have names, it wraps around from the last to the
// first; otherwise a change that leaves its range fails.
bool param_change(Settings *settings, int index, int change, Error *error);
