#include "compiler_pass/lower/counters.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Regex.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include <filesystem>

#include "compiler_pass/ir/demangler.h"
#include "compiler_pass/ir/runtime_call.h"
#include "compiler_pass/ir/sites.h"
#include "compiler_pass/lower/variable_slots.h"
#include "recorder/dump/wire.h"

using namespace llvm;

namespace npusan::pass {
namespace {

// The name of a mark's variable, whose line is the number of its probe.
constexpr StringLiteral kProbeName = "npusan.probe";
constexpr size_t kLongestQuote = 200;

bool startsWithAny(StringRef text, std::initializer_list<StringRef> starts) {
  return any_of(starts, [text](StringRef start) { return text.starts_with(start); });
}

const DILocation* placeInSource(const Instruction& instruction) {
  const DILocation* place = instruction.getDebugLoc();
  return place != nullptr && place->getLine() != 0 ? place : nullptr;
}

// Clang also branches to leave scopes and to construct arrays. It names blocks after their statements.
bool isChoiceOfSource(const Instruction& instruction) {
  const auto leadsTo = [&instruction](std::initializer_list<StringRef> names) {
    return any_of(successors(&instruction),
                  [names](const BasicBlock* next) { return startsWithAny(next->getName(), names); });
  };
  if (isa<SelectInst>(instruction))
    return instruction.getName().starts_with("cond") && instruction.getOperand(0)->getType()->isIntegerTy();
  if (const auto* cases = dyn_cast<SwitchInst>(&instruction))
    return !cases->getCondition()->getName().starts_with("cleanup.dest") && cases->getNumCases() > 0;
  const auto* branch = dyn_cast<BranchInst>(&instruction);
  return branch != nullptr && branch->isConditional() &&
         leadsTo({"if.", "for.", "while.", "do.", "cond.", "land.", "lor.", "sw."});
}

// What leaves a scope has the place of its closing brace, or else of its last statement.
bool standsForCode(const Instruction& instruction, StringRef source) {
  const bool jumps = instruction.isTerminator() && instruction.getNumSuccessors() < 2;
  if (jumps) return startsWithAny(source, {"break", "continue", "return", "goto"});
  return !source.starts_with("}") && !instruction.isLifetimeStartOrEnd();
}

// lcov 2 takes a function to reach as far as the next, unless it has GCC's name for a lambda.
std::string nameForLcov(const Function& function) {
  static const Regex kClosure(R"((^|::)('lambda[0-9]*'(<.*>)?\(.*\)|\$_[0-9]+)$)");
  const std::string name = sourceNameOf(function);
  return name == "operator()" && kClosure.match(Demangler(symbolOf(function)).scope()) ? "{lambda()}" : name;
}

// A constructor also runs the initialisers of members, which lcov 2 would count for the function above them.
// So its lines end at its `ret`.
std::pair<unsigned, unsigned> ownLinesOf(const Function& function) {
  const Demangler name(symbolOf(function));
  if (name.understood() && name.isConstructorOrDestructor()) {
    for (const BasicBlock& block : function) {
      const DILocation* place = placeInSource(*block.getTerminator());
      if (place != nullptr && isa<ReturnInst>(block.getTerminator()))
        return {function.getSubprogram()->getLine(), place->getLine()};
    }
  }
  return {0, std::numeric_limits<unsigned>::max()};
}

}  // namespace

Counters::Source* Counters::sourceOf(const DIFile* file) {
  const auto [known, added] = sourceByFile_.try_emplace(file);
  if (!added || isLibraryFile(file, options_)) return known->second;
  const std::string path =
      std::filesystem::absolute(std::filesystem::path(file->getDirectory().str()) / file->getFilename().str())
          .lexically_normal();
  const size_t place = find(table_.files, path) - table_.files.begin();
  if (place < table_.files.size()) return known->second = &sources_[place];
  table_.files.push_back(path);
  Source& source = sources_.emplace_back(place);
  // A #line directive can name anything.
  if (sys::fs::is_regular_file(path)) {
    if (const auto contents = MemoryBuffer::getFile(path))
      source.text = convertedToUtf8((*contents)->getBuffer(), options_.charset)
                        .value_or((*contents)->getBuffer().str());
  }
  for (const StringRef line : split(source.text, '\n')) source.lines.push_back(line);
  return known->second = &source;
}

Counters::Source* Counters::sourceAt(const DILocation* place) {
  const bool counts =
      place != nullptr && place->getLine() >= ownLines_.first && place->getLine() <= ownLines_.second;
  return counts ? sourceOf(place->getFile()) : nullptr;
}

void Counters::addLine(Source& source, unsigned line, u32 counter) {
  const StringRef text = source.quoted.insert(line).second ? source.line(line).rtrim() : "";
  table_.functions.back().lines.push_back({source.file, line, counter, text.take_front(kLongestQuote).str()});
}

void Counters::addLines(const BasicBlock& block, u32 counter) {
  SmallDenseSet<std::pair<u32, unsigned>> added;
  for (const Instruction& instruction : block) {
    const DILocation* place = placeInSource(instruction);
    Source* source = sourceAt(place);
    if (source != nullptr &&
        standsForCode(instruction, source->line(place->getLine()).substr(place->getColumn() - 1)) &&
        added.insert({source->file, place->getLine()}).second)
      addLine(*source, place->getLine(), counter);
  }
}

u32 Counters::addProbe(Instruction& before, Value* value, std::vector<ConstantInt*> cases) {
  LLVMContext& context = before.getContext();
  DISubprogram* scope = before.getFunction()->getSubprogram();
  auto* variable = DILocalVariable::get(context, scope, kProbeName, nullptr, probes_.size(), nullptr, 0,
                                        DINode::FlagArtificial, 0, nullptr);
  before.getParent()->insertDbgRecordBefore(
      DbgVariableRecord::createDbgVariableRecord(value, variable, DIExpression::get(context, {}),
                                                 DILocation::get(context, 0, 0, scope)),
      before.getIterator());
  const Probe& probe = probes_.emplace_back(table_.counters, std::move(cases));
  table_.counters += probe.cases.size() + 1;
  return probe.counter;
}

std::optional<u32> Counters::addBranch(Instruction& choice) {
  if (!isChoiceOfSource(choice)) return std::nullopt;
  // The last branch of `a && b` has the place of the whole condition.
  const auto* condition = dyn_cast<Instruction>(choice.getOperand(0));
  const DILocation* place = condition != nullptr ? placeInSource(*condition) : nullptr;
  if (place == nullptr) place = placeInSource(choice);
  const Source* source = sourceAt(place);
  if (source == nullptr) return std::nullopt;
  std::vector<ConstantInt*> cases;
  if (auto* among = dyn_cast<SwitchInst>(&choice)) {
    for (const auto& each : among->cases()) cases.push_back(each.getCaseValue());
  } else {
    cases.push_back(ConstantInt::getTrue(choice.getContext()));
  }
  const u32 ways = cases.size() + 1;
  const u32 counter = addProbe(choice, choice.getOperand(0), std::move(cases));
  table_.functions.back().branches.push_back(
      {source->file, place->getLine(), place->getColumn(), counter, ways});
  return counter;
}

void Counters::mark(Function& function) {
  const DISubprogram* head = function.getSubprogram();
  if (function.isDeclaration() || head == nullptr || head->isArtificial() || !marked_.insert(head).second)
    return;
  Source* source = sourceOf(head->getFile());
  if (source == nullptr) return;
  table_.functions.push_back({nameForLcov(function)});
  ownLines_ = ownLinesOf(function);
  const auto countEntries = [this](BasicBlock& block) {
    return addProbe(*block.getFirstNonPHIOrDbgOrAlloca(), ConstantInt::getTrue(block.getContext()), {});
  };
  BasicBlock& entry = function.getEntryBlock();
  SmallVector<std::pair<BasicBlock*, u32>> open = {{&entry, countEntries(entry)}};
  addLine(*source, head->getLine(), open.front().second);
  SmallPtrSet<BasicBlock*, 32> seen;
  while (!open.empty()) {
    const auto [block, counter] = open.pop_back_val();
    addLines(*block, counter);
    std::optional<u32> firstWay;
    for (Instruction& instruction : *block) firstWay = addBranch(instruction);
    const Instruction* exit = block->getTerminator();
    // Device code cannot throw.
    const unsigned ways = isa<InvokeInst>(exit) ? 1 : exit->getNumSuccessors();
    for (unsigned way = 0; way < ways; ++way) {
      // A switch has its default first.
      BasicBlock* next = exit->getSuccessor(isa<SwitchInst>(exit) ? (way + 1) % ways : way);
      if (!seen.insert(next).second) continue;
      const bool isCounted = next->getSinglePredecessor() != nullptr && (ways == 1 || firstWay);
      open.emplace_back(next, isCounted ? firstWay.value_or(counter) + way : countEntries(*next));
    }
  }
}

void Counters::lower(Function& function, GlobalVariable& counts) const {
  struct Use {
    Instruction* before;
    Value* value;
    const Probe* probe;
  };
  SmallVector<Use> uses;
  const DominatorTree dominators(function);
  for (Instruction& instruction : instructions(function)) {
    for (DbgVariableRecord& mark : make_early_inc_range(filterDbgVars(instruction.getDbgRecordRange()))) {
      if (mark.getVariable()->getName() != kProbeName) continue;
      if (Value* value = valueAt(mark, dominators))
        uses.push_back({placeOfCodeFor(mark), value, &probes_[mark.getVariable()->getLine()]});
      mark.eraseFromParent();
    }
  }
  if (!uses.empty()) function.removeFnAttr(Attribute::Memory);
  // Last first: splitting a block then moves only what has not been moved before.
  for (const auto& [before, value, probe] : reverse(uses)) {
    IRBuilder<> builder(before);
    Value* base = builder.CreateLoad(builder.getPtrTy(), &counts);
    builder.SetInsertPoint(
        SplitBlockAndInsertIfThen(builder.CreateIsNotNull(base), before, false,
                                  MDBuilder(function.getContext()).createUnlikelyBranchWeights()));
    Value* index = builder.getInt64(probe->counter + probe->cases.size());
    for (const auto& [way, match] : enumerate(probe->cases))
      index = builder.CreateSelect(builder.CreateICmpEQ(value, match), builder.getInt64(probe->counter + way),
                                   index);
    // Other processes share the file.
    builder.CreateAtomicRMW(AtomicRMWInst::Add, builder.CreateGEP(builder.getInt64Ty(), base, index),
                            builder.getInt64(1), Align(sizeof(u64)), AtomicOrdering::Monotonic);
  }
}

void Counters::lower(Module& module) {
  if (table_.functions.empty()) return;
  auto* pointer = PointerType::get(module.getContext(), 0);
  auto* counts = new GlobalVariable(module, pointer, false, GlobalValue::InternalLinkage,
                                    ConstantPointerNull::get(pointer), "npusan.counts");
  for (Function& function : module) {
    if (!function.isDeclaration()) lower(function, *counts);
  }
  std::string encoding;
  appendField(encoding, table_);
  runAtStartUp(module, [&](IRBuilder<>& builder) {
    builder.CreateStore(callRuntime(builder, "__npusan_register_counters", pointer,
                                    {builder.CreateGlobalString(encoding, "npusan.counters"),
                                     builder.getInt64(encoding.size()), builder.getInt64(table_.counters)}),
                        counts);
  });
}

}  // namespace npusan::pass
