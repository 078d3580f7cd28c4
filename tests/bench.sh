#!/usr/bin/env bash
# What the benchmarks print. Their speed is not judged here.
# shellcheck source=tests/common.sh
. "$(dirname "$0")/common.sh"
unset DISPLAY
export CUDA_VISIBLE_DEVICES=

expect 0 '' bench frames --json --resolution 320x240
check jq -e '.route == "sim" and (.scenes | length == 10 and all(.frame_ms.median > 0))' out
expect 2 'there is no benchmark' bench nothing
finish
