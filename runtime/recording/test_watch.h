// Notices which test of a suite the process is running: one that it names itself, GoogleTest's,
// pytest's, or else CTest's. Inside a test that a runner has announced, the name begins with that test's.
#pragma once

#include <optional>
#include <string>

#include "recorder/dump/messages.h"

namespace npusan::model {

class TestWatch {
 public:
  // Nothing if it is the same as at the last call. The view holds until the next.
  std::optional<CurrentTest> takeChange();

 private:
  // Nothing unless this process or one above it announces tests.
  std::optional<std::string_view> announcedTest();

  std::optional<std::string_view> notice_;  // its bytes, once it has been looked for
  bool told_ = false;
  std::string own_;
  const void* googleTest_ = nullptr;
  std::string pytest_;
  std::string name_;
  std::optional<std::string> ctest_;  // once it has been looked up
};

}  // namespace npusan::model
