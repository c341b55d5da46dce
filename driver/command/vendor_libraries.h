// npusan's runtime takes the place of the toolkit's libraries, which toolkit/libraries.txt lists.
#pragma once

#include <clang/Driver/Compilation.h>

namespace npusan::driver {

// Takes them off the linker's command line. A library of the same name outside a toolkit is the user's, and
// stays.
void dropVendorLibraries(clang::driver::Compilation& compilation);

}  // namespace npusan::driver
