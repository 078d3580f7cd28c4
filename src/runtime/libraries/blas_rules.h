// The rules for the arguments of cuBLAS's routines. A routine lists those that apply to it, and the
// first that is broken is reported. Nothing here is owned.
#pragma once

#include "runtime/core/runtime.h"

typedef enum {
    RULE_OPERATION, // it says whether to transpose a matrix
    RULE_SIZE,      // it is not negative
    RULE_LEADING,   // a leading dimension is at least `bound`
    RULE_INCREMENT, // it is not 0
    RULE_POINTER,   // it is not null
    RULE_MODE,      // a setting is from 0 to `bound`
    RULE_ALGORITHM, // it is a cublasGemmAlgo_t
    RULE_IN_PLACE,  // a matrix that is also the result is not laid out differently
} BlasRuleKind;

typedef struct {
    const char *name; // of the parameter
    BlasRuleKind kind;
    int position; // as cuBLAS prints it when the rule is broken; 0 if it prints nothing
    int value, bound;
} BlasRule;

static inline BlasRule blas_rule(BlasRuleKind kind, int position, const char *name, int value) {
    return (BlasRule){.kind = kind, .name = name, .position = position, .value = value};
}

// `rows` are those of the matrix as it is stored.
static inline BlasRule blas_rule_leading(int position, const char *name, int value, int rows) {
    BlasRule rule = blas_rule(RULE_LEADING, position, name, value);
    rule.bound = MAX(rows, 1);
    return rule;
}

static inline BlasRule blas_rule_pointer(const char *name, const void *pointer) {
    return blas_rule(RULE_POINTER, 0, name, pointer != NULL);
}

typedef struct {
    const char *routine; // as cuBLAS prints it
    const BlasRule *rules;
    int count;
} BlasRules;

#define BLAS_RULES(name, list)                                                                     \
    ((BlasRules){.routine = (name), .rules = (list), .count = COUNT_OF(list)})

// Says whether all the rules hold. If one does not, this reports the present call.
bool blas_rules_hold(const Runtime *runtime, BlasRules rules);
