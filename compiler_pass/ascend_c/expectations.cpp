#include "compiler_pass/ascend_c/expectations.h"

#include <llvm/ADT/StringExtras.h>

#include "compiler_pass/ascend_c/library_files.h"
#include "compiler_pass/ascend_c/names.h"

using namespace llvm;

namespace npusan::pass {
namespace {

struct Expectation {
  SmallVector<StringRef, 3> name;
  ParsedSource::Declaration declaration;
};

std::vector<Expectation> basicExpectations() {
  using namespace name;
  std::vector<Expectation> expected = {{{kNamespace, kLocalTensor}, {.isClass = true}},
                                       {{kNamespace, kGlobalTensor}, {.isClass = true}}};
  const auto members = [&expected](StringRef owner, std::initializer_list<StringRef> names) {
    for (const StringRef member : names) expected.push_back({{kNamespace, owner, member}});
  };
  members(kLocalTensor, {kGetValue, kSetValue});
  members(kGlobalTensor, {kGetValue, kSetValue, kSetGlobalBuffer, kGetSize});
  members(kPipe, {kInitBuffer, kEventSources[0], kEventSources[1]});
  members(kBuffer, {kBufferAddress, kBufferBytes});
  members(kQueue, {kAllocTensor, kEnQue, kDeQue, kFreeTensor});
  for (const StringRef function : kBareSyncs) expected.push_back({{kNamespace, function}});
  for (const auto& [value, position] : enumerate(kPositions))
    expected.push_back({{kNamespace, kPosition, position}, {.value = value}});
  return expected;
}

std::vector<Expectation> serverExpectations() {
  using namespace name;
  return {{{kNamespace, kServer}}, {{kNamespace, kService}}, {{kNamespace, kWorkspaceHook}}};
}

std::optional<Gap> firstUnmet(const ParsedSource& source, ArrayRef<Expectation> expectations,
                              bool hidesEffects) {
  for (const auto& [qualified, expected] : expectations) {
    const std::optional<ParsedSource::Declaration> found = source.find(qualified);
    if (!found || (expected.isClass && !found->isClass))
      return libraryMiss(Twine("has no ") + (expected.isClass ? "class " : "") + join(qualified, "::"),
                         hidesEffects);
    if (found->value != expected.value) return libraryMiss("has another value for " + join(qualified, "::"));
  }
  return std::nullopt;
}

}  // namespace

std::optional<Gap> firstMissingName(const ParsedSource& source, bool servesMessages) {
  if (servesMessages && source.includes(file::kMatmulHeader)) {
    if (std::optional<Gap> miss = firstUnmet(source, serverExpectations(), true)) return miss;
  }
  return source.includes(file::kMainHeader) ? firstUnmet(source, basicExpectations(), false) : std::nullopt;
}

Gap libraryMiss(const Twine& what, bool hidesEffects) {
  return {("the Ascend C library " + what +
           ", so calls on it were not fully checked; use a version of it that npusan knows")
              .str(),
          hidesEffects};
}

}  // namespace npusan::pass
