#include "runtime/binaries/binary.h"

#include <dlfcn.h>
#include <fmt/ranges.h>
#include <link.h>
#include <sys/mman.h>

#include <cstring>

#include "recorder/chip/chips.h"
#include "runtime/acl/handles.h"
#include "runtime/binaries/compiler.h"
#include "runtime/process/process.h"

namespace npusan::model {
namespace {

constexpr u16 kAiCoreMachine = 0x1029;

struct LoadedBinary {
  void* object;  // the loader's
  int file;      // stays open, as the loader knows the object by its number
  std::shared_ptr<Library> library;
  std::map<std::string, void*, std::less<>> functions;
};

// The program is not at fault, but its kernels go unchecked.
aclError cannotLoad(const Checks& checks, std::string_view origin, std::string_view reason) {
  Process::lock()->fail(fmt::format("{} cannot load {}: {}", checks.name(), origin, reason), true);
  return ACL_ERROR_RT_FEATURE_NOT_SUPPORT;
}

std::string pathOfDescriptor(int file) { return fmt::format("/proc/self/fd/{}", file); }

aclError openBinary(Checks& checks, std::string_view bytes, std::string_view origin, void** handle) {
  const int file = memfd_create("kernels", MFD_CLOEXEC);
  if (file < 0 || write(file, bytes.data(), bytes.size()) != std::ssize(bytes))
    return cannotLoad(checks, origin, std::strerror(errno));
  void* object = dlopen(pathOfDescriptor(file).c_str(), RTLD_NOW | RTLD_LOCAL);
  if (object == nullptr) return close(file), cannotLoad(checks, origin, dlerror());
  link_map* map = nullptr;
  dlinfo(object, RTLD_DI_LINKMAP, static_cast<void*>(&map));
  const Process::Locked process = Process::lock();
  return checks.give(handle,
                     Handles<LoadedBinary>::add({object, file, process->libraries().holding(map->l_ld)}));
}

// The two halves of a mixed kernel may be compiled apart, under these names.
std::string_view withoutHalf(std::string_view symbol) {
  constexpr size_t kSuffix = std::string_view("_mix_aic").size();
  const bool half = symbol.ends_with("_mix_aic") || symbol.ends_with("_mix_aiv");
  return half ? symbol.substr(0, symbol.size() - kSuffix) : symbol;
}

void joinHalves(Kernel& kernel, const Kernel& other) {
  const bool addsCube = kernel.cubesPerBlock == 0 && other.vectorsPerBlock == 0;
  const bool addsVector = kernel.vectorsPerBlock == 0 && other.cubesPerBlock == 0;
  if (!addsCube && !addsVector) return;
  if (addsCube) kernel.cubeEntry = other.cubeEntry;
  if (addsVector) kernel.vectorEntry = other.vectorEntry;
  kernel.cubesPerBlock = 1;
  kernel.vectorsPerBlock = infoOf(kernel.chip).vectorsPerCube;
  kernel.instrumented &= other.instrumented;
}

using KernelTest = std::function<bool(const ListedKernel&)>;

// By the first of `tests` that any kernel passes.
aclError findKernel(Checks& checks, void* handle, const std::string& wanted,
                    std::initializer_list<KernelTest> tests, void** function) {
  const Process::Locked process = Process::lock();
  LoadedBinary* binary = Handles<LoadedBinary>::find(handle);
  if (binary == nullptr) return checks.refuse(ACL_ERROR_RT_INVALID_HANDLE, "the binary is not loaded");
  const std::vector<ListedKernel>& kernels = binary->library->kernels;
  for (const KernelTest& test : tests) {
    const auto first = std::ranges::find_if(kernels, test);
    if (first == kernels.end()) continue;
    const std::string symbol(withoutHalf(first->symbol));
    if (!binary->functions.contains(symbol)) {
      ListedKernel whole = *first;
      for (const ListedKernel& other : kernels) {
        if (withoutHalf(other.symbol) == symbol) joinHalves(whole.kernel, other.kernel);
      }
      whole.symbol = symbol;
      whole.kernel.name = process->libraries().keepName(std::string(withoutHalf(whole.kernel.name)).c_str());
      binary->functions[symbol] = Handles<KernelFunction>::add({whole, binary->library, handle});
    }
    return checks.give(function, binary->functions[symbol]);
  }
  std::set<std::string_view> names;
  for (const ListedKernel& kernel : kernels) names.insert(withoutHalf(kernel.symbol));
  return checks.refuse(ACL_ERROR_RT_KERNEL_LOOKUP,
                       fmt::format("the binary has no kernel {}; it has {}", wanted,
                                   names.empty() ? "none" : fmt::to_string(fmt::join(names, ", "))));
}

}  // namespace

aclError loadBinary(Checks& checks, std::string_view bytes, std::string_view origin, void** handle) {
  if (!checks.hasPlaceFor(handle)) return checks.error();
  Elf64_Ehdr header{};
  if (bytes.size() < sizeof header || !bytes.starts_with(ELFMAG))
    return checks.refuse(ACL_ERROR_RT_PARAM_INVALID, fmt::format("{} is not an ELF file", origin));
  std::memcpy(&header, bytes.data(), sizeof header);
  if (header.e_machine == kAiCoreMachine) {
    return cannotLoad(
        checks, origin,
        "it holds the chip's machine code, which npusan cannot run; build it from its source with "
        "the bisheng of `npusan toolkit`");
  }
  if (header.e_shoff > bytes.size() ||
      u64{header.e_shnum} * header.e_shentsize > bytes.size() - header.e_shoff)
    return checks.refuse(ACL_ERROR_RT_PARAM_INVALID, fmt::format("{} is cut short", origin));
  if (header.e_type != ET_REL) return openBinary(checks, bytes, origin, handle);
  // Two binaries may well have functions and variables of one name.
  const Compiled linked =
      runCompiler({"-shared", "-Wl,-Bsymbolic"}, {{"kernels.o", std::string(bytes)}}, "kernels.o");
  if (linked.output) return openBinary(checks, *linked.output, origin, handle);
  return cannotLoad(checks, origin, linked.log.substr(0, linked.log.find('\n')));
}

aclError unloadBinary(Checks& checks, void* handle) {
  LoadedBinary binary;
  {
    const Process::Locked process = Process::lock();
    const LoadedBinary* known = Handles<LoadedBinary>::find(handle);
    if (known == nullptr) return checks.refuse(ACL_ERROR_RT_INVALID_HANDLE, "the binary is not loaded");
    binary = *known;
    Handles<LoadedBinary>::remove(handle);
    for (const auto& [symbol, function] : binary.functions) Handles<KernelFunction>::remove(function);
  }
  Process::unload(std::bit_cast<const void*>(binary.library->image.begin));
  dlclose(binary.object);
  // If the loader keeps the object, it would give it for the next binary that gets this number.
  if (dlopen(pathOfDescriptor(binary.file).c_str(), RTLD_LAZY | RTLD_NOLOAD) == nullptr) close(binary.file);
  return ACL_SUCCESS;
}

aclError findFunction(Checks& checks, void* binary, const char* name, void** function) {
  if (!checks.given(name, "the kernel's name")) return checks.error();
  void* object = nullptr;
  if (const Process::Locked process = Process::lock(); Handles<LoadedBinary>::find(binary) != nullptr)
    object = Handles<LoadedBinary>::find(binary)->object;
  const bool lowered = object != nullptr && std::string_view(name).starts_with(kLoweredNamePrefix);
  const auto* stub = lowered ? static_cast<const void* const*>(dlsym(object, name)) : nullptr;
  return findKernel(checks, binary, fmt::format("named {}", name),
                    {[name](const ListedKernel& it) { return withoutHalf(it.symbol) == withoutHalf(name); },
                     [name](const ListedKernel& it) { return std::string_view(it.kernel.name) == name; },
                     [stub](const ListedKernel& it) { return stub != nullptr && it.stub == *stub; }},
                    function);
}

// A kernel's name ends with its tiling key, and one that has none counts as key 0.
aclError findFunctionByKey(Checks& checks, void* binary, u64 tilingKey, void** function) {
  const auto keyOf = [](const ListedKernel& kernel) {
    const std::string_view name = withoutHalf(kernel.symbol);
    const size_t end = name.find_last_not_of("0123456789");
    return end != std::string_view::npos && name[end] == '_' ? name.substr(end + 1) : "";
  };
  const std::string key = std::to_string(tilingKey);
  return findKernel(checks, binary, "for the tiling key " + key,
                    {[&](const ListedKernel& it) { return keyOf(it) == key; },
                     [&](const ListedKernel& it) { return tilingKey == 0 && keyOf(it).empty(); }},
                    function);
}

void* functionOfStub(const void* stub) {
  const Process::Locked process = Process::lock();
  for (const std::shared_ptr<Library>& library : process->libraries().loaded()) {
    for (ListedKernel& kernel : library->kernels) {
      if (kernel.stub != stub) continue;
      if (kernel.handle == nullptr) kernel.handle = Handles<KernelFunction>::add({kernel, library, nullptr});
      return kernel.handle;
    }
  }
  return nullptr;
}

std::optional<KernelFunction> functionOf(Checks& checks, const void* handle) {
  const Process::Locked process = Process::lock();
  const KernelFunction* function = Handles<KernelFunction>::find(handle);
  if (function != nullptr && function->library->loaded) return *function;
  checks.refuse(ACL_ERROR_RT_INVALID_HANDLE,
                "the function's handle is not that of a kernel in a loaded binary");
  return std::nullopt;
}

}  // namespace npusan::model
