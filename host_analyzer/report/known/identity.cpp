// The written form is SEVERITY:FINGERPRINT:STATEMENTS:CALLS, then ,FUNCTIONS unless that is 0, and
// :ACCESS,ALLOCATION,ADDRESS,SIZE,DISTANCE for each use. The numbers are hexadecimal.
#include "host_analyzer/report/known/identity.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "recorder/base/names.h"

namespace npusan {
namespace {

u32 shortHash(u64 hash) { return static_cast<u32>(hash >> 32U ^ hash); }

u32 callsOf(const Finding& finding) {
  u32 calls = 0;
  for (size_t i = 0; i < std::min<size_t>(2, finding.sites.size()); ++i)
    calls += shortHash(stableHash(finding.sites[i].instruction));
  return calls;
}

// A sweep over shapes allocates at one place in many sizes, and the furthest overrun stands for them all.
void keepFurthestOfEachAllocation(std::vector<BufferUse>& uses) {
  const auto bufferOf = [](const BufferUse& use) {
    return std::tuple(use.access, use.allocation, use.allocation == 0 ? use.size : 0);
  };
  std::ranges::sort(uses, std::greater(),
                    [&](const BufferUse& use) { return std::tuple(bufferOf(use), use.distance, use); });
  uses.erase(std::ranges::unique(uses, {}, bufferOf).begin(), uses.end());
}

template <class Number>
bool takeHex(std::string_view& text, char separator, Number& number) {
  if (!text.starts_with(separator)) return false;
  const auto [end, error] = std::from_chars(text.data() + 1, text.data() + text.size(), number, 16);
  text.remove_prefix(end - text.data());
  return error == std::errc();
}

}  // namespace

// An earlier allocation moves a buffer, and a new name changes its statement. Neither makes it another.
bool BufferUse::sameBufferAndAccess(const BufferUse& other) const {
  if (access != other.access) return false;
  if (allocation == 0 || other.allocation == 0) return size == other.size;
  return allocation == other.allocation || (address == other.address && size == other.size);
}

u64 Identity::furthest() const {
  return uses.empty() ? 0 : std::ranges::max(uses, {}, &BufferUse::distance).distance;
}

BufferUse bufferUseOf(const BufferAccess& access, const Reach& reach, const Stacks& stacks) {
  const PlaceHash allocation = statementsOf(access.allocatedAt, stacks);
  return {shortHash(stableHash(fmt::format("{} {}", access.mode, access.space ? nameOf(*access.space) : ""))),
          allocation.hasSource ? shortHash(allocation.value) : 0, reach.address, access.bufferSize,
          reach.furthest};
}

Identity identityOf(const Finding& finding, const Stacks& stacks) {
  Identity identity{finding.severity, std::stoull(fingerprintOf(finding, stacks), nullptr, 16),
                    statementsOf(finding, stacks).value, callsOf(finding)};
  identity.functions = functionsOf(finding, stacks).asBuilt;
  for (const auto& [access, reach] : reachesOf(finding))
    identity.uses.push_back(bufferUseOf(access, reach, stacks));
  return identity;
}

std::string writtenIdentityOf(const Finding& finding, const Stacks& stacks) {
  Identity identity = identityOf(finding, stacks);
  if (statementsOf(finding, stacks).hasSource) {
    identity.calls = 0;
    if (!gathersReaches(finding.kind)) identity.uses.clear();
  }
  keepFurthestOfEachAllocation(identity.uses);
  std::string text = fmt::format("{}:{:016x}:{:x}:{:x}", nameOf(identity.severity), identity.fingerprint,
                                 identity.statements, identity.calls);
  if (identity.functions != 0) text += fmt::format(",{:x}", identity.functions);
  for (const BufferUse& use : identity.uses)
    text += fmt::format(":{:x},{:x},{:x},{:x},{:x}", use.access, use.allocation, use.address, use.size,
                        use.distance);
  return text;
}

std::optional<Identity> parseIdentity(std::string_view text) {
  const std::optional<Severity> severity = parseSeverity(text.substr(0, text.find(':')));
  if (!severity) return std::nullopt;
  text.remove_prefix(nameOf(*severity).size());
  Identity identity{*severity};
  bool whole = takeHex(text, ':', identity.fingerprint) && takeHex(text, ':', identity.statements) &&
               takeHex(text, ':', identity.calls);
  if (whole && text.starts_with(',')) whole = takeHex(text, ',', identity.functions);
  while (whole && !text.empty()) {
    BufferUse& use = identity.uses.emplace_back();
    whole = takeHex(text, ':', use.access) && takeHex(text, ',', use.allocation) &&
            takeHex(text, ',', use.address) && takeHex(text, ',', use.size) &&
            takeHex(text, ',', use.distance);
  }
  return whole ? std::optional(identity) : std::nullopt;
}

std::optional<Severity> parseSeverity(std::string_view name) {
  for (const Severity severity : {Severity::note, Severity::warning, Severity::error}) {
    if (nameOf(severity) == name) return severity;
  }
  return std::nullopt;
}

}  // namespace npusan
