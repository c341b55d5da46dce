message(FATAL_ERROR "npusan's toolkit has no tikicpulib, the vendor's CPU debugger. Build for the NPU (RUN_MODE=npu): "
                    "those kernels run on npusan's model.")
