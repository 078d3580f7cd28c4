// A finding about arithmetic stands at the line that made a wrong value. Its account says what that
// line did, and then where the value came to matter. The cause chooses the advice.
#include "analysis/hazards/arithmetic_words.h"

static const char *what_happened(const Finding *finding) {
    if (finding->kind == FINDING_DIVISION_BY_ZERO)
        return "divides an integer by zero";

    switch (finding->cause) {
    case CAUSE_WRAPPED: return "computes a value that overflows an int";
    case CAUSE_ZERO_DIVISOR: return "divides by zero";
    case CAUSE_OUTSIDE_DOMAIN: return "gives a function an argument for which it has no value";
    case CAUSE_INFINITY_TIMES_ZERO: return "multiplies an infinity by zero";
    case CAUSE_HALF_OVERFLOW: return "computes a value that overflows a half";
    default: return "computes a value that overflows to infinity";
    }
}

Text arithmetic_account(const Finding *finding, const char *thread) {
    int line = finding->location.line;
    if (finding->cause == CAUSE_WRAPPED_SUM)
        return text_format("Thread %s adds to %s on line %d, and the sum overflows an int.", thread,
                           element_name(&finding->element).s, line);

    Text text = text_format("Thread %s %s on line %d", thread, what_happened(finding), line);
    if (finding->kind == FINDING_DIVISION_BY_ZERO)
        text_append(&text, ", and the result is used");
    else if (finding->kind == FINDING_INTEGER_OVERFLOW)
        text_append(&text, ", and only then is it widened or used as an index");
    else
        text_append(&text, ", and so %s is stored in global memory",
                    finding->is_nan ? "a NaN" : "an infinity");

    if (finding->use_line && finding->use_line != line)
        text_append(&text, ", on line %d", finding->use_line);
    text_append(&text, ".");
    return text;
}

const char *arithmetic_advice(const Finding *finding) {
    if (finding->kind == FINDING_DIVISION_BY_ZERO)
        return "A GPU gives no error for that, only a meaningless number: test the divisor first, "
               "as in n != 0 ? sum / n : 0.";

    switch (finding->cause) {
    case CAUSE_WRAPPED:
        return "Cast an operand before the arithmetic, as in (long long)a * b, or (size_t)row * "
               "width for an index, and keep the result in 64 bits.";
    case CAUSE_WRAPPED_SUM: return "Keep the sum in an unsigned long long.";
    case CAUSE_ZERO_DIVISOR:
        return "Test the divisor first, or add a small epsilon to it. If it is a softmax's sum, "
               "subtract the largest input from each before expf.";
    case CAUSE_OUTSIDE_DOMAIN:
        return "Clamp the argument to the function's domain, as in sqrtf(fmaxf(x, 0)): rounding "
               "can take it just outside.";
    case CAUSE_INFINITY_TIMES_ZERO:
        return "Choose with a test, and not by multiplying with 0, as in p > 0 ? p * logf(p) : 0.";
    case CAUSE_HALF_OVERFLOW:
        return "A half holds at most 65504: compute and store the value as a float, or scale it "
               "down.";
    default:
        return "Rearrange the formula so that its steps stay in range. In a softmax, subtract the "
               "maximum of the inputs from each before expf, which overflows above 88. If the "
               "values grow with each step, take smaller steps.";
    }
}
