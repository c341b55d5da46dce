#pragma once

#include <filesystem>

namespace npusan::driver {

// A folder that only this user can enter or replace: whoever can write a precompiled header decides
// what the program does. It is in the user's cache folder, or failing that in the temporary one.
// Throws if neither will do.
std::filesystem::path cacheFolder();

}  // namespace npusan::driver
