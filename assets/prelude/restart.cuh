// `warpglass nvcc` puts this before each CUDA source. A program that is started on its own has no
// warpglass to report to, so it replaces itself with `warpglass run PROGRAM -- ARGUMENTS`. That works
// whichever runtime it was linked with. WARPGLASS_COMMAND is the path of a link to warpglass.
//
// A header that came before the user's own might change what those declare. So the C library's
// functions are declared here, under other names.
char *warpglass_getenv(const char *name) __asm__("getenv");
int warpglass_atoi(const char *digits) __asm__("atoi");
int warpglass_getppid(void) __asm__("getppid");
char *warpglass_realpath(const char *path, char *whole) __asm__("realpath");
int warpglass_execv(const char *path, const char **words) __asm__("execv");

// glibc gives a constructor the arguments of main, and this one runs before kernels are registered. If
// it fails, the stand-in runtime says how to start the program.
__attribute__((constructor(101))) static void warpglass_restart(int count, char **arguments) {
    const char *mark = warpglass_getenv("WARPGLASS_RUN"); // starts with the id of warpglass's process
    if (mark && warpglass_atoi(mark) == warpglass_getppid())
        return;

    const char **words = (const char **)__builtin_malloc((count + 4) * sizeof *words);
    words[0] = "warpglass";
    words[1] = "run";
    words[2] = warpglass_realpath("/proc/self/exe", 0);
    words[3] = "--";
    for (int i = 1; i <= count; i++)
        words[i + 3] = arguments[i];
    warpglass_execv(WARPGLASS_COMMAND, words);
}
