// What npusan-cc precompiles, after the prelude.
#include <kernel_operator.h>
