// A *secret* is a file or a folder that no submission may read, such as the reference or another
// student's work. Where only permissions keep a submission out, a secret is *locked* for the time
// of the grading: users other than its owner and its group lose their rights to it.
#pragma once

#include "base/words.h"

#include <sys/types.h>

// Says whether a path lies inside a folder. Both must be whole paths with no links.
bool secrets_is_under(const char *path, const char *folder);

// Says the same of any path of a list.
bool secrets_any_under(const Words *paths, const char *folder);

// Returns the whole path of each secret that exists. The strings are in the arena, and the caller
// frees the list.
Words secrets_resolve(const Words *secrets, Arena *arena);

typedef struct {
    const char *path;
    mode_t mode; // from before it was locked
} LockedSecret;

// It holds none when zeroed.
typedef struct {
    ARRAY(LockedSecret) list;
    int share; // a descriptor whose lock tells other graders that secrets must stay locked, or 0
} LockedSecrets;

// Locks those secrets that it safely can: no link, no shared folder such as /tmp, and no folder
// that is or holds one of the `needed` paths. The paths that it keeps are in the arena.
LockedSecrets secrets_lock(const Words *secrets, const Words *needed, Arena *arena);

// Gives the secrets their permissions back, unless another grader still relies on locked secrets.
void secrets_unlock(LockedSecrets *locked);
