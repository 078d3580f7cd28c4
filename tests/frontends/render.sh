#!/usr/bin/env bash
# render, with no display: the pixels that it writes, by each route, and how it fails.
# shellcheck source=tests/support/common.sh
. "$(dirname "$0")/../support/common.sh"
unset DISPLAY
export CUDA_VISIBLE_DEVICES=
allow_leaks

pixel_is() {
    [ "$(convert "$1" -format "%[hex:p{$2}]" info:)" = "$3" ]
}

differ() {
    ! same_picture "$1" "$2" 1280x720+0+0 1000
}

small=(--resolution 1280x720)
expect 0 '' render -o 'a picture.png'
check test "$(identify -format %wx%h 'a picture.png')" = 1920x1080
check pixel_is 'a picture.png' 2,2 FAFAF7
expect 0 '' render color --theme dark --resolution 1023x767 -o dark.png
check test "$(identify -format %wx%h dark.png)" = 1023x767
check pixel_is dark.png 2,2 12141A

expect 0 '' render matmul "${small[@]}" -o tiled.png
expect 0 '' render matmul "${small[@]}" --keys 't +' -o keys.png
expect 0 '' render matmul "${small[@]}" --kernel naive --block 32 -o naive.png
check same_picture keys.png naive.png 1280x720+0+0
check differ tiled.png naive.png

expect 3 'DISPLAY is not set'
DISPLAY=nonsense expect 3 'no display' matmul
expect 2 'add -o FILE.png' render
expect 2 'missing/out.png' render -o missing/out.png
expect 3 'not possible' render --route pbo -o out.png
cp tiled.png kept.png
(
    ulimit -f 8
    expect 3 kept.png render color -o kept.png
)
check cmp tiled.png kept.png
check test -z "$(find . -name '*kept.png?*')"

expect 0 'Route: sim' devices

export LD_LIBRARY_PATH=$build/tests/fake
for scene in index matmul color; do
    expect 0 '' render $scene "${small[@]}" --device sim -o sim.png
    expect 0 'Copying pictures through the host, because' render $scene "${small[@]}" -o copy.png
    check same_picture sim.png copy.png 650x610+0+0
done
expect 3 'choose a smaller one' render matmul --size 8192 --device gpu -o out.png
touch broken
FAKE_CUDA_FAIL_FILE=broken expect 0 'Using the simulator' render color "${small[@]}" -o after.png
check same_picture sim.png after.png 650x610+0+0
FAKE_CUDA_FAIL_FILE=broken expect 3 CUDA_ERROR render color --device gpu -o out.png
check test ! -e out.png
finish
