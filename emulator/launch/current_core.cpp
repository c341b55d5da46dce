#include "emulator/launch/current_core.h"

#include <cstdio>

namespace npusan::model {

thread_local constinit CurrentCore current{};

void failOutsideKernel() {
  std::fputs("npusan: host code called a device intrinsic\n", stderr);
  std::abort();
}

}  // namespace npusan::model
