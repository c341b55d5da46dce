// npusan_matmul.h for a source that defines this macro between the two, as it will do again.
#include <kernel_operator.h>
#define ASCENDC_CUBE_ONLY
#include <lib/matmul_intf.h>
#undef ASCENDC_CUBE_ONLY
