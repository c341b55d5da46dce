#include "host_analyzer/findings/diagnostics/phrases.h"

namespace npusan::fault {

std::string describeBytes(const MemoryObject& object, Range bytes) {
  return object.pinned ? fmt::format("pinned host memory [{:#x}, {:#x})", bytes.begin, bytes.end)
                       : describeRange(object.space, bytes);
}

std::string describeAccess(const FindingSite& site, Mode mode, Space space, Range bytes) {
  return fmt::format("{} {} {}", site.instruction, verbOf(mode), describeRange(space, bytes));
}

Finding at(const MemoryObject& object, Range bytes, Finding finding) {
  if (!object.pinned) finding.space = object.space;
  finding.bytes = bytes;
  if (object.space == Space::Stack) return finding;
  const std::string size = counted(object.bounds.size(), "byte");
  finding.buffer = {object.pinned               ? size + " of pinned host memory"
                    : object.space == Space::GM ? fmt::format("{} of GM at {:#x}", size, object.bounds.begin)
                                                : fmt::format("{}, {}", nameOf(object.space), size),
                    object.bounds, object.allocatedAt};
  if (!object.tensor.empty()) finding.buffer->description.insert(0, object.tensor + ", ");
  return finding;
}

FindingSite endOfTensor(StackId stack) { return hostSite("free", "PyTorch", stack); }

std::pair<Range, std::string> excessOf(Range span, Range bounds, std::string_view object) {
  if (span.end <= bounds.end) {
    return {{span.begin, std::min(span.end, bounds.begin)},
            fmt::format("{} before the start of {}", counted(bounds.begin - span.begin, "byte"), object)};
  }
  return {{std::max(span.begin, bounds.end), span.end},
          fmt::format("{} past the end of {}", counted(span.end - bounds.end, "byte"), object)};
}

}  // namespace npusan::fault
