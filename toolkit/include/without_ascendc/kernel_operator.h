// Found only when npusan-cc has not been told where Ascend C is. A fatal warning, unlike #error,
// stops the compilation before every use of the library is reported too.
#pragma clang diagnostic fatal "-W#warnings"
#warning \
    "kernel_operator.h is part of Ascend C: pass --ascendc DIR or set ASCEND_HOME_PATH to a CANN toolkit or an asc-devkit checkout. For bisheng, run `npusan toolkit $ASCEND_HOME_PATH --ascendc DIR`"
