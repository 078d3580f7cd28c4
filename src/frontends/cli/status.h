// The exit status of a command that ends as another process did.
#pragma once

#include <sys/wait.h>

// Turns a status from waitpid into the one that a shell would report: the process's own, or else
// 128 plus the number of the signal that killed it.
static inline int status_as_in_shell(int wait_status) {
    return WIFEXITED(wait_status) ? WEXITSTATUS(wait_status) : 128 + WTERMSIG(wait_status);
}
