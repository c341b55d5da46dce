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

Effect effectOf(const CallBase& call, StringRef text) {
  SmallVector<StringRef> statements;
  SplitString(text, statements, "\n;");
  Effect effect = Effect::None;
  for (const StringRef statement : statements) effect = std::max(effect, effectOfStatement(statement));
  return effect == Effect::ReadsCycles && !call.getType()->isIntegerTy() ? Effect::Unknown : effect;
}

void replaceAssembly(CallBase& call, const Options& options) {
  const StringRef text = cast<InlineAsm>(call.getCalledOperand())->getAsmString();
  if (text.empty()) return;  // a compiler barrier
  IRBuilder<> builder(&call);
  const Effect effect = effectOf(call, text);
  if (effect == Effect::Unknown) {
    noteGapBefore(call, {"the inline assembly at " + placeOf(call, options) +
                             " has no model, so it was neither run nor checked",
                         true});
  }
  if (effect == Effect::ReadsCycles) {
    Value* cycles = callRuntime(builder, "__cce_get_sys_cnt", builder.getInt64Ty(), {});
    call.replaceAllUsesWith(builder.CreateZExtOrTrunc(cycles, call.getType()));
  } else if (!call.getType()->isVoidTy()) {
    const bool inPlace = call.arg_size() == 1 && call.getArgOperand(0)->getType() == call.getType();
    call.replaceAllUsesWith(inPlace ? call.getArgOperand(0) : Constant::getNullValue(call.getType()));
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
