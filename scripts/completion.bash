# shellcheck shell=bash
# Bash completion for npusan. The program itself knows its commands, options and their values.
_npusan() {
  mapfile -t COMPREPLY < <("$1" --complete "${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null)
}
complete -o default -F _npusan npusan
