// A *spare user* is a user's number that no account and no process has. Each trial that root
// confines runs as one of its own, so trials that run side by side cannot reach each other.
#pragma once

#include "base/error.h"

#include <sys/types.h>

// It stands for none when zeroed.
typedef struct {
    uid_t id;
    int claim; // a descriptor that keeps every grader on this machine from taking the same number
} SpareUser;

bool spare_user_claim(SpareUser *user, Error *error);
void spare_user_release(SpareUser *user);
