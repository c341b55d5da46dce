// What npusan-cc precompiles for a source that uses the Matmul API.
#include <kernel_operator.h>
#include <lib/matmul_intf.h>
