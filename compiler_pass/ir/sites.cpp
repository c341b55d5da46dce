#include "compiler_pass/ir/sites.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/xxhash.h>

#include <filesystem>

#include "compiler_pass/ir/annotations.h"
#include "compiler_pass/ir/debug_paths.h"
#include "compiler_pass/ir/demangler.h"
#include "compiler_pass/ir/runtime_call.h"
#include "recorder/dump/wire.h"

using namespace llvm;

namespace npusan::pass {
namespace {

constexpr StringLiteral kTensorApi = "npusan.tensor_api";
constexpr StringLiteral kUnchecked = "npusan.unchecked";
constexpr StringLiteral kRoles = "npusan.roles";
constexpr size_t kLongestSourceLine = 400;
constexpr size_t kLongestStatement = 2000;

std::filesystem::path pathOf(const DIFile& file) {
  return std::filesystem::path(file.getDirectory().str()) / file.getFilename().str();
}

std::string nameFrom(const std::filesystem::path& directory, const std::filesystem::path& path) {
  const std::filesystem::path normal = path.lexically_normal();
  const std::filesystem::path relative = normal.lexically_relative(directory);
  return relative.empty() || *relative.begin() == ".." ? normal.native() : relative.native();
}

bool isImported(const std::filesystem::path& path, const Module& module, const Options& options) {
  const std::filesystem::path own =
      options.ownSources.empty() ? module.getSourceFileName() : options.ownSources + "/";
  const std::filesystem::path folder = std::filesystem::absolute(own).lexically_normal().parent_path() / "";
  return !std::filesystem::absolute(path).lexically_normal().native().starts_with(folder.native());
}

std::string abridged(StringRef statement) {
  if (statement.size() <= kLongestStatement) return statement.str();
  return (statement.take_front(kLongestStatement) + Twine::utohexstr(xxh3_64bits(statement))).str();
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
  return file == nullptr || options.isLibraryPath(pathOf(*file).lexically_normal().native());
}

bool isLibraryFunction(const Function& function, const Options& options) {
  return function.getSubprogram() != nullptr && isLibraryFile(function.getSubprogram()->getFile(), options);
}

std::string placeOf(const Instruction& instruction, const Options& options) {
  const DILocation* frame = instruction.getDebugLoc();
  if (frame == nullptr) return sourceNameOf(*instruction.getFunction());
  while (frame->getInlinedAt() != nullptr && isLibraryFile(frame->getFile(), options))
    frame = frame->getInlinedAt();
  return nameFrom(std::filesystem::current_path(), pathOf(*frame->getFile())) + ":" +
         std::to_string(frame->getLine());
}

void rememberUncheckedFunctions(Module& module) {
  for (Function& function : module) {
    if (!function.isDeclaration() && function.getSubprogram() != nullptr && isUnchecked(function))
      module.getOrInsertNamedMetadata(kUnchecked)->addOperand(function.getSubprogram());
  }
}

void rememberRole(Function& function, FrameRole role) {
  Constant* bit = ConstantInt::get(llvm::Type::getInt32Ty(function.getContext()), bitOf(role));
  function.getParent()->getOrInsertNamedMetadata(kRoles)->addOperand(
      MDNode::get(function.getContext(), {function.getSubprogram(), ConstantAsMetadata::get(bit)}));
}

void rememberTensorApi(Function& function) {
  function.getParent()->getOrInsertNamedMetadata(kTensorApi)->addOperand(function.getSubprogram());
}

void rememberTensorApi(Instruction& access) {
  access.setMetadata(kTensorApi, MDNode::get(access.getContext(), {}));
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
  for (const MDNode* pair : takeList(module, kRoles))
    roles_[pair->getOperand(0)] |= mdconst::extract<ConstantInt>(pair->getOperand(1))->getZExtValue();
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

u32 SiteTableBuilder::addNamed(const Instruction& instruction, StringRef name) {
  return addRow({.entry = {.caller = 1 + add(instruction), .function = intern(name)}});
}

u32 SiteTableBuilder::addFrame(const DILocation* location, SiteTraits traits) {
  Row row = location != nullptr ? describe(*location) : Row{};
  row.entry.traits = traits;
  return addRow(row);
}

u32 SiteTableBuilder::addRow(const Row& row) {
  std::string encoding;
  appendField(encoding, row);
  const auto [known, added] = entries_.try_emplace(encoding, table_.entries.size());
  if (added) {
    table_.entries.push_back(row.entry);
    table_.statements.push_back(row.statement);
    table_.mappedFiles.push_back(row.mappedFile);
    table_.roles.push_back(row.roles);
  }
  return known->second;
}

SiteTableBuilder::Row SiteTableBuilder::describe(const DILocation& location) {
  u32 caller = 0;
  if (const DILocation* call = location.getInlinedAt()) {
    caller = callers_.lookup(call);
    if (caller == 0) caller = 1 + addFrame(call, {});
    callers_[call] = caller;
  }
  const SourceFile& file = sourceFile(*location.getFile());
  const DISubprogram* function = location.getScope()->getSubprogram();
  const SourcePlace place = file.text ? file.text->at(location.getLine(), location.getColumn())
                                      : SourcePlace{.column = location.getColumn()};
  const u32 inherited = file.library && caller != 0 ? table_.roles[caller - 1] & bitOf(FrameRole::Server) : 0;
  return {.entry = {.caller = caller,
                    .file = file.name,
                    .function = intern(plainName(*function)),
                    .text = intern(place.line.rtrim().take_front(kLongestSourceLine)),
                    .line = location.getLine(),
                    .column = place.column,
                    .library = file.library,
                    .traits = {}},
          .statement = intern(abridged(place.statement)),
          .mappedFile = file.mappedName,
          .roles = roles_.lookup(function) | inherited | (file.imported ? bitOf(FrameRole::Imported) : 0)};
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
  source.name = intern(nameFrom(table_.directory, path));
  if (const u32 mapped = intern(nameFrom(table_.directory, mappedPath(path.native(), options_)));
      mapped != source.name)
    source.mappedName = mapped;
  source.library = isLibraryFile(&file, options_);
  source.imported = isImported(path, module_, options_);
  // A #line directive can name anything.
  if (source.library || !sys::fs::is_regular_file(path.native())) return source;
  if (const auto contents = MemoryBuffer::getFile(path.native())) {
    const std::optional<std::string> converted = convertedToUtf8((*contents)->getBuffer(), options_.charset);
    table_.sources.push_back({source.name, digestOfSource((*contents)->getBuffer())});
    source.text.emplace(converted ? *converted : (*contents)->getBuffer(), options_);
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
