// The aclrtc calls, which compile a kernel's source into a binary while the program runs.
#include "acl/acl_rt_compile.h"
#include "runtime/acl/handles.h"
#include "runtime/binaries/binary.h"
#include "runtime/binaries/compiler.h"
#include "runtime/process/process.h"

using namespace npusan;
using namespace npusan::model;

namespace {

constexpr aclError kNoSuchProgram = 176000;
constexpr aclError kInvalidInput = 176001;
constexpr aclError kInvalidOption = 176002;
constexpr aclError kCompilationFailed = 176003;
constexpr aclError kAlreadyCompiled = 176005;
constexpr aclError kNotCompiled = 176006;
constexpr aclError kNoSuchExpression = 176007;
constexpr aclError kCompilerFailed = 576000;

struct SourceProgram {
  std::string name;
  std::map<std::string, std::string> files;
  std::map<std::string, std::string> loweredNames;  // by expression
  Compiled compiled;
};

// Calls `use` with the program, and without the process's lock.
template <class Use>
aclError withProgram(const char* call, aclrtcProg handle, Use use) {
  Checks checks(call);
  SourceProgram* program = (Process::lock(), Handles<SourceProgram>::find(handle));
  if (program == nullptr) return checks.refuse(kNoSuchProgram, "the program does not exist");
  return use(checks, *program);
}

template <class Value>
aclError handOver(Checks& checks, Value* result, Value value) {
  if (checks.require(result != nullptr, kInvalidInput, "the pointer for its result is null")) *result = value;
  return checks.error();
}

// The name chooses the language, and so whether auto-sync is on.
const char* languageOption(std::string_view name) {
  if (name.ends_with(".aicpu")) return "-xaicpu";
  return name.ends_with(".cce") ? "-xcce" : "-xasc";
}

aclError copyOut(Checks& checks, std::string_view bytes, char* buffer) {
  if (checks.require(buffer != nullptr, kInvalidInput, "the buffer is null"))
    std::ranges::copy(bytes, buffer);
  return checks.error();
}

}  // namespace

aclError aclrtcCreateProg(aclrtcProg* handle, const char* source, const char* name, int headerCount,
                          const char** headers, const char** headerNames) {
  Checks checks(__func__);
  if (source == nullptr || name == nullptr)
    return checks.refuse(kInvalidInput, "the source or its name is null");
  SourceProgram program{std::filesystem::path(name).filename()};
  if (program.name.empty()) program.name = "program";
  for (int i = 0; i < headerCount; ++i) {
    if (headers == nullptr || headerNames == nullptr || headers[i] == nullptr || headerNames[i] == nullptr)
      return checks.refuse(kInvalidInput, "a header or its name is null");
    program.files[headerNames[i]] = headers[i];
  }
  program.files[program.name] = source;
  const Process::Locked process = Process::lock();
  return handOver<void*>(checks, handle, Handles<SourceProgram>::add(std::move(program)));
}

aclError aclrtcDestroyProg(aclrtcProg* handle) {
  const Process::Locked process = Process::lock();
  if (handle == nullptr) return refuse(__func__, kInvalidInput, "the pointer to the program is null");
  if (!Handles<SourceProgram>::remove(*handle))
    return refuse(__func__, kNoSuchProgram, "the program does not exist");
  *handle = nullptr;
  return ACL_SUCCESS;
}

aclError aclrtcAddNameExpr(aclrtcProg handle, const char* expression) {
  return withProgram(__func__, handle, [expression](Checks& checks, SourceProgram& program) {
    if (expression == nullptr) return checks.refuse(kInvalidInput, "the expression is null");
    if (program.compiled.output) return checks.refuse(kAlreadyCompiled, "the program has been compiled");
    const std::string lowered = fmt::format("{}{}", kLoweredNamePrefix, program.loweredNames.size());
    if (program.loweredNames.try_emplace(expression, lowered).second) {
      program.files[program.name] +=
          fmt::format("\nextern \"C\" __attribute__((visibility(\"default\"))) const auto {} = {};\n",
                      lowered, expression);
    }
    return checks.error();
  });
}

// A program may try a source that does not compile, and read the log.
aclError aclrtcCompileProg(aclrtcProg handle, int optionCount, const char** options) {
  return withProgram(__func__, handle, [=](Checks& checks, SourceProgram& program) {
    std::vector<std::string> arguments = {"-O2", "-c", "--aicore-only", languageOption(program.name)};
    if (optionCount < 0) return checks.refuse(kInvalidInput, "the number of options is negative");
    for (int i = 0; i < optionCount; ++i) {
      if (options == nullptr || options[i] == nullptr)
        return checks.refuse(kInvalidInput, "an option is null");
      if (*options[i] == '\0') return checks.refuse(kInvalidOption, "an option is empty");
      arguments.emplace_back(options[i]);
    }
    program.compiled = runCompiler(std::move(arguments), program.files, program.name);
    if (program.compiled.hasRun) return program.compiled.output ? checks.error() : kCompilationFailed;
    Process::lock()->fail(
        fmt::format("{} cannot compile {}: {}", checks.name(), program.name, program.compiled.log), true);
    return kCompilerFailed;
  });
}

aclError aclrtcGetLoweredName(aclrtcProg handle, const char* expression, const char** name) {
  return withProgram(__func__, handle, [=](Checks& checks, const SourceProgram& program) {
    if (expression == nullptr) return checks.refuse(kInvalidInput, "the expression is null");
    if (!program.compiled.output) return checks.refuse(kNotCompiled, "the program has not been compiled");
    const auto lowered = program.loweredNames.find(expression);
    if (lowered == program.loweredNames.end())
      return checks.refuse(kNoSuchExpression, "aclrtcAddNameExpr was not given this expression");
    return handOver(checks, name, lowered->second.c_str());
  });
}

aclError aclrtcGetBinDataSize(aclrtcProg handle, size_t* size) {
  return withProgram(__func__, handle, [size](Checks& checks, const SourceProgram& program) {
    return handOver(checks, size, program.compiled.output ? program.compiled.output->size() : 0);
  });
}

aclError aclrtcGetBinData(aclrtcProg handle, char* binary) {
  return withProgram(__func__, handle, [binary](Checks& checks, const SourceProgram& program) {
    if (!program.compiled.output) return checks.refuse(kInvalidInput, "the program has not been compiled");
    return copyOut(checks, *program.compiled.output, binary);
  });
}

// With the final zero.
aclError aclrtcGetCompileLogSize(aclrtcProg handle, size_t* size) {
  return withProgram(__func__, handle, [size](Checks& checks, const SourceProgram& program) {
    return handOver(checks, size, program.compiled.log.size() + 1);
  });
}

aclError aclrtcGetCompileLog(aclrtcProg handle, char* log) {
  return withProgram(__func__, handle, [log](Checks& checks, const SourceProgram& program) {
    return copyOut(checks, program.compiled.log + '\0', log);
  });
}
