#!/usr/bin/env bash
# The commands that need no GL: what they print, how they fail, and their exit statuses.
# shellcheck source=tests/support/common.sh
. "$(dirname "$0")/../support/common.sh"
unset DISPLAY
export CUDA_VISIBLE_DEVICES=

expect 0 'warpglass 0.' --version
expect 0 '--block X[xY[xZ]]' --help
expect 0 '31 divergent, 5 idle' stats
expect 0 '' stats index --size 76×62 --block 8,32 --json
check jq -e '.format == 1 and .launches[0].warps.divergent == 25 and .launches[0].grid == [10, 2, 1]' out
expect 0 'matmul_naive: grid x=4 y=3' stats matmul --keys 't +'
expect 0 '' stats matmul --json
check jq -e '.hazards == [] and (.launches[0] | .exact and .hazard_form == "debug" and .branches.divergent == 0
    and (.global.load | [.values, .requests, .sectors] == [61440, 1920, 7680])
    and (.shared.load | [.values, .requests, .wavefronts, .conflicts] == [983040, 30720, 30720, 0])
    and (.lines[] | select(.line == 19) | .file == "kernels/matmul_tiled.cu" and .flops == 983040))' out
expect 0 'estimated from 4 of 4,096 blocks' stats matmul --size 1024 --sample 2
expect 0 '' stats matmul --size 2048 --sample --json
check jq -e '.launches[0] | (.exact | not) and .global.load.values == 1073741824' out
for fault in no-load-barrier:shared-race no-use-barrier:shared-race early-return:uninitialized-read \
    no-guard:out-of-bounds floor-grid:wrong-result; do
    expect 1 "error: ${fault#*:}" stats matmul --size 40 --break "${fault%:*}"
done
expect 1 '' stats --break no-load-barrier --json
check jq -e '.hazards[0] | [.kind, .severity, .launch, .line, .other_line] == ["shared-race", "error", 0, 19, 15]' out
expect 0 'It does at --size 40x40x40' stats --break floor-grid
expect 2 'no copy with the bug early-return' stats matmul --kernel naive --break early-return
expect 2 'only matmul' stats index --break no-guard
expect 2 'no-guard or floor-grid' stats --break nothing
expect 1 'error: global-race' stats histogram --kernel racy
expect 0 '' stats reduce --incx 3 --json
check jq -e '[.launches[].kernel] == ["isamin_interleaved", "isamin_finish"]' out
expect 2 'an option of the stride scene' stats vector --stride 2
expect 2 'whole number from 1' stats --sample 0

expect 2 '4,096 threads, limit 1,024' stats --block 64x64
expect 2 '1 or more' stats --size 0
expect 2 '1 or more' stats --size -5x5
expect 2 'too large a number' stats --size 99999999999999999999
expect 2 'limit 16,384' stats matmul --size 16385
expect 2 'index, matmul, color, vector' stats matmol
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

# What `warpglass nvcc` cannot build itself, it leaves to the real nvcc, and it ends as that does.
cat >nvcc <<'END'
#!/bin/sh
echo "nvcc got $*"
case $1 in
--version) exit 0 ;;
--dryrun) touch started && exec sleep 50 ;;
*) exit 7 ;;
esac
END
chmod +x nvcc
WARPGLASS_NVCC=$scratch/nvcc expect 0 'nvcc got --version' nvcc --version
WARPGLASS_NVCC=$scratch/nvcc expect 7 'nvcc got -ptx a.cu' nvcc -ptx a.cu
WARPGLASS_NVCC=$scratch/nvcc "$warpglass" nvcc --dryrun >out &
eventually test -e started
kill -TERM $!
status=0
wait $! || status=$?
check test $status = 143

expect 2 'missing/out.xml' test --junit missing/out.xml
expect 0 'PTX simulator' test --junit out.xml
check test -z "$(grep -o 'classname="[^"]*" name="[^"]*"' out.xml | sed 's/ ([0-9]*)"$/"/' | sort | uniq -d)"
check grep -qE '^[0-9]{3,} passed, 0 failed$' <(tail -n 1 out)
check test "$(xmllint --xpath 'count(//testcase)' out.xml)" = "$(tail -n 1 out | cut -d ' ' -f 1)"

export LD_LIBRARY_PATH=$build/tests/fake
expect 3 'the last one is gpu:0' test --device gpu:1
FAKE_CUDA_MAJOR=6 expect 3 'the kernels need 7.5' test --device gpu

allow_leaks
expect 0 'Threads per SM' devices
expect 0 '' devices --json
check jq -e '.gpus[0] | .name == "Fake <GPU> & \"Co\"" and .compute_capability == "8.1"' out
finish
