// What code outside this folder may know of the matmul scene: the scene itself, which is a
// constant, and its kernels and buffers.
#pragma once

#include "ui/scenes/matmul/kernels.h"
#include "ui/scenes/scenes.h"
