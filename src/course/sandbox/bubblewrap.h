// bubblewrap makes the best sandbox: one with namespaces, in which nothing else of the machine
// shows.
#pragma once

#include "base/listener.h"
#include "base/text.h"
#include "base/words.h"

// The one folder that can be written to, inside the sandbox.
#define BUBBLEWRAP_FOLDER "/tmp/trial"

// Returns a command that runs `program` where it can read only the `readable` paths, without the
// `secrets`, which are whole paths. It borrows the strings, and the caller frees the list.
Words bubblewrap_command(const char *program, const Words *readable, const Words *secrets);

// Says whether the first line that bubblewrap printed shows that AppArmor has stopped it.
bool bubblewrap_is_blocked_by_apparmor(const char *message);

// Gives the user the commands that make AppArmor allow it, when `program` starts it.
void bubblewrap_advise_on_apparmor(const char *program, Listener listener);
