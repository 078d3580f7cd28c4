// Reads and writes the options that choose what to look at: a cell, a thread, or some of the cards.
// They are rows of the table in options.c.
#pragma once

#include "ui/options/request.h"

bool option_read_element(Request *request, const char *value, Error *error);
bool option_read_block_idx(Request *request, const char *value, Error *error);
bool option_read_thread_idx(Request *request, const char *value, Error *error);
bool option_read_lines(Request *request, const char *value, Error *error);
Text option_write_lines(const State *state);
bool option_read_panels(Request *request, const char *value, Error *error);

Text option_write_element(const State *state);
Text option_write_panels(const State *state);
