// libFuzzer's entry points. It leaves alone an option with two dashes, such as --target=NAME.
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <span>

#include "tests/fuzz/dump_mutator.h"
#include "tests/fuzz/targets.h"

namespace npusan::fuzz {
namespace {

struct FuzzTarget {
  std::string_view option;
  void (*run)(std::string_view);
};

constexpr FuzzTarget kTargets[] = {
    {"--target=dump", fuzzDump},           {"--target=analyzer", fuzzAnalyzer},
    {"--target=settings", fuzzSettings},   {"--target=msprobe", fuzzMsprobe},
    {"--target=operators", fuzzOperators}, {"--target=rewriter", fuzzRewriter}};

void (*chosenTarget)(std::string_view);

}  // namespace

extern "C" {

size_t LLVMFuzzerMutate(char* bytes, size_t size, size_t room);

// LLVM's libraries are not instrumented, and do not unpoison what the allocators in its headers poison.
[[gnu::visibility("default")]] const char* __asan_default_options() { return "allow_user_poisoning=0"; }

[[gnu::visibility("default")]] int LLVMFuzzerInitialize(const int* count, char*** words) {
  for (const std::string_view word : std::span(*words, *count)) {
    const auto* target = std::ranges::find(kTargets, word, &FuzzTarget::option);
    if (target != std::end(kTargets)) chosenTarget = target->run;
  }
  if (chosenTarget != nullptr) return 0;
  std::fputs("give --target=NAME, with the name of a folder in tests/fuzz/inputs\n", stderr);
  std::exit(2);
}

int LLVMFuzzerTestOneInput(const char* bytes, size_t size) {
  chosenTarget({bytes, size});
  return 0;
}

[[gnu::visibility("default")]] size_t LLVMFuzzerCustomMutator(char* bytes, size_t size, size_t room,
                                                              unsigned seed) {
  if (chosenTarget != fuzzAnalyzer) return LLVMFuzzerMutate(bytes, size, room);
  const std::string dump = mutateDump({bytes, size}, seed);
  return dump.size() <= room ? dump.copy(bytes, room) : size;
}
}

}  // namespace npusan::fuzz
