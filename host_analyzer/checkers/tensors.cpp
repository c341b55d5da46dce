#include "host_analyzer/checkers/tensors.h"

#include <ranges>

#include "host_analyzer/checkers/bounds.h"

namespace npusan {
namespace {

constexpr size_t kMaxOperands = 16;
constexpr size_t kMaxOrigins = 64;

Range rangeOf(Address address, u64 size) {
  return Region(static_cast<i64>(address.offset), static_cast<i64>(std::min<u64>(size, Region::kFar))).span();
}

// An operand belongs to the tensor that it starts in. If several overlap there, the longest counts.
const Tensor* homeOf(const Touch& touch, std::span<const Tensor> tensors) {
  const Address start = touch.operand->start;
  const auto offset = static_cast<i64>(start.offset);
  const Tensor* home = nullptr;
  for (const Tensor& tensor : tensors) {
    if (tensor.space != start.space || !touch.buffer->bounds.contains(tensor.bounds.begin)) continue;
    if (!tensor.element && offset != tensor.start && !Range{tensor.start, tensor.bounds.end}.contains(offset))
      continue;
    if (home == nullptr || tensor.bounds.end > home->bounds.end) home = &tensor;
  }
  return home;
}

bool overruns(const Touch& touch, const Tensor& tensor) {
  const Range span = touch.region.span();
  if (tensor.element) return !tensor.bounds.contains(span);
  // Reading a fractal's padding does no harm.
  if (touch.operand->role == Role::Touched && touch.mode() == Mode::Read) return false;
  // On chip the rest of the last block is nobody else's. In GM it may only be read.
  const i64 slack = tensor.space != Space::GM    ? -tensor.bounds.end & (kBlockBytes - 1)
                    : touch.mode() == Mode::Read ? kBlockBytes - 1
                                                 : 0;
  return span.end > tensor.bounds.end + slack;
}

bool isInWrongPhase(const Actor& actor, const Touch& touch, const QueueBuffer& buffer) {
  if (buffer.phase != Phase::Queued) return buffer.phase == Phase::Free;
  // Those who filled a buffer may still read it while it is queued.
  const bool byProducer = buffer.fromVector && (actor.pipe == Pipe::V || actor.pipe == Pipe::S);
  return !byProducer || touch.mode() != Mode::Read;
}

Finding describe(const Scene& scene, Kind kind, const Actor& actor, const Touch& touch,
                 const Tensor& tensor) {
  const Range span = touch.region.span();
  const std::string name = nameOfTensor(scene.verdict.stacks, tensor.allocatedAt);
  Finding finding = scene.finding(kind,
                                  fmt::format("{} {} {}", scene.instructionOf(actor), verbOf(touch.mode()),
                                              describeRange(tensor.space, span)),
                                  {scene.siteOf(actor, nounOf(touch.mode()), span)});
  finding.space = tensor.space;
  finding.bytes = span;
  finding.buffer = {fmt::format("{} at {}", name, describeRange(tensor.space, tensor.bounds)), tensor.bounds,
                    tensor.allocatedAt};
  if (kind == Kind::OutOfBounds) {
    const auto [excess, phrase] =
        excessOf(span, tensor.bounds, fmt::format("its {}-byte {}", tensor.bounds.size(), name));
    finding.message += ", " + phrase;
    finding.bytes = excess;
    return finding;
  }
  const bool freed = kind == Kind::UseAfterFree;
  finding.message += fmt::format(" of {} {}", name, freed ? "after it was freed" : "while it is queued");
  finding.sites.push_back(siteOfPhase(scene, actor.core, tensor.buffer));
  finding.fix = freed ? "call FreeTensor after the tensor's last use" : "use it before EnQue or after DeQue";
  return finding;
}

}  // namespace

void TensorTracker::add(const Actor& actor, const TensorOrigin& origin) {
  const Origin added{origin.address.space,
                     rangeOf(origin.address, origin.size != 0 ? origin.size : Region::kFar), origin.count,
                     actor.stack};
  std::erase_if(origins_, [&](const Origin& old) {
    return old.bounds == added.bounds && old.space == added.space && old.count == added.count;
  });
  if (origins_.size() == kMaxOrigins) {
    if (origins_.front().space == Space::GM)
      forgottenGmEnd_ = std::max(forgottenGmEnd_, origins_.front().bounds.end);
    origins_.erase(origins_.begin());
  }
  origins_.push_back(added);
}

void TensorTracker::announce(const Actor& actor, const TensorOperand& operand,
                             std::vector<Tensor>& operands) {
  if (operand.first || operands.size() == kMaxOperands) operands.clear();
  call_ = actor.stack;
  atElement_ = operand.by == Announcer::Element;
  if (operand.by == Announcer::Library) {
    // The library announces from a helper of the call.
    const StackId helper = stacks_->callersOf(actor.stack);
    call_ = stacks_->top(helper).library ? stacks_->callersOf(helper) : helper;
  }
  if (std::optional<Tensor> tensor =
          operand.address.space == Space::GM ? resolveGlobal(operand) : resolveLocal(operand)) {
    tensor->element = atElement_;
    operands.push_back(*tensor);
  }
}

// A macro can put other instructions at the very place of the call. Only operator() has its access there.
bool TensorTracker::insideCall(StackId stack) const {
  if (stack == call_) return atElement_;
  while (stack > call_) stack = stacks_->callersOf(stack);
  return stack == call_;
}

// A slice keeps the end of its tensor. If it starts past that end, its 32-bit size has wrapped around.
std::optional<Tensor> TensorTracker::resolveLocal(const TensorOperand& operand) const {
  const Space space = operand.address.space;
  if (space == Space::Stack) return std::nullopt;
  const i64 start = rangeOf(operand.address, 0).begin;
  const i64 end = start + static_cast<i32>(operand.size);
  Tensor tensor{space, start, {start, end}, false, kNoStack, queues_.stateOf(operand.buffer)};
  for (const Origin& origin : origins_ | std::views::reverse) {
    if (origin.space != space || origin.bounds.begin > start) continue;
    // One that was made with no size only carries an address.
    if (origin.bounds.begin == end && origin.bounds.size() == Region::kFar) return std::nullopt;
    if (origin.bounds.end == end) {
      tensor.bounds = origin.bounds;
      tensor.allocatedAt = origin.stack;
      break;
    }
    if (tensor.allocatedAt == kNoStack && origin.bounds.size() < Region::kFar &&
        origin.bounds.contains(start))
      tensor.allocatedAt = origin.stack;
  }
  return tensor.bounds.empty() ? std::nullopt : std::optional(tensor);
}

// A slice keeps only the count of its tensor. Of those that it may have come from, take the one that reaches
// furthest.
std::optional<Tensor> TensorTracker::resolveGlobal(const TensorOperand& operand) const {
  const i64 start = rangeOf(operand.address, 0).begin;
  const Origin* best = nullptr;
  for (const Origin& origin : origins_) {
    if (origin.space != Space::GM || origin.count != operand.size || origin.bounds.begin > start) continue;
    if (best == nullptr || origin.bounds.end >= best->bounds.end) best = &origin;
  }
  // Without an origin it still claims its operand, which another tensor of the call may overlap.
  if (best == nullptr || start < forgottenGmEnd_)
    return Tensor{Space::GM, start, {start, Region::kFar}, false, kNoStack, {}};
  return Tensor{Space::GM, start, best->bounds, false, best->stack, {}};
}

bool checkTensors(const Scene& scene, const MemoryEvent& event, std::span<const Tensor> tensors) {
  const Actor& actor = event.actor;
  for (const Touch& touch : event.touches) {
    const Tensor* tensor = homeOf(touch, tensors);
    if (tensor == nullptr) continue;
    const bool wrongPhase = isInWrongPhase(actor, touch, tensor->buffer);
    if (!wrongPhase && !overruns(touch, *tensor)) continue;
    const Kind kind = !wrongPhase                           ? Kind::OutOfBounds
                      : tensor->buffer.phase == Phase::Free ? Kind::UseAfterFree
                                                            : Kind::InvalidOperand;
    scene.report(kind, actor, [&] { return describe(scene, kind, actor, touch, *tensor); });
    return false;
  }
  return true;
}

}  // namespace npusan
