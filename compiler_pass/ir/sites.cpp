#include "compiler_pass/ir/sites.h"

#include <llvm/Support/FileSystem.h>

#include <filesystem>
#include <fstream>

#include "compiler_pass/ir/annotations.h"
#include "compiler_pass/ir/runtime_call.h"
#include "recorder/dump/wire.h"

using namespace llvm;

namespace npusan::pass {
namespace {

constexpr StringLiteral kTensorApi = "npusan.tensor_api";
constexpr StringLiteral kUnchecked = "npusan.unchecked";
constexpr size_t kLongestSourceLine = 400;

std::filesystem::path pathOf(const DIFile& file) {
  return (std::filesystem::path(file.getDirectory().str()) / file.getFilename().str()).lexically_normal();
}

// The vendor's auto-sync sees library calls on tensors, except GlobalTensor::SetValue.
bool isTensorApi(const Function& function, const Options& options) {
  const StringRef name = function.getName();
  const bool global = name.contains("12GlobalTensor");
  return (global || name.contains("11LocalTensor")) && !(global && name.contains("8SetValue")) &&
         isLibraryFunction(function, options);
}

// A tensor's operator() returns a reference, so the access itself lies in the caller.
void markAccessesThroughResult(Function& accessor) {
  for (User* call : accessor.users()) {
    for (User* user : call->users()) {
      if (getLoadStorePointerOperand(user) == call) {
        cast<Instruction>(user)->setMetadata(kTensorApi, MDNode::get(accessor.getContext(), {}));
      }
    }
  }
}

DenseSet<const MDNode*> takeList(Module& module, StringRef name) {
  NamedMDNode* list = module.getOrInsertNamedMetadata(name);
  DenseSet<const MDNode*> members(list->op_begin(), list->op_end());
  list->eraseFromParent();
  return members;
}

// With full debug information a name carries its template arguments.
StringRef plainName(const DISubprogram& function) {
  const StringRef name = function.getName();
  return name.starts_with("operator") ? name : name.take_until([](char c) { return c == '<'; });
}

}  // namespace

bool isLibraryFile(const DIFile* file, const Options& options) {
  return file == nullptr || options.isLibraryPath(pathOf(*file).native());
}

bool isLibraryFunction(const Function& function, const Options& options) {
  return function.getSubprogram() != nullptr && isLibraryFile(function.getSubprogram()->getFile(), options);
}

void rememberFunctionTraits(Module& module, const Options& options) {
  for (Function& function : module) {
    if (function.isDeclaration() || function.getSubprogram() == nullptr) continue;
    if (isUnchecked(function))
      module.getOrInsertNamedMetadata(kUnchecked)->addOperand(function.getSubprogram());
    if (!isTensorApi(function, options)) continue;
    module.getOrInsertNamedMetadata(kTensorApi)->addOperand(function.getSubprogram());
    if (function.getSubprogram()->getName().starts_with("operator")) markAccessesThroughResult(function);
  }
}

SiteTableBuilder::SiteTableBuilder(Module& module, const Options& options)
    : module_(module),
      options_(options),
      base_(new GlobalVariable(
          module, llvm::Type::getInt64Ty(module.getContext()), false, GlobalValue::InternalLinkage,
          ConstantInt::get(llvm::Type::getInt64Ty(module.getContext()), 0), "npusan.site_base")),
      tensorApi_(takeList(module, kTensorApi)),
      unchecked_(takeList(module, kUnchecked)) {
  table_.directory = std::filesystem::current_path();
  intern("");
}

u32 SiteTableBuilder::add(const Instruction& instruction, SiteTraits traits) {
  traits.tensorApi = instruction.hasMetadata(kTensorApi);
  traits.unchecked = isUnchecked(*instruction.getFunction());
  for (const DILocation* frame = instruction.getDebugLoc(); frame != nullptr; frame = frame->getInlinedAt()) {
    traits.tensorApi |= tensorApi_.contains(frame->getScope()->getSubprogram());
    traits.unchecked |= unchecked_.contains(frame->getScope()->getSubprogram());
  }
  return addFrame(instruction.getDebugLoc(), traits);
}

u32 SiteTableBuilder::addFrame(const DILocation* location, SiteTraits traits) {
  SiteEntry entry = location != nullptr ? describe(*location) : SiteEntry{};
  entry.traits = traits;
  std::string encoding;
  appendField(encoding, entry);
  const auto [known, added] = entries_.try_emplace(encoding, table_.entries.size());
  if (added) table_.entries.push_back(entry);
  return known->second;
}

SiteEntry SiteTableBuilder::describe(const DILocation& location) {
  u32 caller = 0;
  if (const DILocation* call = location.getInlinedAt()) {
    caller = callers_.lookup(call);
    if (caller == 0) caller = 1 + addFrame(call, {});
    callers_[call] = caller;
  }
  const SourceFile& file = sourceFile(*location.getFile());
  const bool hasText = location.getLine() > 0 && location.getLine() <= file.lines.size();
  return {.caller = caller,
          .file = file.name,
          .function = intern(plainName(*location.getScope()->getSubprogram())),
          .text = intern(hasText ? file.lines[location.getLine() - 1] : ""),
          .line = location.getLine(),
          .column = location.getColumn(),
          .library = file.library,
          .traits = {}};
}

u32 SiteTableBuilder::intern(StringRef text) {
  const auto [known, added] = strings_.try_emplace(text, table_.strings.size());
  if (added) table_.strings.push_back(text.str());
  return known->second;
}

const SiteTableBuilder::SourceFile& SiteTableBuilder::sourceFile(const DIFile& file) {
  const auto [known, added] = files_.try_emplace(&file);
  SourceFile& source = known->second;
  if (!added) return source;
  const std::filesystem::path path = pathOf(file);
  const std::filesystem::path relative = path.lexically_relative(table_.directory);
  source.name = intern(relative.empty() || *relative.begin() == ".." ? path.native() : relative.native());
  source.library = isLibraryFile(&file, options_);
  // A #line directive can name anything.
  if (!source.library && sys::fs::is_regular_file(path.native())) {
    std::ifstream stream(path);
    for (std::string text; std::getline(stream, text);)
      source.lines.emplace_back(StringRef(text).rtrim().take_front(kLongestSourceLine));
  }
  return source;
}

Value* SiteTableBuilder::loadBase(IRBuilder<>& builder) const {
  return builder.CreateLoad(base_->getValueType(), base_, "site_base");
}

void SiteTableBuilder::finish() {
  std::string encoding;
  appendField(encoding, table_);
  runAtStartUp(module_, [&](IRBuilder<>& builder) {
    Value* bytes = builder.CreateGlobalString(encoding, "npusan.sites");
    builder.CreateStore(
        callRuntime(builder, "__npusan_register_sites", builder.getInt64Ty(),
                    {bytes, builder.getInt64(encoding.size()), builder.getInt64(table_.entries.size())}),
        base_);
  });
}

}  // namespace npusan::pass
