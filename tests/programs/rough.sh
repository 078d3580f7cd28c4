#!/usr/bin/env bash
# A run that failed must never look like a pass, and its message must name the real cause.
# shellcheck disable=SC2016 # the fake compilers' own shells expand their text
tests=$(realpath "$(dirname "$0")/..")
# shellcheck source=tests/support/common.sh
. "$tests/support/common.sh"
export CUDA_VISIBLE_DEVICES=
allow_leaks
cp "$tests/programs/runtime/rough.cu" .
graded=(--report report.json --junit grade.xml)

# Whether the report is of a run that ended well, and had no findings.
is_clean() {
    reports '.program.outcome == "exited" and .hazards == []'
}

failure_says() {
    xmllint --xpath 'string(//failure)' grade.xml | grep -F -- "$1"
}

junit_has() {
    [ "$(xmllint --xpath "count(//$2)" grade.xml)" = "$1" ]
}

is_gone() {
    ! grep -q '^State:.[^Z]' "/proc/$1/status"
}

# A program that forks is followed to the end of its last process.
expect 0 '' check rough.cu "${graded[@]}" -- fork_first
check is_clean
check reports '.launch_count == 800'
check test "$(grep -c 'child 200' out)" = 4
check reports '[.launches[].number] | sort == [range(1; 801)]'
expect 1 'forked after its parent had used CUDA' check rough.cu -- fork_after
check grep -qx cudaErrorInitializationError out
expect 1 '' check rough.cu --report report.json -- parent_leaves
check reports '.hazards[0] | .kind == "out-of-bounds" and .element == "größe[32]"'
expect 3 '' check rough.cu --timeout 1 --report report.json -- orphan
check reports '.program.outcome == "too-long"'
eventually is_gone "$(<orphan.pid)"

# A launch that is cut short is not exact, and its kernel does not pass.
expect 3 'cut short' check rough.cu --timeout 1 "${graded[@]}" -- cut_short
check reports '[.launches[0], .totals[0]] | all(.cut_short and (.exact | not) and .blocks.run < .blocks.total)'
check junit_has 2 failure
check failure_says 'the time of --timeout ran out in churn'
check test "$(grep -c 'with --sample' err)" = 0
expect 0 '' check rough.cu "${graded[@]}" -- self_check
check is_clean
check reports '.launches[0] | .exact and (.cut_short | not)'
expect 0 'outputs are incomplete' check rough.cu --sample 4 "${graded[@]}" -- self_check
check junit_has 0 failure

# A crash of the host's code is explained. Only the words tell the causes apart.
ulimit -S -s 8192
expect 1 'Its stack overflowed, limit 8 MiB' check rough.cu -- stack
expect 1 'It used a null pointer' check rough.cu -- null
expect 1 'a pointer from cudaMalloc' check rough.cu -- device
expect 139 'crashed in its host code' run rough.cu -- wild
check grep -q 'an address that is not valid' err

# The report is written even if the terminal closes, or the reader of the output leaves.
rm err report.json
env --default-signal=HUP "$warpglass" check rough.cu --report report.json -- sleep 2>err &
eventually grep -q asleep err
kill -HUP $!
wait $! || status=$?
check test "${status:-0}" = 130
check reports '.program.outcome == "interrupted"'
rm report.json
"$warpglass" check rough.cu --report report.json -- parent_leaves 2>&1 | head -c 0 || true
check reports '.hazards[0].kind == "out-of-bounds"'

if has_window; then
    echo 3 >input.txt
    expect 0 '' render rough.cu -o shown.pdf -- input <input.txt
    check grep -qF 'int[96]' <(pdftotext shown.pdf -)
fi

# A compiler that fails for the machine's reasons is not taken for a compile error.
# This writes a fake nvcc of that name, which runs that line of shell.
compiler() {
    printf '#!/bin/sh\n%s\n' "$2" >"$1"
    chmod +x "$1"
}
compiler killed 'kill -KILL $$'
compiler tool-killed 'echo Killed; exit 137'
compiler silent 'exit 1'
compiler full 'echo "cannot write x.ii: No space left on device"; exit 1'
for row in 'killed:may have run out of memory' 'tool-killed:may have run out of memory' \
    'silent:failed with status 1' 'full:the disk is too full'; do
    expect 3 "${row#*:}" check rough.cu --nvcc "./${row%%:*}" --max-bank-conflicts 0 "${graded[@]}"
    check failure_says "${row#*:}"
    check junit_has 1 testcase
    check reports '.program.outcome == "not-possible"'
done
mkdir small
if unshare -Urm mount -t tmpfs -o size=64k none small 2>/dev/null; then
    for size in 64k 1500k 3m; do
        XDG_CACHE_HOME=$scratch/small unshare -Urm sh -c 'mount -t tmpfs -o "size=$0" none small && "$@"' \
            "$size" "$warpglass" check rough.cu --junit grade.xml -- nothing 2>err && fail "it compiled in $size"
        check grep -qE 'too full|No space left' err
        check junit_has 1 failure
    done
else
    echo "A disk that is really full is not tried, since no file system can be mounted here."
fi

# A hangup while it compiles leaves nothing behind.
compiler slow 'case $* in --list*) ;; *) touch begun; sleep 100 ;; esac'
XDG_CACHE_HOME=$scratch/hangup env --default-signal=HUP "$warpglass" check rough.cu --nvcc ./slow --report report.json 2>err &
eventually test -e begun
kill -HUP $!
wait $! || true
check reports '.program.outcome == "interrupted"'
check test -z "$(find hangup/warpglass -mindepth 1 -type d)$(find . -name '*.part')"

# For a GPU, it compiles for the newest architecture that nvcc lists, and links with the wheels' lib.
mkdir -p wheel/bin
compiler wheel/bin/nvcc 'case $* in
--list*) echo sm_75 sm_80 sm_86 sm_100 ;;
*) echo "$*" >>lines; for word; do [ "$last" != -o ] || cp /bin/true "$word"; last=$word; done ;;
esac'
on_gpu=(run rough.cu --device gpu --nvcc wheel/bin/nvcc)
LD_LIBRARY_PATH=$build/tests/fake FAKE_CUDA_MAJOR=9 expect 0 '' "${on_gpu[@]}"
check test "$(grep -c -- -arch=sm_86 lines)" = 2
check grep -qF -- "-L $(realpath wheel/bin)/../lib" lines
sed -i 's/sm_75 sm_80 sm_86 //' wheel/bin/nvcc
LD_LIBRARY_PATH=$build/tests/fake FAKE_CUDA_MAJOR=9 expect 3 'the oldest that this nvcc compiles for is sm_100' "${on_gpu[@]}"

# Names that nvcc cannot take as they are still work, and are shown as they were typed.
for name in 'Doe, Jane.cu' HW1.CU; do
    printf '__global__ void k(int *a) {\n  a[1] = 0; }\nint main() { int *a; cudaMalloc(&a, 4); k<<<1, 1>>>(a); }\n' >"$name"
    expect 1 '' check "$name" --report report.json
    check jq -e --arg name "$name" '.hazards[0] | .kind == "out-of-bounds" and .file == $name and .line == 2' report.json
    check jq -e --arg name "$name" '.launches[0] | .file == $name and .line == 3' report.json
done
XDG_CACHE_HOME=$scratch/a,b expect 3 'whose path has a comma' check HW1.CU
finish
