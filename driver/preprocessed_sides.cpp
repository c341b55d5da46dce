#include "driver/preprocessed_sides.h"

#include <clang/Frontend/CompilerInvocation.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/xxhash.h>

#include "driver/library/quiet_run.h"

using namespace llvm;

namespace npusan::driver {
namespace {

class HeaderLister : public clang::DependencyCollector {
 public:
  explicit HeaderLister(std::map<std::string, bool>& isSystemByHeader)
      : isSystemByHeader_(isSystemByHeader) {}

 private:
  void maybeAddDependency(StringRef path, bool /*fromModule*/, bool isSystem, bool /*isModule*/,
                          bool isMissing) override {
    if (!isMissing) isSystemByHeader_.emplace(path, isSystem);
  }

  std::map<std::string, bool>& isSystemByHeader_;
};

class PreprocessToText : public clang::PreprocessorFrontendAction {
 public:
  explicit PreprocessToText(HeaderLister& headers) : headers_(headers) {}

  std::string text;

 private:
  void ExecuteAction() override {
    clang::Preprocessor& preprocessor = getCompilerInstance().getPreprocessor();
    headers_.attachToPreprocessor(preprocessor);
    clang::PreprocessorOutputOptions style;
    style.ShowCPP = 1;
    raw_string_ostream out(text);
    clang::DoPrintPreprocessedInput(preprocessor, &out, style);
  }

  HeaderLister& headers_;
};

}  // namespace

void PreprocessedSides::read(std::shared_ptr<clang::CompilerInvocation> side,
                             IntrusiveRefCntPtr<vfs::FileSystem> files) {
  HeaderLister headers(isSystemByHeader_);
  PreprocessToText action(headers);
  runQuietly(action, std::move(side), std::move(files));
  hashes_ += " 0x" + utohexstr(xxh3_64bits(action.text));
}

std::string PreprocessedSides::summary() const {
  std::string text = "\n\n#pragma npusan other_sides" + hashes_ + "\n";
  raw_string_ostream out(text);
  for (const std::string& header : make_first_range(isSystemByHeader_))
    (out << "#line 1 \"").write_escaped(header) << "\"\n";
  return text;
}

void PreprocessedSides::addTo(clang::DependencyCollector& dependencies) const {
  for (const auto& [header, isSystem] : isSystemByHeader_)
    dependencies.maybeAddDependency(header, false, isSystem, false, false);
}

}  // namespace npusan::driver
