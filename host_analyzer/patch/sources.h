// The user's files that a patch may edit, each read once.
#pragma once

#include <memory>

#include "host_analyzer/base/source_tree.h"
#include "host_analyzer/findings/missing_sync.h"
#include "host_analyzer/patch/source_file.h"

namespace npusan {

// All that the compiler has recorded of the sources.
struct CompiledSources {
  std::set<StackId> sites;  // whether they ran or not
  // By directory and file. A dump of format 1.1 has none.
  std::set<std::tuple<std::string, std::string, u64>> digests;
};

struct EditableFile {
  std::string path;  // from the working folder
  std::string link;  // as other reports name it
  std::optional<SourceFile> source;
  std::string refusal;  // why it has no source
};

class EditableFiles {
 public:
  EditableFiles(const SourceTree& tree, const Stacks& stacks, const CompiledSources& sources);

  const EditableFile& fileOf(const Frame& frame);
  // Null unless the frame is in such a file.
  const Statement* statementAt(const Frame& frame);

 private:
  std::string locate(const Frame& frame) const;

  const SourceTree* tree_;
  std::map<std::pair<std::string_view, std::string_view>, std::string> places_;  // by directory and file
  std::map<std::string, std::set<Frame>> compiled_;                              // by place
  std::map<std::string, std::set<u64>> digests_;                                 // the same
  std::map<std::string, EditableFile> files_;                                    // the same
};

// In the terms of the code around it.
std::vector<std::string> codeInStyleOf(const SourceFile& source, const Statement& statement, const Sync& sync,
                                       bool inLibraryTerms);

}  // namespace npusan
