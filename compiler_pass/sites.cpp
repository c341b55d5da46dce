#include "compiler_pass/sites.h"

#include <llvm/Transforms/Utils/ModuleUtils.h>

#include <filesystem>
#include <fstream>

#include "compiler_pass/annotations.h"
#include "compiler_pass/runtime_call.h"
#include "recorder/wire.h"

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
         isLibraryFile(function.getSubprogram()->getFile(), options);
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
  if (file == nullptr) return true;
  const std::string path = pathOf(*file);
  return any_of(options.libraryRoots, [&](const std::string& root) { return path.starts_with(root + "/"); });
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

void runAtStartUp(Module& module, function_ref<void(IRBuilder<>&)> body) {
  Function* constructor = createSanitizerCtor(module, "npusan.start_up");
  IRBuilder<> builder(constructor->getEntryBlock().getTerminator());
  body(builder);
  appendToGlobalCtors(module, constructor, 1);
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
  const std::filesystem::path path = pathOf(*location.getFile());
  const std::filesystem::path relative = path.lexically_relative(table_.directory);
  const bool library = isLibraryFile(location.getFile(), options_);
  return {.caller = caller,
          .file = intern(relative.empty() || *relative.begin() == ".." ? path.native() : relative.native()),
          .function = intern(plainName(*location.getScope()->getSubprogram())),
          .text = intern(library ? "" : sourceLine(path, location.getLine())),
          .line = location.getLine(),
          .column = location.getColumn(),
          .library = library,
          .traits = {}};
}

u32 SiteTableBuilder::intern(StringRef text) {
  const auto [known, added] = strings_.try_emplace(text, table_.strings.size());
  if (added) table_.strings.push_back(text.str());
  return known->second;
}

StringRef SiteTableBuilder::sourceLine(const std::string& path, unsigned line) {
  const auto [source, added] = sources_.try_emplace(path);
  std::vector<std::string>& lines = source->second;
  if (added && std::filesystem::is_regular_file(path)) {
    std::ifstream file(path);
    for (std::string text; std::getline(file, text);) lines.push_back(text);
  }
  return line == 0 || line > lines.size() ? ""
                                          : StringRef(lines[line - 1]).rtrim().take_front(kLongestSourceLine);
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
