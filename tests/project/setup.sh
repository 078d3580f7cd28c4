#!/usr/bin/env bash
# scripts/setup, scripts/demo and CMake's choice of nvcc. They run in a scratch project, with a PATH on
# which the installers, the compilers and the driver are fakes, so nothing is downloaded or installed.
source_folder=$(realpath "$(dirname "$0")/../..")
# shellcheck source=tests/support/common.sh
. "$(dirname "$0")/../support/common.sh"

project="$scratch/a project"
export FAKES=$scratch/fakes CALLS=$scratch/calls
mkdir "$FAKES" tools
for tool in bash sh env cat chmod cp cut dirname flock gcc as ld grep ln make mkdir mktemp mv nproc realpath rm \
    sed sleep tail touch uname cmake; do
    ! command -v "$tool" >/dev/null || ln -s "$(command -v "$tool")" tools/
done
unset CUDA_HOME CUDA_PATH NVCC_CCBIN DISPLAY

fake() {
    { echo '#!/usr/bin/env bash' && cat; } >"$FAKES/$1"
    chmod +x "$FAKES/$1"
}

# The versions in BROKEN can't compile. The others write their version as their output.
fake nvcc <<'END'
version=$(<"${0%/*}/version")
case $1 in
--version) echo "Cuda compilation tools, release $version, V$version.1" && exit ;;
--list-gpu-code) echo sm_75 && exit ;;
esac
[[ " ${BROKEN:-} " != *" $version "* ]] || { echo 'math.h: error: a clash with glibc' >&2 && exit 1; }
while [ "$1" != -o ]; do shift; done
echo "$version" >"$2"
END
fake make_toolkit <<'END'
mkdir -p "$1"/{bin,include,lib}
cp "$FAKES/nvcc" "$1/bin"
echo "$2" >"$1/bin/version"
touch "$1/include/cuda.h"
END
# The releases are 13.0 to 13.3. With STALL it stops half way, until its parent has been killed.
fake python3 <<'END'
[ -z "${NO_PIP:-}" ] || grep -q 'apt-get.* python3-pip' "$CALLS" || exit 1
[ "$3" = install ] || exit 0
[[ $* =~ ==([0-9.]+)\.\* ]] && version=${BASH_REMATCH[1]}
echo "pip $version" >>"$CALLS"
while [ "$1" != --target ]; do shift; done
"$FAKES/make_toolkit" "$2/nvidia/cu13" "$version"
if [ -n "${STALL:-}" ]; then
    touch "$STALL"
    while kill -0 "$PPID" 2>/dev/null; do sleep 0.05; done
fi
[[ -z ${OFFLINE:-} && $version == 13.[0-3] ]]
END
fake conda <<'END'
[[ $* == *'--override-channels -c conda-forge '* && $* =~ cuda-version=([0-9.]+) ]] || exit 1
echo "conda ${BASH_REMATCH[1]}" >>"$CALLS"
[ -z "${NO_CHANNEL:-}" ] || { echo 'the channel does not answer' && exit 1; }
while [ "$1" != -p ]; do shift; done
"$FAKES/make_toolkit" "$2" "${BASH_REMATCH[1]}"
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
    mkdir -p "$project"/{scripts,kernels} bin
    : >"$CALLS"
    for name in apt-get apt-cache dpkg-query id g++ python3 nvidia-smi "$@"; do
        ln -s "$FAKES/$name" bin/
    done
    # A real toolkit in the usual place must not be found.
    for file in scripts/{setup,setup-nvcc,demo} kernels/CMakeLists.txt; do
        sed "s|/usr/local/cuda|$scratch/system|" "$source_folder/$file" >"$project/$file"
    done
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
    on_machine "$project/scripts/setup"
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
    sed -i -e '/^foreach(name /,/^add_custom_target/{/^add_custom_target/!d}' \
        -e 's/^add_custom_target/add_kernel(one)\n&/' "$project/kernels/CMakeLists.txt"
    touch "$project/kernels/one.cu"
    cat >"$project/CMakeLists.txt" <<'END'
cmake_minimum_required(VERSION 3.20)
project(scratch NONE)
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

# The demo, with a warpglass that has the real one's help, and otherwise prints its arguments.
new_machine
fake cmake <<'END'
echo "building $*"
END
fake warpglass <<'END'
[ "$*" != --help ] || exec cat "$FAKES/help"
echo "$*"
END
"$warpglass" --help >"$FAKES/help"
mkdir "$project/build"
ln -s "$FAKES/warpglass" "$project/build/"
ln -s "$FAKES/cmake" bin/
ln -sf "$FAKES/cmake" "$project/scripts/setup"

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
check says 'building --page'
check demo_passes_on check hello.cu --html=out
check says 'building --page'
check demo_passes_on run hello.cu -- page.html
check fails says --page
finish
