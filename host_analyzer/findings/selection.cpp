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

void Selection::noteLaunch(std::string_view kernel, u64 launch, u32 blocksLaunched) {
  for (const std::string& part : kernels) {
    if (kernel.find(part) != kernel.npos) matchedKernels.insert(part);
  }
  launchesSeen = std::max(launchesSeen, launch + 1);
  blocksSeen = std::max(blocksSeen, blocksLaunched);
}

std::vector<std::string> Selection::unmatched() const {
  std::vector<std::string> filters;
  for (const std::string& part : kernels) {
    if (!matchedKernels.contains(part)) filters.push_back("--kernel-name " + part);
  }
  for (const u64 launch : launches) {
    if (launch >= launchesSeen) filters.push_back("--launch " + std::to_string(launch));
  }
  for (const u32 block : blocks) {
    if (block >= blocksSeen) filters.push_back("--block-id " + std::to_string(block));
  }
  return filters;
}

// A host call belongs to no kernel, and a deadlock or trap leaves what follows it unchecked, so both always
// count.
bool Selection::takes(const Finding& finding) const {
  if (finding.kernel.empty() || finding.endsLaunch()) return true;
  if (finding.kind == Kind::UninitializedRead && finding.sites.front().core == "host") return true;
  return std::ranges::any_of(finding.sites, [&](const FindingSite& site) {
    const std::optional<Execution>& at = site.execution;
    return at && takesBlock(at->block) && takesPartOf(finding.kernel, at->launch.number, at->block + 1);
  });
}

}  // namespace npusan
