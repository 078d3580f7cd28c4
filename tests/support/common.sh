# shellcheck shell=bash
# What the shell tests share. Each takes the build folder as its argument, and works in a scratch one.
set -euo pipefail

build=$(realpath "$1")
warpglass=$build/warpglass
scratch=$(mktemp -d)
cd "$scratch" || exit
export XDG_CACHE_HOME=$scratch/cache
passed=0

clean_up() {
    jobs -p | xargs -r kill 2>/dev/null || true
    wait 2>/dev/null || true
    rm -rf "$scratch"
}
trap clean_up EXIT

fail() {
    echo "FAILED: $*" >&2
    [ ! -e err ] || tail -n 20 err >&2
    exit 1
}

check() {
    "$@" >/dev/null || fail "$*"
    passed=$((passed + 1))
}

# Runs warpglass with the rest of the arguments. Its output is left in `out` and `err`.
expect() {
    local wanted=$1 words=$2 status=0
    shift 2
    timeout 100 "$warpglass" "$@" >out 2>err || status=$?
    [ "$status" = "$wanted" ] || fail "warpglass $* exited with $status, not $wanted"
    [ -z "$words" ] || grep -qF -- "$words" out err || fail "warpglass $* did not say: $words"
    passed=$((passed + 1))
}

reports() {
    jq -e "$1" report.json
}

has_window() {
    grep -qiE '^WARPGLASS_WINDOW:BOOL=(on|yes|true|1)$' "$build/CMakeCache.txt"
}

eventually() {
    for _ in $(seq 600); do
        if "$@" >/dev/null 2>&1; then
            passed=$((passed + 1))
            return
        fi
        sleep 0.05
    done
    fail "never happened: $*"
}

# Whether two pictures agree within a crop, bar a few pixels that round differently.
same_picture() {
    local differing
    differing=$(compare -metric AE -fuzz 3% "$1[$3]" "$2[$3]" null: 2>&1 || true)
    [ "${differing%% *}" -le "${4:-0}" ]
}

# Users' programs need not free their memory. Mesa leaks a little too, in a driver that is unloaded
# before the check and so can't be named in a suppression.
allow_leaks() {
    export ASAN_OPTIONS=detect_leaks=0
}

start_display() {
    Xvfb -displayfd 3 -screen 0 1920x1080x24 -noreset -nolisten tcp 3>display 2>/dev/null &
    eventually test -s display
    DISPLAY=:$(<display)
    export DISPLAY
}

open_window() {
    "$warpglass" "$@" 2>err &
    pid=$!
    eventually xdotool search --onlyvisible --name '^warpglass .'
    window=$(xdotool search --onlyvisible --name '^warpglass .')
    xdotool windowfocus --sync "$window"
}

title_has() {
    [[ "$(xdotool getwindowname "$window") " == *"$1 "* ]]
}

press() {
    local words=$1
    shift
    xdotool key --delay 5 "$@"
    eventually title_has "$words"
}

ends_well() {
    wait "$pid" || fail "the window ended with status $?"
    passed=$((passed + 1))
}

cpu_ticks() {
    awk '{ print $14 + $15 }' "/proc/$pid/stat"
}

is_resting() {
    local before
    before=$(cpu_ticks)
    sleep 1
    [ "$(cpu_ticks)" = "$before" ]
}

finish() {
    echo "$passed checks held"
}
