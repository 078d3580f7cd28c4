// What a line of options may refer to: scenes, users' programs and files. The context owns none of
// them, so copy it freely.
#pragma once

#include "programs/capture/cache.h"
#include "ui/options/files.h"
#include "ui/settings/scene_table.h"

typedef struct {
    const SceneTable *scenes;
    CaptureCache *captures; // needed to show a program; NULL if the program is only run
    const char *beside;     // a file whose folder is searched before the current one, or NULL
    NamedFiles *files;      // may be NULL
} OptionContext;
