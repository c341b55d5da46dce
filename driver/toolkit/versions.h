// The files from which builds read the toolkit's version.
#pragma once

#include "driver/toolkit/tree.h"

namespace npusan::toolkit {

// The version is that of the Ascend C at `library`, which may be empty.
void addVersionFiles(const Tree& tree, const std::filesystem::path& library, std::string_view processor);

}  // namespace npusan::toolkit
