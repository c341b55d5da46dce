#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>
#include <sys/types.h>

namespace npusan::driver {

// Does work that nothing depends on in a silent copy of this process, if there is a second core. The copy
// ends with this object at the latest.
class HelperProcess {
 public:
  explicit HelperProcess(llvm::function_ref<void()> work);
  HelperProcess(const HelperProcess&) = delete;
  ~HelperProcess();

 private:
  pid_t child_ = -1;
};

}  // namespace npusan::driver
