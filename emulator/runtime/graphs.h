// ACL graphs: while a stream is being captured its tasks are kept, to be run later and repeatedly.
#pragma once

#include <functional>
#include <string_view>

namespace npusan::model {

// Runs the task now, unless its stream is being captured.
void submit(void* stream, std::string_view name, const std::function<void()>& task);

// A stream joins a capture by waiting for an event that was recorded in it.
void followCapture(void* leader, void* follower);

}  // namespace npusan::model
