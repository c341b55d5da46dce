// Device code whose effects the records do not show.
#include <dlfcn.h>
#include <fmt/format.h>

#include <set>
#include <unordered_map>

#include "plugin/abi/abi.h"
#include "runtime/process/process.h"

using namespace npusan;
using namespace npusan::model;

namespace {

// Under the process's lock.
struct CompiledCode {
  struct Function {
    std::string name;
    bool forDevice;
  };
  std::unordered_map<const void*, Function> functions;
  std::set<std::string, std::less<>> reported;
};

// Streams may still run kernels while the program exits.
CompiledCode& compiledCode() {
  static auto* const code = new CompiledCode;
  return *code;
}

void reportGap(std::string_view cause, bool hidesEffects) {
  const Process::Locked process = Process::lock();
  if (!compiledCode().reported.contains(cause))
    process->fail(*compiledCode().reported.emplace(cause).first, !hidesEffects);
  if (hidesEffects && current.rings != nullptr) current.rings->noteUnseenCode(current.seat);
}

std::string symbolAt(const void* address) {
  Dl_info symbol{};
  return dladdr(address, &symbol) != 0 && symbol.dli_saddr == address ? symbol.dli_sname : "a function";
}

}  // namespace

void __npusan_register_function(const void* address, const char* name, u32 forDevice) {
  const Process::Locked process = Process::lock();
  compiledCode().functions[address] = {name, forDevice != 0};
}

void __npusan_model_gap(const char* cause, u32 hidesEffects) { reportGap(cause, hidesEffects != 0); }

void __npusan_model_enter_uninstrumented(const char* name) {
  if (current.rings == nullptr) return;
  reportGap(fmt::format("{} was not instrumented: compile it with npusan-cc --cce-enable-sanitizer", name),
            true);
}

void __npusan_model_call(const void* callee, const char* name, const char* place) {
  if (current.rings == nullptr) return;
  const Process::Locked process = Process::lock();
  const auto known = compiledCode().functions.find(callee);
  const bool listed = known != compiledCode().functions.end();
  if (listed && known->second.forDevice) return;
  const std::string cause =
      listed ? fmt::format(
                   "{}, which {} calls, was not instrumented: its address was taken in host code, so "
                   "take it in device code",
                   known->second.name, place)
             : fmt::format(
                   "{}, which {} calls, was not instrumented: declare it __aicore__, and compile it with "
                   "npusan-cc --cce-enable-sanitizer",
                   name != nullptr ? name : symbolAt(callee), place);
  reportGap(cause, true);
}

void __npusan_model_catch_up() {
  if (current.rings != nullptr) current.rings->catchUp(current.seat, current.running->core);
}
