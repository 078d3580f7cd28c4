#!/usr/bin/env bash
# Gradescope runs this once, as root, when it builds the autograder's image. It installs what
# warpglass needs, and then grades the reference. So a fault shows now, and not to a student.
set -euo pipefail
root=$(dirname "$(realpath "$0")")
root=${root%/source}
source=$root/source
chmod +x "$source/warpglass" "$source/run_autograder"

missing_libraries() {
    LD_LIBRARY_PATH=$source/missing ldd "$source/warpglass" | awk '/=> not found/ { print $1 }' | sort -u
}

is_installed() {
    [ "$(dpkg-query -W -f '${db:Status-Status}' "$1" 2>/dev/null)" = installed ]
}

install_packages() {
    local package missing=() packages=(g++ libarchive13 python3-pip ca-certificates)
    # A warpglass that has a window links to these, though it draws nothing here.
    [[ $(missing_libraries) != *libcairo* ]] || packages+=(libcairo2 libgl1 libegl1 libopengl0 libxi6)
    for package in "${packages[@]}"; do
        # Ubuntu 24.04 has some libraries under names that end in t64.
        is_installed "$package" || is_installed "${package}t64" || missing+=("$package")
    done
    [ ${#missing[@]} != 0 ] || return 0
    apt-get update
    DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends "${missing[@]}"
}

# The zip has the libraries of the machine that wrote it. Only those that this system lacks are used,
# and each may need more.
supply_libraries() {
    local library
    mkdir -p "$source/missing"
    while library=$(missing_libraries | sed -n 1p) && [ -n "$library" ]; do
        cp "$source/libraries/$library" "$source/missing/"
    done
}

# Submissions must be able to read nvcc, so it goes outside the source folder.
install_nvcc() {
    install -D "$source/setup-nvcc" "$root/tools/scripts/setup-nvcc"
    "$root/tools/scripts/setup-nvcc"
}

umask 022
install_packages
supply_libraries
if ! LD_LIBRARY_PATH=$source/missing "$source/warpglass" --version; then
    echo "This warpglass was built for another system. Choose a newer base image, or write the zip with" >&2
    echo "the warpglass of the wheel, which runs on Ubuntu 22.04." >&2
    exit 1
fi
install_nvcc
"$source/run_autograder" --try-reference
