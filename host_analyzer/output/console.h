// Standard output and standard error.
#pragma once

#include <string_view>

namespace npusan {

// Called first. A closed standard descriptor gets a stand-in that fails every write too, so that no file or
// socket takes its number.
void occupyStandardDescriptors();

// Closed, or open for reading only.
bool takesNoWrites(int fd);

// These write to standard error, and a failure stops nothing.
void say(std::string_view text);
// One line, such as "npusan: note: TEXT".
void say(std::string_view label, std::string_view text);

// Called last. Throws if either stream has lost anything. Messages to a closed one are not missed.
void requireConsoleWritten();

}  // namespace npusan
