// What the targets share.
#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "host_analyzer/findings/verdict.h"

namespace npusan::fuzz {

void require(bool holds, const char* promise);
void requireSafeOnTerminal(std::string_view text);

// Writes it under this name in a temporary folder that lasts as long as the process, and returns its path.
std::filesystem::path scratchFile(const std::string& name, std::string_view bytes);

// False if it throws a UsageError or an InputError.
bool accepts(const std::function<void()>& read);

enum class Printed : u8 { Text, Json };

// Runs a command, and examines what it prints.
ExitStatus examine(const std::function<ExitStatus()>& command, Printed printed = Printed::Text);

// `npusan info` and `npusan diff`. `golden` is empty for a comparison.
void compareRuns(const std::string& target, const std::string& golden, Printed printed);

}  // namespace npusan::fuzz
