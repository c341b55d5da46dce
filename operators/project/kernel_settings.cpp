#include "operators/project/kernel_settings.h"

#include "operators/base/json.h"

namespace npusan::op {
namespace {

class SettingsReader {
 public:
  SettingsReader(const Project& project, const Definition& definition, const Target& target)
      : project_(project), definition_(definition), target_(target) {}

  KernelSettings read() {
    readRepositoryTable();
    for (const CMakeCommand& command : project_.commands) {
      if (command.name == "add_kernel_sources") readAddedSources(command);
      if (command.name == "npu_op_kernel_sources") readPackagedSources(command);
      if (command.name == "add_ops_compile_options" || command.name == "npu_op_kernel_options")
        readOptions(command);
    }
    // These change no instruction of the kernel.
    static const llvm::Regex kIdle("^-(W|g|O)|^--?(save-temp|sanitizer|oom|tiling_key|kernel-template)");
    std::erase_if(options_, [](const std::string& option) { return kIdle.match(option); });
    return {kernelFile(), options_};
  }

 private:
  bool isForTarget(const Words& units) const {
    return units.empty() || llvm::any_of(units, [this](StringRef unit) {
             return unit.equals_insensitive(target_.computeUnit);
           });
  }

  // A value may stand alone, or in a table by chip.
  const llvm::json::Value* forTarget(const llvm::json::Object& entry, StringRef key) const {
    const llvm::json::Object* byChip = entry.getObject(key);
    return byChip != nullptr ? byChip->get(target_.computeUnit) : entry.get(key);
  }

  void readRepositoryTable() {
    const fs::path file = project_.repository->root() / "scripts/kernel/binary_config/ascendc_config.json";
    if (!isRegularFile(file)) return;
    const llvm::json::Value table = parseJsonFile(file, readFile(file));
    if (table.getAsArray() == nullptr) throw UsageError(file.native() + " is not a list of operators");
    for (const llvm::json::Value& value : itemsOf(&table)) {
      const llvm::json::Object* entry = value.getAsObject();
      if (entry == nullptr || entry->getString("name") != definition_.type ||
          !isForTarget(wordsOf(entry->get("compute_units"))))
        continue;
      if (const llvm::json::Value* sync = forTarget(*entry, "auto_sync");
          sync && sync->getAsBoolean() == false)
        options_.emplace_back("--cce-auto-sync=off");
      llvm::append_range(options_, wordsOf(forTarget(*entry, "compile_options")));
    }
  }

  static Words wordsOf(const llvm::json::Value* list) {
    Words words;
    for (const llvm::json::Value& item : itemsOf(list))
      llvm::append_range(words, partsOf(item.getAsString().value_or(""), ' '));
    return words;
  }

  void readAddedSources(const CMakeCommand& command) {
    if (!isForTarget(command.valuesOf("COMPUTE_UNITS"))) return;
    for (const std::string& file : command.valuesOf("KERNEL_SRC")) named_ = file;
    for (const StringRef sync : command.valuesOf("AUTO_SYNC"))
      options_.emplace_back(sync.equals_insensitive("false") ? "--cce-auto-sync=off" : "--cce-auto-sync=on");
    addOptions(command.valuesOf("OPTIONS"));
  }

  void readPackagedSources(const CMakeCommand& command) {
    const Words types = command.valuesOf("OP_TYPE");
    if (!isForTarget(command.valuesOf("COMPUTE_UNIT")) || !llvm::is_contained(types, definition_.type))
      return;
    for (const std::string& file : command.valuesOf("KERNEL_FILE"))
      named_ = fs::path(llvm::join(command.valuesOf("KERNEL_DIR"), "")) / file;
  }

  void readOptions(const CMakeCommand& command) {
    const Words& all = command.arguments;
    if (all.empty() || !isForTarget(command.valuesOf("COMPUTE_UNIT"))) return;
    const auto options = llvm::find(all, "OPTIONS");
    if (options == all.end() || std::none_of(all.begin(), options, [this](const std::string& word) {
          return word == "ALL" || word == definition_.type;
        }))
      return;
    addOptions(command.valuesOf("OPTIONS"));
  }

  // One argument may hold several options, and a path may hold blanks.
  void addOptions(const Words& arguments) {
    for (StringRef rest : arguments) {
      while (!(rest = rest.ltrim()).empty()) {
        size_t end = rest.find_if(llvm::isSpace);
        while (end != StringRef::npos && rest.take_front(end).contains('/') &&
               !rest.substr(end).ltrim().starts_with('-'))
          end = rest.find_if(llvm::isSpace, end + 1);
        options_.push_back(rest.take_front(end).str());
        rest = rest.substr(end);
      }
    }
  }

  fs::path kernelFile() const {
    const fs::path& kernels = project_.kernelFolder;
    if (!named_.empty()) {
      for (const fs::path& file : {kernels / named_, kernels / (named_.native() + ".cpp")}) {
        if (isRegularFile(file)) return file.lexically_normal();
      }
      throw UsageError(
          fmt::format("the kernel file {} of {} is missing", (kernels / named_).native(), definition_.type));
    }
    std::vector<fs::path> files = filesBelow(kernels);
    std::ranges::sort(files, {}, [](const fs::path& file) {
      return std::pair(std::distance(file.begin(), file.end()), file);
    });
    for (const std::string& name :
         {definition_.kernelFile, definition_.type, project_.folder.filename().native()}) {
      for (const fs::path& file : files) {
        if (file.extension() == ".cpp" && foldedName(file.stem().native()) == foldedName(name) &&
            !target_.excludes(file.lexically_relative(kernels)))
          return file;
      }
    }
    throw UsageError(
        fmt::format("{} has no kernel file that is named after {}, and no CMakeLists.txt names one",
                    kernels.native(), definition_.type));
  }

  const Project& project_;
  const Definition& definition_;
  const Target& target_;
  fs::path named_;
  Words options_;
};

}  // namespace

KernelSettings kernelSettingsOf(const Project& project, const Definition& definition, const Target& target) {
  return SettingsReader(project, definition, target).read();
}

}  // namespace npusan::op
