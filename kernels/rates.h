// What the kernels of rates.cu can repeat. The host reads
// this too.
#pragma once

enum {
  REPEAT_FP32 = 1,
  REPEAT_FP64,
  REPEAT_INTEGER,
  REPEAT_SPECIAL,
  REPEAT_SHUFFLE,
  REPEAT_BARRIER,
  REPEAT_SHARED_LOAD,
  REPEAT_CONSTANT_LOAD,
  REPEAT_SHARED_ATOMIC,
  REPEAT_SHARED_FLOAT_ATOMIC,
};

enum {
  REPEAT_L1_LOAD = 1,
  REPEAT_L2_LOAD,
  REPEAT_STORE,
  REPEAT_ATOMIC,
  REPEAT_FLOAT_ATOMIC,
};

// A rate is measured with this many independent chains in a
// thread, and a latency with one.
enum { RATE_CHAINS = 8 };
