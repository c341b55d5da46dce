#include "compiler_pass/ir/demangler.h"

using namespace llvm;

namespace npusan::pass {
namespace {

std::string adoptText(char* text) {
  const std::unique_ptr<char, decltype(&std::free)> owned(text, std::free);
  return text != nullptr ? text : "";
}

}  // namespace

Demangler::Demangler(std::string symbol)
    : symbol_(std::move(symbol)),
      understood_(!parts_.partialDemangle(symbol_.c_str()) && parts_.isFunction()) {}

std::string Demangler::scope() const {
  return adoptText(parts_.getFunctionDeclContextName(nullptr, nullptr));
}
std::string Demangler::baseName() const { return adoptText(parts_.getFunctionBaseName(nullptr, nullptr)); }
std::string Demangler::parameters() const {
  return withoutGm(adoptText(parts_.getFunctionParameters(nullptr, nullptr)));
}

std::string replaceAll(std::string text, StringRef old, StringRef replacement) {
  for (size_t at = 0; (at = text.find(old, at)) != std::string::npos; at += replacement.size())
    text.replace(at, old.size(), replacement);
  return text;
}

std::string withoutGm(std::string demangled) {
  return replaceAll(std::move(demangled), (" " + kGmQualifier).str(), "");
}

std::string sourceNameOf(const Function& function) {
  std::string symbol = function.getName().split('.').first.str();  // without the suffix of a side
  const Demangler demangler(symbol);
  return demangler.understood() ? demangler.baseName() : symbol;
}

}  // namespace npusan::pass
