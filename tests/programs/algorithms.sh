#!/usr/bin/env bash
# The common algorithms of Thrust and CUB give the host's results and no finding, and a misuse of
# them is still found.
tests=$(realpath "$(dirname "$0")/..")
# shellcheck source=tests/support/common.sh
. "$tests/support/common.sh"
export CUDA_VISIBLE_DEVICES=

# Compiling these and checking them may each take longer than `expect` allows.
for library in thrust cub; do
    check "$warpglass" nvcc "$tests/programs/algorithms/$library.cu" -o "$library" 2>err
    check "$warpglass" check "./$library" --strict 2>err
    check grep -q 'nothing found' err
done

expect 1 'error: global-race' check ./cub -- misuse_overlapping_scan
expect 1 'error: stream-race' check ./cub -- misuse_shared_storage
expect 1 'error: global-race' check ./thrust -- misuse_overlapping_transform
expect 1 'more elements than that buffer has' check ./thrust --report report.json -- misuse_too_many
check reports '[.hazards[] | .file | endswith("thrust.cu")] == [true]'
finish
