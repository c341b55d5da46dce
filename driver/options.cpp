#include "driver/options.h"

#include <clang/Driver/Options.h>
#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Option/ArgList.h>
#include <llvm/Option/OptTable.h>

#include "recorder/chip/soc.h"

using namespace llvm;

namespace npusan::driver {

namespace {

constexpr const char* kUsage = R"(usage: npusan-cc [options] FILE... -o PROGRAM

Compiles Ascend C and CCE sources (.asc, .cce, .cpp) to run on npusan's CPU model.

  --cce-enable-sanitizer, --sanitizer     instrument; without it the program only runs
  --npu-arch=ARCH                         {}
  --cce-auto-sync[=on|off]                as in the vendor's compiler; on by default
  --ascendc DIR                           a CANN toolkit or asc-devkit checkout
                                          (default: $ASCEND_HOME_PATH)

Every other option (-g -O2 -I -D -c -MD ...) goes to Clang.

Example:
  npusan-cc --sanitizer add.asc -o add && npusan run -- ./add
)";

std::string architectures() {
  std::vector<std::string> names;
  for (const ChipInfo& chip : kChips) {
    names.push_back(fmt::format("{} ({}{})", chip.architecture, shortNameOf(chip.chip),
                                chip.chip == kDefaultChip ? ", default" : ""));
  }
  return join(names, ", ");
}

// These steer the vendor's code generator, and change nothing that the model runs.
bool isVendorTuning(StringRef option) {
  return is_contained({"--cce-simd-vf-fusion", "--cce-res-usage", "--asc-aicore-lang", "-dc"}, option);
}

// Clang does not know the vendor's languages and file extensions, which are C++ to it.
std::vector<std::string> translateForClang(ArrayRef<const char*> arguments) {
  namespace id = clang::driver::options;
  unsigned missingIndex = 0;
  unsigned missingCount = 0;
  const opt::InputArgList parsed = clang::driver::getDriverOptTable().ParseArgs(
      arguments, missingIndex, missingCount, opt::Visibility(id::ClangOption));
  if (missingCount > 0) return {arguments.begin(), arguments.end()};  // for Clang to report
  std::vector<std::string> translated;
  for (const opt::Arg* argument : parsed) {
    const opt::Option& option = argument->getOption();
    const StringRef value = argument->getNumValues() > 0 ? argument->getValue() : "";
    if (option.matches(id::OPT_INPUT) && (value.ends_with(".asc") || value.ends_with(".cce")) &&
        !parsed.hasArgNoClaim(id::OPT_x)) {
      translated.insert(translated.end(), {"-xc++", value.str(), "-xnone"});
    } else if (option.matches(id::OPT_x) && (value == "asc" || value == "cce")) {
      translated.emplace_back("-xc++");
    } else if (!option.matches(id::OPT_mllvm) || !value.starts_with("-cce-")) {
      opt::ArgStringList rendered;
      argument->render(parsed, rendered);
      translated.insert(translated.end(), rendered.begin(), rendered.end());
    }
  }
  return translated;
}

}  // namespace

std::string usage() { return fmt::format(kUsage, architectures()); }

Expected<Options> parseOptions(ArrayRef<const char*> arguments) {
  Options options;
  if (const char* home = std::getenv("ASCEND_HOME_PATH")) options.ascendC = home;
  std::vector<const char*> rest;
  for (size_t i = 0; i < arguments.size(); ++i) {
    const StringRef argument = arguments[i];
    auto [name, value] = argument.split('=');
    if (name == "--ascendc" || name == "--npu-arch") {
      if (name == argument && i + 1 < arguments.size()) value = arguments[++i];
      if (value.empty()) return createStringError(name + " needs a value");
    }
    if (argument == "--help" || argument == "-h") {
      options.help = true;
    } else if (argument == "--version") {
      options.version = true;
    } else if (argument == "--cce-enable-sanitizer" || argument == "--sanitizer") {
      options.sanitize = true;
    } else if (name == "--ascendc") {
      options.ascendC = value;
    } else if (name == "--npu-arch") {
      const std::optional<Chip> chip = findArchitecture(value);
      if (!chip)
        return createStringError("unknown --npu-arch '" + value + "'; use one of " + architectures());
      options.target.chip = *chip;
    } else if (name == "--cce-auto-sync") {
      if (!is_contained({"", "on", "off"}, value)) {
        return createStringError("--cce-auto-sync takes on or off, not '" + value + "'");
      }
      options.target.autoSync = value != "off";
    } else if (!isVendorTuning(name)) {
      rest.push_back(arguments[i]);
    }
  }
  options.clangArguments = translateForClang(rest);
  return options;
}

}  // namespace npusan::driver
