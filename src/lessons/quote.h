// The run's numbers in a lesson's text: "{loads}", "{loads --kernel naive / loads}", and for what
// only a GPU knows "{time | words for a machine with none}". "{{" is a brace.
#pragma once

#include "views/frame.h"

bool quote_check(const char *text, const SceneTable *scenes, const Settings *settings,
                 Error *error);

// A number that is not known yet is an ellipsis.
Text quote_fill(const Frame *frame, const char *text, const Settings *settings);
