#include "compiler_pass/ir/demangler.h"

using namespace llvm;

namespace npusan::pass {
namespace {

// LLVM 19 cannot read the mangling of __bf16, so a float of 17 bits stands in for it.
std::string readable(std::string symbol) { return replaceAll(std::move(symbol), "DF16b", "DF17_"); }

std::string adoptText(char* text) {
  const std::unique_ptr<char, decltype(&std::free)> owned(text, std::free);
  if (text == nullptr) return "";
  return replaceAll(replaceAll(text, "_Float17", "__bf16"), (" " + kGmQualifier).str(), "");
}

}  // namespace

Demangler::Demangler(std::string symbol)
    : symbol_(readable(std::move(symbol))),
      understood_(!parts_.partialDemangle(symbol_.c_str()) && parts_.isFunction()) {}

std::string Demangler::whole() const { return adoptText(parts_.finishDemangle(nullptr, nullptr)); }
std::string Demangler::scope() const {
  return adoptText(parts_.getFunctionDeclContextName(nullptr, nullptr));
}
std::string Demangler::baseName() const { return adoptText(parts_.getFunctionBaseName(nullptr, nullptr)); }
std::string Demangler::parameters() const {
  return adoptText(parts_.getFunctionParameters(nullptr, nullptr));
}

std::string replaceAll(std::string text, StringRef old, StringRef replacement) {
  for (size_t at = 0; (at = text.find(old, at)) != std::string::npos; at += replacement.size())
    text.replace(at, old.size(), replacement);
  return text;
}

std::string symbolOf(const Function& function) { return function.getName().split('.').first.str(); }

std::string sourceNameOf(const Function& function) {
  std::string symbol = symbolOf(function);
  const Demangler demangler(symbol);
  return demangler.understood() ? demangler.baseName() : symbol;
}

}  // namespace npusan::pass
