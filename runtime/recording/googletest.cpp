#include "runtime/recording/googletest.h"

#include <unistd.h>

#include <atomic>
#include <cstdlib>

// A linker exports whatever a shared library on its command line refers to. These weak references therefore
// reach a GoogleTest that is linked statically, even into a stripped program.
namespace npusan::model::gtest {

[[gnu::weak, gnu::visibility("default")]] void* instance() asm("_ZN7testing8UnitTest11GetInstanceEv");
[[gnu::weak, gnu::visibility("default")]] const void* currentTestInfo(const void* unitTest) asm(
    "_ZNK7testing8UnitTest17current_test_infoEv");

// Never called. The one that exists tells which std::string GoogleTest was built with.
[[gnu::weak, gnu::visibility("default")]] void withGnuString() asm(
    "_ZN7testing8internal13PrintStringToERKNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEEPSo");
[[gnu::weak, gnu::visibility("default")]] void withOldGnuString() asm(
    "_ZN7testing8internal13PrintStringToERKSsPSo");

}  // namespace npusan::model::gtest

namespace npusan::model {
namespace {

// GoogleTest is a static object, which the program's own destructors can outlive.
std::atomic<bool> staticsAreGoing = false;

// exit() destroys its thread's variables before any static one.
struct MainThreadEnd {
  MainThreadEnd() = default;
  MainThreadEnd(const MainThreadEnd&) = delete;
  MainThreadEnd& operator=(const MainThreadEnd&) = delete;
  ~MainThreadEnd() { staticsAreGoing = true; }
};

[[gnu::constructor]] void watchMainThread() {
  if (gettid() != getpid()) return;
  static thread_local const MainThreadEnd kWatch;
}

// In words, of which the first points to the text. 0 if it is not known.
size_t gtestStringSize() {
  return &gtest::withGnuString != nullptr ? 4 : &gtest::withOldGnuString != nullptr ? 1 : 0;
}

}  // namespace

const void* runningGoogleTest() {
  if (&gtest::instance == nullptr || &gtest::currentTestInfo == nullptr || gtestStringSize() == 0 ||
      staticsAreGoing)
    return nullptr;
  static const void* const kUnitTest = [] {
    const void* unitTest = gtest::instance();
    std::atexit([] { staticsAreGoing = true; });  // for an exit() by another thread
    return unitTest;
  }();
  return gtest::currentTestInfo(kUnitTest);
}

// A TestInfo starts with the names of its suite and of itself, and their getters are inline.
std::string nameOfGoogleTest(const void* test) {
  const auto* words = static_cast<const char* const*>(test);
  return std::string(words[0]) + '.' + words[gtestStringSize()];
}

}  // namespace npusan::model
