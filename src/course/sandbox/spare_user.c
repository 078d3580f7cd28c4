// A *spare user* needs no account, since the kernel knows users only by number. A grader *claims* a
// number by giving a socket a name with that number in it. Such an *abstract* name is no file, only
// one socket can have it, and it is free again however the grader ends. Nothing connects to it.
#include "course/sandbox/spare_user.h"

#include "course/sandbox/usage.h"

#include <grp.h>
#include <pwd.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

// Neither Debian nor systemd gives these to anyone, and a container with 65,536 users has them.
enum { FIRST_SPARE_USER = 60706, LAST_SPARE_USER = 61183 };

// Returns the socket that holds the claim, or 0 if the number is claimed already.
static int claim_number(uid_t id) {
    struct sockaddr_un name = {.sun_family = AF_UNIX}; // an abstract name starts with a zero byte
    snprintf(name.sun_path + 1, sizeof name.sun_path - 1, "warpglass-user-%u", id);

    int claim = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (claim < 0)
        return 0;
    if (bind(claim, (struct sockaddr *)&name, sizeof name) == 0)
        return claim;
    close(claim);
    return 0;
}

bool spare_user_claim(SpareUser *user, Error *error) {
    for (uid_t id = FIRST_SPARE_USER; id <= LAST_SPARE_USER; id++) {
        *user = (SpareUser){.id = id, .claim = claim_number(id)};
        if (user->claim && !getpwuid(id) && !getgrgid(id) && !usage_has_process_of(id))
            return true;
        spare_user_release(user);
    }
    return error_set(error, ERROR_UNSUPPORTED, "no user from %d to %d is free to run it",
                     FIRST_SPARE_USER, LAST_SPARE_USER);
}

void spare_user_release(SpareUser *user) {
    if (user->claim)
        close(user->claim);
    *user = (SpareUser){0};
}
