npu_op_kernel_sources(kernels OP_TYPE PickItems KERNEL_DIR picking KERNEL_FILE pick.cpp)
npu_op_kernel_options(kernels ALL OPTIONS -g --save-temp-files)
npu_op_kernel_options(kernels PickItems COMPUTE_UNIT ascend910b OPTIONS -DSHIFT=0)
npu_op_kernel_options(kernels PickItems COMPUTE_UNIT ascend310p OPTIONS -DSHIFT=1000)
