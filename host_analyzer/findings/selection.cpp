#include "host_analyzer/findings/selection.h"

namespace npusan {
namespace {

template <class List, class Predicate>
bool emptyOrAny(const List& list, Predicate matches) {
  return list.empty() || std::ranges::any_of(list, matches);
}

}  // namespace

bool Selection::takesBlock(u32 block) const {
  return emptyOrAny(blocks, [block](u32 wanted) { return wanted == block; });
}

bool Selection::takesPartOf(std::string_view kernel, u64 launch, u32 blocksLaunched) const {
  return emptyOrAny(kernels,
                    [kernel](const std::string& part) { return kernel.find(part) != kernel.npos; }) &&
         emptyOrAny(launches, [launch](u64 wanted) { return wanted == launch; }) &&
         emptyOrAny(blocks, [blocksLaunched](u32 wanted) { return wanted < blocksLaunched; });
}

// A host call belongs to no kernel, and a deadlock leaves what follows it unchecked, so both always count.
bool Selection::takes(const Finding& finding) const {
  if (finding.kernel.empty() || finding.kind == Kind::Deadlock) return true;
  return std::ranges::any_of(finding.sites, [&](const FindingSite& site) {
    const std::optional<Execution>& at = site.execution;
    return at && takesBlock(at->block) && takesPartOf(finding.kernel, at->launch.number, at->block + 1);
  });
}

}  // namespace npusan
