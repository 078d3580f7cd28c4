// A kernel does not format its text. It copies the arguments to a buffer, going by the conversions
// that it knows, and the host formats them later. The kernel skips a conversion that it does not
// know. So the host prints that one as it is written, or gives it the bytes of a later argument.
#include "runtime/core/misprints.h"

static const struct {
    const char *account, *advice;
} words_for[SIM_MISPRINT_KINDS] = {
    [SIM_MISPRINT_PRECISION] =
        {
            .account = "A kernel's printf cannot take a precision from an argument, as in %.*f. A "
                       "GPU prints the format itself, or garbage.",
            .advice = "Write the precision in the format, as in %.3f.",
        },
    [SIM_MISPRINT_SIZE] =
        {
            .account =
                "A kernel's printf knows no size but h, l and ll, and only for numbers. For a "
                "conversion such as %zu, %hhd or %Lf, a GPU prints the format itself, or garbage.",
            .advice = "Use %llu for a size_t, %lld for a ptrdiff_t, %d for a char and %f for a "
                      "double, and cast the argument to match.",
        },
    [SIM_MISPRINT_COUNT] =
        {
            .account = "A kernel's printf takes at most 32 arguments after its format. A GPU "
                       "prints garbage for the rest.",
            .advice = "Split it into several calls.",
        },
};

void misprints_report(const SimOutput *output, const SimKernel *linked, Findings *findings) {
    for (int kind = 0; kind < SIM_MISPRINT_KINDS; kind++) {
        const SimOp *op = output->misprints[kind];
        if (!op)
            continue;

        Finding finding = {
            .kind = FINDING_INVALID_CALL,
            .location = finding_location_at(linked, op, 0, 0),
            .count = 1,
            .is_warning = true,
            .account = words_for[kind].account,
            .advice = words_for[kind].advice,
        };
        findings_add(findings, &finding);
        findings_sort(findings);
    }
}
