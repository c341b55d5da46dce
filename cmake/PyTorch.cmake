# Lays out the Python packages. Nothing here needs PyTorch: torch_npu compiles its back end when it is first imported.

set(python ${PROJECT_BINARY_DIR}/share/npusan/python)
set(torch_npu ${python}/torch_npu)
npusan_stage(pytorch/python ${python})
npusan_stage(pytorch/include ${torch_npu}/include)
npusan_stage(pytorch/backend ${torch_npu}/backend)
file(CONFIGURE OUTPUT ${torch_npu}/backend/compiler.txt CONTENT ${LLVM_TOOLS_BINARY_DIR}/clang++)

# Each of the vendor's headers gives all that npusan has.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS pytorch/headers.txt)
file(STRINGS pytorch/headers.txt vendor_headers)
foreach(header IN LISTS vendor_headers)
  file(CONFIGURE OUTPUT ${torch_npu}/include/torch_npu/csrc/${header} CONTENT "#include \"npusan_torch/all.h\"\n")
endforeach()

function(npusan_link_in_torch_npu name target)
  cmake_path(GET name PARENT_PATH folder)
  file(MAKE_DIRECTORY ${torch_npu}/${folder})
  cmake_path(RELATIVE_PATH target BASE_DIRECTORY ${torch_npu}/${folder})
  file(CREATE_LINK ${target} ${torch_npu}/${name} SYMBOLIC)
endfunction()

# The headers are all inline, so an extension needs only ACL from this library, whatever its PyTorch.
npusan_link_in_torch_npu(lib/libtorch_npu.so ${PROJECT_BINARY_DIR}/lib/libnpusan_rt.so)
npusan_link_in_torch_npu(include/npusan_framework.h ${HEADERS}/npusan_framework.h)
foreach(library IN ITEMS acl hccl)
  npusan_link_in_torch_npu(include/${library} ${HEADERS}/${library})
  npusan_link_in_torch_npu(include/third_party/${library}/inc/${library} ${HEADERS}/${library})
endforeach()
