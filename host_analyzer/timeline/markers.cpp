#include "host_analyzer/timeline/markers.h"

#include "host_analyzer/base/words.h"
#include "host_analyzer/report/known/fingerprint.h"

namespace npusan::timeline {
namespace {

template <class Key>
SliceId lookUp(const std::map<Key, SliceId>& slices, const Key& key, SliceId otherwise = kNoSlice) {
  const auto found = slices.find(key);
  return found == slices.end() || found->second == kNoSlice ? otherwise : found->second;
}

}  // namespace

Markers::Markers(const Verdict& verdict) : verdict_(&verdict) {
  for (const Finding& finding : verdict.findings) {
    for (const FindingSite& site : finding.sites) {
      if (const auto& at = site.execution) {
        instructions_[{at->launch, at->core, at->epoch}] = kNoSlice;
      } else if (site.stack != kNoStack) {
        hostSites_[site.stack].try_emplace(&site);
      }
    }
  }
}

SliceId* Markers::placeOf(LaunchId launch, u32 core, u32 epoch) {
  const auto found = instructions_.find({launch, core, epoch});
  return found == instructions_.end() ? nullptr : &found->second;
}

void Markers::offer(StackId stack, SliceId slice, Fit fit) {
  if (!hostSites_.contains(stack)) return;
  for (auto& [site, best] : hostSites_[stack]) best.consider({slice, fit});
}

void Markers::offerBytes(StackId stack, SliceId slice, u64 address, u64 size) {
  if (address == 0 || !hostSites_.contains(stack)) return;
  for (auto& [site, best] : hostSites_[stack]) {
    if (site->bytes && static_cast<u64>(site->bytes->begin) - address < size)
      best.consider({slice, Fit::Exact});
  }
}

SliceId Markers::sliceOf(const FindingSite& site) const {
  if (const auto& at = site.execution)
    return lookUp(instructions_, {at->launch, at->core, at->epoch}, lookUp(launches_, at->launch));
  return site.stack == kNoStack ? kNoSlice : hostSites_.at(site.stack).at(&site).slice;
}

void Markers::addTo(Trace& trace) const {
  for (const Finding& finding : verdict_->findings) {
    const std::string_view kind = infoOf(finding.kind).name;
    Args args;
    args.add("severity", nameOf(finding.severity))
        .add("message", finding.message)
        .add("count", finding.count);
    args.add("fingerprint", fingerprintOf(finding, verdict_->stacks));
    if (!finding.fix.empty()) args.add("fix", finding.fix);
    SliceId first = kNoSlice;
    for (const FindingSite& site : finding.sites) {
      const SliceId slice = sliceOf(site);
      if (slice == kNoSlice) continue;
      if (first == kNoSlice) first = slice;
      trace.mark(slice, std::nullopt, {kind, "site", site.stack, Args(args).add("site", headingOf(site))});
    }
    const StackId stack = finding.sites.empty() ? kNoStack : finding.sites.front().stack;
    trace.mark(first, trace.track(Trace::summary(), {{}, "Findings"}), {kind, "finding", stack, args});
  }
}

}  // namespace npusan::timeline
