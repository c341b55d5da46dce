// What a toolkit holds, and under which names builds look for it.
#pragma once

#include "driver/command/installation.h"
#include "driver/toolkit/host_libraries.h"
#include "driver/toolkit/sources.h"
#include "driver/toolkit/tree.h"

namespace npusan::toolkit {

// The vendor's sources are copied. npusan's own programs, runtime and headers are linked to, and so follow an
// upgrade.
void layOut(const Tree& tree, const driver::Installation& installed, const Sources& sources,
            std::span<const CompiledLibrary> libraries);

}  // namespace npusan::toolkit
