// An error holds its message by value, so that reporting a failure allocates nothing. The exit
// statuses let a script tell a wrong kernel from a wrong command, and both from something that this
// machine cannot do.
#include "base/error.h"

#include "base/text.h"

#include <stdarg.h>
#include <stdio.h>

enum {
    STATUS_FINE = 0,
    STATUS_WRONG_KERNEL = 1,
    STATUS_BAD_INPUT = 2,
    STATUS_NOT_POSSIBLE_HERE = 3,
    STATUS_INTERRUPTED = 130, // as a shell reports Ctrl-C
};

bool error_set(Error *error, ErrorCode code, const char *format, ...) {
    // The message is made in a copy, since the arguments may point into the old one.
    Error made = {.code = code};
    va_list args;
    va_start(args, format);
    if (vsnprintf(made.message, sizeof made.message, format, args) >= (int)sizeof made.message)
        text_mark_cut(made.message, sizeof made.message);
    va_end(args);

    *error = made;
    return false;
}

int error_exit_status(const Error *error) {
    if (error->status)
        return error->status;
    switch (error->code) {
    case ERROR_NONE: return STATUS_FINE;
    case ERROR_FAULT: return STATUS_WRONG_KERNEL;
    case ERROR_UNKNOWN_NAME:
    case ERROR_BAD_VALUE:
    case ERROR_OVER_LIMIT:
    case ERROR_NOT_APPLICABLE:
    case ERROR_BAD_PATH:
    case ERROR_COMPILE:
    case ERROR_BAD_PTX: return STATUS_BAD_INPUT;
    case ERROR_CANCELLED: return STATUS_INTERRUPTED;
    default: return STATUS_NOT_POSSIBLE_HERE;
    }
}
