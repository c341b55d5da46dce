#include "driver/rewrite.h"

#include <clang/Basic/LangOptions.h>
#include <clang/Lex/Lexer.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/TargetParser/Triple.h>

#include <algorithm>

using namespace llvm;
namespace tok = clang::tok;

namespace npusan::driver {
namespace {

struct Token {
  tok::TokenKind kind;
  StringRef text;
  bool startsLine;
  bool inDirective;
};

std::vector<Token> tokenize(const std::string& source) {
  clang::LangOptions language;
  std::vector<std::string> includes;
  clang::LangOptions::setLangDefaults(language, clang::Language::CXX, Triple(), includes,
                                      clang::LangStandard::lang_cxx17);
  language.CUDA = 1;  // which has tokens for <<< and >>>
  const char* begin = source.c_str();
  clang::Lexer lexer(clang::SourceLocation(), language, begin, begin, begin + source.size());
  std::vector<Token> tokens;
  bool inDirective = false;
  for (clang::Token token; lexer.LexFromRawLexer(token), token.isNot(tok::eof);) {
    if (token.isAtStartOfLine()) inDirective = token.is(tok::hash);
    tokens.push_back({token.getKind(),
                      StringRef(lexer.getBufferLocation() - token.getLength(), token.getLength()),
                      token.isAtStartOfLine(), inDirective});
  }
  return tokens;
}

class Rewriter {
 public:
  explicit Rewriter(StringRef source) : source_(source), tokens_(tokenize(source_)) {}

  std::optional<std::string> run() {
    for (size_t i = 0; i < tokens_.size(); ++i) {
      if (is(i, tok::lesslessless) && i > 0 && tokens_[i - 1].text != "operator") rewriteLaunch(i);
      if (declaresOnChipArray(i)) edits_.push_back({offsetOf(i), 0, "static "});
      if (isPlacementAttribute(i))
        edits_.push_back({offsetOf(i), endOf(i + 2) - offsetOf(i), " __aicore__ "});
    }
    if (edits_.empty()) return std::nullopt;
    std::ranges::sort(edits_, {}, &Edit::offset);
    std::string result;
    size_t copied = 0;
    for (const Edit& edit : edits_) {
      if (edit.offset < copied) continue;
      result.append(source_, copied, edit.offset - copied).append(edit.text);
      copied = edit.offset + edit.length;
    }
    return result.append(source_, copied);
  }

 private:
  struct Edit {
    size_t offset;
    size_t length;
    std::string text;
  };

  bool is(size_t i, tok::TokenKind kind) const { return i < tokens_.size() && tokens_[i].kind == kind; }
  size_t offsetOf(size_t i) const { return tokens_[i].text.data() - source_.data(); }
  size_t endOf(size_t i) const { return offsetOf(i) + tokens_[i].text.size(); }

  // The first token of this kind after `from` that no bracket encloses, within one directive.
  std::optional<size_t> closing(size_t from, tok::TokenKind kind) const {
    int depth = 0;
    for (size_t i = from + 1; i < tokens_.size() && !(tokens_[from].inDirective && tokens_[i].startsLine);
         ++i) {
      if (depth == 0 && is(i, kind)) return i;
      if (is(i, tok::l_paren) || is(i, tok::l_brace) || is(i, tok::l_square)) ++depth;
      if (is(i, tok::r_paren) || is(i, tok::r_brace) || is(i, tok::r_square)) --depth;
      if (depth < 0 || (depth == 0 && is(i, tok::semi))) break;
    }
    return std::nullopt;
  }

  // Anything malformed is left for Clang to report.
  void rewriteLaunch(size_t open) {
    const std::optional<size_t> close = closing(open, tok::greatergreatergreater);
    if (!close || !is(*close + 1, tok::l_paren)) return;
    const std::optional<size_t> end = closing(*close + 1, tok::r_paren);
    if (!end) return;
    std::string launch = ", ::__npusan_launch(";
    for (size_t i = open + 1; i < *close; ++i) {
      if (i > open + 1 && endOf(i - 1) != offsetOf(i)) launch += ' ';
      launch += tokens_[i].text.ltrim("\\\r\n");  // a token can begin with a line continuation
    }
    std::string blank = source_.substr(offsetOf(open), endOf(*close) - offsetOf(open));
    for (size_t i = 0; i < blank.size(); ++i) {
      const bool continuation = blank[i] == '\\' && (blank[i + 1] == '\n' || blank[i + 1] == '\r');
      if (!continuation && !isSpace(blank[i])) blank[i] = ' ';
    }
    edits_.push_back({offsetOf(open), blank.size(), blank});
    edits_.push_back({endOf(*end), 0, launch + ")"});
  }

  bool startsStatement(size_t i) const {
    return i == 0 || is(i - 1, tok::semi) || is(i - 1, tok::l_brace) || is(i - 1, tok::r_brace) ||
           (tokens_[i - 1].inDirective && tokens_[i].startsLine);
  }

  // Clang allows no address space on an automatic variable.
  bool declaresOnChipArray(size_t i) const {
    if (!is_contained({"__ubuf__", "__cbuf__", "__ca__", "__cb__", "__cc__", "__fbuf__", "__biasbuf__"},
                      tokens_[i].text) ||
        !startsStatement(i)) {
      return false;
    }
    size_t next = i + 1;
    while (is(next, tok::raw_identifier) || is(next, tok::coloncolon) || is(next, tok::less) ||
           is(next, tok::greater)) {
      if (tokens_[next++].text == "operator") return false;
    }
    return next > i + 2 && is(next, tok::l_square);
  }

  // A subscript follows an expression; the attribute follows a specifier or nothing.
  bool isPlacementAttribute(size_t i) const {
    return is(i, tok::l_square) && is(i + 2, tok::r_square) && tokens_[i + 1].text == "aicore" &&
           is(i + 3, tok::raw_identifier);
  }

  std::string source_;
  std::vector<Token> tokens_;
  std::vector<Edit> edits_;
};

class RewritingFileSystem : public vfs::ProxyFileSystem {
 public:
  explicit RewritingFileSystem(std::vector<std::string> libraryRoots)
      : ProxyFileSystem(vfs::getRealFileSystem()), libraryRoots_(std::move(libraryRoots)) {}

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
    const auto under = [&path](const std::string& root) { return path.starts_with(root + "/"); };
    if (!status.isRegularFile() || any_of(libraryRoots_, under)) return nullptr;
    const auto [entry, added] = texts_.try_emplace(path);
    if (added) {
      if (const auto buffer = getUnderlyingFS().getBufferForFile(path))
        entry->second = rewriteSource((*buffer)->getBuffer());
    }
    const std::optional<std::string>& text = entry->second;
    return text ? &*text : nullptr;
  }

  std::vector<std::string> libraryRoots_;
  StringMap<std::optional<std::string>> texts_;
};

}  // namespace

std::optional<std::string> rewriteSource(StringRef source) { return Rewriter(source).run(); }

IntrusiveRefCntPtr<vfs::FileSystem> rewritingFileSystem(std::vector<std::string> libraryRoots) {
  return makeIntrusiveRefCnt<RewritingFileSystem>(std::move(libraryRoots));
}

}  // namespace npusan::driver
