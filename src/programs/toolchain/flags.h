// Reads the flags that a user has given for nvcc, and decides which of them to pass on. Strings
// that are returned or added to a command point into the ProgramArgs.
#pragma once

#include "programs/capture/args.h"

// Returns the value of the last flag that has one of some space-separated names, or NULL.
const char *flags_value(const ProgramArgs *args, const char *names);

// Says whether the user has chosen the GPU's architecture, with -arch or the like.
bool flags_choose_architecture(const ProgramArgs *args);

// Says whether -rdc=true lets device code call functions in other sources.
bool flags_link_device_code(const ProgramArgs *args);

// Says whether a source is compiled as CUDA, and so may have kernels.
bool flags_make_cuda(const ProgramArgs *args, const char *source);

// Returns how many modules of PTX the program has in the simulator.
int flags_module_count(const ProgramArgs *args);

// Says whether a file is one of NVIDIA's libraries, such as libcudart_static.a.
bool flags_is_nvidia_file(const char *path);

// These add the user's flags to a command that compiles a source, and to one that links.
void flags_add_for_compiling(Words *command, const ProgramArgs *args, bool is_simulated);
void flags_add_for_linking(Words *command, const ProgramArgs *args, bool is_simulated);
