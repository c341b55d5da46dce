#include "host_analyzer/findings/diagnostics/tensors.h"

#include <algorithm>
#include <cctype>

#include "host_analyzer/findings/diagnostics/phrases.h"

namespace npusan::fault {
namespace {

bool isNamePart(char letter) {
  return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_';
}

// "x" of "auto x ", "this->x" or "x[i]".
std::string_view lastName(std::string_view text) {
  text = text.substr(0, text.find_last_not_of(" \t") + 1);
  if (text.ends_with(']')) text = text.substr(0, text.rfind('['));
  return {std::ranges::find_if_not(text.rbegin(), text.rend(), isNamePart).base(), text.end()};
}

// The column is that of the called method.
std::string_view objectAt(const Frame& frame) {
  constexpr std::string_view kKeyword = "template ";
  const std::string_view before = frame.text.substr(0, std::max(frame.column, 1U) - 1);
  const std::string_view call =
      before.substr(0, before.size() - (before.ends_with(kKeyword) ? kKeyword.size() : 0));
  if (!call.ends_with('.') && !call.ends_with("->")) return {};
  return lastName(call.substr(0, call.find_last_not_of(".->") + 1));
}

std::string nameOfQueue(const Frame& call) {
  const std::string_view name = objectAt(call);
  return name.empty() ? "its queue" : fmt::format("queue {}", name);
}

// The column is that of the called method, or of the variable that a constructor makes. A tensor in GM is
// made by a method of its own.
std::string_view variableAt(const Frame& frame, bool global) {
  if (frame.column == 0 || frame.column > frame.text.size()) return {};
  const std::string_view before = frame.text.substr(0, frame.column - 1);
  const std::string_view after = frame.text.substr(frame.column - 1);
  if (global && !objectAt(frame).empty()) return objectAt(frame);
  const std::string_view statement = before.substr(before.find_last_of(";{,") + 1);
  if (const size_t equals = statement.rfind('='); equals != std::string_view::npos)
    return lastName(statement.substr(0, equals));
  if (before.ends_with("> ")) return {after.begin(), std::ranges::find_if_not(after, isNamePart)};
  return {};
}

// "tensor x" if the source line that made it shows its name, or else "tensor".
std::string nameOfTensor(const TensorLife& life, bool global = false) {
  const std::string_view name = variableAt(life.stacks.top(life.allocatedAt), global);
  return name.empty() ? "tensor" : fmt::format("tensor {}", name);
}

// What follows the call's opening parenthesis. Its template arguments may have parentheses of their own.
std::string_view argumentsAt(const Frame& frame) {
  if (frame.column == 0) return {};
  const size_t bracket = frame.text.find_first_of("<(", frame.column - 1);
  if (bracket == std::string_view::npos) return {};
  const std::string_view opening = frame.text[bracket] == '<' ? ">(" : "(";
  const size_t start = frame.text.find(opening, bracket);
  return start == std::string_view::npos ? "" : frame.text.substr(start + opening.size());
}

// A tile is the first argument of the call that gives it its address.
std::string nameOfTile(const Frame& frame) {
  const std::string_view rest = argumentsAt(frame);
  const std::string_view name = lastName(rest.substr(0, rest.find_first_of(",()")));
  return name.empty() ? "tile" : fmt::format("tile {}", name);
}

FindingSite callSite(const std::string& core, std::string_view access, std::string_view call, StackId stack) {
  return {core, std::string(nameOf(Pipe::S)), std::string(access), std::string(call), stack};
}

FindingSite allocationSite(const std::string& core, StackId stack) {
  return callSite(core, "allocate", "AllocTensor", stack);
}

// The call after which the buffer is no longer held.
FindingSite handOverSite(const std::string& core, const TensorLife& life) {
  return life.phase == Phase::Free ? callSite(core, "free", "FreeTensor", life.since)
                                   : callSite(core, "enqueue", "EnQue", life.since);
}

}  // namespace

std::string nameOfTensorMadeAt(const Frame& frame) {
  if (frame.text.find("TASSIGN") != std::string_view::npos) return nameOfTile(frame);
  const std::string_view name = variableAt(frame, false);
  return name.empty() ? "" : fmt::format("tensor {}", name);
}

Finding describe(const TensorMisuse& fault) {
  const Range span = *fault.site.bytes;
  const std::string name = fault.array  ? "array"
                           : fault.tile ? nameOfTile(fault.life.stacks.top(fault.life.allocatedAt))
                                        : (fault.cutByBuffer ? "buffer under " : "") +
                                              nameOfTensor(fault.life, fault.space == Space::GM);
  Finding finding{.kind = fault.kind,
                  .message = describeAccess(fault.site, fault.mode, fault.space, span),
                  .sites = {fault.site},
                  .space = fault.space,
                  .bytes = span,
                  .buffer = {{fmt::format("{} at {}", name, describeRange(fault.space, fault.bounds)),
                              fault.bounds, fault.life.allocatedAt}}};
  if (fault.kind == Kind::OutOfBounds) {
    const auto [excess, phrase] =
        excessOf(span, fault.bounds, fmt::format("its {}-byte {}", fault.bounds.size(), name));
    finding.message += ", " + phrase;
    finding.bytes = excess;
    if (fault.cutByBuffer) finding.fix = "the tensor is longer than its buffer: give InitBuffer more bytes";
    if (fault.intoFreeSpace) {
      finding.severity = Severity::warning;
      finding.message += ", where no other tile lies";
      finding.fix = "give the tile's type the size that is used, and keep other tiles clear of it";
    }
    return finding;
  }
  const bool freed = fault.life.phase == Phase::Free;
  finding.message += fmt::format(" of {} {}", name, freed ? "after it was freed" : "while it is queued");
  finding.sites.push_back(handOverSite(fault.site.core, fault.life));
  finding.fix = freed ? "call FreeTensor after the tensor's last use" : "use it before EnQue or after DeQue";
  return finding;
}

Kind kindOfNotHeld(QueueOp op, Phase phase) {
  if (op == QueueOp::Free) return Kind::InvalidFree;
  return phase == Phase::Free ? Kind::UseAfterFree : Kind::InvalidOperand;
}

Finding describe(const BufferNotHeld& fault) {
  const char* call = fault.op == QueueOp::Free ? "FreeTensor" : "EnQue";
  const bool freed = fault.life.phase == Phase::Free;
  Finding finding{
      .kind = kindOfNotHeld(fault.op, fault.life.phase),
      .message = fmt::format("{} is given {} {}", call, nameOfTensor(fault.life),
                             freed ? "after it was freed" : "while it is still queued"),
      .sites = {callSite(fault.core, "call", call, fault.stack), handOverSite(fault.core, fault.life)},
      .fix = freed ? "" : "DeQue it first"};
  if (fault.life.allocatedAt != kNoStack)
    finding.sites.push_back(allocationSite(fault.core, fault.life.allocatedAt));
  return finding;
}

Finding describe(const QueueLength& fault) {
  const bool takes = fault.op == QueueOp::Take;
  return {
      .kind = fault.kKind,
      .message = takes ? fmt::format("DeQue finds {} empty", nameOfQueue(fault.call))
                       : fmt::format("EnQue finds {} of depth {} full", nameOfQueue(fault.call), fault.depth),
      .sites = {callSite(fault.core, "call", takes ? "DeQue" : "EnQue", fault.stack)},
      .fix = takes ? "EnQue a tensor first" : "DeQue a tensor first, or declare a deeper queue"};
}

Finding describe(const QueueStarved& fault) {
  Finding finding{
      .kind = fault.kKind,
      .message = fmt::format("AllocTensor waits for a free buffer, and all those of {} are in use",
                             nameOfQueue(fault.call)),
      .sites = {callSite(fault.core, "wait", "AllocTensor", fault.stack)},
      .fix = "call FreeTensor on each tensor, or give InitBuffer more buffers"};
  if (fault.earlierAllocation != kNoStack)
    finding.sites.push_back(allocationSite(fault.core, fault.earlierAllocation));
  return finding;
}

}  // namespace npusan::fault
