#include "driver/helper_process.h"

#include <fcntl.h>
#include <llvm/Support/Signals.h>
#include <llvm/Support/Threading.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

namespace npusan::driver {

HelperProcess::HelperProcess(llvm::function_ref<void()> work) {
  if (llvm::hardware_concurrency().compute_thread_count() < 2) return;
  child_ = fork();
  if (child_ != 0) return;
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  llvm::sys::unregisterHandlers();  // they would remove the parent's temporary files
  const int nowhere = open("/dev/null", O_WRONLY);
  dup2(nowhere, STDOUT_FILENO);
  dup2(nowhere, STDERR_FILENO);
  try {
    work();
  } catch (const std::exception&) {
    _exit(1);
  }
  _exit(0);
}

HelperProcess::~HelperProcess() {
  if (child_ <= 0 || waitpid(child_, nullptr, WNOHANG) != 0) return;
  kill(child_, SIGKILL);
  waitpid(child_, nullptr, 0);
}

}  // namespace npusan::driver
