#include "compiler_pass/lower/assembly.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Support/Regex.h>

#include "compiler_pass/ir/gaps.h"
#include "compiler_pass/ir/runtime_call.h"
#include "compiler_pass/ir/sites.h"

using namespace llvm;

namespace npusan::pass {
namespace {

enum class Effect : u8 { None, ReadsCycles, Unknown };

Effect effectOfStatement(StringRef statement) {
  static const Regex kCycles(R"(^mov \$0 ?, ?sys_cnt$)");
  // Stalls, marks for the profiler, and the address from which to preload instructions.
  static const Regex kIdle(
      R"(^(nop( (wait|stall):[0-9a-z]+)*|nop_bar\.[a-z0-9]+|mov cond ?, ?\$0|mov \$0 ?, ?pc)$)");
  SmallVector<StringRef> words;
  SplitString(statement, words);
  const std::string text = StringRef(join(words, " ")).lower();
  if (text.empty() || kIdle.match(text)) return Effect::None;
  return kCycles.match(text) ? Effect::ReadsCycles : Effect::Unknown;
}

std::string withoutComments(StringRef text) {
  std::string code;
  while (!text.empty()) {
    const bool startsLine =
        StringRef(code).rtrim(" \t").empty() || StringRef(code).rtrim(" \t").ends_with("\n");
    if (text.starts_with("//") || (startsLine && text.starts_with("#"))) {
      text = text.substr(text.find('\n'));
    } else if (text.consume_front("/*")) {
      text = text.split("*/").second;
      code += ' ';
    } else {
      code += text.front();
      text = text.drop_front();
    }
  }
  return code;
}

Effect effectOf(const CallBase& call, StringRef text) {
  SmallVector<StringRef> statements;
  SplitString(text, statements, "\n;");
  Effect effect = Effect::None;
  for (const StringRef statement : statements) effect = std::max(effect, effectOfStatement(statement));
  return effect == Effect::ReadsCycles && !call.getType()->isIntegerTy() ? Effect::Unknown : effect;
}

// An output that is also an input keeps its value, and any other is 0.
Value* unchangedOutputs(CallBase& call, IRBuilder<>& builder) {
  const InlineAsm::ConstraintInfoVector operands =
      cast<InlineAsm>(call.getCalledOperand())->ParseConstraints();
  Value* outputs = Constant::getNullValue(call.getType());
  unsigned index = 0;
  for (const InlineAsm::ConstraintInfo& output : operands) {
    if (output.Type != InlineAsm::isOutput || output.isIndirect) continue;
    const unsigned member = index++;
    if (!output.hasMatchingInput()) continue;
    Value* input = call.getArgOperand(count_if(ArrayRef(operands).take_front(output.MatchingInput),
                                               [](const auto& operand) { return operand.hasArg(); }));
    if (input->getType() == call.getType()) return input;
    if (ExtractValueInst::getIndexedType(call.getType(), member) == input->getType())
      outputs = builder.CreateInsertValue(outputs, input, member);
  }
  return outputs;
}

void replaceAssembly(CallBase& call, const Options& options) {
  const StringRef text = cast<InlineAsm>(call.getCalledOperand())->getAsmString();
  if (text.empty()) return;  // a compiler barrier
  IRBuilder<> builder(&call);
  const Effect effect = effectOf(call, withoutComments(text));
  if (effect == Effect::Unknown) {
    noteGapBefore(call, {"the inline assembly at " + placeOf(call, options) +
                             " has no model, so it was neither run nor checked",
                         true});
  }
  if (effect == Effect::ReadsCycles) {
    Value* cycles = callRuntime(builder, "__cce_get_sys_cnt", builder.getInt64Ty(), {});
    call.replaceAllUsesWith(builder.CreateZExtOrTrunc(cycles, call.getType()));
  } else if (!call.getType()->isVoidTy()) {
    call.replaceAllUsesWith(unchangedOutputs(call, builder));
  }
  if (auto* jump = dyn_cast<CallBrInst>(&call)) {
    for (BasicBlock* label : jump->getIndirectDests()) label->removePredecessor(jump->getParent());
    builder.CreateBr(jump->getDefaultDest());
  }
  call.eraseFromParent();
}

}  // namespace

void lowerAssembly(Function& function, const Options& options) {
  SmallVector<CallBase*> statements;
  for (Instruction& instruction : instructions(function)) {
    if (isa<CallInst, CallBrInst>(instruction) && cast<CallBase>(instruction).isInlineAsm())
      statements.push_back(cast<CallBase>(&instruction));
  }
  for (CallBase* statement : statements) replaceAssembly(*statement, options);
}

}  // namespace npusan::pass
