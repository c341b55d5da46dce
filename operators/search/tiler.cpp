#include "operators/search/tiler.h"

namespace npusan::op {
namespace {

// An output stays inferred only if a case that does not state it would come to the same shapes.
void takeOutputs(Case& concrete, const std::vector<std::vector<Shape>>& outputs, const Signature& signature) {
  for (const auto& [place, shapes] : llvm::enumerate(outputs)) {
    const u32 port = signature.definition.inputs.size() + place;
    std::vector<Shape> unstated = concrete.tensors[signature.mainInput()];
    if (signature.port(port).presence != Presence::List) unstated.resize(1);
    const bool mayBeOpen = shapes == concrete.tensors[port];
    if (shapes.size() != unstated.size() || (mayBeOpen && shapes != unstated))
      concrete.inferred[port] = false;
    concrete.tensors[port] = shapes;
  }
}

}  // namespace

Trial Tiler::tile(const Sketch& sketch, u64 mostBytes) {
  Trial trial{sketch};
  std::optional<Case> concrete = caseOf(sketch, signature);
  if (!concrete || concrete->bytes(signature) > mostBytes) return trial;
  trial.concrete = std::move(*concrete);
  ++calls_;
  trial.answer = server_.call(callOf(trial.concrete, signature), secondsForCall_);
  Tiled& tiled = trial.answer.tiled;
  const auto outputs = llvm::drop_begin(trial.concrete.tensors, signature.definition.inputs.size());
  if (tiled.outputs.size() == signature.definition.outputs.size())
    takeOutputs(trial.concrete, tiled.outputs, signature);
  tiled.accepted &= trial.concrete.bytes(signature) <= mostBytes &&
                    (tiled.workspaceBytes <= kMostWorkspaceBytes || trial.workspaceHasWrapped());
  trial.idle = !signature.definition.launchesWhenEmpty && !outputs.empty() &&
               llvm::all_of(outputs, [](const std::vector<Shape>& shapes) {
                 return llvm::all_of(shapes, [](const Shape& shape) { return elementsOf(shape) == 0; });
               });
  return trial;
}

std::string Tiler::reason() const {
  constexpr size_t kLongestReason = 400;
  const Words lines = partsOf(server_.log(), '\n');
  return lines.empty() ? "it gives no reason" : lines.front().substr(0, kLongestReason);
}

}  // namespace npusan::op
