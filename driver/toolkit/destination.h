// The user's folder, which may hold files of theirs and an earlier toolkit.
#pragma once

#include <filesystem>
#include <functional>

#include "driver/toolkit/tree.h"

namespace npusan::toolkit {

// Has `fill` make the toolkit in a draft, and then moves into `folder` whatever differs. It replaces and
// removes only files that an earlier run wrote and nobody has changed. If any other is in the way, or `fill`
// throws, `folder` stays as it was. `folder` is canonical, and need not exist.
void replaceToolkit(const std::filesystem::path& folder, const std::function<void(const Tree&)>& fill);

}  // namespace npusan::toolkit
