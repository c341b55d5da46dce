// What `npusan diff` and `npusan info` print.
#pragma once

#include "host_analyzer/compare/divergence.h"

namespace npusan::compare {

std::string diffText(const Runs& runs, const Divergence& divergence);
std::string diffJson(const Runs& runs, const Divergence& divergence);

std::string infoText(const Runs& runs);
std::string infoJson(const Runs& runs);

// Such as "dump.json (and 3 other files): it has no md5 checksums".
std::string describe(const Problem& problem);

// The pieces that the two formats share.

// What msprobe data holds, once it has been read.
std::vector<Fact> msprobeFacts(const Runs& runs);
Place placeOf(const Sighting& sighting);

}  // namespace npusan::compare
