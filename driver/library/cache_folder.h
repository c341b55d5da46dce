#pragma once

#include <filesystem>
#include <optional>
#include <string_view>

namespace npusan::driver {

// A folder that only this user can enter or replace: whoever can write a precompiled header decides
// what the program does. It is in the user's cache folder, or failing that in the temporary one.
std::optional<std::filesystem::path> findCacheFolder();
// Throws if neither will do.
std::filesystem::path cacheFolder();
// The second of the two. Throws if it will not do.
std::filesystem::path spareCacheFolder();

// Nobody sees a part of the file. False if the disk is full or read-only.
bool writeWholeOrNot(const std::filesystem::path& file, std::string_view bytes);

}  // namespace npusan::driver
