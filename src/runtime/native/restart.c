// A program from `warpglass nvcc` may be started on its own, with no warpglass to report to. Then
// it replaces itself, before main, with `warpglass run PROGRAM -- ARGUMENTS`. It finds warpglass
// through a symbolic link that lies beside this library.
#include "base/path.h"
#include "base/words.h"
#include "runtime/records/records.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <unistd.h>

// The loader finds this library's path from the address of anything that is in it.
static const char landmark = 0;

// glibc gives a constructor the arguments of main. If this fails, the program's first call says
// how to start it.
__attribute__((constructor)) static void restart_through_warpglass(int count, char **arguments) {
    if (getenv(RECORDS_SOCKET))
        return;
    Dl_info library;
    char program[PATH_MAX];
    if (!dladdr(&landmark, &library) || !realpath("/proc/self/exe", program))
        return;

    int folder_length = (int)(path_name(library.dli_fname) - library.dli_fname);
    Path command = path_format("%.*s" RECORDS_COMMAND_LINK, folder_length, library.dli_fname);

    Words words = {0};
    WORDS_ADD(&words, "warpglass", "run", program, "--");
    for (int i = 1; i < count; i++)
        *ARRAY_PUSH(&words) = arguments[i];
    *ARRAY_PUSH(&words) = NULL;

    execv(command.s, (char *const *)words.items);
    free(words.items);
}
