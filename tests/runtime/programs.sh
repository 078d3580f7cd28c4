#!/usr/bin/env bash
# Whole programs, against what a real GPU printed and counted for them. Between them they must
# make every call that the runtime exports.
tests=$(realpath "$(dirname "$0")/..")
# shellcheck source=tests/support/common.sh
. "$tests/support/common.sh"
export CUDA_VISIBLE_DEVICES=
allow_leaks
programs=$tests/programs/runtime

# The hardware also counts a shared request that has no active lane.
comparable() {
    awk -F '\t' '$1 != "kernel" { print $1, $2, $3, $4, $5, $7, $8, $10, $11 }'
}

counted() {
    jq -r '.launches[] | [.kernel, (.global | .load, .store | .requests, .sectors),
        (.shared | .load, .store | .merged | .requests, .wavefronts, .conflicts)] | @tsv' report.json
}

# In a program that is linked lazily, the dynamic linker binds each function at its first call. It can
# log that, and so show which calls a run has really made.
lazily=(-Xlinker -zlazy)
expect_watched() {
    LD_DEBUG=bindings LD_DEBUG_OUTPUT=$scratch/bindings expect "$@"
}

# The runtime's calls of its own functions don't count.
calls_made() {
    cat bindings.* | grep -v 'binding file [^ ]*libruntime' |
        sed -n 's/.* to .*libruntime.*: normal symbol .\(\w*\).*/\1/p' | sort -u
}

calls_exported() {
    nm -D --defined-only "$build/src/libruntime.so" | awk '$3 ~ /^(__)?(cuda|cublas|curand)/ { print $3 }' | sort
}

check_textbook_programs() {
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
}

# These make few calls, and the tests in C already run such kernels under the sanitizers.
[ -n "${SANITIZED:-}" ] || check_textbook_programs

for name in formats halves recent_card tensor together language textures legacy; do
    expect 0 'nothing found' check "$programs/$name.cu"
    check diff out "$programs/$name.out"
done
check grep -q 'no longer has .*texture references' err

# CUDA 12 has an error of its own for a launch's shape.
expect_watched 0 'errors.cu:39: error: invalid-call' run "$programs/errors.cu" "${lazily[@]}"
check diff <(sed 's/Configuration, invalid configuration argument; last 9/Value, invalid argument; last 1/' out) \
    "$programs/errors.out"

# Which calls make the host wait, and which are illegal during a capture.
expect 0 'nothing found' check "$programs/waiting.cu"
check diff out "$programs/waiting.out"
for name in capturing capture_illegal; do
    expect_watched 0 'error: invalid-call' run "$programs/$name.cu" "${lazily[@]}"
    check diff out "$programs/$name.out"
done

# This run ends at its first call. So it shows that a call which is linked but not made is not logged.
expect_watched 3 'not linked with -lGL' check "$programs/remaining.cu" "${lazily[@]}" --default-stream legacy -- opengl
check grep -qx cudaGraphicsGLRegisterBuffer <(calls_made)
check test -z "$(calls_made | grep -x cudaGraphicsMapResources)"

# Each name is followed by the status that it gives.
for name in blas_more:0 gemm_precision:0 geam_in_place:1; do
    expect "${name#*:}" '' check "$programs/${name%:*}.cu"
    check diff out "$programs/${name%:*}.out"
done

# CUDA 12 has other errors for a launch's shape, and for a function that is no kernel.
as_in_cuda_13() {
    sed '/^cudaLaunch/s/InvalidConfiguration/InvalidValue/; /no_kernel/s/InvalidDeviceFunction/InvalidResourceHandle/'
}

# The calls that break a rule are marked WRONG. Each of those gives a finding, and no other call does.
for recording in "$programs"/rules/*.out; do
    topic=$(basename "$recording" .out)
    grep -n WRONG "${recording%.out}.h" | cut -d : -f 1 >wrong_lines || true
    status=$([ -s wrong_lines ] && echo 1 || echo 0)
    expect_watched "$status" '' check "$programs/rules/main.cu" "${lazily[@]}" --report report.json -- "$topic"
    check diff <(as_in_cuda_13 <out) "$recording"
    check diff <(jq '.hazards[].line' report.json | sort -nu) wrong_lines
    check reports 'all(.hazards[]; .kind | startswith("invalid-"))'
done

# With a default stream for each thread, the headers give many calls other names.
for stream in legacy per-thread; do
    flags=("${lazily[@]}" --default-stream "$stream")
    for name in calls libraries; do
        expect_watched 0 'nothing found' check "$programs/$name.cu" "${flags[@]}"
        check diff out "$programs/$name.out"
    done
    expect_watched 0 '1 launch checked: 0 errors, 1 warning' check "$programs/calls.cu" "${flags[@]}" -- managed
    expect_watched 0 'nothing found' check "$programs/remaining.cu" "${flags[@]}"
    check test ! -s out
done

never_made=$(comm -23 <(calls_exported) <(calls_made))
[ -z "$never_made" ] || fail "no program makes these calls: ${never_made//$'\n'/ }"
finish
