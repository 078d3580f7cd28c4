// The card that shows what the selected thread did in this step, and its variables afterwards.
#pragma once

#include "ui/views/stepping.h"

// Draws the card, and cuts its space from the bottom of `column`.
void thread_card_cut(const Stepping *stepping, Box *column);
