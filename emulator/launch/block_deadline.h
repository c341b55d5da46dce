// A block that runs ahead may read a value that it would never see in its turn, and loop on it for good. A
// timer ends such a block, also in code that never calls the model.
#pragma once

#include <chrono>
#include <csignal>
#include <ctime>

namespace npusan::model {

// It is ignored by default, and debuggers let it pass.
constexpr int kDeadlineSignal = SIGURG;

// While one exists, the deadlines of all threads take effect.
class DeadlineHandler {
 public:
  DeadlineHandler();
  DeadlineHandler(const DeadlineHandler&) = delete;
  DeadlineHandler& operator=(const DeadlineHandler&) = delete;
  ~DeadlineHandler();
};

// Counts the processor time of the thread that makes it.
class BlockDeadline {
 public:
  BlockDeadline();
  BlockDeadline(const BlockDeadline&) = delete;
  BlockDeadline& operator=(const BlockDeadline&) = delete;
  ~BlockDeadline() { timer_delete(timer_); }

  void setIn(std::chrono::nanoseconds time);

 private:
  timer_t timer_{};
};

}  // namespace npusan::model
