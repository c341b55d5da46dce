#include "runtime/recording/test_watch.h"

#include <fcntl.h>
#include <fmt/ranges.h>
#include <sys/mman.h>
#include <unistd.h>

#include <filesystem>
#include <utility>

#include "recorder/dump/checker_link.h"
#include "recorder/dump/test_notice.h"
#include "runtime/recording/ctest.h"
#include "runtime/recording/googletest.h"
#include "runtime/recording/settings.h"

namespace npusan::model {
namespace {

// Such as " (setup)".
std::string_view withoutPhase(std::string_view pytest) { return pytest.substr(0, pytest.rfind(" (")); }

// Empty if there is none. It stays mapped, so each call can look at it for free.
std::string_view mapNearestNotice() {
  if (!findChecker()) return {};
  const std::filesystem::path folder = std::filesystem::path(setting(environment::kSocket)).parent_path();
  std::vector<pid_t> processes = ancestorsOf(getpid());
  processes.insert(processes.begin(), getpid());
  for (const pid_t process : processes) {
    const int file =
        open((folder / fmt::format("{}{}", kNoticePrefix, process)).c_str(), O_RDONLY | O_CLOEXEC);
    if (file < 0) continue;
    const bool whole = lseek(file, 0, SEEK_END) == kNoticeBytes;
    const void* bytes = whole ? mmap(nullptr, kNoticeBytes, PROT_READ, MAP_SHARED, file, 0) : MAP_FAILED;
    close(file);
    return bytes != MAP_FAILED ? std::string_view(static_cast<const char*>(bytes), kNoticeBytes) : "";
  }
  return {};
}

}  // namespace

std::optional<std::string_view> TestWatch::announcedTest() {
  if (!notice_) notice_ = mapNearestNotice();
  if (notice_->empty()) return std::nullopt;
  return notice_->substr(0, notice_->find('\0'));
}

std::optional<CurrentTest> TestWatch::takeChange() {
  constexpr size_t kLongestCommandLine = 200;
  const std::string_view own = setting(environment::kTest);
  const void* googleTest = own.empty() ? runningGoogleTest() : nullptr;
  const std::optional<std::string_view> announced = announcedTest();
  const std::string_view pytest = announced.value_or(withoutPhase(setting(environment::kPytest)));
  if (std::exchange(told_, true) && own == own_ && googleTest == googleTest_ && pytest == pytest_)
    return std::nullopt;
  own_ = own;
  googleTest_ = googleTest;
  pytest_ = pytest;

  // A test that has started the whole run does not tell its processes apart.
  const bool aroundRun =
      !announced && !pytest_.empty() && pytest_ == withoutPhase(setting(environment::kOuterPytest));
  name_ = googleTest != nullptr ? nameOfGoogleTest(googleTest) : own_;
  if (announced && !pytest_.empty() && !name_.empty())
    name_ = fmt::format("{}{}{}", pytest_, kInsideTest, name_);
  if (name_.empty() && !aroundRun) name_ = pytest_;
  if (name_.empty()) name_ = ctest_ ? *ctest_ : ctest_.emplace(nameOfCTest());
  if (!name_.empty()) return CurrentTest{name_, false};
  name_ = fmt::format("{}", fmt::join(commandLineOf(getpid()), " "));
  if (name_.size() > kLongestCommandLine) name_.replace(kLongestCommandLine, name_.npos, "...");
  if (aroundRun) name_ = fmt::format("{}{}{}", pytest_, kInsideTest, name_);
  return CurrentTest{name_, true};
}

}  // namespace npusan::model
