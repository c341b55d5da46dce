#include "runtime/recording/test_watch.h"

#include <fmt/ranges.h>
#include <unistd.h>

#include <utility>

#include "runtime/recording/ctest.h"
#include "runtime/recording/googletest.h"
#include "runtime/recording/settings.h"

namespace npusan::model {
namespace {

// Such as " (setup)".
std::string_view withoutPhase(std::string_view pytest) { return pytest.substr(0, pytest.rfind(" (")); }

}  // namespace

std::optional<CurrentTest> TestWatch::takeChange() {
  constexpr size_t kLongestCommandLine = 200;
  if (const std::string_view own = setting(environment::kTest); !own.empty()) {
    told_ = false;
    if (own == name_) return std::nullopt;
    name_ = own;
    return CurrentTest{name_, false};
  }
  const void* googleTest = runningGoogleTest();
  const std::string_view pytest = withoutPhase(setting(environment::kPytest));
  if (std::exchange(told_, true) && googleTest == googleTest_ && pytest == pytest_) return std::nullopt;
  googleTest_ = googleTest;
  pytest_ = pytest;

  // A test that has started the whole run does not tell its processes apart.
  const bool aroundRun = !pytest.empty() && pytest == withoutPhase(setting(environment::kOuterPytest));
  name_ = googleTest != nullptr ? nameOfGoogleTest(googleTest) : aroundRun ? "" : pytest_;
  if (name_.empty()) name_ = ctest_ ? *ctest_ : ctest_.emplace(nameOfCTest());
  if (!name_.empty()) return CurrentTest{name_, false};
  name_ = fmt::format("{}", fmt::join(commandLineOf(getpid()), " "));
  if (name_.size() > kLongestCommandLine) name_.replace(kLongestCommandLine, name_.npos, "...");
  if (aroundRun) name_ = pytest_ + ": " + name_;
  return CurrentTest{name_, true};
}

}  // namespace npusan::model
