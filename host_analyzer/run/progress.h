// Says on stderr that a long check is still going.
#pragma once

#include <chrono>
#include <optional>

#include "host_analyzer/findings/verdict.h"

namespace npusan {

class Progress {
 public:
  // By default a terminal has one line that is redrawn often, and a log gets a new one every minute.
  // An interval of 0 turns it off.
  explicit Progress(std::optional<double> seconds);

  void tick(const Verdict& verdict);
  void tick(const std::function<std::string()>& state);
  void erase();

 private:
  bool terminal_;
  bool drawn_ = false;
  std::chrono::duration<double> interval_;
  std::chrono::steady_clock::time_point last_ = std::chrono::steady_clock::now();
};

}  // namespace npusan
