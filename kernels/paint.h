// The painting kernels' arguments, shared with the host.
// Colours are RGBA, with red in the low byte.
#pragma once

// A texel's alpha says what kind of cell it is, and the
// shader draws the first two as patterns.
enum {
  TEXEL_IDLE = 0, // a thread past the edge
  TEXEL_PENDING = 1, // its block has not run yet
  TEXEL_COLOR = 255,
};

// The part of a buffer that is on the screen.
typedef struct {
  int width, height; // in texels
  int first_col, first_row; // the cell under texel 0
  int col_step, row_step; // cells from a texel to the next
  int cols, rows; // the buffer's own extent
  // The launch that writes the buffer, and its progress.
  int block_cols, block_rows, grid_cols;
  int blocks_done;
  int cells; // the last row may be short
  // If `turns` is not 0, a block's turn is its number times
  // `turn_step`, plus `first_turn`, modulo `turns`. Only
  // the blocks before `turn_now` are shown.
  int turns, turn_step, first_turn, turn_now;
} PaintWindow;

// SCALE_NAN gives every cell NaN's colour, for a legend.
enum { SCALE_TINT, SCALE_VIRIDIS, SCALE_HSL, SCALE_NAN };

// How values become colours.
typedef struct {
  int kind;
  float low, high;
  unsigned from, to; // the ends of a SCALE_TINT
} PaintScale;

// The types that a buffer's elements may have.
enum {
  NUMBER_F32,
  NUMBER_F64,
  NUMBER_F16,
  NUMBER_BF16,
  NUMBER_S8,
  NUMBER_S16,
  NUMBER_S32,
  NUMBER_S64,
  NUMBER_U8,
  NUMBER_U16,
  NUMBER_U32,
  NUMBER_U64,
};

// How a buffer of numbers is painted.
typedef struct {
  int type;
  PaintScale scale;
} PaintNumbers;

// How a picture is painted. Each pixel has `count`
// elements, of which the first are red, green and blue.
typedef struct {
  int type, count;
  float gain; // takes a channel to between 0 and 255
} PaintChannels;

enum {
  OWNER_CLASS,
  OWNER_BLOCK,
  OWNER_THREAD_X,
  OWNER_THREAD_Y,
  OWNER_WARP,
  OWNER_LANE,
  OWNER_ELEMENT,
};

enum { OWNER_COLORS = 6 };

// How an Owner becomes a colour.
typedef struct {
  int show;
  int block_threads, grid_rows;
  float top; // the number that gets viridis's last colour
  // Two shades for full warps and two for divergent ones,
  // or the colours that blocks and warps take in turn.
  unsigned colors[OWNER_COLORS];
} PaintOwners;
