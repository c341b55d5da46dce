// The search can be told to end early. It then starts nothing more, and reports what it has found.
#pragma once

#include <stdexcept>
#include <string>

namespace npusan::op {

// From now on, the signals that would end this process interrupt it.
void catchInterruptions();
// For a process that lasts as long as the one that it serves.
void ignoreInterruptions();

// The first cause counts.
void interrupt(std::string cause);
bool interrupted();
std::string causeOfInterruption();

// From work that is of no use unless it is finished.
struct Interrupted : std::runtime_error {
  Interrupted() : std::runtime_error(causeOfInterruption()) {}
};

}  // namespace npusan::op
