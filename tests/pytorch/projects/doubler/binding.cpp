// The kernel as an operator and as a function of a module, through the calls that extensions commonly use.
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
  module.def("stored_elements", storedElements);
  module.def("graph_operator", [] { OpCommand().Name("Add").Run(); });
}
