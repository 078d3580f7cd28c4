#!/usr/bin/env bash
# Whole programs, against what a real GPU printed and counted for them.
tests=$(realpath "$(dirname "$0")/..")
# shellcheck source=tests/support/common.sh
. "$tests/support/common.sh"
export CUDA_VISIBLE_DEVICES=
allow_leaks

# The hardware also counts a shared request that has no active lane.
comparable() {
    awk -F '\t' '$1 != "kernel" { print $1, $2, $3, $4, $5, $7, $8, $10, $11 }'
}

counted() {
    jq -r '.launches[] | [.kernel, (.global | .load, .store | .requests, .sectors),
        (.shared | .load, .store | .merged | .requests, .wavefronts, .conflicts)] | @tsv' report.json
}

for program in "$tests"/programs/correct/*.cu; do
    expect 0 'nothing found' check "$program" --report report.json
    check diff out "${program%.cu}.out"
    check diff <(counted | comparable) <(comparable <"${program%.cu}.tsv")
done

for program in "$tests"/programs/faulty/*.cu; do
    expect 1 '1 error' check "$program"
    check grep -qFf <(sed -n '/FAULT/{=;s/.*FAULT //p}' "$program" | paste - - |
        awk -v file="$program" '{ print file ":" $1 ": error: " $2 }') err
done

for program in "$tests"/../assets/examples/*.cu; do
    expect 0 'nothing found' check "$program"
    check diff out "$tests/programs/examples/$(basename "$program" .cu).out"
done

for name in halves recent_card tensor together libraries calls language textures legacy; do
    expect 0 'nothing found' check "$tests/programs/runtime/$name.cu"
    check diff out "$tests/programs/runtime/$name.out"
done
check grep -q 'no longer has .*texture references' err

expect 0 '1 launch checked: 0 errors, 1 warning' check "$tests/programs/runtime/calls.cu" -- managed
# Each call that the runtime exports is made by some program. The headers add the suffixes.
while read -r call; do
    check grep -rqw "${call%%_*}" "$tests/programs" "$tests/../assets/examples"
done < <(nm -D --defined-only "$build/src/libruntime.so" | awk '$3 ~ /^cuda/ { print $3 }')

# CUDA 12 has an error of its own for a launch's shape.
expect 0 'errors.cu:39: error: invalid-call' run "$tests/programs/runtime/errors.cu"
check diff <(sed 's/Configuration, invalid configuration argument; last 9/Value, invalid argument; last 1/' out) \
    "$tests/programs/runtime/errors.out"
finish
