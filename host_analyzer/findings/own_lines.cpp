#include "host_analyzer/findings/own_lines.h"

#include <algorithm>

namespace npusan {
namespace {

constexpr std::string_view kTemplateLibraries[] = {"include/pto/", "include/catlass/", "include/tla/"};
// Code that nests deeper is a kernel's body, which its author keeps in a header.
constexpr int kMostHelperFrames = 2;

StackId outsideLibraries(const Stacks& stacks, StackId stack) {
  while (stack != kNoStack && isLibraryCode(stacks.top(stack))) stack = stacks.callersOf(stack);
  return stack;
}

}  // namespace

bool isLibraryCode(const Frame& frame) {
  return frame.library || std::ranges::any_of(kTemplateLibraries, [&frame](std::string_view folder) {
           return frame.file.find(folder) != std::string_view::npos;
         });
}

const Frame& ownFrame(const Stacks& stacks, StackId stack, std::string_view home) {
  const StackId innermost = outsideLibraries(stacks, stack);
  if (innermost == kNoStack) return stacks.top(stacks.userPart(stack));
  StackId own = innermost;
  for (int helpers = 0; own != kNoStack && helpers <= kMostHelperFrames; ++helpers) {
    const Frame& frame = stacks.top(own);
    if (home.empty() ? !frame.is(FrameRole::Imported) : frame.file == home) {
      // A call without arguments, such as op.Process(), has not chosen the bytes.
      if (helpers == 0 || !frame.statement.ends_with("();")) return frame;
      break;
    }
    own = outsideLibraries(stacks, stacks.callersOf(own));
  }
  return home.empty() ? stacks.top(innermost) : ownFrame(stacks, stack);
}

const Frame& ownFrame(const Stacks& stacks, const Finding& finding, size_t site) {
  if (finding.sites.empty()) return stacks.top(kNoStack);
  const FindingSite& side = finding.sites[site];
  if (finding.kind != Kind::Race || finding.sites.size() != 2) return ownFrame(stacks, side.stack);
  const FindingSite& other = finding.sites[1 - site];
  const bool part = side.execution && other.execution && side.execution->launch == other.execution->launch &&
                    stacks.userPart(side.stack) != stacks.userPart(other.stack);
  return ownFrame(stacks, side.stack, part ? stacks.partingFrame(side.stack, other.stack).file : "");
}

}  // namespace npusan
