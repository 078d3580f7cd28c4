#include "process/process.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static Words environment_with(const char *variable) {
    Words all = {0};
    size_t name = variable ? strcspn(variable, "=") + 1 : 0;
    WORDS_ADD(&all, variable);
    for (char **entry = environ; *entry; entry++)
        if (!variable || strncmp(*entry, variable, name) != 0)
            *ARRAY_PUSH(&all) = *entry;
    ARRAY_PUSH(&all);
    return all;
}

pid_t process_start(const ProcessPlan *plan) {
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    if (plan->input)
        posix_spawn_file_actions_addopen(&files, STDIN_FILENO, plan->input, O_RDONLY, 0);
    if (plan->input_pipe)
        posix_spawn_file_actions_adddup2(&files, plan->input_pipe, STDIN_FILENO);
    if (plan->output)
        posix_spawn_file_actions_adddup2(&files, plan->output, STDOUT_FILENO);
    if (plan->output && !plan->keeps_errors)
        posix_spawn_file_actions_adddup2(&files, plan->output, STDERR_FILENO);
    if (plan->socket) // onto itself, which keeps it open
        posix_spawn_file_actions_adddup2(&files, plan->socket, plan->socket);

    // It gets none of the changes that warpglass has made to its own signals.
    posix_spawnattr_t how;
    sigset_t signals;
    posix_spawnattr_init(&how);
    sigemptyset(&signals);
    posix_spawnattr_setsigmask(&how, &signals);
    sigaddset(&signals, SIGPIPE);
    sigaddset(&signals, SIGXFSZ);
    posix_spawnattr_setsigdefault(&how, &signals);
    posix_spawnattr_setflags(&how, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF |
                                       (plan->is_apart ? POSIX_SPAWN_SETPGROUP : 0));

    Words words = {0}, environment = environment_with(plan->variable);
    for (int i = 0; i < plan->words->count; i++)
        WORDS_ADD(&words, plan->words->items[i]);
    ARRAY_PUSH(&words);
    pid_t process = 0;
    int cause = posix_spawnp(&process, plan->path ? plan->path : plan->words->items[0], &files,
                             &how, (char **)words.items, (char **)environment.items);
    free(words.items);
    free(environment.items);
    posix_spawnattr_destroy(&how);
    posix_spawn_file_actions_destroy(&files);
    errno = cause;
    return cause ? 0 : process;
}

bool process_has_ended(pid_t process, int *status) {
    if (waitpid(process, status, WNOHANG) != 0)
        return true;
    nanosleep(&(struct timespec){.tv_nsec = 2000000}, NULL);
    return false;
}

void process_kill(pid_t process, bool is_apart) {
    kill(is_apart ? -process : process, SIGKILL);
    waitpid(process, NULL, 0);
}
