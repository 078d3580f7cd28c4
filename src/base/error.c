#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>

bool error_set(Error *error, ErrorCode code, const char *format, ...) {
    Error made = {.code = code};
    va_list args;
    va_start(args, format);
    vsnprintf(made.message, sizeof made.message, format, args);
    va_end(args);
    *error = made;
    return false;
}

int error_exit_status(const Error *error) {
    if (error->code == ERROR_NONE || error->status)
        return error->status;
    if (error->code == ERROR_CANCELLED) // as a shell reports Ctrl-C
        return 130;
    if (error->code == ERROR_FAULT)
        return 1;
    return error->code >= ERROR_UNKNOWN_NAME && error->code <= ERROR_BAD_PTX ? 2 : 3;
}
