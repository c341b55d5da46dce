// The program and its libraries, as far as they hold device code.
#pragma once

#include <deque>
#include <memory>
#include <set>

#include "plugin/abi/abi.h"
#include "runtime/recording/recording.h"

namespace npusan::model {

struct ListedKernel {
  Kernel kernel;
  const void* stub;  // what the host calls to launch it
  std::string symbol;
  std::vector<ArgumentPiece> pieces;
  u64 packedBytes;
  void* handle = nullptr;  // once the program has asked for one by the stub
};

struct Library {
  PointerRange image;
  std::vector<PointerRange> constants;
  std::vector<PointerRange> variables;  // those that its device code names or reaches
  std::set<u64> pointers;               // that those held at first, into the program or a library
  std::vector<ListedKernel> kernels;
  bool loaded = true;
  u64 launches = 0;  // that are queued or running
};

// The data of all that are loaded, as it was at one time.
struct LibraryData {
  ProgramData view() const;

  std::vector<PointerRange> parts;  // sorted and disjoint
};

class Libraries {
 public:
  explicit Libraries(Recording& recording) : recording_(&recording) {}

  // The address is of something that the library defines.
  std::shared_ptr<Library> holding(const void* address);
  bool knows(const void* address) const { return find(address) != nullptr; }
  const std::vector<std::shared_ptr<Library>>& loaded() const { return loaded_; }
  // A size of 0 is not known.
  void addVariable(Library& user, u64 address, u64 size);
  void remove(Library& library);

  // Tells the checker of the parts that are new.
  std::shared_ptr<const LibraryData> announceData();

  // Copies that outlast the library.
  std::string_view keepTable(std::string_view table) { return tables_.emplace_back(table); }
  const char* keepName(const char* name);

  void forgetParent();

 private:
  std::shared_ptr<Library> find(const void* address) const;

  Recording* recording_;
  std::vector<std::shared_ptr<Library>> loaded_;
  std::shared_ptr<const LibraryData> data_;  // null after a change
  std::set<std::pair<u64, u64>> announced_;
  std::deque<std::string> tables_;
  std::set<std::string, std::less<>> names_;
};

}  // namespace npusan::model
