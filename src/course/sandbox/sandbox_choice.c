// Chooses how trials are kept from the *secrets*: the assignment, the other submissions and the
// results. Nothing is taken on trust. Each way is tried with a *probe*, a trial with no submission,
// which says whether it can run nvcc and which secrets it can read. The first way that works is
// kept:
//
//  1. bubblewrap
//  2. for root, a user for each trial, with Landlock, or else with the secrets locked
//  3. Landlock alone
//  4. the user's own rights
//
// Code is *trusted* if the sandbox is waived or the work is the user's own. It may read all but the
// secrets, and may go without any protection. Other code needs the first way, or else root.
#include "course/sandbox/sandbox.h"

#include "base/process.h"
#include "course/sandbox/bubblewrap.h"
#include "course/sandbox/container.h"
#include "course/sandbox/landlock.h"
#include "programs/toolchain/cache.h"
#include "programs/toolchain/toolkit.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_SECRETS_NAMED = 3 };

typedef struct {
    Sandbox *sandbox;
    const SandboxOptions *options;
    const Words *secrets; // as they were given; the sandbox's confinement has their whole paths
    const char *program;  // warpglass itself
    const char *toolkit;  // the folder that nvcc needs
    Error bubblewrap_failure;
    Text exposed; // names the secrets that the last probe could read
} SandboxChoice;

// Returns a copy of a text, which lasts as long as the sandbox.
static const char *keep(Sandbox *sandbox, const char *text) {
    return arena_string(&sandbox->arena, text, strlen(text));
}

// Returns the folder that holds a whole path. For the root, that is empty.
static Path parent_of(const char *path) {
    const char *slash = strrchr(path, '/');
    return path_format("%.*s", slash ? (int)(slash - path) : 0, path);
}

// NVIDIA's installers, its wheels and conda-forge all keep their headers in different places, but
// each has the compiler of device code here.
static bool is_toolkit(const char *folder) {
    return access(path_format("%s/nvvm/bin/cicc", folder).s, F_OK) == 0;
}

// Returns the folder that must be readable for nvcc to work. That is the one above nvcc's own, if
// it is a toolkit. With nvcc in /bin or ~/bin it is none, and would show far too much.
static Path toolkit_of(const char *nvcc) {
    Path bin = parent_of(nvcc);
    Path above = parent_of(bin.s);
    return is_toolkit(above.s) ? above : bin;
}

// Says whether every user may pass through a folder and those above it. It must be a whole path.
static bool is_open_to_all(const char *path) {
    for (Path folder = path_format("%s", path); *folder.s; folder = parent_of(folder.s)) {
        struct stat about;
        if (stat(folder.s, &about) != 0 || !(about.st_mode & S_IXOTH))
            return false;
    }
    return true;
}

static Text list_briefly(const Words *paths) {
    int named = MIN(paths->count, MOST_SECRETS_NAMED);
    int items = named + (paths->count > named);
    Text list = {0};
    for (int i = 0; i < named; i++)
        text_list(&list, i, items, "and", text_format("'%.100s'", paths->items[i]).s);
    if (items > named)
        text_list(&list, named, items, "and", text_format("%d more", paths->count - named).s);
    return list;
}

// Tries the sandbox as it now stands. It returns whether a trial could run in it.
static bool probe(SandboxChoice *choice, Error *error) {
    RunningTrial running;
    if (!sandbox_start(choice->sandbox, (TrialJob){.is_probe = true}, &running, error))
        return false;

    Trial trial;
    while (!sandbox_finish(choice->sandbox, &running, &trial))
        continue;
    choice->exposed = list_briefly(&trial.exposed);
    bool works = !trial.fault.code;
    if (!works)
        *error = trial.fault;
    trial_free(&trial);
    return works;
}

static bool try_bubblewrap(SandboxChoice *choice) {
    Sandbox *sandbox = choice->sandbox;
    const Confinement *confinement = &sandbox->confinement;
    sandbox->uses_bubblewrap = true;
    sandbox->command =
        bubblewrap_command(choice->program, &confinement->readable, &confinement->secrets);
    WORDS_ADD(&sandbox->command, TRIAL_ARGUMENT);

    sandbox->uses_bubblewrap = probe(choice, &choice->bubblewrap_failure);
    return sandbox->uses_bubblewrap;
}

// Makes the folder that holds those of the trials. Other users may pass through it, but not list
// it.
static bool make_folder(Sandbox *sandbox, Error *error) {
    Path root;
    bool is_chosen = realpath(process_variable("TMPDIR"), root.s) != NULL;
    if (!is_chosen || (sandbox->changes_user && !is_open_to_all(root.s)))
        root = path_format("/tmp");

    Path made = path_format("%s/warpglass-XXXXXX", root.s);
    if (!mkdtemp(made.s) || !realpath(made.s, sandbox->folder.s))
        return error_set(error, ERROR_WRITE, "cannot make a folder in '%.300s': %s", root.s,
                         strerror(errno));
    chmod(sandbox->folder.s, S_IRWXU | S_IXOTH);
    return true;
}

// Runs cp on the contents of a folder, and returns whether it had no complaint.
static bool copy_folder(const char *from, const char *to, const char *options) {
    Words command = {0};
    WORDS_ADD(&command, "cp", options, from, to);
    char *complaint = process_output(&command);
    bool is_copied = !*complaint;
    free(complaint);
    free(command.items);
    return is_copied;
}

// Another user cannot reach a toolkit in root's home, so the trials get a copy. That is made of
// hard links if it can be, which take no time and no room. A toolkit with a secret in it is not
// copied.
static void share_toolkit(SandboxChoice *choice) {
    Sandbox *sandbox = choice->sandbox;
    if (is_open_to_all(choice->toolkit) || !is_toolkit(choice->toolkit) ||
        secrets_any_under(&sandbox->confinement.secrets, choice->toolkit))
        return;

    Path copy = path_format("%s/toolkit", sandbox->folder.s);
    if (!copy_folder(choice->toolkit, copy.s, "-al")) {
        cache_remove(copy.s);
        if (!copy_folder(choice->toolkit, copy.s, "-a"))
            return;
    }
    chmod(copy.s, S_IRWXU | S_IROTH | S_IXOTH);
    const char *within = sandbox->nvcc.s + strlen(choice->toolkit);
    sandbox->trial_nvcc = keep(sandbox, path_format("%s%s", copy.s, within).s);
    words_add_copy(&sandbox->confinement.readable, &sandbox->arena, copy.s);
}

// Takes other users' rights to the secrets away, for as long as the sandbox is open.
static void lock_secrets(SandboxChoice *choice) {
    Sandbox *sandbox = choice->sandbox;
    Words needed = {0};
    WORDS_ADD(&needed, "/usr/bin", "/usr/include", "/usr/lib", "/etc", sandbox->folder.s,
              sandbox->trial_nvcc);
    sandbox->locked = secrets_lock(choice->secrets, &needed, &sandbox->arena);
    free(needed.items);
}

static bool try_other_users(SandboxChoice *choice) {
    Sandbox *sandbox = choice->sandbox;
    share_toolkit(choice);
    if (!sandbox->confinement.uses_landlock)
        lock_secrets(choice);

    Error ignored = {0};
    if (probe(choice, &ignored))
        return true;
    secrets_unlock(&sandbox->locked);
    sandbox->trial_nvcc = sandbox->nvcc.s;
    sandbox->changes_user = false;
    return false;
}

static bool is_trusted(const SandboxOptions *options) {
    return options->is_waived || options->is_own_work;
}

// Finds the most that a trial can do to confine itself. It fails only if no trial can run at all.
static bool confine(SandboxChoice *choice, Error *error) {
    Sandbox *sandbox = choice->sandbox;
    sandbox->command.count = 0;
    WORDS_ADD(&sandbox->command, choice->program, TRIAL_ARGUMENT);
    sandbox->changes_user = geteuid() == 0;
    if (!make_folder(sandbox, error))
        return false;

    Confinement *confinement = &sandbox->confinement;
    confinement->uses_landlock = landlock_is_available();
    confinement->filters_calls = confinement_can_filter();
    confinement->clears_variables = !is_trusted(choice->options);
    WORDS_ADD(&confinement->readable, is_trusted(choice->options) ? "/" : "/proc");

    // Under Landlock the trials' folders are one more secret. Users keep them apart otherwise.
    if (confinement->uses_landlock)
        WORDS_ADD(&confinement->secrets, sandbox->folder.s);

    Error ignored = {0};
    if (sandbox->changes_user && try_other_users(choice))
        return true;
    if (confinement->uses_landlock && probe(choice, &ignored))
        return true;
    confinement->uses_landlock = false;
    return probe(choice, error);
}

// Says what a submission could do that it must not, as a phrase that follows "can". The text is
// empty if there is nothing.
static Text describe_exposure(const SandboxChoice *choice) {
    const Sandbox *sandbox = choice->sandbox;
    Text reading = text_format("read %s", choice->exposed.s);
    Words powers = {0};
    if (*choice->exposed.s)
        WORDS_ADD(&powers, reading.s);
    if (!sandbox->changes_user && !sandbox->confinement.uses_landlock)
        WORDS_ADD(&powers, "read and change all your files");
    if (!sandbox->changes_user && sandbox->confinement.uses_landlock)
        WORDS_ADD(&powers,
                  is_trusted(choice->options) ? "read your files that are not being graded"
                                              : "see the names of your files",
                  "change their permissions");
    if (!sandbox->changes_user)
        WORDS_ADD(&powers, "stop your programs");
    if (!sandbox->confinement.filters_calls)
        WORDS_ADD(&powers, "use the network");

    Text exposure = {0};
    for (int i = 0; i < powers.count; i++)
        text_list(&exposure, i, powers.count, "and", powers.items[i]);
    free(powers.items);
    return exposure;
}

// Fails with what the user must do to get a sandbox.
static bool refuse(const SandboxChoice *choice, const char *exposure, Error *error) {
    const char *failure = choice->bubblewrap_failure.message;
    const char *cure = "Install bubblewrap, or grade as root in a container";
    if (bubblewrap_is_blocked_by_apparmor(failure)) {
        bubblewrap_advise_on_apparmor(choice->program, choice->options->listener);
        cure = "AppArmor forbids it: run the commands above, or install warpglass's .deb";
    } else if (choice->sandbox->changes_user) {
        cure = "Move that into a folder that only root can enter";
    } else if (strstr(failure, "bwrap:")) {
        cure = "Let it make namespaces, or grade as root in a container that has other users";
    }
    return error_set(error, ERROR_UNSUPPORTED,
                     "nothing is graded, since a submission could %.260s. bubblewrap cannot make a "
                     "sandbox (%.100s). %s",
                     exposure, failure, cure);
}

// Decides whether a confinement is enough to grade in, and tells the user what it leaves exposed.
static bool accept_confinement(const SandboxChoice *choice, Error *error) {
    const Sandbox *sandbox = choice->sandbox;
    const SandboxOptions *options = choice->options;
    Text exposure = describe_exposure(choice);

    // Root grades in a container, where all that is at stake is the marks.
    bool is_confined = sandbox->changes_user || sandbox->confinement.uses_landlock;
    bool is_enough = geteuid() == 0 && is_confined && !*choice->exposed.s;
    if (!is_enough && !is_trusted(options))
        return refuse(choice, exposure.s, error);

    // One who waives the sandbox for their own work needs no warning.
    if (*exposure.s && !(options->is_waived && options->is_own_work)) {
        char *note = memory_format("warpglass: note: without bubblewrap, the graded code can %s.\n",
                                   exposure.s);
        options->listener.note(options->listener.self, note);
        free(note);
    }
    return true;
}

bool sandbox_open(Sandbox *sandbox, const SandboxOptions *options, const Words *secrets,
                  Error *error) {
    *sandbox = (Sandbox){.trial_nvcc = sandbox->nvcc.s};
    Path found;
    if (!toolkit_find_nvcc(options->nvcc, &found, error))
        return false;

    Path self;
    if (!realpath(found.s, sandbox->nvcc.s) || !realpath("/proc/self/exe", self.s))
        return error_set(error, ERROR_UNSUPPORTED, "cannot find nvcc's path, or warpglass's: %s",
                         strerror(errno));
    container_keep_to_cores();

    SandboxChoice choice = {
        .sandbox = sandbox,
        .options = options,
        .secrets = secrets,
        .program = keep(sandbox, self.s),
        .toolkit = keep(sandbox, toolkit_of(sandbox->nvcc.s).s),
    };
    sandbox->confinement.secrets = secrets_resolve(secrets, &sandbox->arena);
    WORDS_ADD(&sandbox->confinement.readable, "/usr", "/bin", "/lib", "/lib64", "/etc/alternatives",
              "/etc/ld.so.cache", choice.toolkit);

    if (!options->is_waived && try_bubblewrap(&choice))
        return true;
    return confine(&choice, error) && accept_confinement(&choice, error);
}

void sandbox_close(Sandbox *sandbox) {
    secrets_unlock(&sandbox->locked);
    if (*sandbox->folder.s)
        cache_remove(sandbox->folder.s);
    free(sandbox->command.items);
    free(sandbox->confinement.readable.items);
    free(sandbox->confinement.secrets.items);
    arena_free(&sandbox->arena);
}
