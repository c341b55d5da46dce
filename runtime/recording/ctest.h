// The CTest test that this process belongs to. CTest does not tell its tests their names, so the command
// that it has started is looked up in the files that CMake has written for it.
#pragma once

#include <sys/types.h>

#include <string>
#include <vector>

namespace npusan::model {

std::vector<std::string> commandLineOf(pid_t process);

// Empty if there is none, or if several tests have that command.
std::string nameOfCTest();
// The same for this command, among the tests of a build folder.
std::string nameOfCTest(const std::string& folder, std::vector<std::string> running);

}  // namespace npusan::model
