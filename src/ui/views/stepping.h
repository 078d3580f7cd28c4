// The current step of the block in focus, as the step and warp views draw it.
#pragma once

#include "analysis/replay/trace.h"
#include "ui/queries/check.h"
#include "ui/queries/focus.h"
#include "ui/views/layout.h"
#include "ui/views/patches.h"

typedef struct {
    Frame *frame;
    Focus *focus;
    const Launch *launch;
    const SimBlock *block; // the block's state at the end of the step
    const Outline *outline;
    LaunchThread selected;
    Grain grain;
    Ticks ticks;
    Trace trace;
    const Check *check;
    const Finding *finding; // the finding that is shown, or NULL

    BufferLayout layout;
} Stepping;

// Opens the step at the cursor. Until the block has been replayed, this returns false and puts the
// reason in the frame's caption. Call stepping_close in either case.
bool stepping_open(Stepping *stepping, Frame *frame);

// Like stepping_open, but for any settings of the scene, at the first statement that has all the
// DOES_ flags in `does`. Only the accesses are available, and no caption is set. Do not close the
// result: the Focus owns its trace.
bool stepping_open_at(Stepping *stepping, Frame *frame, const Settings *settings, unsigned does);
void stepping_close(Stepping *stepping);

// Where an element is on the page. `panel` is NULL if the element is not drawn.
typedef struct {
    const BufferPanel *panel;
    Dim3 cell;
    Color color;
} Spot;

Spot stepping_spot(const Stepping *stepping, const SimRegion *region, int64_t offset);
Spot stepping_thread_spot(const Stepping *stepping, LaunchThread thread);

// Marks the cells of a buffer that the block has written so far.
void stepping_mark_written(const Stepping *stepping, Patches *patches, int level);

// Returns the name of the block in focus, such as "block x=1 y=1".
Text stepping_block_name(const Stepping *stepping);

// Returns one sentence on what happened in the step: see narration.c.
Text stepping_narrate(const Stepping *stepping);

// Draws the block's threads, on the output or in their own view: see threads.c.
void stepping_draw_threads(const Stepping *stepping);

// Draws arrows for the selected thread's accesses, or the finding's: see arrows.c.
void stepping_draw_arrows(const Stepping *stepping);

// Adds the block's shared arrays to the layout, and draws one of them: see shared_panel.c.
void stepping_add_shared(Stepping *stepping);
void stepping_draw_shared(const Stepping *stepping, int index);

// Cuts and draws the card with the selected thread's accesses and variables: see thread_card.c.
void stepping_cut_thread_card(const Stepping *stepping, Box *column);
