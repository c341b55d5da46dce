// What the fuzzers share. A broken promise aborts, and so does any exception but a UsageError.
#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "host_analyzer/findings/verdict.h"

namespace npusan::fuzz {

void require(bool holds, const char* promise);
void requireSafeOnTerminal(std::string_view text);

// Runs a command on a file of these bytes, and examines what it prints.
ExitStatus runOn(std::string_view bytes, const std::function<ExitStatus(const std::string& path)>& command);

// `npusan check`, with options that vary with the dump's size.
ExitStatus check(std::string_view dump);

}  // namespace npusan::fuzz
