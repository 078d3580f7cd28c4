// Programs are started with posix_spawn, which unlike fork is safe in a process that has threads. A
// *plan* says how to start one, and becomes the four things that posix_spawn takes: actions on
// files, attributes, arguments and an environment.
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

enum { MOST_KILLING_PASSES = 100, POLLING_NANOSECONDS = 2000000 };

// Says whether the plan gives its own value to the name of a "NAME=VALUE" entry.
static bool is_overridden(const ProcessPlan *plan, const char *entry) {
    for (int i = 0; i < COUNT_OF(plan->variables); i++) {
        const char *variable = plan->variables[i];
        if (variable && strncmp(entry, variable, strcspn(variable, "=") + 1) == 0)
            return true;
    }
    return false;
}

// Returns the plan's variables and then our own, with NULL at the end. The caller frees the items.
static Words environment_of(const ProcessPlan *plan) {
    Words all = {0};
    for (int i = 0; i < COUNT_OF(plan->variables); i++)
        if (plan->variables[i])
            *ARRAY_PUSH(&all) = plan->variables[i];
    for (int i = 0; environ[i]; i++)
        if (!is_overridden(plan, environ[i]))
            *ARRAY_PUSH(&all) = environ[i];
    *ARRAY_PUSH(&all) = NULL;
    return all;
}

// Returns the plan's words, with NULL at the end. The caller frees the items.
static Words arguments_of(const ProcessPlan *plan) {
    Words all = {0};
    for (int i = 0; i < plan->words->count; i++)
        WORDS_ADD(&all, plan->words->items[i]);
    *ARRAY_PUSH(&all) = NULL;
    return all;
}

// Sets up the new process's descriptors and folder. `input` is its standard input, or 0 for ours.
static void init_file_actions(posix_spawn_file_actions_t *files, const ProcessPlan *plan,
                              int input) {
    posix_spawn_file_actions_init(files);
    if (input)
        posix_spawn_file_actions_adddup2(files, input, STDIN_FILENO);
    if (plan->output)
        posix_spawn_file_actions_adddup2(files, plan->output, STDOUT_FILENO);
    if (plan->errors)
        posix_spawn_file_actions_adddup2(files, plan->errors, STDERR_FILENO);
    // Duplicating a descriptor onto itself keeps it open in the new program.
    if (plan->socket)
        posix_spawn_file_actions_adddup2(files, plan->socket, plan->socket);
    if (plan->folder)
        posix_spawn_file_actions_addchdir_np(files, plan->folder);
}

// Sets up the new process's group, and undoes the changes that warpglass has made to its signals.
static void init_attributes(posix_spawnattr_t *attributes, const ProcessPlan *plan) {
    posix_spawnattr_init(attributes);

    sigset_t blocked;
    sigemptyset(&blocked);
    posix_spawnattr_setsigmask(attributes, &blocked);

    sigset_t restored;
    sigemptyset(&restored);
    sigaddset(&restored, SIGPIPE);
    sigaddset(&restored, SIGXFSZ);
    posix_spawnattr_setsigdefault(attributes, &restored);

    int group_flag = plan->is_apart ? POSIX_SPAWN_SETPGROUP : 0;
    posix_spawnattr_setflags(attributes,
                             (short)(POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF | group_flag));
}

pid_t process_start(const ProcessPlan *plan) {
    // The input is opened here. posix_spawn would close its standard input first, and could then
    // not open /dev/stdin.
    int input = plan->input ? open(plan->input, O_RDONLY | O_CLOEXEC) : plan->input_pipe;
    if (input < 0)
        return 0;

    posix_spawn_file_actions_t files;
    init_file_actions(&files, plan, input);
    posix_spawnattr_t attributes;
    init_attributes(&attributes, plan);
    Words arguments = arguments_of(plan);
    Words environment = environment_of(plan);

    const char *program = plan->path ? plan->path : plan->words->items[0];
    pid_t process = 0;
    int cause = posix_spawnp(&process, program, &files, &attributes, (char **)arguments.items,
                             (char **)environment.items);

    free(arguments.items);
    free(environment.items);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&files);
    if (plan->input)
        close(input);
    errno = cause;
    return cause ? 0 : process;
}

// If the process is still running, this sleeps briefly, so that a caller can ask in a loop.
bool process_has_ended(pid_t process, int *status) {
    if (waitpid(process, status, WNOHANG) != 0)
        return true;
    nanosleep(&(struct timespec){.tv_nsec = POLLING_NANOSECONDS}, NULL);
    return false;
}

void process_kill(pid_t process, bool is_apart) {
    kill(is_apart ? -process : process, SIGKILL);
    waitpid(process, NULL, 0);
}

// Says whether a process was started with this "NAME=VALUE" in its environment. One that has died
// has an empty environment.
static bool is_marked(pid_t process, const char *variable) {
    FILE *file = fopen(text_format("/proc/%d/environ", (int)process).s, "re");
    if (!file)
        return false;

    char *entry = NULL;
    size_t size = 0;
    bool is_found = false;
    while (!is_found && getdelim(&entry, &size, '\0', file) > 0)
        is_found = strcmp(entry, variable) == 0;
    fclose(file);
    free(entry);
    return is_found;
}

// Makes one pass over all processes, and returns whether it killed any.
static bool kill_marked_once(const char *variable) {
    DIR *all = opendir("/proc");
    if (!all)
        return false;

    bool has_killed = false;
    for (const struct dirent *entry = readdir(all); entry; entry = readdir(all)) {
        pid_t process = (pid_t)strtol(entry->d_name, NULL, 10);
        if (process > 0 && is_marked(process, variable) && kill(process, SIGKILL) == 0)
            has_killed = true;
    }
    closedir(all);
    return has_killed;
}

// A process may fork during a pass, so the passes go on until one finds nothing.
void process_kill_marked(const char *variable) {
    for (int pass = 0; pass < MOST_KILLING_PASSES; pass++)
        if (!kill_marked_once(variable))
            return;
}

// Reads a descriptor to its end or its first zero byte, and closes it. The caller frees the text.
static char *read_text_and_close(int descriptor) {
    FILE *stream = fdopen(descriptor, "r");
    char *buffer = NULL;
    size_t size = 0;
    bool has_text = getdelim(&buffer, &size, '\0', stream) > 0;
    fclose(stream);

    char *text = memory_format("%s", has_text ? buffer : "");
    free(buffer);
    return text;
}

char *process_output(const Words *words) {
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return memory_alloc(1, 1);
    int read_end = ends[0];
    int write_end = ends[1];

    ProcessPlan plan = {
        .words = words,
        .input = "/dev/null",
        .output = write_end,
        .errors = write_end,
    };
    pid_t process = process_start(&plan);
    close(write_end);

    char *output = read_text_and_close(read_end);
    if (process)
        waitpid(process, NULL, 0);
    return output;
}

const char *process_variable(const char *name) {
    const char *value = getenv(name);
    return value ? value : "";
}

bool process_run_tool(Words *command, Error *error) {
    const char *name = command->items[0];
    pid_t process = process_start(&(ProcessPlan){.words = command, .input = "/dev/null"});
    free(command->items);
    if (!process)
        return error_set(error, ERROR_WRITE, "%.300s is not installed", name);

    int status = 0;
    while (!process_has_ended(process, &status))
        continue;
    if (status != 0)
        return error_set(error, ERROR_WRITE, "%.300s failed", name);
    return true;
}
