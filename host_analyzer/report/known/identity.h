// What a baseline or a written suppression remembers of a finding, to tell it from a worse or different one.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "host_analyzer/report/known/fingerprint.h"

namespace npusan {

// One buffer that a finding touches, in one way.
struct BufferUse {
  u32 access = 0;      // a hash of the access and the memory space
  u32 allocation = 0;  // a hash of the statements that allocated the buffer, or 0 if they are not known
  u64 address = 0;
  u64 size = 0;
  u64 distance = 0;  // of the furthest byte outside it

  bool sameBufferAndAccess(const BufferUse& other) const;
  auto operator<=>(const BufferUse&) const = default;
};

// A member that is 0 or empty asks nothing of a finding.
struct Identity {
  Severity severity = Severity::error;
  u64 fingerprint = 0;
  u64 statements = 0;
  u32 calls = 0;  // a hash of the instructions and host calls
  std::vector<BufferUse> uses;
  u64 functions = 0;  // stands in for the statements if the host code gains or loses its debug information

  u64 furthest() const;
  auto operator<=>(const Identity&) const = default;
};

// All that is known of a finding. Its `calls`, and its `uses` unless its kind gathers reaches, are those of
// one occurrence, so they count only where no source tells statements apart.
Identity identityOf(const Finding& finding, const Stacks& stacks);

BufferUse bufferUseOf(const BufferAccess& access, const Reach& reach, const Stacks& stacks);

// The `identity` of reports: the part that counts, as one word.
std::string writtenIdentityOf(const Finding& finding, const Stacks& stacks);
std::optional<Identity> parseIdentity(std::string_view text);

std::optional<Severity> parseSeverity(std::string_view name);

}  // namespace npusan
