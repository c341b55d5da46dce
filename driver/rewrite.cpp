#include "driver/rewrite.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/Twine.h>

#include <algorithm>

#include "driver/library/thread_library.h"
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
  Rewriter(StringRef source, LaunchArguments arguments)
      : source_(source), tokens_(tokenize(source_)), arguments_(arguments) {}

  // In order, and without overlaps.
  std::vector<Edit> run() {
    for (size_t i = 0; i < tokens_.size(); ++i) {
      if (is(i, tok::lesslessless) && i > 0 && tokens_[i - 1].text != "operator") rewriteLaunch(i);
      if (declaresOnChipVariable(i)) rewriteOnChipVariable(i);
      if (is(i, tok::l_square)) rewritePlacement(i);
      if (castsText(i)) rewriteCast(i);
      if (pointsToText(i)) edits_.push_back({offsetOf(i), tokens_[i].text.size(), "__gm__  "});
      if (tokens_[i].text == "__attribute__") rewriteAttributes(i + 2);
      if (tokens_[i].text == "bisheng") rewriteScopedAttribute(i);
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

  int bracketStep(size_t i) const {
    if (is(i, tok::l_paren) || is(i, tok::l_brace) || is(i, tok::l_square)) return 1;
    return is(i, tok::r_paren) || is(i, tok::r_brace) || is(i, tok::r_square) ? -1 : 0;
  }

  // The first token of this kind after `from` that no bracket encloses, within one directive.
  std::optional<size_t> closing(size_t from, tok::TokenKind kind) const {
    int depth = 0;
    for (size_t i = from + 1; i < tokens_.size() && !(tokens_[from].inDirective && tokens_[i].startsLine);
         ++i) {
      if (depth == 0 && is(i, kind)) return i;
      depth += bracketStep(i);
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
    if (arguments_ == LaunchArguments::Converted) convertArguments(*close + 1, *end);
  }

  void convertArguments(size_t open, size_t close) {
    for (size_t before = open; before + 1 < close; before = endOfArgument(before, close)) {
      const size_t first = before + 1;
      // These are no void*, and mean something else once they have passed through a function.
      if (is(first, tok::l_brace) || is(first, tok::numeric_constant) || is(first, tok::hash) ||
          tokens_[first].text == "NULL")
        continue;
      edits_.push_back({offsetOf(first), 0, "__npusan_argument() = "});
    }
  }

  size_t endOfArgument(size_t before, size_t close) const {
    int depth = 0;
    for (size_t i = before + 1; i < close; ++i) {
      if (depth == 0 && is(i, tok::comma)) return i;
      if (depth == 0 && is(i, tok::less)) i = endOfTemplateArguments(i, close);
      depth += bracketStep(i);
    }
    return close;
  }

  // `open` itself if it is a comparison. A template's name is taken to be called or to have members.
  size_t endOfTemplateArguments(size_t open, size_t limit) const {
    int depth = 0;
    for (size_t i = open; i < limit; ++i) {
      depth += is(i, tok::less) ? 1 : is(i, tok::greater) ? -1 : is(i, tok::greatergreater) ? -2 : 0;
      if (depth > 0) continue;
      return is(i + 1, tok::l_paren) || is(i + 1, tok::l_brace) || is(i + 1, tok::coloncolon) ? i : open;
    }
    return open;
  }

  bool startsStatement(size_t i) const {
    return i == 0 || is(i - 1, tok::semi) || is(i - 1, tok::l_brace) || is(i - 1, tok::r_brace) ||
           (tokens_[i - 1].inDirective && tokens_[i].startsLine);
  }

  bool startsAlignment(size_t i) const {
    return is(i + 1, tok::l_paren) &&
           is_contained({"__align__", "alignas", "__attribute__"}, tokens_[i].text);
  }

  bool declaresOnChipVariable(size_t i) const {
    if (!is_contained({"__ubuf__", "__cbuf__", "__ca__", "__cb__", "__cc__", "__fbuf__", "__biasbuf__"},
                      tokens_[i].text))
      return false;
    size_t next = i + 1;
    while (is(next, tok::raw_identifier) || is(next, tok::coloncolon) || is(next, tok::less) ||
           is(next, tok::greater)) {
      if (tokens_[next].text == "operator") return false;
      next = 1 + (startsAlignment(next) ? closing(next + 1, tok::r_paren).value_or(next) : next);
    }
    return next > i + 2 &&
           (is(next, tok::l_square) || (is(next, tok::semi) && tokens_[i].text == "__ubuf__"));
  }

  // The first token of the alignment that ends at `close`, if one does.
  std::optional<size_t> alignmentEndingAt(size_t close) const {
    if (!is(close, tok::r_paren)) return std::nullopt;
    size_t open = close;
    for (int depth = -1; depth != 0 && open > 1;) depth += bracketStep(--open);
    return open > 0 && startsAlignment(open - 1) ? std::optional(open - 1) : std::nullopt;
  }

  bool isInitialised(size_t i) const {
    while (i < tokens_.size() && !is(i, tok::semi) && !is(i, tok::equal) && !is(i, tok::l_brace)) ++i;
    return !is(i, tok::semi);
  }

  // Clang allows no address space on an automatic variable, and constructs no struct in one.
  void rewriteOnChipVariable(size_t qualifier) {
    bool automatic = true;
    for (size_t first = qualifier; !startsStatement(first);) {
      const StringRef before = tokens_[first - 1].text;
      automatic &= before != "static" && before != "extern";
      const std::optional<size_t> start =
          is_contained({"static", "extern", "volatile"}, before) ? first - 1 : alignmentEndingAt(first - 1);
      if (!start) return;
      first = *start;
    }
    const std::string text = std::string(automatic ? "static " : "") +
                             (automatic && !isInitialised(qualifier) ? "__npusan_unset " : "") +
                             (tokens_[qualifier].text == "__ubuf__" ? "__npusan_ub_variable " : "");
    if (!text.empty()) edits_.push_back({offsetOf(qualifier), 0, text});
  }

  // To the vendor's compiler a string literal lies in GM, and const_cast cannot move it there.
  bool castsText(size_t i) const {
    return tokens_[i].text == "const_cast" && is(i + 1, tok::less) && is(i + 5, tok::greater) &&
           tokens_[i + 2].text == "__gm__" && tokens_[i + 3].text == "char" && is(i + 4, tok::star);
  }

  // In a vector function it lies in UB instead, as in `__ubuf__ const char* format = "..."`.
  bool pointsToText(size_t i) const {
    if (tokens_[i].text != "__ubuf__") return false;
    const size_t type = is(i + 1, tok::raw_identifier) && tokens_[i + 1].text == "const" ? i + 2 : i + 1;
    return is(type + 4, tok::string_literal) && is(type + 3, tok::equal) && is(type + 1, tok::star) &&
           tokens_[type].text == "char";
  }

  void rewriteCast(size_t i) {
    blankOut(i);
    edits_.push_back({endOf(i + 1) - 1, 1, "("});
    edits_.push_back({endOf(i + 5) - 1, 1, ")"});
  }

  bool choosesCores(size_t i) const {
    return is(i, tok::raw_identifier) && is_contained({"aic", "aiv", "core_ratio"}, tokens_[i].text);
  }

  // As macros, these names would be lost to variables.
  void useAttributeMacro(size_t name) { edits_.push_back({offsetOf(name), 0, "__npusan_"}); }

  void rewriteAttributes(size_t open) {
    if (!is(open - 1, tok::l_paren) || !is(open, tok::l_paren)) return;
    const size_t close = closing(open, tok::r_paren).value_or(open);
    for (size_t before = open; before < close; before = endOfArgument(before, close)) {
      if (choosesCores(before + 1)) useAttributeMacro(before + 1);
    }
  }

  void rewriteScopedAttribute(size_t scope) {
    if (!is(scope + 1, tok::coloncolon) || !choosesCores(scope + 2)) return;
    edits_.push_back({offsetOf(scope), tokens_[scope].text.size(), "clang"});
    useAttributeMacro(scope + 2);
  }

  void rewritePlacement(size_t open) {
    size_t close = open;
    bool onHost = false;
    do {
      if (!is(++close, tok::raw_identifier) || !is_contained({"aicore", "host"}, tokens_[close].text)) return;
      onHost |= tokens_[close].text == "host";
    } while (is(++close, tok::comma));
    if (!is(close, tok::r_square) || !placesFunction(open, close)) return;
    for (size_t i = open; i <= close; ++i) {
      if (i == open + 1 && !onHost) {
        edits_.push_back({offsetOf(i), tokens_[i].text.size(), "__aicore__"});
      } else {
        blankOut(i);
      }
    }
  }

  // The same brackets can be a subscript, or a lambda's captures.
  bool placesFunction(size_t open, size_t close) const {
    const bool onlyHost = close == open + 2 && tokens_[open + 1].text == "host";
    const size_t next = close + 1;
    if (tokens_[open].inDirective && (next == tokens_.size() || tokens_[next].startsLine))
      return !onlyHost || (open >= 2 && tokens_[open - 2].text == "define");
    if (is(next, tok::raw_identifier)) return tokens_[next].text != "mutable";
    return !onlyHost && (is(next, tok::tilde) || is(next, tok::coloncolon) ||
                         (is(next, tok::l_square) && is(next + 1, tok::l_square)) ||
                         (is(next, tok::l_brace) && open > 0 && is(open - 1, tok::r_paren)));
  }

  std::string source_;
  std::vector<Token> tokens_;
  LaunchArguments arguments_;
  std::vector<Edit> edits_;
};

}  // namespace

std::optional<std::string> rewriteSource(StringRef source, LaunchArguments arguments) {
  const std::vector<Edit> edits = Rewriter(source, arguments).run();
  if (edits.empty()) return std::nullopt;
  std::string result;
  size_t copied = 0;
  for (const Edit& edit : edits) {
    result.append(source.slice(copied, edit.offset)).append(edit.text);
    copied = edit.offset + edit.length;
  }
  return result.append(source.substr(copied));
}

std::optional<std::string> rewriteLibrary(StringRef source) {
  if (std::optional<std::string> text = rewriteThreadLibrary(source)) return text;
  return source.contains("const_cast<__gm__ char") ? rewriteSource(source) : std::nullopt;
}

std::string rewriteMacroOption(StringRef definition) {
  const auto [name, value] = definition.split('=');
  const std::string start = ("#define " + name + " ").str();
  const std::optional<std::string> rewritten = rewriteSource(start + value.str());
  return rewritten ? (name + "=" + StringRef(*rewritten).substr(start.size())).str() : definition.str();
}

std::vector<pass::Growth> growthsOf(StringRef source, LaunchArguments arguments) {
  std::vector<pass::Growth> growths;
  for (const Edit& edit : Rewriter(source, arguments).run()) {
    const ptrdiff_t bytes = std::ssize(edit.text) - static_cast<ptrdiff_t>(edit.length);
    if (bytes != 0) growths.push_back({edit.offset, bytes});
  }
  return growths;
}

}  // namespace npusan::driver
