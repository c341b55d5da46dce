// Well-formed chunks and records with any field values. Each input is a dump that `npusan check` reads.
#include "tests/fuzz/dump_mutator.h"
#include "tests/fuzz/harness.h"

extern "C" int LLVMFuzzerTestOneInput(const char* bytes, size_t size) {
  npusan::fuzz::check({bytes, size});
  return 0;
}

extern "C" [[gnu::visibility("default")]] size_t LLVMFuzzerCustomMutator(char* bytes, size_t size,
                                                                         size_t room, unsigned seed) {
  const std::string dump = npusan::fuzz::mutateDump({bytes, size}, seed);
  return dump.size() <= room ? dump.copy(bytes, room) : size;
}
