#include "host_analyzer/compare/msprobe/rules.h"

#include <fmt/format.h>
#include <libdeflate.h>

namespace npusan::compare::msprobe {
namespace {

// A communication's argument that is only written: it holds whatever was in memory before.
struct ReceiveBuffer {
  std::string_view api;
  std::string_view byPosition;
  std::string_view byKeyword;
};

constexpr ReceiveBuffer kReceiveBuffers[] = {
    {"recv", "input.0", "input.tensor"},
    {"irecv", "input.0", "input.tensor"},
    {"gather", "input.1", "input.gather_list"},
    {"all_gather", "input.0", "input.tensor_list"},
    {"all_gather_into_tensor", "input.0", "input.output_tensor"},
    {"_all_gather_base", "input.0", "input.output_tensor"},
    {"scatter", "input.0", "input.tensor"},
    {"reduce_scatter", "input.0", "input.output"},
    {"reduce_scatter_tensor", "input.0", "input.output"},
    {"_reduce_scatter_base", "input.0", "input.output"},
    {"all_to_all", "input.0", "input.output_tensor_list"},
    {"all_to_all_single", "input.0", "input.output"},
};
constexpr std::string_view kOnlyWritten = "a receive buffer";

// These use nothing of their first argument but its shape and type. msprobe does not record torch.empty, so
// nothing else tells that such an argument may be uninitialised.
constexpr std::string_view kBlindToFirstInput[] = {
    "fill",       "fill_",        "zero_",      "copy_",     "normal_",   "uniform_",
    "random_",    "exponential_", "zeros_like", "ones_like", "full_like", "rand_like",
    "randn_like", "randint_like", "new_zeros",  "new_ones",  "new_full"};

// Fused operators and MindSpore's primitives communicate too, under names that hold these.
constexpr std::string_view kCollectiveWords[] = {"all_reduce", "all_gather",    "reduce_scatter",
                                                 "all_to_all", "alltoall",      "AllReduce",
                                                 "AllGather",  "ReduceScatter", "AlltoAll"};
constexpr std::string_view kRandomWords[] = {"rand",      "dropout",     "normal_", "uniform",
                                             "bernoulli", "multinomial", "poisson", "exponential_"};

bool holdsAny(std::string_view text, const auto& words) {
  return std::ranges::any_of(words, [text](std::string_view word) { return text.find(word) != text.npos; });
}

void ignore(Operand& operand, std::string_view why) {
  operand.match = Match::ignored;
  operand.note = why;
}

void ignore(Operation& operation, std::string_view whole, std::string_view why) {
  for (Operand& operand : operation.operands) {
    if (isPartOf(operand.name, whole)) ignore(operand, why);
  }
}

const Operand* operandNamed(const Operation& operation, std::string_view name) {
  const auto found = std::ranges::find(operation.operands, name, &Operand::name);
  return found == operation.operands.end() ? nullptr : &*found;
}

// A comparison holds a positional integer as the CRC-32 of its digits.
std::optional<u32> rankIn(const Operand* operand) {
  constexpr size_t kChecksumDigits = 8;
  constexpr u32 kMostRanks = 1U << 16U;
  if (operand == nullptr) return std::nullopt;
  const std::string& text = operand->target.text;
  if (text.size() != kChecksumDigits) return parseNumber<u32>(text);
  static const std::unordered_map<std::string, u32> ranks = [] {
    std::unordered_map<std::string, u32> byChecksum;
    for (u32 rank = 0; rank < kMostRanks; ++rank) {
      const std::string digits = std::to_string(rank);
      byChecksum.emplace(fmt::format("{:08x}", libdeflate_crc32(0, digits.data(), digits.size())), rank);
    }
    return byChecksum;
  }();
  const auto found = ranks.find(text);
  return found == ranks.end() ? std::nullopt : std::optional(found->second);
}

// The ranks of its process group, which reads like [0, 2]. Empty for the default group.
std::vector<u32> groupOf(const Operation& operation) {
  std::vector<u32> ranks;
  for (const Operand& operand : operation.operands) {
    std::string list = operand.target.text;
    if (!list.starts_with('[')) continue;
    std::erase_if(list, [](char letter) { return letter == '[' || letter == ']' || letter == ' '; });
    for (size_t from = 0; from < list.size();) {
      const size_t comma = std::min(list.find(',', from), list.size());
      if (const std::optional<u32> rank = parseNumber<u32>(list.substr(from, comma - from)))
        ranks.push_back(*rank);
      from = comma + 1;
    }
    break;
  }
  return ranks;
}

// `keyword` is src or dst.
std::optional<u32> partnerOf(const Operation& operation, std::string_view keyword) {
  const std::vector<u32> group = groupOf(operation);
  if (const std::optional<u32> index =
          rankIn(operandNamed(operation, fmt::format("input.group_{}", keyword))))
    return *index < group.size() ? group[*index] : *index;
  const Operand* named = operandNamed(operation, fmt::format("input.{}", keyword));
  return rankIn(named != nullptr ? named : operandNamed(operation, "input.1"));
}

Exchange transfer(std::optional<u32> from, std::optional<u32> to) {
  constexpr u32 kNeverAllKnown = ~0U;
  if (!from || !to) return {"with an unknown rank", kNeverAllKnown};
  return {fmt::format("{} to {}", *from, *to), *from == *to ? 1U : 2U};
}

// Each item is a tensor with its op and peer, but comparisons keep only the tensor.
void describeBatch(Operation& operation, std::optional<u32> rank) {
  constexpr std::string_view kInput = "input";
  std::map<std::string, const Operand*> byName;
  for (const Operand& operand : operation.operands) byName.emplace(operand.name, &operand);
  for (Operand& item : operation.operands) {
    if (!isPartOf(item.name, kInput)) continue;
    if (const Operand* op = byName[item.name + ".op"]) {
      const std::optional<u32> peer = rankIn(byName[item.name + ".peer"]);
      const bool receives = op->target.text == "irecv";
      operation.exchanges.push_back(receives ? transfer(peer, rank) : transfer(rank, peer));
      if (receives) ignore(item, kOnlyWritten);
      continue;
    }
    // The outputs of a communication are its arguments as it leaves them.
    const Operand* after = byName["output" + item.name.substr(kInput.size())];
    if (after != nullptr && after->target.text != item.target.text) ignore(item, kOnlyWritten);
  }
  if (operation.exchanges.empty()) operation.exchanges.push_back(transfer(rank, std::nullopt));
}

Exchange collective(const OperationName& name, const std::vector<u32>& group) {
  return {fmt::format("{} {} {}", name.api, name.direction, fmt::join(group, " ")),
          group.empty() ? Exchange::kEveryRank : static_cast<u32>(group.size())};
}

void describeCommunication(const OperationName& name, Operation& operation, std::optional<u32> rank) {
  const auto* buffer = std::ranges::find(kReceiveBuffers, name.api, &ReceiveBuffer::api);
  if (buffer != std::end(kReceiveBuffers)) {
    ignore(operation, buffer->byPosition, kOnlyWritten);
    ignore(operation, buffer->byKeyword, kOnlyWritten);
  }
  if (name.api == "isend") ignore(operation, "output.0", "free for reuse by the time it is recorded");
  if (name.api == "broadcast" && rank && partnerOf(operation, "src").value_or(*rank) != *rank) {
    ignore(operation, "input.0", kOnlyWritten);
    ignore(operation, "input.tensor", kOnlyWritten);
  }

  if (name.api == "send" || name.api == "isend") {
    operation.exchanges.push_back(transfer(rank, partnerOf(operation, "dst")));
  } else if (name.api == "recv" || name.api == "irecv") {
    operation.exchanges.push_back(transfer(partnerOf(operation, "src"), rank));
  } else if (name.api == "batch_isend_irecv") {
    describeBatch(operation, rank);
  } else {
    operation.exchanges.push_back(collective(name, groupOf(operation)));
  }
}

size_t hashOf(const Operand& operand) {
  return std::hash<std::string>()(operand.target.text + " " + operand.golden.text);
}

}  // namespace

void Rules::apply(Operation& operation) {
  const OperationName name(operation.name);
  operation.module |= name.isModule();
  if (operation.module) {
    operation.advice = "no API in this module is at fault, so it calls one that msprobe did not dump";
  } else if ((name.prefix == "Distributed" || name.prefix == "MintDistributed") &&
             name.direction != "backward") {
    describeCommunication(name, operation, rank_);
  } else if (holdsAny(name.api, kCollectiveWords)) {
    operation.exchanges.push_back(collective(name, {}));
  } else if (name.stem == "NPU.npu_fusion_attention") {
    ignore(operation, "output.4", "the dropout seed");
    ignore(operation, "output.5", "the dropout offset");
  } else if (holdsAny(name.api, kRandomWords)) {
    operation.advice = fmt::format(
        "it draws random numbers: give both runs the same seed, or pass --exclude-api {}.", name.stem);
  }
  if (!operation.exchanges.empty())
    operation.advice = "every member's inputs match; HCCL_DETERMINISTIC=true makes reductions repeatable";
  if (!operation.module && name.direction != "backward") {
    ignore(operation, "input.out", "only written");
    if (std::ranges::count(kBlindToFirstInput, name.api) > 0)
      ignore(operation, "input.0", "its values are not used");
  }
  followUninitialised(name, operation);
  followSavedTensors(name, operation);
}

// A new tensor's bytes matter only if they reach the output of something else.
void Rules::followUninitialised(const OperationName& name, Operation& operation) {
  const bool allocates =
      !operation.module && (name.api.starts_with("empty") || name.api.starts_with("new_empty"));
  // A tensor that is filled piece by piece differs until the last piece. Had a recorded operation made it
  // differ, that one would have been named before.
  const Operand* whole = name.api == "__setitem__" ? operandNamed(operation, "input.0") : nullptr;
  if (whole != nullptr && whole->match == Match::different) {
    uninitialised_.insert(hashOf(*whole));
    for (const Operand& operand : operation.operands) {
      if (operand.role == Role::output && operand.match == Match::different)
        uninitialised_.insert(hashOf(operand));
    }
  }
  if (!allocates && uninitialised_.empty()) return;
  std::vector<Operand*> undefined;
  for (Operand& operand : operation.operands) {
    if (operand.match != Match::different) continue;
    if (allocates && operand.role == Role::output) uninitialised_.insert(hashOf(operand));
    if (uninitialised_.contains(hashOf(operand))) {
      undefined.push_back(&operand);
    } else if (operand.role == Role::output) {
      return;
    }
  }
  for (Operand* operand : undefined) ignore(*operand, "uninitialised");
}

// A backward call also reads what its forward call saved, which is not among its recorded inputs.
void Rules::followSavedTensors(const OperationName& name, Operation& operation) {
  if (name.direction == "forward" && operation.differs()) differingCalls_.insert(name);
  if (name.direction != "backward" || !operation.has(Role::output, Match::different)) return;
  OperationName forward = name;
  forward.direction = "forward";
  if (differingCalls_.contains(forward)) {
    const Value unrecorded{Value::Kind::Unrecorded};
    operation.operands.push_back(
        {"saved tensors", Role::input, unrecorded, unrecorded, Match::different, "its forward call differs"});
  }
}

}  // namespace npusan::compare::msprobe
