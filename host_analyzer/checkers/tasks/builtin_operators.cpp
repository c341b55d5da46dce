#include "host_analyzer/checkers/tasks/builtin_operators.h"

#include "host_analyzer/checkers/pools.h"
#include "host_analyzer/findings/diagnostics/accesses.h"

namespace npusan {
namespace {

// A tensor that lies in more pieces is followed only if none of it is defined.
constexpr i64 kMostRowsFollowed = i64{1} << 22U;

void appendStretch(std::vector<Undefined>& stretches, Undefined next) {
  if (!stretches.empty()) {
    Undefined& last = stretches.back();
    next.bytes.begin = std::max(next.bytes.begin, last.bytes.end);
    if (last.bytes.end == next.bytes.begin && last.origin == next.origin) {
      last.bytes.end = next.bytes.end;
      return;
    }
  }
  if (!next.bytes.empty()) stretches.push_back(next);
}

std::vector<Undefined> commonStretches(const std::vector<Undefined>& a, const std::vector<Undefined>& b) {
  std::vector<Undefined> common;
  for (auto x = a.begin(), y = b.begin(); x != a.end() && y != b.end();
       ++(x->bytes.end < y->bytes.end ? x : y)) {
    if (x->bytes.meets(y->bytes)) common.push_back({x->bytes & y->bytes, x->origin});
  }
  return common;
}

}  // namespace

void BuiltinOperators::check(const BuiltinOperator& builtin, StackId stack) {
  const std::shared_ptr<TaskRun> task = order_->start(builtin.stream, builtin.call, stack);
  std::vector<Use> inputs;
  std::vector<Use> outputs;
  for (const TensorView& view : builtin.operands) {
    if (std::optional<Use> use = touch(task, view))
      (view.written ? outputs : inputs).push_back(std::move(*use));
  }
  if (builtin.flow == OperatorFlow::ToHost) {
    for (const Use& input : inputs) undefinedIn(*task, input, builtin.flow);
  }
  // An output may be an input too.
  std::vector<Stretches> undefined;
  undefined.reserve(outputs.size());
  for (const Use& output : outputs) {
    const i64 count = output.elements.count();
    if (!output.continues || undefined.empty()) {
      undefined.push_back(undefinedResults(*task, inputs, builtin.flow, count));
      continue;
    }
    // The pieces that indices pick are undefined together, or not at all.
    Stretches likeLast;
    if (!undefined.back().empty()) likeLast.push_back({{0, count}, undefined.back().front().origin});
    undefined.push_back(std::move(likeLast));
  }
  for (size_t i = 0; i < outputs.size(); ++i) store(outputs[i], undefined[i]);
}

std::optional<BuiltinOperators::Use> BuiltinOperators::touch(const std::shared_ptr<TaskRun>& task,
                                                             const TensorView& view) {
  const TensorElements elements(view);
  const Region region = elements.region();
  const Mode mode = view.written ? Mode::Write : Mode::Read;
  const FindingSite site = hostSite(nounOf(mode), task->call, task->stack);
  Buffer* buffer = gm_->near(region.span().begin);
  if (buffer == nullptr || buffer->freed || !buffer->bounds.contains(region.span())) {
    job_->verdict.add(fault::keyOfStray(site.stack, buffer), [&] {
      return describe(fault::StrayAccess{site, mode, Space::GM, region.span(), buffer});
    });
    return std::nullopt;
  }
  checkPools(job_->verdict, *buffer, region.span(), mode, site);
  return Use{elements, region, buffer, races_->access(task, *buffer, region, mode), view.continues};
}

// Also reports what the host gets, and under --strict-init what is computed on.
BuiltinOperators::Stretches BuiltinOperators::undefinedIn(const TaskRun& task, const Use& input,
                                                          OperatorFlow flow) {
  const Definedness& values = input.buffer->values;
  if (values.allDefined(input.region)) return {};
  const auto readOf = [&](Range bytes) {
    return HostRead{*input.buffer, bytes, task.call, task.stack, task.id, input.races};
  };
  const bool computes = flow != OperatorFlow::Copy;
  if (flow == OperatorFlow::ToHost || (computes && undefined_->strict())) {
    bool reported = false;
    input.region.forEachRun([&](Range run) {
      if (reported || values.allDefined(Region(run.begin, run.size()))) return;
      flow == OperatorFlow::ToHost ? undefined_->checkDownload(readOf(run))
                                   : static_cast<void>(undefined_->checkSource(readOf(run)));
      reported = true;
    });
    return {};
  }

  Stretches stretches;
  const auto addRow = [&](i64 first, Range row) {
    for (const auto& [offsets, origin] : undefined_->partsOf(readOf(row), computes)) {
      const Range part{row.begin + offsets.begin, row.begin + offsets.end};
      appendStretch(stretches, {input.elements.elementsIn(part, first, row), origin});
    }
  };
  const Range all{0, input.elements.count()};
  if (input.elements.rows() > 1 && !values.anyDefined(input.region)) {
    input.elements.forEachRow({0, 1}, addRow);
    if (!stretches.empty()) stretches = {{all, stretches.front().origin}};
  } else if (input.elements.rows() <= kMostRowsFollowed) {
    input.elements.forEachRow(all, addRow);
  }
  return stretches;
}

BuiltinOperators::Stretches BuiltinOperators::undefinedResults(const TaskRun& task,
                                                               const std::vector<Use>& inputs,
                                                               OperatorFlow flow, i64 results) {
  if (flow == OperatorFlow::Unknown || flow == OperatorFlow::ToHost) return {};
  Stretches undefined;
  for (const Use& input : inputs) {
    const Stretches own = undefinedIn(task, input, flow);
    if (flow == OperatorFlow::Reduction || flow == OperatorFlow::Mixing ||
        input.elements.count() != results) {
      if (!own.empty() && (flow == OperatorFlow::Reduction ||
                           (!input.continues && noneDefined({&input, &inputs.back() + 1}))))
        return {{{0, results}, own.front().origin}};
    } else if (flow == OperatorFlow::Masking && &input != &inputs.front()) {
      undefined = commonStretches(undefined, own);
    } else {
      undefined.insert(undefined.end(), own.begin(), own.end());
    }
  }
  return undefined;
}

bool BuiltinOperators::noneDefined(std::span<const Use> fromFirstPiece) {
  const auto end = std::ranges::find(fromFirstPiece.subspan(1), false, &Use::continues);
  return std::none_of(fromFirstPiece.begin(), end,
                      [](const Use& piece) { return piece.buffer->values.anyDefined(piece.region); });
}

void BuiltinOperators::store(const Use& output, const Stretches& undefined) {
  Buffer& buffer = *output.buffer;
  buffer.values.define(output.region);
  for (const auto& [elements, origin] : undefined) {
    if (elements.size() == output.elements.count()) {
      output.region.forEachRun([&](Range run) { buffer.values.undefine(run, origin); });
    } else if (output.elements.rows() <= kMostRowsFollowed) {
      output.elements.forEachRow(elements,
                                 [&](i64 /*first*/, Range row) { buffer.values.undefine(row, origin); });
    }
  }
  if (buffer.shared != nullptr) buffer.shared->spread(buffer, output.region);
}

}  // namespace npusan
