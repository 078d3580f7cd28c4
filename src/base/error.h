// Failures as values: an identifier for code and tests, and a sentence for the user. A function
// that can fail takes its caller's Error, and fills it in only if it fails.
#pragma once

#include <stdbool.h>

typedef enum {
    ERROR_NONE,
    ERROR_CANCELLED,
    // Something is wrong with a kernel: exit status 1.
    ERROR_FAULT,
    // Bad arguments or input: exit status 2.
    ERROR_UNKNOWN_NAME,
    ERROR_BAD_VALUE,
    ERROR_OVER_LIMIT,
    ERROR_NOT_APPLICABLE,
    ERROR_BAD_PATH,
    ERROR_COMPILE,
    ERROR_BAD_PTX,
    // It could not be done here: exit status 3.
    ERROR_UNSUPPORTED,
    ERROR_NO_MEMORY,
    ERROR_NO_DISPLAY,
    ERROR_NO_GL,
    ERROR_NO_GPU,
    ERROR_NO_INTEROP,
    ERROR_GPU,
    ERROR_TOO_SLOW,
    ERROR_WRITE,
} ErrorCode;

typedef struct {
    ErrorCode code;
    char message[512];
    int status; // an exit status to use in place of the code's own, or 0
} Error;

// Fills in the error and returns false, so that `return error_set(...)` fails a function.
// The arguments may point into the error's own message.
__attribute__((format(printf, 3, 4))) bool error_set(Error *error, ErrorCode code,
                                                     const char *format, ...);

// Returns the status with which the program should exit after this error.
int error_exit_status(const Error *error);
