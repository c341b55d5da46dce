#include "driver/command/options.h"

#include <clang/Driver/Options.h>
#include <clang/Driver/Types.h>
#include <fmt/format.h>
#include <llvm/ADT/StringSwitch.h>
#include <llvm/Option/ArgList.h>
#include <llvm/Option/OptTable.h>
#include <llvm/Support/Path.h>
#include <llvm/TargetParser/Host.h>

#include "driver/command/option_table.h"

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
  --as-vendor                             as the first argument: behave as bisheng does

It also takes the other options of the vendor's compiler. The rest (-g -O2 -I -D -c -MD ...) go to Clang.

Example:
  npusan-cc --sanitizer add.asc -o add && npusan run -- ./add
)";

constexpr const char* kVendorUsage = R"(usage: bisheng [options] FILE... -o OUTPUT

npusan's stand-in for the vendor's compiler. Kernels are instrumented, and run on npusan's CPU model.

  -xasc, -xcce                            the files after it hold kernels, as .asc and .cce files do
  --npu-arch=ARCH                         {}
  --no-sanitizer                          do not instrument; NPUSAN_INSTRUMENT=no does so for a whole build

It also takes the other options of the vendor's compiler. The rest (-g -O2 -I -D -c -MD ...) go to Clang.

Example:
  bisheng add.asc -o add && npusan run -- ./add
)";

// Builds read the first date in the version, to learn which options the compiler has.
constexpr const char* kVendorDate = "2026-07-01";

std::optional<DeviceLanguage> deviceLanguageNamed(StringRef name) {
  return StringSwitch<std::optional<DeviceLanguage>>(name)
      .Case("asc", DeviceLanguage::Asc)
      .Case("cce", DeviceLanguage::Cce)
      .Default(std::nullopt);
}

std::optional<bool> switchNamed(StringRef word) {
  return StringSwitch<std::optional<bool>>(word.lower())
      .Cases("on", "true", "yes", "1", true)
      .Cases("off", "false", "no", "0", false)
      .Default(std::nullopt);
}

namespace clang_option = clang::driver::options;

class OptionReader {
 public:
  OptionReader(ArrayRef<const char*> words, bool asVendor)
      : words_(words), forClang_(words.begin(), words.end()) {
    choices_.options.asVendor = asVendor;
  }

  Expected<Options> read() && {
    if (Error error = readEnvironment()) return error;
    while (next_ < words_.size()) {
      const StringRef word = words_[next_];
      const OptionRow* row = findOption(word);
      next_ += row != nullptr ? 1 : 0;
      if (Error error = row != nullptr ? apply(*row, word) : readClangOption()) return error;
    }
    choices_.side = Choices::Side::Both;
    settleTarget();
    settleSources();
    return std::move(choices_.options);
  }

 private:
  struct Input {
    std::string path;
    std::string language;  // from -x; empty if the extension tells
    size_t hostPlace;
    size_t devicePlace;
  };

  Error readEnvironment() {
    Options& options = choices_.options;
    if (const char* home = std::getenv("ASCEND_HOME_PATH")) options.ascendC = home;
    if (!options.asVendor) return Error::success();
    const StringRef wanted = std::getenv("NPUSAN_INSTRUMENT");
    const std::optional<bool> instrument = wanted.empty() ? true : switchNamed(wanted);
    if (!instrument) return createStringError("NPUSAN_INSTRUMENT takes yes or no, not '" + wanted + "'");
    options.sanitize = *instrument;
    return Error::success();
  }

  Error apply(const OptionRow& row, StringRef word) {
    using enum OptionRow::Value;
    auto [name, value] = word.split('=');
    if (row.refusal != nullptr) return createStringError(name + ": " + row.refusal);
    if (row.value == None && name != word) return createStringError(name + " takes no value");
    if (row.value == Required && name == word && next_ < words_.size()) value = words_[next_++];
    if (row.value == Required && value.empty()) return createStringError(name + " needs a value");
    if (row.value == Switch) {
      const std::optional<bool> on = value.empty() ? true : switchNamed(value);
      if (!on) return createStringError(name + " takes on or off, not '" + value + "'");
      value = *on ? "true" : "false";
    }
    if (row.apply == nullptr) return Error::success();
    Error error = row.apply(choices_, value);
    if (error) return createStringError(name + "=" + value + ": " + toString(std::move(error)));
    return Error::success();
  }

  Error readClangOption() {
    const StringRef word = words_[next_];
    if (word.empty()) return ++next_, Error::success();
    const std::unique_ptr<opt::Arg> argument = clang::driver::getDriverOptTable().ParseOneArg(
        forClang_, next_, opt::Visibility(clang_option::ClangOption));
    if (!argument) return createStringError(word + " needs a value");
    const opt::Option& option = argument->getOption();
    const StringRef value = argument->getNumValues() > 0 ? argument->getValue() : "";
    if (option.matches(clang_option::OPT_UNKNOWN)) return unknown(word);
    if (option.matches(clang_option::OPT_INPUT) || option.matches(clang_option::OPT__DASH_DASH)) {
      for (const char* path : argument->getValues()) addInput(path);
      return Error::success();
    }
    if (option.matches(clang_option::OPT_x)) {
      if (value == "aicpu") return apply(*findOption("--cce-aicpu-L"), "-x aicpu");
      language_ = value == "none" ? "" : value;
      return Error::success();
    }
    if (option.matches(clang_option::OPT_mllvm)) {
      if (const OptionRow* row = findOption(value)) return apply(*row, value);
      if (value.ltrim('-').starts_with("cce-")) {
        choices_.options.warnings.push_back(
            ("-mllvm " + value + " is unknown to npusan, which takes it to tune the code only").str());
        return Error::success();
      }
    }
    choices_.options.verbose |= option.matches(clang_option::OPT_v);
    relocatable_ |= option.matches(clang_option::OPT_r);
    shared_ |= option.matches(clang_option::OPT_shared);
    opt::ArgStringList rendered;
    argument->render(forClang_, rendered);
    for (const char* piece : rendered) choices_.passOn({piece});
    return Error::success();
  }

  static Error unknown(StringRef word) {
    std::string nearest = nearestOption(word);
    if (nearest.empty() && clang::driver::getDriverOptTable().findNearest(
                               word, nearest, opt::Visibility(clang_option::ClangOption)) > 1)
      nearest.clear();
    const std::string advice = nearest.empty() ? "neither npusan nor Clang " LLVM_VERSION_STRING
                                                 " has it, so take it out of the build's flags"
                                               : "did you mean '" + nearest + "'?";
    return createStringError("unknown option '" + word + "'; " + advice);
  }

  void addInput(StringRef path) {
    const Options& options = choices_.options;
    inputs_.push_back({path.str(), language_, options.hostArguments.size(), options.deviceArguments.size()});
  }

  void settleTarget() {
    pass::Target& target = choices_.options.target;
    target.chip = choices_.chipOfArchitecture.value_or(choices_.chipOfProduct.value_or(kDefaultChip));
    if (choices_.bothKindsOfCore) target.cores = LaunchShape{0, 1, infoOf(target.chip).vectorsPerCube};
    if (infoOf(target.chip).unifiedCores) target.cores.reset();
    if (choices_.bothKindsOfCore && target.cores) choices_.passOn({"-D__CCE_AICORE_ENABLE_MIX__"});
  }

  // What to tell Clang with -x. It does not know the vendor's languages, which are C++ to it.
  std::string settleLanguage(const Input& input) {
    namespace types = clang::driver::types;
    Options& options = choices_.options;
    const StringRef extension = sys::path::extension(input.path).ltrim('.');
    const types::ID byExtension = types::lookupTypeForExtension(extension);
    const bool isLinkerInput = is_contained({"o", "a", "so"}, extension);
    const bool isCxx = input.language.empty()
                           ? types::isCXX(byExtension)
                           : types::isCXX(types::lookupTypeForTypeSpecifier(input.language.c_str()));
    const std::optional<DeviceLanguage> named =
        deviceLanguageNamed(input.language.empty() ? extension : StringRef(input.language));
    if (named && isLinkerInput) return "";
    const std::optional<DeviceLanguage> language = named || !isCxx ? named : choices_.language;
    if (language || !options.asVendor || options.target.makesBinary)
      options.dialectSources.insert(input.path);
    // Only the newer language turns auto-sync on by itself.
    if (options.asVendor && language == DeviceLanguage::Cce) options.target.autoSync = false;
    if (named) return "c++";
    return options.asVendor && input.language.empty() && byExtension == types::TY_C ? "c" : input.language;
  }

  // From the last, so that the places of the others hold.
  void settleSources() {
    Options& options = choices_.options;
    for (const Input& input : reverse(inputs_)) {
      const std::string language = settleLanguage(input);
      std::vector<std::string> words = {input.path};
      if (!language.empty()) words = {"-x" + language, input.path, "-xnone"};
      options.hostArguments.insert(options.hostArguments.begin() + input.hostPlace, words.begin(),
                                   words.end());
      options.deviceArguments.insert(options.deviceArguments.begin() + input.devicePlace, words.begin(),
                                     words.end());
    }
    options.target.autoSync = choices_.autoSync.value_or(options.target.autoSync);
    // A kernel binary stays relocatable until it is loaded.
    if (options.target.makesBinary && !shared_) {
      choices_.passOn({"-r"});
      relocatable_ = true;
    }
    options.links = !inputs_.empty() && !relocatable_;
  }

  ArrayRef<const char*> words_;
  opt::InputArgList forClang_;
  unsigned next_ = 0;
  Choices choices_;
  std::string language_;
  std::vector<Input> inputs_;
  bool relocatable_ = false;
  bool shared_ = false;
};

}  // namespace

Expected<Options> parseOptions(ArrayRef<const char*> arguments, bool asVendor) {
  return OptionReader(arguments, asVendor).read();
}

std::string usage(bool asVendor) {
  return asVendor ? fmt::format(kVendorUsage, architectures()) : fmt::format(kUsage, architectures());
}

std::string versionText(bool asVendor) {
  if (!asVendor) return "npusan-cc " NPUSAN_VERSION " (Clang " LLVM_VERSION_STRING ")\n";
  return fmt::format("{} clang version " LLVM_VERSION_STRING " (bisheng stand-in of npusan " NPUSAN_VERSION
                     ")\nTarget: {}\nThread model: posix\n",
                     kVendorDate, sys::getDefaultTargetTriple());
}

}  // namespace npusan::driver
