#!/usr/bin/env bash
# run and check, on programs that go wrong and as a grader uses them.
tests=$(realpath "$(dirname "$0")/..")
# shellcheck source=tests/support/common.sh
. "$tests/support/common.sh"
export CUDA_VISIBLE_DEVICES=
allow_leaks
cp "$tests/programs/runtime/mishaps.cu" "$tests/../assets/examples/matmul.cu" .

# A comment "FAULT NAME KIND" marks the line of the error that the argument NAME brings about.
while read -r line name kind; do
    expect 1 '' check mishaps.cu --max-steps 1000000 --report report.json -- "$name"
    check reports "any(.hazards[]; [.file, .line, .severity, .kind] == [\"mishaps.cu\", $line, \"error\", \"$kind\"])"
done < <(sed -n '/FAULT/{=;s/.*FAULT //p}' mishaps.cu | paste - -)

# Editors jump to a finding by this form of line.
expect 1 "mishaps.cu:$(sed -n '/FAULT misaligned/=' mishaps.cu): error: misaligned" check mishaps.cu -- misaligned

# Under `run`, a program sees what it would see on a GPU.
expect 0 'cudaErrorAssert, then cudaErrorAssert' run mishaps.cu -- asserting
check grep -qF 'thread: [63,0,0] Assertion' err
expect 0 'cudaErrorMisalignedAddress, then cudaErrorMisalignedAddress' run mishaps.cu -- misaligned
expect 0 'nothing found' check mishaps.cu -- ordered
expect 0 'is lost' run mishaps.cu -- late
check test ! -s out
expect 43 '' run mishaps.cu -- managed <<<2
expect 3 'does not support this use of vadd2' run mishaps.cu -- unknown

# A run that is stopped, or that crashes, is reported as far as it got.
stuck=mishaps.cu:$(sed -n /STUCK/= mishaps.cu)
expect 3 "still running at $stuck" run mishaps.cu --max-steps 1000000 -- endless
expect 3 "ran out in endless at $stuck" check mishaps.cu --timeout 0.3 --report report.json -- endless
check reports '.program.outcome == "too-long"'
expect 3 'ran out' run mishaps.cu --timeout 0.1 -- sleep
expect 139 'crashed in its host code' run mishaps.cu -- crash
expect 1 '' check mishaps.cu --report report.json -- crash
check reports '.program.outcome == "crashed" and .program.signal == 11 and .launch_count == 1'
expect 0 '' check mishaps.cu --report report.json -- many
check reports '.launch_count == 10000'
check reports '(.launches | length) == 1000 and .totals[0].global.store.requests == 20000'

rm err
env --default-signal=INT "$warpglass" check mishaps.cu --report report.json -- sleep 2>err &
eventually grep -q asleep err
kill -INT $!
wait $! || status=$?
check test "${status:-0}" = 130
check reports '.program.outcome == "interrupted"'

expect 0 'T4 (simulated) has 40 SMs' run mishaps.cu --profile t4 -- name
expect 0 'outputs are incomplete' check matmul.cu --sample 4 -- 512
core=$(awk -F '[^0-9]+' '/^Cpus_allowed_list/ { print $2 }' /proc/self/status)
taskset -c "$core" "$warpglass" check matmul.cu -- 8192 2>err &
eventually grep -q 'Try a smaller size, or --sample' err
kill $!

# A program may have several files, with spaces, flags, and line ends and accents from another system.
mkdir -p 'my work/in clude'
printf '#define STRIDE 1\nvoid launch(int *out);\n' >'my work/in clude/fill.h'
printf '\xef\xbb\xbf#include "fill.h"\r\n__global__ void fill(int *out) {\r\n%s // caf\xe9\r\n}\r\n%s\r\n' \
    'out[STRIDE * threadIdx.x] = VALUE;' 'void launch(int *out) { fill<<<1, 32>>>(out); }' >'my work/<fill>.cu'
printf '#include <cuda_runtime.h>\n#include <stdio.h>\n#include "fill.h"\n%s\n' \
    'int main() { int *out; cudaMallocManaged(&out, 999); launch(out); cudaDeviceSynchronize();
    printf("got %d", *out); }' >'my work/main.cpp'
work=('my work/main.cpp' 'my work/<fill>.cu' -I 'my work/in clude' -DVALUE=7 -arch=sm_35)
expect 0 'got 7' check "${work[@]}" --max-sectors-per-request 4 --max-bank-conflicts 0
built=$(ls -lR --full-time "$XDG_CACHE_HOME"/warpglass/*/program)
touch 'my work/main.cpp'
expect 0 'got 7' run "${work[@]}"
check test "$(ls -lR --full-time "$XDG_CACHE_HOME"/warpglass/*/program)" = "$built"
sed -i 's/STRIDE 1/STRIDE 8/' 'my work/in clude/fill.h'
expect 1 '<fill>.cu:3: error: launch 1, of fill, has 32 sectors a request' check "${work[@]}" \
    --max-sectors-per-request 4 --junit grade.xml --report report.json
check grep -q 'its stores take 32.0 sectors a request, where 4.0 would do' err
check reports '.limits.sectors_per_request | .worst == 32 and .line == 3 and (.passed | not)'
check test "$(xmllint --xpath 'count(//failure)' grade.xml)" = 1

# A report has every field that a released one had, with a value of the same type.
fields() {
    jq -r 'paths as $path | [($path[] | strings), (getpath($path) | type)] | join(".")' "$1" | grep -v '\.null$' | sort -u
}
has_fields_of() {
    check test -z "$(comm -23 <(fields "$tests/released/1/$1") <(fields "$2"))"
}
expect 1 '' check mishaps.cu --max-bank-conflicts 0 --report report.json -- shared_scalar
has_fields_of report.json report.json
expect 1 '' stats matmul --break no-guard --size 40 --json
has_fields_of stats.json out
expect 0 '' stats transpose --model --json
has_fields_of modelled.json out
expect 0 '' explain reduce --element 'least[0]' --json
has_fields_of explanation.json out

# tests/frontends/browser/ opens pages. Here they are only written, so that the sanitizers see it.
if grep -q '^WARPGLASS_PAGE.*=OFF' "$build/CMakeCache.txt"; then
    expect 3 'scripts/setup --page' lesson tiling -o page.html
    check test ! -e page.html
else
    expect 0 '' lesson tiling -o page.html
    expect 1 '' check "$tests/programs/faulty/no_guard.cu" --html page.html
    check grep -q 'Go to this step' page.html
fi

# A call that the simulator lacks ends the run only if it is reached.
cat >ipc.cu <<'PROGRAM'
int main(int count, char **) {
    cudaIpcMemHandle_t it;
    return count > 1 ? cudaIpcGetMemHandle(&it, 0) + cudaIpcGetMemHandle(&it, &it) : 0;
}
PROGRAM
expect 0 '' run ipc.cu -o ipc
expect 3 'uses a call of the CUDA runtime (cudaIpcGetMemHandle)' run ipc.cu -- reach
check test "$(wc -l <err)" -le 2

# A program that cannot be built is refused with the reason.
echo 'int main() { oops }' >wrong.cu
expect 2 'wrong.cu(1): error' check wrong.cu --report report.json
check reports '.program.outcome == "compile-error"'
expect 3 'No such file' run --nvcc nowhere/nvcc wrong.cu
expect 2 "cannot read 'absent.cu'" run absent.cu
cp wrong.cu "a\$(b).cu"
expect 2 'take the $ out of the name' run "a\$(b).cu"
expect 2 'check needs a CUDA program' check
finish
