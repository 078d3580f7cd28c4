#!/usr/bin/env bash
# The packages, unpacked away from the checkout and the build.
# shellcheck source=tests/support/common.sh
. "$(dirname "$0")/../support/common.sh"
unset DISPLAY
export CUDA_VISIBLE_DEVICES=
allow_leaks

completes() {
    local wanted=$1
    shift
    COMP_WORDS=("$warpglass" "$@")
    COMP_CWORD=$#
    _warpglass
    [ "${COMPREPLY[*]}" = "$wanted" ]
}

check cpack --config "$build/CPackConfig.cmake" -B packages
check grep -q 'libglut\|freeglut' <(dpkg-deb -f packages/*.deb Depends)
check test "$(dpkg-deb -f packages/*.deb Depends | grep -ci 'cuda\|nvidia')" = 0
dpkg-deb -x packages/*.deb deb
mkdir tarball
tar -xzf packages/*.tar.gz -C tarball --strip-components 1
check cmp deb/usr/bin/warpglass tarball/bin/warpglass
check cmake --install "$build" --prefix prefix
check diff <(cd prefix && find . -type f | sort) <(cd tarball && find . -type f | sort)

# The AppArmor profile is installed only where the parser can read it, and goes with the package.
dpkg-deb -e packages/*.deb control
mkdir -p deb/etc/apparmor.d fakes
maintain() {
    printf '#!/bin/sh\necho "$*" >>parsed; exit %d\n' "$1" >fakes/apparmor_parser
    chmod +x fakes/apparmor_parser
    DPKG_ROOT=$scratch/deb PATH=$scratch/fakes:$PATH "control/$2" "$3"
}
check maintain 1 postinst configure
check test ! -e deb/etc/apparmor.d/warpglass
check maintain 0 postinst configure
check grep -qx '  userns,' deb/etc/apparmor.d/warpglass
check grep -qx -- "--replace $scratch/deb/etc/apparmor.d/warpglass" parsed
check maintain 0 postrm remove
check test ! -e deb/etc/apparmor.d/warpglass

warpglass=$scratch/deb/usr/bin/warpglass
expect 0 '' render --keys 0 -o scenes.png
expect 0 '' lesson tiling -o page.html
expect 0 '' lesson deb/usr/share/doc/warpglass/assets/lessons/memory.lesson --page 4 -o page.png
expect 0 '63 62 ... 0' check deb/usr/share/doc/warpglass/assets/examples/reverse.cu
check desktop-file-validate deb/usr/share/applications/warpglass.desktop
check grep -qF '.SH OPTIONS' deb/usr/share/man/man1/warpglass.1
# shellcheck source=assets/packaging/completion.bash
. deb/usr/share/bash-completion/completions/warpglass
check completes 'reduce render' re
check completes tiling lesson til
check completes 'sequential shuffle' reduce --kernel s
check completes 'no-load-barrier no-use-barrier no-guard' stats matmul --break no
touch homework.cu
check completes homework.cu check ho
check completes --theme matmul --the
finish
