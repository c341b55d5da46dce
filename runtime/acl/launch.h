// Queues a launch, however the program has asked for it.
#pragma once

#include "acl/acl.h"
#include "runtime/process/launch_task.h"

namespace npusan::model {

// While it lives, the launches of this thread share in owning `operands`.
class KeptForLaunch {
 public:
  explicit KeptForLaunch(std::shared_ptr<const void> operands);
  KeptForLaunch(const KeptForLaunch&) = delete;
  KeptForLaunch& operator=(const KeptForLaunch&) = delete;
  ~KeptForLaunch();

 private:
  std::shared_ptr<const void> operands_;
};

aclError launchKernel(KernelCall launch, aclrtStream stream);

}  // namespace npusan::model
