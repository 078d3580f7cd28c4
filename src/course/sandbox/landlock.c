// A *ruleset* names the kinds of access that are forbidden, and each *rule* allows some of them
// again for all that is under one path. No rule can forbid. So a readable folder that holds a
// *secret*, a path that must not be read, gets no rule itself: its other entries get one each.
#include "course/sandbox/landlock.h"

#include "base/path.h"
#include "course/sandbox/secrets.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/landlock.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

// Each kind of access is a bit, and later versions of Landlock have more of them. Version 1 is no
// use, since it never lets a file move to another folder.
enum {
    VERSION_WITH_MOVING = 2,
    KINDS_WITH_MOVING = 14,
    VERSION_WITH_TRUNCATING = 3,
    KINDS_WITH_TRUNCATING = 15,
};

#define READING_A_FILE (LANDLOCK_ACCESS_FS_READ_FILE | LANDLOCK_ACCESS_FS_EXECUTE)
#define READING_A_FOLDER (READING_A_FILE | LANDLOCK_ACCESS_FS_READ_DIR)
#define USING_A_DEVICE (LANDLOCK_ACCESS_FS_READ_FILE | LANDLOCK_ACCESS_FS_WRITE_FILE)

static const char *const harmless_devices[] = {"/dev/null", "/dev/zero", "/dev/full", "/dev/random",
                                               "/dev/urandom"};

static long kernel_version(void) {
    return syscall(SYS_landlock_create_ruleset, NULL, 0, LANDLOCK_CREATE_RULESET_VERSION);
}

bool landlock_is_available(void) {
    return kernel_version() >= VERSION_WITH_MOVING;
}

// Adds a rule. If that fails, the path only stays out of reach.
static void allow(int ruleset, const char *path, uint64_t access) {
    struct landlock_path_beneath_attr rule = {
        .allowed_access = access,
        .parent_fd = open(path, O_PATH | O_NOFOLLOW | O_CLOEXEC),
    };
    if (rule.parent_fd < 0)
        return;
    syscall(SYS_landlock_add_rule, ruleset, LANDLOCK_RULE_PATH_BENEATH, &rule, 0);
    close(rule.parent_fd);
}

static bool is_secret(const char *path, const Words *secrets) {
    for (int i = 0; i < secrets->count; i++)
        if (strcmp(path, secrets->items[i]) == 0)
            return true;
    return false;
}

// Allows reading all that is under a path, but for the secrets. A link needs no rule, since what
// counts is where it leads.
static void allow_reading(int ruleset, const char *path, const Words *secrets) {
    struct stat about;
    if (is_secret(path, secrets) || lstat(path, &about) != 0 || S_ISLNK(about.st_mode))
        return;
    if (!secrets_any_under(secrets, path)) {
        allow(ruleset, path, S_ISDIR(about.st_mode) ? READING_A_FOLDER : READING_A_FILE);
        return;
    }

    DIR *folder = opendir(path);
    if (!folder)
        return;
    const char *prefix = strcmp(path, "/") == 0 ? "" : path;
    for (const struct dirent *entry = readdir(folder); entry; entry = readdir(folder))
        if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
            allow_reading(ruleset, path_format("%s/%s", prefix, entry->d_name).s, secrets);
    closedir(folder);
}

bool landlock_restrict(const Words *readable, const Words *secrets, const char *writable,
                       Error *error) {
    int kinds =
        kernel_version() >= VERSION_WITH_TRUNCATING ? KINDS_WITH_TRUNCATING : KINDS_WITH_MOVING;
    uint64_t every_access = ((uint64_t)1 << kinds) - 1;
    struct landlock_ruleset_attr forbidden = {.handled_access_fs = every_access};
    int ruleset = (int)syscall(SYS_landlock_create_ruleset, &forbidden, sizeof forbidden, 0);
    if (ruleset < 0)
        return error_set(error, ERROR_UNSUPPORTED, "cannot use Landlock: %s", strerror(errno));

    for (int i = 0; i < readable->count; i++) {
        Path whole;
        if (realpath(readable->items[i], whole.s))
            allow_reading(ruleset, whole.s, secrets);
    }
    for (int i = 0; i < COUNT_OF(harmless_devices); i++)
        allow(ruleset, harmless_devices[i], USING_A_DEVICE);
    allow(ruleset, writable, every_access);

    bool is_restricted = syscall(SYS_landlock_restrict_self, ruleset, 0) == 0;
    if (!is_restricted)
        error_set(error, ERROR_UNSUPPORTED, "cannot use Landlock: %s", strerror(errno));
    close(ruleset);
    return is_restricted;
}
