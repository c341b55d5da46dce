#include "runtime/acl/launch.h"

#include "runtime/acl/call.h"
#include "runtime/process/ub_layout.h"

namespace npusan::model {
namespace {

thread_local constinit const std::shared_ptr<const void>* keptOperands = nullptr;

bool threadsFit(Call& call, const KernelCall& launch) {
  const u32 bounds = std::min(launch.kernel.launchBounds, kMostThreads);
  const u64 threads = launch.threads.count();
  const UbLayout ub(launch);
  return call.require(bounds == 0 || (threads >= 1 && threads <= bounds), ACL_ERROR_RT_PARAM_INVALID,
                      "it is launched with {} threads in a block, and its __launch_bounds__ allow 1 to {}",
                      threads, bounds) &&
         call.require(ub.asked <= ub.most, ACL_ERROR_RT_PARAM_INVALID,
                      "its static and dynamic UB come to {} bytes, and a kernel with threads has at most {}",
                      ub.asked, ub.most);
}

}  // namespace

KeptForLaunch::KeptForLaunch(std::shared_ptr<const void> operands) : operands_(std::move(operands)) {
  keptOperands = &operands_;
}
KeptForLaunch::~KeptForLaunch() { keptOperands = nullptr; }

aclError launchKernel(KernelCall launch, aclrtStream stream) {
  if (keptOperands != nullptr) launch.operands = *keptOperands;
  const char* name = launch.kernel.name = Process::lock()->libraries().keepName(launch.kernel.name);
  Call call(name, Call::Queues{});
  call->watchForExit();
  if (!call.require(launch.blocks >= 1 && launch.blocks <= LaunchShape::kMaxBlocks,
                    ACL_ERROR_RT_PARAM_INVALID, "it is launched on {} blocks, and a launch takes 1 to {}",
                    launch.blocks, LaunchShape::kMaxBlocks) ||
      !threadsFit(call, launch))
    return call.error();
  const auto shared = std::make_shared<const KernelCall>(std::move(launch));
  return call.submit(stream, [shared](Stream& /*stream*/) { return launchTask(shared); });
}

}  // namespace npusan::model
