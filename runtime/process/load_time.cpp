#include "runtime/process/load_time.h"

#include <dlfcn.h>

namespace npusan::model {
namespace {

LoadTime lookAround() {
  Dl_info runtime{.dli_fname = ""};
  dladdr(reinterpret_cast<const void*>(&lookAround), &runtime);
  std::error_code gone;
  return {std::filesystem::current_path(gone),
          std::filesystem::canonical(runtime.dli_fname, gone).parent_path().parent_path()};
}

[[gnu::constructor]] void noteLoadTime() { atLoadTime(); }

}  // namespace

const LoadTime& atLoadTime() {
  static const LoadTime& facts = *new LoadTime(lookAround());  // outlives the program's destructors
  return facts;
}

}  // namespace npusan::model
