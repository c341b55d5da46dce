// The test that GoogleTest is running in this process.
#pragma once

#include <string>

namespace npusan::model {

// Stands for the test while it runs. Null if none does, or the program has no GoogleTest.
const void* runningGoogleTest();
// As --gtest_filter takes it.
std::string nameOfGoogleTest(const void* test);

}  // namespace npusan::model
