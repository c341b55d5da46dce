#include "driver/command/option_table.h"

#include <fmt/format.h>
#include <iconv.h>
#include <llvm/ADT/StringExtras.h>

#include <bit>

#include "recorder/chip/soc.h"

using namespace llvm;

namespace npusan::driver {
namespace {

constexpr LaunchShape kVectorOnly{0, 0, 1};
constexpr LaunchShape kCubeOnly{0, 1, 0};

template <auto Field, auto Chosen = true>
Error setOption(Choices& choices, StringRef /*value*/) {
  choices.options.*Field = Chosen;
  return Error::success();
}

template <auto Field, auto Chosen>
Error setChoice(Choices& choices, StringRef /*value*/) {
  choices.*Field = Chosen;
  return Error::success();
}

Error passedOn(Choices& choices, std::initializer_list<std::string> words) {
  choices.passOn(words);
  return Error::success();
}

Error chooseArchitecture(Choices& choices, StringRef value) {
  choices.chipOfArchitecture = findArchitecture(value);
  if (choices.chipOfArchitecture) return Error::success();
  return createStringError("npusan has no model of this chip; use one of " + architectures());
}

Error chooseProduct(Choices& choices, StringRef value) {
  const std::optional<Soc> soc = findSoc(value);
  if (!soc) {
    return createStringError("npusan has no model of this product; name one such as " +
                             defaultSoc(kDefaultChip).name + ", or use --npu-arch with one of " +
                             architectures());
  }
  choices.chipOfProduct = soc->chip;
  return Error::success();
}

// The compiler defines __DAV_C220_VEC__ for dav-c220-vec, and so on, so a chip's macros tell its names.
std::vector<std::string> coreArchitecturesOf(const ChipInfo& chip, CoreKind kind) {
  std::vector<std::string> names;
  if (!chip.has(kind)) return names;
  for (const StringRef macro : deviceMacrosOf(chip.chip, kind)) {
    if (!macro.starts_with("__DAV_") || none_of(macro, isDigit)) continue;
    std::ranges::replace(names.emplace_back(macro.trim('_').lower()), '_', '-');
  }
  return names;
}

Error chooseCoreArchitecture(Choices& choices, StringRef value) {
  std::vector<std::string> known;
  for (const ChipInfo& chip : kChips) {
    const std::vector<std::string> vector = coreArchitecturesOf(chip, CoreKind::Vector);
    const std::vector<std::string> cube = coreArchitecturesOf(chip, CoreKind::Cube);
    const bool namesVector = is_contained(vector, value);
    const bool namesCube = is_contained(cube, value);
    if (namesVector || namesCube) {
      choices.chipOfArchitecture = chip.chip;
      choices.options.target.cores = namesVector ? kVectorOnly : kCubeOnly;
      choices.bothKindsOfCore = namesVector && namesCube;
      return Error::success();
    }
    known.push_back(vector.front() + (cube.empty() ? "" : "[-vec|-cube]"));
  }
  return createStringError("npusan has no model of this core; use one of " + join(known, ", "));
}

Error chooseCoreType(Choices& choices, StringRef value) {
  choices.bothKindsOfCore = value.equals_insensitive("AICore");
  if (value.equals_insensitive("VecCore") || value.equals_insensitive("VectorCore")) {
    choices.options.target.cores = kVectorOnly;
  } else if (value.equals_insensitive("CubeCore")) {
    choices.options.target.cores = kCubeOnly;
  } else if (!choices.bothKindsOfCore) {
    return createStringError("use VecCore, CubeCore or AICore");
  }
  return Error::success();
}

Error chooseStackSize(Choices& choices, StringRef value) {
  u32& bytes = choices.options.target.stackBytes;
  if (value.getAsInteger(0, bytes) || bytes == 0) return createStringError("give a number of bytes");
  return Error::success();
}

Error chooseRunMode(Choices& /*choices*/, StringRef value) {
  if (value == "npu" || value == "sim") return Error::success();
  return createStringError("use npu or sim, which both run on npusan's model");
}

// Clang itself reads only UTF-8.
Error chooseCharset(Choices& choices, StringRef value) {
  iconv_t converter = iconv_open("UTF-8", value.str().c_str());
  if (std::bit_cast<intptr_t>(converter) == -1)
    return createStringError("this charset is unknown; `iconv -l` lists the known ones");
  iconv_close(converter);
  choices.options.charset = value.equals_insensitive("UTF-8") ? "" : value;
  return Error::success();
}

Error chooseKernelBinary(Choices& choices, StringRef /*value*/) {
  choices.options.target.makesBinary = true;
  return passedOn(choices, {"-fPIC"});
}

using enum OptionRow::Value;

constexpr const char* kNoAiCpu = "npusan has no model of the AI CPU; leave this target out of the build";

constexpr OptionRow kOptionTable[] = {
    {"help", None, setOption<&Options::help>},
    {"h", None, setOption<&Options::help>},
    {"version", None, setOption<&Options::version>},
    {"sanitizer", None, setOption<&Options::sanitize>},
    {"cce-enable-sanitizer", None, setOption<&Options::sanitize>},
    {"no-sanitizer", None, setOption<&Options::sanitize, false>},
    {"ascendc", Required,
     [](Choices& choices, StringRef value) -> Error {
       return choices.options.ascendC = value, Error::success();
     }},
    // For `npusan op`.
    {"npusan-own-sources", Required,
     [](Choices& choices, StringRef value) -> Error {
       return choices.options.ownSources = value, Error::success();
     }},

    // What is compiled, and into what.
    {"cce-aicore-lang", None, setChoice<&Choices::language, DeviceLanguage::Cce>},
    {"asc-aicore-lang", None, setChoice<&Choices::language, DeviceLanguage::Asc>},
    {"finput-charset", Required, chooseCharset},
    {"Xhost-start", None, setChoice<&Choices::side, Choices::Side::Host>},
    {"Xhost-end", None, setChoice<&Choices::side, Choices::Side::Both>},
    {"Xaicore-start", None, setChoice<&Choices::side, Choices::Side::Device>},
    {"Xaicore-end", None, setChoice<&Choices::side, Choices::Side::Both>},
    {"dc", None, [](Choices& choices, StringRef) { return passedOn(choices, {"-c"}); }},
    {"lib", None, [](Choices& choices, StringRef) { return passedOn(choices, {"--emit-static-lib"}); }},
    {"cce-build-static-lib", None,
     [](Choices& choices, StringRef) { return passedOn(choices, {"--emit-static-lib"}); }},
    {"cce-aicore-only", None, chooseKernelBinary},
    {"aicore-only", None, chooseKernelBinary},
    {"enable-simt", None,
     [](Choices& choices, StringRef) {
       return passedOn(choices, {"-D__NPU_COMPILER_INTERNAL_PURE_SIMT__"});
     }},
    {"run-mode", Required, chooseRunMode},

    // For which chip and cores.
    {"npu-arch", Required, chooseArchitecture},
    {"npu-soc", Required, chooseProduct},
    {"cce-soc-version", Required, chooseProduct},
    {"cce-aicore-arch", Required, chooseCoreArchitecture},
    {"cce-soc-core-type", Required, chooseCoreType},
    {"cce-auto-infer-kernel-type", Switch,
     [](Choices& choices, StringRef value) -> Error {
       return choices.bothKindsOfCore = value == "false", Error::success();
     }},

    // What a kernel does.
    {"cce-auto-sync", Switch,
     [](Choices& choices, StringRef value) -> Error {
       return choices.autoSync = value == "true", Error::success();
     }},
    {"cce-no-dcache-flush", Switch,
     [](Choices& choices, StringRef value) -> Error {
       return choices.options.target.writesBackAtEnd = value == "false", Error::success();
     }},
    {"cce-aicore-dcci-before-kernel-end", Switch,
     [](Choices& choices, StringRef value) -> Error {
       return choices.options.target.writesBackAtEnd = value == "true", Error::success();
     }},
    {"cce-aicore-dcci-insert-for-scalar", Switch,
     [](Choices& choices, StringRef value) -> Error {
       return choices.options.target.maintainsCache = value == "true", Error::success();
     }},
    {"cce-aicore-stack-size", Required, chooseStackSize},
    {"cce-enable-print", None,
     [](Choices& choices, StringRef) { return passedOn(choices, {"-D__CCE_ENABLE_PRINT__"}); }},
    {"cce-disable-asc-reserved-ubuf", None,
     [](Choices& choices, StringRef) {
       choices.options.target.freesLibraryUb = true;
       return passedOn(choices, {"-D__ASC_DISABLE_RESERVED_UBUF__"});
     }},
    {"cce-disable-vf-stack-reserved-ubuf", None,
     [](Choices& choices, StringRef) {
       choices.options.target.freesSpillUb = true;
       return passedOn(choices, {"-D__ASC_DISABLE_VF_STACK_RESERVED__"});
     }},
    {"cce-aicore-fp-ceiling", Required,
     [](Choices&, StringRef value) -> Error {
       if (value == "2") return Error::success();
       return createStringError("npusan has no model of this mode; use 2, as the vendor's CMake modules do");
     }},
    {"cce-auto-sync-log", Required,
     [](Choices& choices, StringRef value) -> Error {
       choices.options.warnings.push_back("--cce-auto-sync-log: '" + value.str() +
                                          "' is not written, as npusan applies auto-sync while it checks");
       return Error::success();
     }},

    // What has no model.
    {"cce-pto-auto-enable", None, nullptr,
     "npusan cannot place tiles and synchronisation as the vendor's compiler does; build in manual mode, "
     "without this option"},
    {"cce-aicore-sk-transform", Optional, nullptr,
     "npusan cannot fuse kernels into a super kernel; build them one by one, without this option"},
    {"cce-aicpu-L", Optional, nullptr, kNoAiCpu},
    {"cce-aicpu-laicpu_api", Optional, nullptr, kNoAiCpu},
    {"cce-aicpu-launch-with-interface", Optional, nullptr, kNoAiCpu},
    {"cce-aicpu-sysroot", Optional, nullptr, kNoAiCpu},
    {"cce-aicpu-toolkit-path", Optional, nullptr, kNoAiCpu},

    // Each object holds its device code, ready to link and to launch.
    {"cce-fatobj-link", None},
    {"cce-host-only", None},
    {"cce-kernel-launch", Optional},
    {"fcce-kernel-launch-custom", None},
    {"cce-disable-kernel-global-attr-check", None},
    {"cce-pto-enable", None},
    // The model's cross-core signals need no address.
    {"cce-auto-set-ffts", Switch},
    // The vendor's own aids to debugging.
    {"cce-aicore-record-overflow", Switch},
    {"cce-debug-mode", Optional},
    {"cce-enable-oom", Optional},
    {"cce-res-usage", Optional},
    // These steer the vendor's code generator. A function's frame is its choice too.
    {"api-deps-filter", Optional},
    {"cce-aicore-addr-transform", Optional},
    {"cce-aicore-auto-nop-insert", Optional},
    {"cce-aicore-function-stack-size", Required},
    {"cce-aicore-input-parameter-size", Required},
    {"cce-aicore-jump-expand", Optional},
    {"cce-aicore-long-call", Optional},
    {"cce-aicore-mask-opt", Optional},
    {"cce-aicore-or-combine", Optional},
    {"cce-aicore-vec-misched", Optional},
    {"cce-aicore-weight-for-reg-operand-remat", Optional},
    {"cce-block-local-relocate", Optional},
    {"cce-ignore-always-inline", Optional},
    {"cce-long-call", Optional},
    {"cce-long-scbz", Optional},
    {"cce-mask-opt", Optional},
    {"cce-simd-at-voss", Optional},
    {"cce-simd-vf-fusion", Optional},
    {"cce-v210-no-uninitialized", Optional},
    {"cce-vfs", Optional},
    {"disable-lsr", Optional},
    {"disable-machine-licm", Optional},
    {"enable-machine-outliner", Optional},
    {"instcombine-code-sinking", Optional},
    {"licm-safe-hoist", Optional},
};

StringRef bareName(StringRef word) { return word.starts_with("-") ? word.ltrim('-').split('=').first : ""; }

}  // namespace

void Choices::passOn(std::initializer_list<std::string> words) {
  if (side != Side::Device) append_range(options.hostArguments, words);
  if (side != Side::Host) append_range(options.deviceArguments, words);
}

const OptionRow* findOption(StringRef word) {
  const OptionRow* row =
      find_if(kOptionTable, [word](const OptionRow& it) { return bareName(word) == it.name; });
  return row != std::end(kOptionTable) ? row : nullptr;
}

std::string nearestOption(StringRef word) {
  constexpr unsigned kMostEdits = 2;
  const StringRef name = bareName(word);
  const auto distance = [name](const OptionRow& row) { return name.edit_distance(row.name); };
  const OptionRow& nearest = *std::ranges::min_element(kOptionTable, {}, distance);
  return name.size() > 2 * kMostEdits && distance(nearest) <= kMostEdits ? std::string("--") + nearest.name
                                                                         : "";
}

std::string architectures() {
  std::vector<std::string> names;
  for (const ChipInfo& chip : kChips) {
    names.push_back(fmt::format("{} ({}{})", chip.architecture, shortNameOf(chip.chip),
                                chip.chip == kDefaultChip ? ", default" : ""));
  }
  return join(names, ", ");
}

}  // namespace npusan::driver
