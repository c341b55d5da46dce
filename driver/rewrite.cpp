#include "driver/rewrite.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>

#include "driver/tokens.h"

using namespace llvm;
namespace tok = clang::tok;

namespace npusan::driver {
namespace {

struct Edit {
  size_t offset;
  size_t length;
  std::string text;
};

class Rewriter {
 public:
  explicit Rewriter(StringRef source) : source_(source), tokens_(tokenize(source_)) {}

  // In order, and without overlaps.
  std::vector<Edit> run() {
    for (size_t i = 0; i < tokens_.size(); ++i) {
      if (is(i, tok::lesslessless) && i > 0 && tokens_[i - 1].text != "operator") rewriteLaunch(i);
      if (declaresOnChipArray(i)) edits_.push_back({offsetOf(i), 0, "static "});
      if (isPlacementAttribute(i)) {
        blankOut(i);
        edits_.push_back({offsetOf(i + 1), tokens_[i + 1].text.size(), "__aicore__"});
        blankOut(i + 2);
      }
    }
    std::ranges::sort(edits_, {}, [](const Edit& edit) { return std::pair(edit.offset, edit.length); });
    std::vector<Edit> kept;
    for (Edit& edit : edits_) {
      if (kept.empty() || edit.offset >= kept.back().offset + kept.back().length)
        kept.push_back(std::move(edit));
    }
    return kept;
  }

 private:
  bool is(size_t i, tok::TokenKind kind) const { return i < tokens_.size() && tokens_[i].kind == kind; }
  size_t offsetOf(size_t i) const { return tokens_[i].text.data() - source_.data(); }
  size_t endOf(size_t i) const { return offsetOf(i) + tokens_[i].text.size(); }

  void blankOut(size_t i) { edits_.push_back({offsetOf(i), tokens_[i].text.size(), tokens_[i].blank()}); }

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
    std::string launch = " __npusan_then_launch(";
    for (size_t i = open + 1; i < *close; ++i) {
      const std::string spelling = tokens_[i].spelling();
      // Neither of these can move into another line.
      if (spelling.find_first_of("\r\n") != std::string::npos ||
          tokens_[i].inDirective != tokens_[open].inDirective)
        return;
      if (i > open + 1 && endOf(i - 1) != offsetOf(i)) launch += ' ';
      launch += spelling;
    }
    for (size_t i = open; i <= *close; ++i) blankOut(i);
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

}  // namespace

std::optional<std::string> rewriteSource(StringRef source) {
  const std::vector<Edit> edits = Rewriter(source).run();
  if (edits.empty()) return std::nullopt;
  std::string result;
  size_t copied = 0;
  for (const Edit& edit : edits) {
    result.append(source.slice(copied, edit.offset)).append(edit.text);
    copied = edit.offset + edit.length;
  }
  return result.append(source.substr(copied));
}

std::vector<pass::Growth> growthsOf(StringRef source) {
  std::vector<pass::Growth> growths;
  for (const Edit& edit : Rewriter(source).run()) {
    const ptrdiff_t bytes = std::ssize(edit.text) - static_cast<ptrdiff_t>(edit.length);
    if (bytes != 0) growths.push_back({edit.offset, bytes});
  }
  return growths;
}

}  // namespace npusan::driver
