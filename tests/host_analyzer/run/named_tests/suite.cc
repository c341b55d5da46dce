// A suite as projects write it. With the argument "plain" it runs no test, and launches by itself.
#include <gtest/gtest.h>
#include <unistd.h>

#include <string>

#include "acl/acl.h"

extern "C" void launchCorrect();
extern "C" void launchOverrun();
extern "C" void launchUnderrun();

// It is destroyed after GoogleTest.
struct Session {
  ~Session() { aclFinalize(); }
} session;

TEST(Tiles, Correct) { launchCorrect(); }
TEST(Tiles, OnTheHost) {}
TEST(Tiles, Underrun) { launchUnderrun(); }

class Shapes : public testing::TestWithParam<int> {};
TEST_P(Shapes, OverrunWhenOdd) { GetParam() % 2 == 1 ? launchOverrun() : launchCorrect(); }
INSTANTIATE_TEST_SUITE_P(Small, Shapes, testing::Range(0, 10));

int main(int count, char** arguments) {
  const std::string mode = count > 1 ? arguments[1] : "";
  if (mode == "probe") _exit(aclInit(nullptr) + aclrtSetDevice(0));
  if (mode == "plain") return launchOverrun(), aclrtSynchronizeDevice();
  aclrtSetDevice(0);
  testing::InitGoogleTest(&count, arguments);
  const int failures = RUN_ALL_TESTS();
  aclrtSynchronizeDevice();
  return failures;
}
