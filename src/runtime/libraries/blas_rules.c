// Like the BLAS that it copies, cuBLAS prints a line on standard output for most broken rules,
// which names the parameter only by its position. That line is printed here too, and the finding
// says what is wrong in the parameter's own name.
#include "runtime/libraries/blas_rules.h"

#include "runtime/libraries/cublas_v2.h"

#include <stdio.h>

// The algorithms are numbered on from the two defaults. One more value has cuBLAS try them all.
enum { LAST_ALGORITHM = 23, LAST_TENSOR_ALGORITHM = 115, ANY_ALGORITHM = 999 };

static bool is_algorithm(int value) {
    return (value >= CUBLAS_GEMM_DEFAULT && value <= LAST_ALGORITHM) ||
           (value >= CUBLAS_GEMM_DEFAULT_TENSOR_OP && value <= LAST_TENSOR_ALGORITHM) ||
           value == ANY_ALGORITHM;
}

static bool holds(BlasRule rule) {
    switch (rule.kind) {
    case RULE_OPERATION: return rule.value >= CUBLAS_OP_N && rule.value <= CUBLAS_OP_C;
    case RULE_SIZE:
    case RULE_LEADING: return rule.value >= rule.bound;
    case RULE_MODE: return rule.value >= 0 && rule.value <= rule.bound;
    case RULE_ALGORITHM: return is_algorithm(rule.value);
    default: return rule.value != 0;
    }
}

static Text account_of(BlasRule rule) {
    switch (rule.kind) {
    case RULE_LEADING:
        return text_format("The leading dimension %s is %d, but its matrix is stored with %s.",
                           rule.name, rule.value, text_plural((uint64_t)rule.bound, "row").s);
    case RULE_POINTER: return text_format("The pointer to %s is null.", rule.name);
    case RULE_IN_PLACE:
        return text_format("Matrix %s is also the result, so it can't be transposed or have "
                           "another leading dimension. cuBLAS does nothing.",
                           rule.name);
    default: return text_format("The argument %s cannot be %d.", rule.name, rule.value);
    }
}

static const char *advice_for(BlasRuleKind kind) {
    switch (kind) {
    case RULE_OPERATION: return "Pass CUBLAS_OP_N or CUBLAS_OP_T, and not a letter.";
    case RULE_SIZE: return "Pass a count of 0 or more.";
    case RULE_LEADING:
        return "cuBLAS stores a matrix column by column: its leading dimension must be at least "
               "its "
               "number of rows, before any transpose.";
    case RULE_INCREMENT: return "Pass the step between the vector's elements, which is usually 1.";
    case RULE_POINTER: return "Pass the address of a variable.";
    case RULE_MODE: return "Pass one of the names that cuBLAS has for this setting.";
    case RULE_ALGORITHM: return "Pass CUBLAS_GEMM_DEFAULT.";
    default: return "Put the result in a second buffer.";
    }
}

bool blas_rules_hold(const Runtime *runtime, BlasRules rules) {
    for (int i = 0; i < rules.count; i++) {
        BlasRule rule = rules.rules[i];
        if (holds(rule))
            continue;

        if (rule.position)
            printf(" ** On entry to %-6s parameter number %d had an illegal value\n", rules.routine,
                   rule.position);
        runtime_blame(runtime, account_of(rule).s, advice_for(rule.kind));
        return false;
    }
    return true;
}
