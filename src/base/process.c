#include "base/process.h"

#include "base/text.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { MOST_KILLING_PASSES = 100 };

static bool sets_same_name(const char *variable, const char *entry) {
    return variable && strncmp(entry, variable, strcspn(variable, "=") + 1) == 0;
}

static Words environment_of(const ProcessPlan *plan) {
    Words all = {0};
    WORDS_ADD(&all, plan->variables[0]);
    WORDS_ADD(&all, plan->variables[1]);
    for (char **entry = environ; *entry; entry++)
        if (!sets_same_name(plan->variables[0], *entry) &&
            !sets_same_name(plan->variables[1], *entry))
            *ARRAY_PUSH(&all) = *entry;
    ARRAY_PUSH(&all);
    return all;
}

pid_t process_start(const ProcessPlan *plan) {
    // posix_spawn would close its standard input first, and could then not open /dev/stdin.
    int input = plan->input ? open(plan->input, O_RDONLY | O_CLOEXEC) : plan->input_pipe;
    if (input < 0)
        return 0;
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    if (input)
        posix_spawn_file_actions_adddup2(&files, input, STDIN_FILENO);
    if (plan->output)
        posix_spawn_file_actions_adddup2(&files, plan->output, STDOUT_FILENO);
    if (plan->errors)
        posix_spawn_file_actions_adddup2(&files, plan->errors, STDERR_FILENO);
    if (plan->socket) // onto itself, which keeps it open
        posix_spawn_file_actions_adddup2(&files, plan->socket, plan->socket);
    if (plan->folder)
        posix_spawn_file_actions_addchdir_np(&files, plan->folder);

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

    Words words = {0};
    Words environment = environment_of(plan);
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
    if (plan->input)
        close(input);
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

static bool is_marked(const char *process, const char *variable) {
    FILE *file = fopen(text_format("/proc/%s/environ", process).s, "re");
    char *entry = NULL;
    size_t size = 0;
    bool is_found = false;
    while (file && !is_found && getdelim(&entry, &size, '\0', file) > 0)
        is_found = strcmp(entry, variable) == 0;
    if (file)
        fclose(file);
    free(entry);
    return is_found;
}

// A process may fork during a pass, so the passes go on until one finds nothing. A process that has
// died has an empty environment.
void process_kill_marked(const char *variable) {
    for (int pass = 0, killed = 1; killed && pass < MOST_KILLING_PASSES; pass++) {
        DIR *all = opendir("/proc");
        killed = 0;
        for (const struct dirent *entry; all && (entry = readdir(all));) {
            pid_t process = (pid_t)strtol(entry->d_name, NULL, 10);
            killed +=
                process > 0 && is_marked(entry->d_name, variable) && kill(process, SIGKILL) == 0;
        }
        if (all)
            closedir(all);
    }
}

char *process_output(const Words *words) {
    char *text = NULL;
    size_t size = 0;
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return memory_alloc(1, 1);
    pid_t process = process_start(
        &(ProcessPlan){.words = words, .input = "/dev/null", .output = ends[1], .errors = ends[1]});
    close(ends[1]);
    FILE *stream = fdopen(ends[0], "r");
    bool has_text = getdelim(&text, &size, '\0', stream) > 0;
    fclose(stream);
    if (process)
        waitpid(process, NULL, 0);
    char *output = memory_format("%s", has_text ? text : "");
    free(text);
    return output;
}

const char *process_variable(const char *name) {
    const char *value = getenv(name);
    return value ? value : "";
}
