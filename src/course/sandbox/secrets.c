// A *secret* is a path that no submission may read, and *locking* it takes away the rights of
// "others". Two graders may have the same secret, and the second then finds it locked already. So
// each holds a shared flock on the root folder, and only one that is alone unlocks anything.
#include "course/sandbox/secrets.h"

#include "base/path.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

bool secrets_is_under(const char *path, const char *folder) {
    size_t length = strcmp(folder, "/") == 0 ? 0 : strlen(folder);
    return strncmp(path, folder, length) == 0 && path[length] == '/';
}

bool secrets_any_under(const Words *paths, const char *folder) {
    for (int i = 0; i < paths->count; i++)
        if (secrets_is_under(paths->items[i], folder))
            return true;
    return false;
}

Words secrets_resolve(const Words *secrets, Arena *arena) {
    Words resolved = {0};
    for (int i = 0; i < secrets->count; i++) {
        Path whole;
        if (realpath(secrets->items[i], whole.s))
            words_add_copy(&resolved, arena, whole.s);
    }
    return resolved;
}

static bool is_needed(const char *path, const Words *needed) {
    for (int i = 0; i < needed->count; i++)
        if (strcmp(path, needed->items[i]) == 0)
            return true;
    return secrets_any_under(needed, path);
}

// A link is left alone, since a student may have made it, and it may lead anywhere.
static void lock_secret(LockedSecrets *locked, const char *secret, const Words *needed,
                        Arena *arena) {
    struct stat about;
    Path whole;
    if (lstat(secret, &about) != 0 || !realpath(secret, whole.s))
        return;

    bool is_shared = about.st_mode & S_ISVTX;
    bool is_plain = S_ISREG(about.st_mode) || (S_ISDIR(about.st_mode) && !is_shared);
    if (!is_plain || !(about.st_mode & S_IRWXO) || is_needed(whole.s, needed))
        return;

    mode_t mode = about.st_mode & ALLPERMS;
    if (chmod(whole.s, mode & ~(mode_t)S_IRWXO) == 0)
        *ARRAY_PUSH(&locked->list) = (LockedSecret){
            .path = arena_string(arena, whole.s, strlen(whole.s)),
            .mode = mode,
        };
}

LockedSecrets secrets_lock(const Words *secrets, const Words *needed, Arena *arena) {
    LockedSecrets locked = {.share = open("/", O_RDONLY | O_CLOEXEC)};
    flock(locked.share, LOCK_SH);
    for (int i = 0; i < secrets->count; i++)
        lock_secret(&locked, secrets->items[i], needed, arena);
    return locked;
}

void secrets_unlock(LockedSecrets *locked) {
    if (locked->share > 0) {
        bool is_alone = flock(locked->share, LOCK_EX | LOCK_NB) == 0;
        for (int i = 0; is_alone && i < locked->list.count; i++)
            chmod(locked->list.items[i].path, locked->list.items[i].mode);
        close(locked->share);
    }
    free(locked->list.items);
    *locked = (LockedSecrets){0};
}
