// What `render` needs of `check`, to write the web page of a user's program.
#pragma once

#include "frontends/cli/invocation.h"

// Checks the invocation's program, and writes a page with the results that opens on the command
// `start`. The program's output is not printed, since it was when its launch was captured.
bool program_check_into_page(const Invocation *invocation, const char *path, const char *start,
                             Error *error);
