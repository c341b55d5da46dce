// Gives each source stack in a module a small id, and stores the table of them in the module.
#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/IRBuilder.h>

#include "compiler_pass/ir/passes.h"
#include "compiler_pass/ir/source_text.h"
#include "recorder/dump/site_table.h"

namespace npusan::pass {

bool isLibraryFile(const llvm::DIFile* file, const Options& options);
// False without debug information.
bool isLibraryFunction(const llvm::Function& function, const Options& options);

// Such as "add.asc:12", in the user's code. Without debug information, the function's name.
std::string placeOf(const llvm::Instruction& instruction, const Options& options);

// These note what inlining would otherwise erase. A function must have debug information.
void rememberUncheckedFunctions(llvm::Module& module);
void rememberRole(llvm::Function& function, FrameRole role);
void rememberTensorApi(llvm::Function& function);
void rememberTensorApi(llvm::Instruction& access);

class SiteTableBuilder {
 public:
  SiteTableBuilder(llvm::Module& module, const Options& options);

  // The index of the site for this instruction's debug location.
  u32 add(const llvm::Instruction& instruction, SiteTraits traits = {});
  // One that has a variable's name in place of a function's, and is called from the instruction's.
  u32 addNamed(const llvm::Instruction& instruction, llvm::StringRef name);
  const SiteEntry& operator[](u32 index) const { return table_.entries[index]; }

  // Adding an index to this value gives a site id that is unique in the program.
  llvm::Value* loadBase(llvm::IRBuilder<>& builder) const;

  // Stores the table, and a constructor that registers it.
  void finish();

 private:
  struct SourceFile {
    u32 name = 0;
    u32 mappedName = 0;
    bool library = false;
    bool imported = false;
    std::optional<SourceText> text;  // none of a library's
  };

  // One item of each of the table's lists.
  struct Row {
    SiteEntry entry;
    u32 statement;
    u32 mappedFile;
    u32 roles;
    NPUSAN_FIELDS(entry, statement, mappedFile, roles)
  };

  u32 addFrame(const llvm::DILocation* location, SiteTraits traits);
  u32 addRow(const Row& row);
  Row describe(const llvm::DILocation& location);
  u32 intern(llvm::StringRef text);
  const SourceFile& sourceFile(const llvm::DIFile& file);

  llvm::Module& module_;
  const Options& options_;
  llvm::GlobalVariable* base_;
  SiteTable table_;
  llvm::DenseSet<const llvm::MDNode*> tensorApi_;
  llvm::DenseSet<const llvm::MDNode*> unchecked_;
  llvm::DenseMap<const llvm::Metadata*, u32> roles_;
  llvm::DenseMap<const llvm::DILocation*, u32> callers_;
  llvm::StringMap<u32> entries_;  // by their encoding
  llvm::StringMap<u32> strings_;
  llvm::DenseMap<const llvm::DIFile*, SourceFile> files_;
};

}  // namespace npusan::pass
