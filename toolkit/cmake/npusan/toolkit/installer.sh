#!/bin/sh
# The start of an operator package's .run file. An archive of vendors/NAME follows its last line.
set -eu

folder=${ASCEND_OPP_PATH:-}
for option; do
  case $option in
    --install-path=*) folder=${option#*=} ;;
    --quiet | --install-for-all) ;;
    *)
      echo "usage: $0 [--install-path=FOLDER] [--quiet]" >&2
      exit 2
      ;;
  esac
done
if [ -z "$folder" ]; then
  echo "$0: source the toolkit's set_env.sh, or give --install-path=FOLDER" >&2
  exit 2
fi

mkdir -p -- "$folder"
last_line=$(grep -a -n -m 1 '^exit$' "$0" | cut -d : -f 1)
tail -n "+$((last_line + 1))" "$0" | tar -x -z -f - --no-same-owner -C "$folder"
echo "Installed in $folder/vendors"
echo SUCCESS
exit
