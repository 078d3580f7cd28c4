#include "base/error.h"

#include "base/text.h"

#include <stdarg.h>
#include <stdio.h>

bool error_set(Error *error, ErrorCode code, const char *format, ...) {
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
    case ERROR_NONE: return 0;
    case ERROR_FAULT: return 1;
    case ERROR_UNKNOWN_NAME:
    case ERROR_BAD_VALUE:
    case ERROR_OVER_LIMIT:
    case ERROR_NOT_APPLICABLE:
    case ERROR_BAD_PATH:
    case ERROR_COMPILE:
    case ERROR_BAD_PTX: return 2;
    case ERROR_CANCELLED: return 130; // as a shell reports Ctrl-C
    default: return 3;
    }
}
