// Under bubblewrap a trial has no network, and sees no other process. Of the disk it can read only
// what it is shown, and it can write only to a folder in memory.
//
// Since 23.10, Ubuntu's AppArmor lets a program use namespaces only if a *profile* says so. A
// profile for warpglass is enough, since the bubblewrap that it starts inherits it.
#include "course/sandbox/bubblewrap.h"

#include "course/sandbox/confinement.h"
#include "course/sandbox/secrets.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#define PROGRAM_INSIDE "/warpglass"
#define LOCAL_PROFILE "/etc/apparmor.d/warpglass-local"

// Covers a *secret*, a path that no submission may read, with an empty folder or file. That is
// needed only if it lies in one of the readable folders.
static void hide(Words *command, const char *secret, const Words *readable) {
    bool is_shown = false;
    for (int i = 0; i < readable->count; i++)
        is_shown = is_shown || secrets_is_under(secret, readable->items[i]);

    struct stat about;
    if (!is_shown || stat(secret, &about) != 0)
        return;
    if (S_ISDIR(about.st_mode))
        WORDS_ADD(command, "--tmpfs", secret, "--remount-ro", secret);
    else
        WORDS_ADD(command, "--ro-bind", "/dev/null", secret);
}

Words bubblewrap_command(const char *program, const Words *readable, const Words *secrets) {
    Words command = {0};
    WORDS_ADD(&command, "bwrap", "--unshare-all", "--as-pid-1", "--die-with-parent",
              "--new-session");
    WORDS_ADD(&command, "--cap-drop", "ALL");
    WORDS_ADD(&command, "--clearenv", "--setenv", "PATH", CONFINED_PATH);
#ifdef WARPGLASS_SANITIZERS
    WORDS_ADD(&command, "--setenv", "ASAN_OPTIONS", "detect_leaks=0");
#endif

    for (int i = 0; i < readable->count; i++)
        WORDS_ADD(&command, "--ro-bind-try", readable->items[i], readable->items[i]);
    for (int i = 0; i < secrets->count; i++)
        hide(&command, secrets->items[i], readable);

    WORDS_ADD(&command, "--ro-bind", program, PROGRAM_INSIDE);
    WORDS_ADD(&command, "--proc", "/proc");
    WORDS_ADD(&command, "--dev", "/dev", "--remount-ro", "/dev");
    WORDS_ADD(&command, "--tmpfs", BUBBLEWRAP_FOLDER, "--remount-ro", "/");
    WORDS_ADD(&command, PROGRAM_INSIDE);
    return command;
}

static bool restricts_namespaces(void) {
    FILE *setting = fopen("/proc/sys/kernel/apparmor_restrict_unprivileged_userns", "re");
    if (!setting)
        return false;
    bool is_on = fgetc(setting) == '1';
    fclose(setting);
    return is_on;
}

// AppArmor lets the namespaces be made, and then refuses the first thing that is done in them.
bool bubblewrap_is_blocked_by_apparmor(const char *message) {
    return strstr(message, "setting up uid map: Permission denied") ||
           strstr(message, "Failed RTM_NEWADDR") ||
           (strstr(message, "bwrap:") && restricts_namespaces());
}

void bubblewrap_advise_on_apparmor(const char *program, Listener listener) {
    char *advice = memory_format(
        "warpglass: note: these commands give warpglass an AppArmor profile that allows its "
        "sandbox:\n\n"
        "sudo tee " LOCAL_PROFILE " <<'END'\n"
        "abi <abi/4.0>,\n"
        "profile warpglass-local \"%s\" flags=(unconfined) {\n"
        "  userns,\n"
        "}\n"
        "END\n"
        "sudo apparmor_parser -r " LOCAL_PROFILE "\n\n",
        program);
    listener.note(listener.self, advice);
    free(advice);
}
