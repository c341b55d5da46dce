#include "driver/rewriting_files.h"

#include <llvm/ADT/StringMap.h>
#include <llvm/BinaryFormat/Magic.h>
#include <llvm/Support/Path.h>

#include "compiler_pass/ir/source_text.h"

using namespace llvm;

namespace npusan::driver {
namespace {

class RewritingFileSystem : public vfs::ProxyFileSystem {
 public:
  // Gives nothing for a file that stays as it is.
  using Rewrite = std::function<std::optional<std::string>(StringRef path, StringRef source)>;

  RewritingFileSystem(IntrusiveRefCntPtr<vfs::FileSystem> files, Rewrite rewrite)
      : ProxyFileSystem(std::move(files)), rewrite_(std::move(rewrite)) {}

  ErrorOr<vfs::Status> status(const Twine& path) override {
    ErrorOr<vfs::Status> real = ProxyFileSystem::status(path);
    const std::string* text = real ? rewritten(path.str(), *real) : nullptr;
    return text == nullptr ? real : vfs::Status::copyWithNewSize(*real, text->size());
  }

  ErrorOr<std::unique_ptr<vfs::File>> openFileForRead(const Twine& path) override {
    const ErrorOr<vfs::Status> real = ProxyFileSystem::status(path);
    const std::string* text = real ? rewritten(path.str(), *real) : nullptr;
    if (text == nullptr) return ProxyFileSystem::openFileForRead(path);
    return std::make_unique<File>(vfs::Status::copyWithNewSize(*real, text->size()), *text);
  }

 private:
  class File : public vfs::File {
   public:
    File(vfs::Status status, StringRef text) : status_(std::move(status)), text_(text) {}
    ErrorOr<vfs::Status> status() override { return status_; }
    ErrorOr<std::unique_ptr<MemoryBuffer>> getBuffer(const Twine& name, int64_t /*size*/, bool /*terminated*/,
                                                     bool /*isVolatile*/) override {
      return MemoryBuffer::getMemBufferCopy(text_, name);
    }
    std::error_code close() override { return {}; }

   private:
    vfs::Status status_;
    StringRef text_;
  };

  const std::string* rewritten(const std::string& path, const vfs::Status& status) {
    if (!status.isRegularFile()) return nullptr;
    const auto [entry, added] = texts_.try_emplace(path);
    if (added) {
      // Clang opens the user's precompiled headers this way too.
      const auto buffer = getUnderlyingFS().getBufferForFile(path);
      if (buffer && identify_magic((*buffer)->getBuffer()) != file_magic::clang_ast)
        entry->second = rewrite_(path, (*buffer)->getBuffer());
    }
    const std::optional<std::string>& text = entry->second;
    return text ? &*text : nullptr;
  }

  Rewrite rewrite_;
  StringMap<std::optional<std::string>> texts_;
};

}  // namespace

IntrusiveRefCntPtr<vfs::FileSystem> rewritingFileSystem(IntrusiveRefCntPtr<vfs::FileSystem> files,
                                                        const pass::Options& options,
                                                        LaunchArguments arguments) {
  return makeIntrusiveRefCnt<RewritingFileSystem>(
      std::move(files), [options, arguments](StringRef path, StringRef source) {
        return options.isLibraryPath(path) ? rewriteLibrary(source) : rewriteSource(source, arguments);
      });
}

IntrusiveRefCntPtr<vfs::FileSystem> convertingFileSystem(IntrusiveRefCntPtr<vfs::FileSystem> files,
                                                         const pass::Options& options) {
  if (options.charset.empty()) return files;
  return makeIntrusiveRefCnt<RewritingFileSystem>(
      std::move(files), [options](StringRef path, StringRef source) {
        // Clang reaches the system's headers through "..".
        SmallString<0> normal = path;
        sys::path::remove_dots(normal, /*remove_dot_dot=*/true);
        return options.isLibraryPath(normal) ? std::nullopt : pass::convertedToUtf8(source, options.charset);
      });
}

}  // namespace npusan::driver
