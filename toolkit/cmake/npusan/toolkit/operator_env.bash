# shellcheck shell=bash
# An installed operator package's bin/set_env.bash.
npusan_package=$(cd -- "$(dirname -- "${BASH_SOURCE[0]}")/.." && pwd)
export ASCEND_CUSTOM_OPP_PATH=$npusan_package${ASCEND_CUSTOM_OPP_PATH:+:$ASCEND_CUSTOM_OPP_PATH}
export LD_LIBRARY_PATH=$npusan_package/op_api/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
unset npusan_package
