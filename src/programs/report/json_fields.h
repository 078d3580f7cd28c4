// Builds a JSON object one field at a time, so that each name stands beside its value. The fields
// keep the order in which they are put.
#pragma once

#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>

// The object takes over the value. If that is NULL, the field is left out.
static inline void put_json(json_t *object, const char *name, json_t *value) {
    json_object_set_new(object, name, value);
}

// If the string is NULL or is not UTF-8, the field is left out.
static inline void put_string(json_t *object, const char *name, const char *value) {
    put_json(object, name, json_string(value));
}

static inline void put_integer(json_t *object, const char *name, json_int_t value) {
    put_json(object, name, json_integer(value));
}

static inline void put_count(json_t *object, const char *name, uint64_t value) {
    put_integer(object, name, (json_int_t)value);
}

static inline void put_integer_or_null(json_t *object, const char *name, bool has_value,
                                       json_int_t value) {
    put_json(object, name, has_value ? json_integer(value) : json_null());
}

static inline void put_real(json_t *object, const char *name, double value) {
    put_json(object, name, json_real(value));
}

static inline void put_bool(json_t *object, const char *name, bool value) {
    put_json(object, name, json_boolean(value));
}

// These put an empty object or array in a field, and return it to be filled.
static inline json_t *put_object(json_t *object, const char *name) {
    json_t *inner = json_object();
    put_json(object, name, inner);
    return inner;
}

static inline json_t *put_array(json_t *object, const char *name) {
    json_t *inner = json_array();
    put_json(object, name, inner);
    return inner;
}
