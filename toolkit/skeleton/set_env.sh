# shellcheck shell=bash
# Source this from bash or zsh. It sets what the vendor's set_env.sh sets, for the folder that it is in.

# npusan_prepend VARIABLE FOLDER puts the folder first, and nowhere else.
npusan_prepend() {
  local rest entry list="$2"
  eval "rest=\${$1:-}"
  while [ -n "$rest" ]; do
    entry="${rest%%:*}"
    [ "$entry" = "$2" ] || list="$list:$entry"
    [ "$entry" != "$rest" ] || break
    rest="${rest#*:}"
  done
  export "$1=$list"
}

npusan_set_env() {
  local home
  if [ -z "$1" ]; then
    echo "set_env.sh: this shell does not tell a script where it is; source it from bash or zsh" >&2
    return 1
  fi
  home="$(readlink -f -- "$1")"
  home="${home%/*}"
  case $home in *[:\;]*)
    printf '%s\n' "set_env.sh: $home has a colon or a semicolon, which would split it in PATH; move the folder" >&2
    return 1
    ;;
  esac
  if [ ! -x "$home/bin/npusan" ]; then
    printf '%s\n' "set_env.sh: npusan is no longer at $(readlink -- "$home/bin/npusan"); run npusan toolkit on $home again" >&2
    return 1
  fi
  export ASCEND_HOME_PATH="$home" ASCEND_TOOLKIT_HOME="$home" ASCEND_AICPU_PATH="$home"
  export ASCEND_OPP_PATH="$home/opp" TOOLCHAIN_HOME="$home/toolkit"
  npusan_prepend PATH "$home/tools/ccec_compiler/bin"
  npusan_prepend PATH "$home/bin"
  npusan_prepend LD_LIBRARY_PATH "$home/lib64"
  npusan_prepend PYTHONPATH "$home/python/site-packages"
  npusan_prepend CMAKE_PREFIX_PATH "$home/lib64/cmake"
}

if [ -n "${ZSH_VERSION:-}" ]; then
  eval 'npusan_set_env "${functions_source[npusan_set_env]}"'
else
  # shellcheck disable=SC2128  # other shells cannot parse an index
  npusan_set_env "${BASH_SOURCE:-}"
fi
eval "unset -f npusan_prepend npusan_set_env; return $?"
