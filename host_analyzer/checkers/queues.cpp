#include "host_analyzer/checkers/queues.h"

#include <cctype>

namespace npusan {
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

// The column is that of the called method, or of the variable that a constructor makes.
std::string_view variableAt(const Frame& frame) {
  if (frame.column == 0 || frame.column > frame.text.size()) return {};
  const std::string_view before = frame.text.substr(0, frame.column - 1);
  const std::string_view after = frame.text.substr(frame.column - 1);
  if (after.starts_with("SetGlobalBuffer"))
    return lastName(before.substr(0, before.find_last_not_of(".->") + 1));
  const std::string_view statement = before.substr(before.find_last_of(";{,") + 1);
  if (const size_t equals = statement.rfind('='); equals != std::string_view::npos)
    return lastName(statement.substr(0, equals));
  if (before.ends_with("> ")) return {after.begin(), std::ranges::find_if_not(after, isNamePart)};
  return {};
}

FindingSite callSite(const Scene& scene, u32 core, std::string_view access, std::string_view call,
                     StackId stack) {
  return {scene.nameOfCore(core), std::string(nameOf(Pipe::S)), std::string(access), std::string(call),
          stack};
}

}  // namespace

std::string nameOfTensor(const Stacks& stacks, StackId allocatedAt) {
  const std::string_view name = variableAt(stacks.top(allocatedAt));
  return name.empty() ? "tensor" : fmt::format("tensor {}", name);
}

FindingSite siteOfPhase(const Scene& scene, u32 core, const QueueBuffer& buffer) {
  if (buffer.phase == Phase::Free) return callSite(scene, core, "free", "FreeTensor", buffer.since);
  if (buffer.phase == Phase::Queued) return callSite(scene, core, "enqueue", "EnQue", buffer.since);
  return callSite(scene, core, "allocate", "AllocTensor", buffer.allocatedAt);
}

void QueueChecker::apply(const Actor& actor, const QueueEvent& event) {
  switch (event.op) {
    case QueueOp::Init:
    case QueueOp::Untracked:
      // After TPipe::Reset, a free buffer's handle may come back as any other's.
      std::erase_if(buffers_, [&](const auto& entry) {
        return entry.second.queue == event.queue || entry.second.phase == Phase::Free;
      });
      lengths_.erase(event.queue);
      if (event.op == QueueOp::Init && event.queue != 0) lengths_[event.queue] = 0;
      return;
    case QueueOp::Starve: starved_ = true; return reportStarved(actor, event.queue);
    case QueueOp::Take: return count(actor, event);
    case QueueOp::Enqueue: count(actor, event); [[fallthrough]];
    default: return move(actor, event);
  }
}

void QueueChecker::count(const Actor& actor, const QueueEvent& event) {
  const auto known = lengths_.find(event.queue);
  if (known == lengths_.end() || event.depth == 0) return;
  u32& length = known->second;
  if (event.op == QueueOp::Enqueue ? length++ < event.depth : length-- > 0) return;
  if (event.op == QueueOp::Take) {
    report(Kind::InvalidOperand, actor, "DeQue", "finds its queue empty", nullptr, "EnQue a tensor first");
  } else if (stateOf(event.buffer).phase == Phase::Held) {
    report(Kind::InvalidOperand, actor, "EnQue", fmt::format("finds its queue of depth {} full", event.depth),
           nullptr, "DeQue a tensor first, or declare a deeper queue");
  }
  lengths_.erase(known);
}

void QueueChecker::move(const Actor& actor, const QueueEvent& event) {
  if (event.buffer == 0) return;
  QueueBuffer& buffer = buffers_[event.buffer];
  Phase next = Phase::Held;
  if (event.op == QueueOp::Allocate) {
    buffer.allocatedAt = actor.stack;
  } else if (event.op == QueueOp::Enqueue) {
    next = Phase::Queued;
    if (buffer.phase == Phase::Free)
      report(Kind::UseAfterFree, actor, "EnQue", "after it was freed", &buffer, "");
    if (buffer.phase == Phase::Queued)
      report(Kind::InvalidOperand, actor, "EnQue", "while it is still queued", &buffer, "DeQue it first");
  } else if (event.op == QueueOp::Free) {
    next = Phase::Free;
    if (buffer.phase == Phase::Free)
      report(Kind::InvalidFree, actor, "FreeTensor", "after it was freed", &buffer, "");
    if (buffer.phase == Phase::Queued)
      report(Kind::InvalidFree, actor, "FreeTensor", "while it is still queued", &buffer, "DeQue it first");
  }
  buffer = {next, event.fromVector, event.queue, actor.stack, buffer.allocatedAt};
}

void QueueChecker::reportStarved(const Actor& actor, Handle queue) const {
  scene_->report(Kind::Deadlock, actor, [&] {
    Finding finding = scene_->finding(
        Kind::Deadlock, "AllocTensor waits for a free buffer, and all of its queue's are in use",
        {callSite(*scene_, actor.core, "wait", "AllocTensor", actor.stack)});
    for (const auto& [handle, buffer] : buffers_) {
      if (buffer.queue != queue || buffer.allocatedAt == kNoStack) continue;
      finding.sites.push_back(siteOfPhase(*scene_, actor.core, {.allocatedAt = buffer.allocatedAt}));
      break;
    }
    finding.fix = "call FreeTensor on each tensor, or give InitBuffer more buffers";
    return finding;
  });
}

void QueueChecker::report(Kind kind, const Actor& actor, std::string_view call, std::string_view problem,
                          const QueueBuffer* buffer, std::string_view fix) const {
  scene_->report(kind, actor, [&] {
    const std::string given =
        buffer != nullptr ? " is given " + nameOfTensor(scene_->verdict.stacks, buffer->allocatedAt) : "";
    Finding finding = scene_->finding(kind, fmt::format("{}{} {}", call, given, problem),
                                      {callSite(*scene_, actor.core, "call", call, actor.stack)});
    if (buffer != nullptr) finding.sites.push_back(siteOfPhase(*scene_, actor.core, *buffer));
    if (buffer != nullptr && buffer->allocatedAt != kNoStack) {
      finding.sites.push_back(siteOfPhase(*scene_, actor.core, {.allocatedAt = buffer->allocatedAt}));
    }
    finding.fix = fix;
    return finding;
  });
}

}  // namespace npusan
