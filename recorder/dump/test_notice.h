// How a test runner tells the processes below it which test is running, whatever their environment and
// whenever they were started.
//
// It keeps a file of kNoticeBytes beside the run's socket, named by the prefix and its process id. That holds
// the test's name and a zero, or only the zero between tests. A name that is still there when the run ends is
// that of a test in which the runner died. pytorch/python/pytest_npusan.py writes such a file.
#pragma once

#include <cstddef>
#include <string_view>

namespace npusan {

constexpr std::string_view kNoticePrefix = "test-";
constexpr size_t kNoticeBytes = size_t{1} << 16U;

// Comes between the runner's name for a test and a name that a program inside that test has.
constexpr std::string_view kInsideTest = ": ";

}  // namespace npusan
