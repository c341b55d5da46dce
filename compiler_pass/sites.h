// Gives each source stack in a module a small id, and stores the table of them in the module.
#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/IRBuilder.h>

#include "compiler_pass/passes.h"
#include "recorder/site_table.h"

namespace npusan::pass {

bool isLibraryFile(const llvm::DIFile* file, const Options& options);

// Notes what inlining would otherwise erase: which functions are unchecked, and which are calls on tensors.
void rememberFunctionTraits(llvm::Module& module, const Options& options);

// Runs `body` in a constructor of the module, before any of the user's.
void runAtStartUp(llvm::Module& module, llvm::function_ref<void(llvm::IRBuilder<>&)> body);

class SiteTableBuilder {
 public:
  SiteTableBuilder(llvm::Module& module, const Options& options);

  // The index of the site for this instruction's debug location.
  u32 add(const llvm::Instruction& instruction, SiteTraits traits = {});
  const SiteEntry& operator[](u32 index) const { return table_.entries[index]; }

  // Adding an index to this value gives a site id that is unique in the program.
  llvm::Value* loadBase(llvm::IRBuilder<>& builder) const;

  // Stores the table, and a constructor that registers it.
  void finish();

 private:
  u32 addFrame(const llvm::DILocation* location, SiteTraits traits);
  SiteEntry describe(const llvm::DILocation& location);
  u32 intern(llvm::StringRef text);
  llvm::StringRef sourceLine(const std::string& path, unsigned line);

  llvm::Module& module_;
  const Options& options_;
  llvm::GlobalVariable* base_;
  SiteTable table_;
  llvm::DenseSet<const llvm::MDNode*> tensorApi_;
  llvm::DenseSet<const llvm::MDNode*> unchecked_;
  llvm::DenseMap<const llvm::DILocation*, u32> callers_;
  llvm::StringMap<u32> entries_;  // by their encoding
  llvm::StringMap<u32> strings_;
  llvm::StringMap<std::vector<std::string>> sources_;
};

}  // namespace npusan::pass
