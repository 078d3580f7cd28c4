// A list of strings, such as the words of a command.
#pragma once

#include "base/memory.h"

#include <stdbool.h>

// The list is empty when zeroed. Its owner frees `items`; the strings belong to whoever added them.
typedef ARRAY(const char *) Words;

// Adds the strings of `list` up to its first NULL. The macro adds its arguments in the same way.
void words_add(Words *words, const char *const *list);
#define WORDS_ADD(words, ...) words_add(words, (const char *const[]){__VA_ARGS__, NULL})

// Adds a copy of the word, which lasts as long as the arena.
void words_add_copy(Words *words, Arena *arena, const char *word);

bool words_equal(const Words *a, const Words *b);

// Returns the next word of a line, unquoted and terminated in place, or NULL if there are no more.
// It moves `rest` past the word. Double quotes keep a word together, and \" is a quote within one.
char *words_split(char **rest);
