# shellcheck shell=bash
# Completes warpglass's words from its own help.
_warpglass() {
    local word=${COMP_WORDS[COMP_CWORD]} before=${COMP_WORDS[COMP_CWORD - 1]} help words scene=index typed
    help=$("${COMP_WORDS[0]}" --help)
    local scenes
    scenes=$(sed -n '/^Scenes/,/^$/s/^  \([a-z]\+\) .*/\1/p' <<<"$help")
    for typed in "${COMP_WORDS[@]:1}"; do
        ! grep -qxF -- "$typed" <<<"$scenes" || scene=$typed
    done
    case $before in
    lesson) words=$("${COMP_WORDS[0]}" lesson | awk '$3 == "slides" { print $1 }') ;;
    exercise | grade) words=$("${COMP_WORDS[0]}" exercise | awk '/^[a-z]/ { print $1 }') ;;
    --kernel | --colors | --break)
        words=$(sed -n "/^  $scene /,/^  [a-z]/s/^ *$before //p" <<<"$help" | sed 's/.*such as//; s/,\| or / /g')
        ;;
    bench) words='frames matmul bandwidth simulator' ;;
    --device) words='auto gpu sim' ;;
    --route) words='auto pbo copy' ;;
    --theme) words='light dark' ;;
    --by) words='phase statement instruction' ;;
    --view) words='result step warp compare element flow source host streams ladder sweep' ;;
    --profile) words='auto t4 rtx30 rtx40 a100 h100' ;;
    -o | --output | --junit | --speeds | --report | --html | --nvcc | --gradescope) words= ;;
    *)
        words="$scenes --help --version $(sed -n '/^Options/,/^$/s/^  \(--[a-z-]\+\) .*/\1/p' <<<"$help")"
        [ "$COMP_CWORD" != 1 ] || words+=" $(sed -n 's/^  warpglass \([a-z]\+\).*/\1/p' <<<"$help")"
        ;;
    esac
    mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word")
    [[ $before == -* ]] || mapfile -t -O "${#COMPREPLY[@]}" COMPREPLY < <(compgen -f -X '!*.cu' -- "$word")
    [ "$before" != lesson ] || mapfile -t -O "${#COMPREPLY[@]}" COMPREPLY < <(compgen -f -- "$word")
}
complete -o default -F _warpglass warpglass
