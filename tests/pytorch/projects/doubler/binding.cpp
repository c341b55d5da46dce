// The kernel as an operator and as a function of a module, through the calls that extensions commonly use.
#include <dlfcn.h>
#include <torch/csrc/utils/pybind.h>
#include <torch/library.h>

#include "third_party/acl/inc/acl/acl.h"
#include "torch_npu/csrc/aten/common/from_blob.h"
#include "torch_npu/csrc/core/npu/NPUGuard.h"
#include "torch_npu/csrc/core/npu/NPUStream.h"
#include "torch_npu/csrc/framework/OpCommand.h"
#include "torch_npu/csrc/framework/utils/OpPreparation.h"

extern "C" void launch_twice(void* x, void* y, uint32_t elements, aclrtStream stream);

namespace {

using at_npu::native::OpCommand;

void asOperator(const at::Tensor& x, const at::Tensor& y) {
  const c10_npu::OptionalNPUGuard guard(x.device());
  aclrtStream stream = c10_npu::getCurrentNPUStream().stream(false);
  OpCommand::RunOpApiV2("twice",
                        [=] { return launch_twice(x.data_ptr(), y.data_ptr(), x.numel(), stream), 0; });
}

void asFunction(const at::Tensor& x, const at::Tensor& y) {
  TORCH_CHECK(torch_npu::utils::is_npu(x), "x is not on the npu", OPS_ERROR(ErrCode::PARAM));
  launch_twice(x.data_ptr(), y.data_ptr(), x.numel(), c10_npu::getCurrentNPUStream());
}

// As the usual macros for aclnn calls do, it keeps only the address of its workspace.
at::Tensor fourTimes(const at::Tensor& x) {
  const at::Tensor y = at_npu::native::OpPreparation::apply_tensor_without_format(x);
  void* workspace = at_npu::native::OpPreparation::unsafe_empty_workspace(x.nbytes()).data_ptr();
  aclrtStream stream = c10_npu::getCurrentNPUStream();
  OpCommand command;
  command.Name("four_times").SetCustomHandler([=] {
    launch_twice(x.data_ptr(), workspace, x.numel(), stream);
    launch_twice(workspace, y.data_ptr(), x.numel(), stream);
    return 0;
  });
  command.Run();
  return y;
}

at::Tensor onSideStream(const at::Tensor& x) {
  const c10_npu::NPUStream main = c10_npu::getCurrentNPUStream();
  const c10_npu::NPUStream side = c10_npu::getNPUStreamFromPool();
  const at::Tensor y = at::empty_like(x);
  c10_npu::NPUEvent event;
  event.record();
  event.block(side);
  {
    const c10_npu::NPUStreamGuard guard(side);
    asFunction(x, y);
  }
  event.record(side);
  event.block(main);
  return y;
}

// The usual macros look each call up as they need it, and link none.
template <class Result, class... Arguments>
Result callIn(const char* library, const string& name, Arguments... arguments) {
  void* const handle = dlopen(library, RTLD_LAZY);
  void* const function = handle != nullptr ? dlsym(handle, name.c_str()) : nullptr;
  TORCH_CHECK(function != nullptr, dlerror());
  return reinterpret_cast<Result (*)(Arguments...)>(function)(arguments...);
}

void* aclTensorOf(const at::Tensor& x) {
  const int64_t stored = x.storage().nbytes() / x.itemsize();
  return callIn<void*>("libopapi.so", "aclCreateTensor", x.sizes().data(), x.dim(),
                       at_npu::native::OpPreparation::convert_to_acl_data_type(x.scalar_type()),
                       x.strides().data(), x.storage_offset(), ACL_FORMAT_ND, &stored, uint64_t{1},
                       x.storage().data());
}

at::Tensor pickItems(const at::Tensor& table, const at::Tensor& indices) {
  const at::Tensor y = table.new_empty(indices.sizes());
  const std::array operands = {aclTensorOf(table), aclTensorOf(indices), aclTensorOf(y)};
  uint64_t bytes = 0;
  void* executor = nullptr;
  NPU_CHECK_ERROR(callIn<int>("libcust_opapi.so", "aclnnPickItemsGetWorkspaceSize", operands[0], operands[1],
                              nullptr, int64_t{1}, operands[2], &bytes, &executor));
  void* workspace = at_npu::native::OpPreparation::unsafe_empty_workspace(bytes).data_ptr();
  aclrtStream stream = c10_npu::getCurrentNPUStream().stream(false);
  OpCommand::RunOpApi("aclnnPickItems", [=] {
    const int error = callIn<int>("libcust_opapi.so", "aclnnPickItems", workspace, bytes, executor, stream);
    for (void* operand : operands) callIn<int>("libopapi.so", "aclDestroyTensor", operand);
    return error;
  });
  return y;
}

at::Tensor storedElements(const at::Tensor& x) {
  return at_npu::native::from_blob(x.data_ptr(), at_npu::native::get_npu_storage_sizes(x), x.options());
}

}  // namespace

TORCH_LIBRARY(doubler, library) { library.def("twice(Tensor x, Tensor(a!) y) -> ()"); }
TORCH_LIBRARY_IMPL(doubler, PrivateUse1, library) { library.impl("twice", asOperator); }

PYBIND11_MODULE(_C, module) {
  module.def("twice", asFunction);
  module.def("four_times", fourTimes);
  module.def("on_side_stream", onSideStream);
  module.def("pick_items", pickItems);
  module.def("stored_elements", storedElements);
  module.def("graph_operator", [] { OpCommand().Name("Add").Run(); });
}
