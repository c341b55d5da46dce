// Starts a program, and collects the chunks that it and its child processes send.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "recorder/chunk.h"

namespace npusan {

// Returns when the program has ended and every process has closed its connection; the last chunk
// is a RunEnd. If a stream is malformed, the rest is read and ignored, and the cause is returned.
std::optional<std::string> runAndCollect(const std::vector<std::string>& command,
                                         const std::map<std::string, std::string>& environment,
                                         const std::function<void(const Chunk&)>& consume);

}  // namespace npusan
