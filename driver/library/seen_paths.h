// What a parse has found at each path that it looked at, and whether that is still so.
#pragma once

#include <llvm/ADT/StringSet.h>
#include <llvm/Support/VirtualFileSystem.h>

#include "recorder/base/reflection.h"

namespace npusan::driver {

// The clock that stamps files, in nanoseconds.
i64 fileClock();

struct SeenPath {
  static SeenPath at(std::string path, u32 position);

  bool isFile() const;
  bool holds() const;
  // Whether it has not been written since a time of fileClock(), so that every reader saw the same.
  bool isUntouchedSince(i64 time) const;

  std::string path;
  u32 position = 0;  // how far the parse had come in its main file
  u64 stamp = 0;     // a hash of the file's inode, size and times
  u64 contents = 0;
  bool wasFresh = false;  // it could change again and keep its stamp
  NPUSAN_FIELDS(path, position, stamp, contents, wasFresh)
};

class RecordingFileSystem : public llvm::vfs::ProxyFileSystem {
 public:
  using ProxyFileSystem::ProxyFileSystem;

  void ignore(llvm::StringRef path) { known_.insert(path); }

  std::vector<SeenPath> seen;
  u32 position = 0;

 private:
  llvm::ErrorOr<llvm::vfs::Status> status(const llvm::Twine& path) override;
  llvm::ErrorOr<std::unique_ptr<llvm::vfs::File>> openFileForRead(const llvm::Twine& path) override;
  // So a precompiled header names files as the user did, in messages and in dependency files.
  std::error_code makeAbsolute(llvm::SmallVectorImpl<char>& /*path*/) const override { return {}; }
  void note(const std::string& path);

  llvm::StringSet<> known_;
};

}  // namespace npusan::driver
