#!/usr/bin/env bash
# The commands that need no GL: what they print, how they fail, and their exit statuses.
# shellcheck source=tests/common.sh
. "$(dirname "$0")/common.sh"
unset DISPLAY
export CUDA_VISIBLE_DEVICES=

expect 0 'warpglass 0.' --version
expect 0 '--block X[xY[xZ]]' --help
expect 0 '31 divergent, 5 idle' stats
expect 0 '' stats index --size 76×62 --block 8,32 --json
check jq -e '.format == 1 and .launches[0].warps.divergent == 25 and .launches[0].grid == [10, 2, 1]' out
expect 0 'matmul_naive: grid x=4 y=3' stats matmul --keys 't +'

expect 2 '4,096 threads, limit 1,024' stats --block 64x64
expect 2 '1 or more' stats --size 0
expect 2 '1 or more' stats --size -5x5
expect 2 'too large a number' stats --size 99999999999999999999
expect 2 'limit 16,384' stats matmul --size 16385
expect 2 'index, matmul or color' stats matmol
expect 2 'no option --colour' stats --colour x
expect 2 '--block needs a value' stats --block
expect 2 'does not apply to test' test --block 4
expect 2 "'extra' was not expected" stats index extra
expect 2 "'ctrl' is not a key" stats --keys ctrl
expect 3 'leave --device out' test --device gpu
expect 3 'leave --device out' stats --device gpu:1
check test ! -s out
status=0
"$warpglass" stats >/dev/full 2>err || status=$?
check test $status = 3

expect 2 'missing/out.xml' test --junit missing/out.xml
expect 0 'PTX simulator' test --junit out.xml
check grep -qE '^[0-9]{3,} passed, 0 failed$' <(tail -n 1 out)
check test "$(xmllint --xpath 'count(//testcase)' out.xml)" = "$(tail -n 1 out | cut -d ' ' -f 1)"

export LD_LIBRARY_PATH=$build/tests/fake
expect 3 'the last one is gpu:0' test --device gpu:1
FAKE_CUDA_MAJOR=6 expect 3 'the kernels need 7.5' test --device gpu
FAKE_CUDA_WRONG=1 expect 1 '' test --json --junit out.xml
check jq -e '.failed > 0 and .device == "Fake <GPU> & \"Co\""' out
check test "$(xmllint --xpath 'count(//failure)' out.xml)" = "$(jq .failed out)"

allow_gl
expect 0 'Threads per SM' devices
expect 0 '' devices --json
check jq -e '.gpus[0] | .name == "Fake <GPU> & \"Co\"" and .compute_capability == "8.1"' out
finish
