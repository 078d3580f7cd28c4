// A *confinement* has three parts, and a machine may offer any of them. As a user of its own, a
// trial cannot touch other processes or change others' files. Landlock hides files whatever their
// permissions are. A seccomp *filter* makes a few system calls fail: those that reach the network,
// and the one by which a process would leave the session that the watchdog looks at.
#include "course/sandbox/confinement.h"

#include "base/path.h"
#include "course/sandbox/landlock.h"

#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <linux/audit.h>
#include <linux/capability.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

// Calls have other numbers on each architecture, so the filter allows only those of our own.
#ifdef __aarch64__
#define OWN_ARCHITECTURE AUDIT_ARCH_AARCH64
#else
#define OWN_ARCHITECTURE AUDIT_ARCH_X86_64
#endif

enum {
    FIRST_X32_CALL = 0x40000000, // x86-64 has each call again from here, for 32-bit pointers
    MOST_TASKS = 4096,           // this holds a fork bomb until the watchdog's next look
};

// These are steps of a filter. A test skips the REFUSE that follows it, unless its condition holds.
#define LOAD(field) BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, field))
#define IF_IT_IS(value) BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, value, 0, 1)
#define IF_IT_IS_NOT(value) BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, value, 1, 0)
#define IF_IT_IS_AT_LEAST(value) BPF_JUMP(BPF_JMP | BPF_JGE | BPF_K, value, 0, 1)
#define REFUSE BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM)
#define ALLOW BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)

static bool cannot(const char *what, Error *error) {
    return error_set(error, ERROR_UNSUPPORTED, "cannot %s: %s", what, strerror(errno));
}

// A kernel that has filters gets as far as finding that none is given.
bool confinement_can_filter(void) {
    return prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, NULL) != 0 && errno == EFAULT;
}

static bool filter_calls(Error *error) {
    // clang-format off
    struct sock_filter steps[] = {
        LOAD(arch),
        IF_IT_IS_NOT(OWN_ARCHITECTURE), REFUSE,
        LOAD(nr),
        IF_IT_IS_AT_LEAST(FIRST_X32_CALL), REFUSE,
        IF_IT_IS(SYS_socket), REFUSE,
        IF_IT_IS(SYS_io_uring_setup), REFUSE, // a ring can make sockets too
        IF_IT_IS(SYS_setsid), REFUSE,
        ALLOW,
    };
    // clang-format on
    struct sock_fprog filter = {.len = COUNT_OF(steps), .filter = steps};
    return prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) == 0 ||
           cannot("filter system calls", error);
}

// The user gets the folder, and has a group of the same number.
static bool become_user(uid_t user, const char *folder, Error *error) {
    setrlimit(RLIMIT_NPROC, &(struct rlimit){.rlim_cur = MOST_TASKS, .rlim_max = MOST_TASKS});
    if (chown(folder, user, user) != 0 || setgroups(0, NULL) != 0 ||
        setresgid(user, user, user) != 0 || setresuid(user, user, user) != 0)
        return cannot("become another user", error);
    return true;
}

// With root's capabilities, a process could get round Landlock, as by loading a kernel module.
static bool drop_capabilities(Error *error) {
    struct __user_cap_header_struct header = {.version = _LINUX_CAPABILITY_VERSION_3};
    struct __user_cap_data_struct none[_LINUX_CAPABILITY_U32S_3] = {0};
    return syscall(SYS_capset, &header, none) == 0 || cannot("drop capabilities", error);
}

static void clear_variables(void) {
    clearenv();
    setenv("PATH", CONFINED_PATH, true);
#ifdef WARPGLASS_SANITIZERS
    setenv("ASAN_OPTIONS", "detect_leaks=0", true);
#endif
}

bool confinement_enter(const Confinement *confinement, const char *folder, Error *error) {
    // No program that is started from here gains rights, even if it is setuid.
    prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
    if (confinement->clears_variables)
        clear_variables();

    // Landlock's rules are made first, while every folder on the way to them can still be listed.
    if (confinement->uses_landlock &&
        !landlock_restrict(&confinement->readable, &confinement->secrets, folder, error))
        return false;
    if (confinement->user && !become_user(confinement->user, folder, error))
        return false;
    if ((confinement->uses_landlock || confinement->user) && !drop_capabilities(error))
        return false;
    return !confinement->filters_calls || filter_calls(error);
}

static bool can_open(const char *path) {
    int file = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (file >= 0)
        close(file);
    return file >= 0;
}

// By permissions alone, the files of a folder that cannot be listed may still be read by name.
static bool can_enter(const char *folder) {
    return access(path_format("%s/.", folder).s, F_OK) == 0;
}

Words confinement_find_exposed(const Confinement *confinement) {
    Words exposed = {0};
    for (int i = 0; i < confinement->secrets.count; i++) {
        const char *secret = confinement->secrets.items[i];
        if (can_open(secret) || (!confinement->uses_landlock && can_enter(secret)))
            WORDS_ADD(&exposed, secret);
    }
    return exposed;
}
