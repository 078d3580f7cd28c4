#!/usr/bin/env bash
# Tests the scripts that install and build, and CMake's choice of nvcc and of machine code. They run in a
# scratch project, with a PATH on which the installers, the compilers and the driver are fakes, so
# nothing is downloaded or installed.
source_folder=$(realpath "$(dirname "$0")/../..")
# shellcheck source=tests/support/common.sh
. "$(dirname "$0")/../support/common.sh"

project="$scratch/a project"
export FAKES=$scratch/fakes CALLS=$scratch/calls
mkdir "$FAKES" tools
for tool in bash sh env cat chmod cmp cp cut dirname find flock gcc as ld grep ln make mkdir mktemp mv nproc realpath rm \
    sed sleep tail touch uname cmake; do
    ! command -v "$tool" >/dev/null || ln -s "$(command -v "$tool")" tools/
done
unset CUDA_HOME CUDA_PATH NVCC_CCBIN DISPLAY BUILD CMAKE_GENERATOR

fake() {
    { echo '#!/usr/bin/env bash' && cat; } >"$FAKES/$1"
    chmod +x "$FAKES/$1"
}

# The versions in BROKEN can't compile. The others write their version as their output.
fake nvcc <<'END'
version=$(<"${0%/*}/version")
case $1 in
--version) echo "Cuda compilation tools, release $version, V$version.1" && exit ;;
--list-gpu-code) printf 'sm_%s\n' 75 80 86 89 90 100 120 && exit ;;
esac
[[ " ${BROKEN:-} " != *" $version "* ]] || { echo 'math.h: error: a clash with glibc' >&2 && exit 1; }
code=$(grep -o -e '-code=[^ ]*' <<<"$*")
while [ "$1" != -o ]; do shift; done
echo "$version$code" >"$2"
END
fake make_toolkit <<'END'
mkdir -p "$1"/{bin,include,lib}
cp "$FAKES/nvcc" "$1/bin"
echo "$2" >"$1/bin/version"
touch "$1/include/cuda.h"
[[ ${3:-} != *curand* ]] || touch "$1/include/curand_kernel.h"
END
# The releases are 13.0 to 13.3. With STALL it stops half way, until its parent has been killed.
fake python3 <<'END'
[ "$2" != venv ] || { mkdir -p "$3/bin" && exec ln -s "$FAKES/pip" "$3/bin/"; }
[ -z "${NO_PIP:-}" ] || grep -q 'apt-get.* python3-pip' "$CALLS" || exit 1
[ "$3" = install ] || exit 0
[[ $* =~ ==([0-9.]+)\.\* ]] && version=${BASH_REMATCH[1]}
echo "pip $version" >>"$CALLS"
while [ "$1" != --target ]; do shift; done
"$FAKES/make_toolkit" "$2/nvidia/cu13" "$version" "$*"
if [ -n "${STALL:-}" ]; then
    touch "$STALL"
    while kill -0 "$PPID" 2>/dev/null; do sleep 0.05; done
fi
[[ -z ${OFFLINE:-} && $version == 13.[0-3] ]]
END
fake pip <<'END'
echo "pip $(grep -v '^#' "${@: -1}")" >>"$CALLS"
END
fake conda <<'END'
[[ $* == *'--override-channels -c conda-forge '* && $* =~ cuda-version=([0-9.]+) ]] || exit 1
echo "conda ${BASH_REMATCH[1]}" >>"$CALLS"
[ -z "${NO_CHANNEL:-}" ] || { echo 'the channel does not answer' && exit 1; }
while [ "$1" != -p ]; do shift; done
"$FAKES/make_toolkit" "$2" "${BASH_REMATCH[1]}" "$*"
END
fake nvidia-smi <<'END'
[ -n "${DRIVER:-}" ] || exit 9
echo "| NVIDIA-SMI 550.54    Driver Version: 550.54    CUDA Version: $DRIVER |"
END
fake apt-get <<'END'
echo "apt-get $*" >>"$CALLS"
END
fake apt-cache <<<'echo "Candidate: 12.4.1"'
fake dpkg-query <<<'exit 1'
fake id <<<'echo 0'
fake g++ <<<'exit 0'
# This hides a real driver's library too.
gcc -shared -fPIC -x c - -o "$FAKES/libcuda.so.1" <<'END'
#include <stdlib.h>
int cuDriverGetVersion(int *version) {
    *version = getenv("LIBCUDA") ? atoi(getenv("LIBCUDA")) : 0;
    return 0;
}
END

# Starts again with a new project, on a machine that has these fakes besides the usual ones.
new_machine() {
    rm -rf "$project" bin system
    mkdir -p "$project"/{scripts,kernels,tests} bin
    : >"$CALLS"
    for name in apt-get apt-cache dpkg-query id g++ python3 nvidia-smi "$@"; do
        ln -s "$FAKES/$name" bin/
    done
    # A real toolkit or GPU in the usual place must not be found.
    for file in scripts/{setup,setup-nvcc,build,demo,test,thin-out} kernels/{CMakeLists.txt,nvcc.cmake}; do
        sed -E "s|/usr/local/cuda|$scratch/system|; s#/dev/(nvidiactl|dxg)#$scratch/system/\1#g" \
            "$source_folder/$file" >"$project/$file"
    done
    cp "$source_folder"/tests/requirements*.txt "$project/tests"
    chmod +x "$project"/scripts/*
}

on_machine() {
    PATH=$scratch/bin:$scratch/tools LD_LIBRARY_PATH=$FAKES "$@" >out 2>err
}

fails() {
    ! "$@"
}

says() {
    grep -qF -- "$1" out err
}

setup() {
    on_machine "$project/scripts/setup" "$@"
}

downloads_are() {
    [ "$(sed '/^apt-get/d' "$CALLS" | paste -sd ,)" = "$1" ]
}

installed_is() {
    [[ $("$project/.toolkit/bin/nvcc" --version) == *"release $1,"* && ! -e $project/.toolkit.partial ]]
}

nothing_is_left() {
    [[ ! -e $project/.toolkit && ! -e $project/.toolkit.partial ]]
}

# With no driver the oldest wheels serve, even where there is a conda, and apt is not asked for nvcc.
new_machine conda
check setup
check downloads_are 'pip 13.0'
check installed_is 13.0
check test -d "$project/.toolkit/lib64/"
check grep -q 'apt-get .*install .*cmake' "$CALLS"
check fails grep -E 'nvidia|cuda|python3-pip|emscripten' "$CALLS"
check fails says Note:
check setup
check downloads_are 'pip 13.0'

new_machine
NO_PIP=yes check setup
check installed_is 13.0

# Each job gets only what it needs.
new_machine
check setup --tests
check grep -q pytest "$CALLS"
check fails grep -E 'emscripten|chromium|firefox|ffmpeg|clang|websockets|ipython|ruff' "$CALLS"
check setup --lint
check grep -q 'apt-get .* python3-clang' "$CALLS"
check grep -q ruff "$CALLS"
check setup --slow-tests
check grep -q 'apt-get .* emscripten .* ffmpeg' "$CALLS"
check grep -q websockets "$CALLS"
check test "$(grep -c pytest "$CALLS")" = 1

# The driver decides between CUDA 12 and 13.
new_machine conda
DRIVER=13.1 check setup
check downloads_are 'pip 13.0'
check fails says Note:
new_machine conda
DRIVER=12.4 check setup
check downloads_are 'conda 12.4'
check installed_is 12.4
check fails says Note:
new_machine conda
LIBCUDA=12060 check setup
check installed_is 12.6
new_machine
DRIVER=12.4 check setup
check installed_is 13.0
check says 'will use its simulator'

# A version that can't compile gives way to the next.
new_machine
DRIVER=13.0 BROKEN='13.0 13.1' check setup
check downloads_are 'pip 13.0,pip 13.1,pip 13.2'
check installed_is 13.2
check says 'a clash with glibc'
check says 'The GPU should work'
new_machine conda
DRIVER=12.2 BROKEN='12.2 12.9' check setup
check downloads_are 'conda 12.2,conda 12.9,pip 13.0'
check says 'will use its simulator'
new_machine conda
OFFLINE=yes check setup
check downloads_are 'pip 13.0,conda 13.0'
new_machine conda
DRIVER=12.9 NO_CHANNEL=yes check setup
check downloads_are 'conda 12.9,pip 13.0'
check says 'the channel does not answer'
new_machine
BROKEN='13.0 13.1 13.2 13.3' check fails setup
check says 'No working nvcc'
check nothing_is_left
new_machine
rm bin/g++
check fails setup
check says 'Install g++'
check downloads_are ''

# An nvcc that is already there is kept only if it works.
new_machine
"$FAKES/make_toolkit" system 12.0
check setup
check nothing_is_left
BROKEN=12.0 check setup
check installed_is 13.0
BROKEN='12.0 13.0' OFFLINE=yes check fails setup
check installed_is 13.0
BROKEN='12.0 13.0' check setup
check installed_is 13.1

# One that an earlier setup installed without cuRAND's headers gets them.
rm "$project/.toolkit/include/curand_kernel.h"
check setup
check test -e "$project/.toolkit/include/curand_kernel.h"

# A download that fails or is interrupted leaves no .toolkit, and the next run recovers.
new_machine
OFFLINE=yes check fails setup
check nothing_is_left
for signal in TERM KILL; do
    new_machine
    rm -f stalled
    STALL=$scratch/stalled PATH=$scratch/bin:$scratch/tools "$project/scripts/setup-nvcc" >out 2>err &
    eventually test -e stalled
    check test ! -e "$project/.toolkit"
    kill -s "$signal" $!
    wait $! 2>/dev/null || true
    [ "$signal" = KILL ] || check nothing_is_left
    check setup
    check installed_is 13.0
done

# The kernels' own build file, in a project that has one kernel and records what src/ would be told.
new_cmake_project() {
    new_machine
    sed -i -e '/^foreach(name /,/^get_property/{/^get_property/!d}' \
        -e 's/^get_property/add_kernel(one GPU)\n&/' "$project/kernels/CMakeLists.txt"
    touch "$project/kernels/one.cu"
    cat >"$project/CMakeLists.txt" <<'END'
cmake_minimum_required(VERSION 3.20)
project(scratch NONE)
include(kernels/nvcc.cmake)
add_subdirectory(kernels)
file(WRITE ${PROJECT_BINARY_DIR}/chosen "${WARPGLASS_NVCC} ${WARPGLASS_CUDA_INCLUDE}")
END
}

configure() {
    on_machine cmake -G 'Unix Makefiles' -S "$project" -B "$project/build" "$@"
}

builds_with() {
    local toolkit=$1 version=$2
    on_machine cmake --build "$project/build" --target kernels &&
        [ "$(<"$project/build/chosen")" = "$toolkit/bin/nvcc $(realpath "$toolkit")/include" ] &&
        [ "$(<"$project/build/kernels/one.ptx")" = "$version" ]
}

new_cmake_project
check fails configure
check says scripts/setup
"$FAKES/make_toolkit" system 11.8
check fails configure
check says scripts/setup
check setup
check configure
check builds_with "$project/.toolkit" 13.0
check builds_with "$project/.toolkit" 13.0
check fails says Compiling
BROKEN=13.0 check setup
check configure
check builds_with "$project/.toolkit" 13.1

# A build notices a new .toolkit by itself, but the user's choice stands until it is taken back.
new_cmake_project
"$FAKES/make_toolkit" system 12.0
"$FAKES/make_toolkit" mine 12.8
check configure
check builds_with "$scratch/system" 12.0
BROKEN=12.0 check setup
check builds_with "$project/.toolkit" 13.0
check configure -DWARPGLASS_NVCC="$scratch/mine/bin/nvcc"
check configure
check builds_with "$scratch/mine" 12.8
check fails configure -DWARPGLASS_NVCC="$scratch/nowhere/nvcc"
check says nowhere/nvcc
check configure -DWARPGLASS_NVCC=
check builds_with "$project/.toolkit" 13.0

# A cache in which find_program and find_path have left their results.
rm -r "$project/build"
mkdir "$project/build"
cat >"$project/build/CMakeCache.txt" <<END
//Path to a program.
WARPGLASS_NVCC:FILEPATH=$scratch/system/bin/nvcc
//Path to a file.
WARPGLASS_CUDA_INCLUDE:PATH=$scratch/system/include
END
check configure
check builds_with "$project/.toolkit" 13.0

has_machine_code_for() {
    check configure "$2"
    on_machine cmake --build "$project/build" --target kernels &&
        [[ $(<"$project/build/kernels/one.fatbin") == *"=compute_75,sm_${1// /,sm_}" ]]
}

# Some machine code is left out only of a build for this machine, and only if that has no GPU.
every_generation='75 80 86 89 90 100 120'
check has_machine_code_for '75 80 86 90' -DWARPGLASS_THIS_MACHINE=ON
check has_machine_code_for "$every_generation" -DWARPGLASS_THIS_MACHINE=OFF
for device in nvidiactl dxg; do
    touch "system/$device"
    check has_machine_code_for "$every_generation" -DWARPGLASS_THIS_MACHINE=ON
    rm "system/$device"
done

# The scripts that build, in a project that only keeps its options. With FAULT its build fails.
new_scripted_project() {
    new_machine
    "$FAKES/make_toolkit" system 13.0
    cat >"$project/CMakeLists.txt" <<'END'
cmake_minimum_required(VERSION 3.20)
project(scratch NONE)
set(WARPGLASS_PAGE AUTO CACHE STRING "")
option(WARPGLASS_THIS_MACHINE "")
option(WARPGLASS_TESTS "")
add_custom_target(warpglass ALL ${PROJECT_SOURCE_DIR}/compile)
END
    cat >"$project/compile" <<'END'
#!/usr/bin/env bash
for i in {1..99}; do echo "[ $i%] Building"; done
[ -z "${FAULT:-}" ] || { echo 'a.c:1: error: a fault' >&2 && exit 1; }
END
    chmod +x "$project/compile"
}

build() {
    on_machine "$project/scripts/build" "$@"
}

page_and_this_machine_are() {
    grep -qx "WARPGLASS_PAGE:STRING=$1" "$project/build/CMakeCache.txt" &&
        grep -qx "WARPGLASS_THIS_MACHINE:BOOL=$2" "$project/build/CMakeCache.txt"
}

# A folder starts with the least, and keeps whatever is then asked for.
new_scripted_project
check build --demo
check page_and_this_machine_are OFF ON
check test "$(wc -l <out)" -lt 10
check fails grep emscripten "$CALLS"
check build --demo --page
check page_and_this_machine_are ON ON
check grep -q emscripten "$CALLS"
check build
check page_and_this_machine_are ON OFF
check build --demo
check page_and_this_machine_are ON OFF
FAULT=yes check fails build
check says 'a.c:1: error: a fault'

new_scripted_project
ln -s "$(command -v ctest)" bin/
check on_machine "$project/scripts/test"
check page_and_this_machine_are OFF OFF
check fails grep -E 'emscripten|chromium|firefox' "$CALLS"
check setup --page
check page_and_this_machine_are ON OFF

# A job that says nothing for a while still shows that it is alive.
{ echo 'step 1' && printf 'step 2\na war' && sleep 3 && printf 'ning'; } |
    THIN_OUT_SECONDS=2 "$project/scripts/thin-out" '^step' >out
check says 'step 2'
check says 'a warning'
check fails says 'step 1'

# The demo, with a warpglass that has the real one's help, and otherwise prints its arguments.
new_machine
fake build <<'END'
echo "building $*"
END
fake warpglass <<'END'
[ "$*" != --help ] || exec cat "$FAKES/help"
echo "$*"
END
"$warpglass" --help >"$FAKES/help"
mkdir "$project/build"
ln -s "$FAKES/warpglass" "$project/build/"
ln -sf "$FAKES/build" "$project/scripts/"

demo_passes_on() {
    on_machine "$project/scripts/demo" "$@" && [ "$(<out)" = "$*" ]
}

demo_renders() {
    on_machine "$project/scripts/demo" "$@" &&
        [ "$(head -n 1 out)" = "render -o $(realpath "$project")/build/demo.png${*:+ $*}" ]
}

for command in render lesson run check stats test devices bench --version; do
    check demo_passes_on "$command"
done
check demo_passes_on --device sim run hello.cu
check demo_passes_on matmul -h
check demo_renders
check demo_renders matmul --size 64
check demo_renders hello.cu -- test
DISPLAY=:0 check demo_passes_on matmul
check fails says --page
check demo_passes_on lesson tiling -o tiling.HTML
check says 'building --demo --page'
check demo_passes_on check hello.cu --html=out
check says 'building --demo --page'
check demo_passes_on run hello.cu -- page.html
check fails says --page
finish
