// `npusan run` is two processes, so that whichever is killed, the other can end the program and tidy up.
//
//   supervisor (the one that the user started) ─► analyzer ─► program ─► ...
#pragma once

#include <functional>
#include <string>

namespace npusan {

class Supervision {
 public:
  // Returns in the analyzer only. The supervisor passes signals on to it, and exits with its status.
  // If the supervisor dies, the analyzer gets SIGTERM. If the analyzer is killed, the supervisor calls
  // `tidy`.
  explicit Supervision(const std::function<void()>& tidy);
  Supervision(const Supervision&) = delete;
  Supervision& operator=(const Supervision&) = delete;
  ~Supervision() { removeFolder(); }

  // A temporary one that only this user can enter. It goes with all that is in it.
  const std::string& folder() const { return folder_; }
  std::string socketPath() const { return folder_ + "/records"; }

 private:
  void removeFolder() const;

  std::string folder_;
};

}  // namespace npusan
