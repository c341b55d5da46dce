#include "operators/build/ports.h"

namespace npusan::op {
namespace {

constexpr size_t kWidestIndent = 80;
constexpr const char* kPortMacro = R"(#include <acl/acl.h>
#define CALL from == nullptr ? aclrtMalloc((void**)to, bytes, ACL_MEM_MALLOC_HUGE_FIRST) \
                             : aclrtMemcpy(to, bytes, from, bytes, (aclrtMemcpyKind)kind)
)";

// From 1, and 0 if there is none.
u32 lineWith(const fs::path& file, const std::string& wanted, u32 firstLine = 1) {
  u32 number = 0;
  for (const StringRef line : llvm::split(sourceText(file), '\n')) {
    if (++number >= firstLine && line.contains(wanted)) return number;
  }
  return 0;
}

}  // namespace

SourcePlace placeAt(const fs::path& file, u32 line, std::string function) {
  SourcePlace place{file, std::move(function), line};
  const std::string text = isRegularFile(file) ? readFile(file) : "";
  const llvm::SmallVector<StringRef> lines(llvm::split(text, '\n'));
  if (line >= 1 && line <= lines.size()) place.text = lines[line - 1].rtrim();
  return place;
}

SourcePlace placeOfOperator(const Definition& definition, const HostLibrary& host) {
  for (const std::string& wanted :
       {"OP_ADD(" + definition.type + ")", "OP_ADD(" + definition.type + ",", definition.type}) {
    for (const fs::path& file : host.sources) {
      if (const u32 line = lineWith(file, wanted)) return placeAt(file, line, definition.type);
    }
  }
  return placeAt(host.sources.front(), 1, definition.type);
}

fs::path buildPortLibrary(const Definition& definition, const HostLibrary& host, Workshop& workshop) {
  const SourcePlace whole = placeOfOperator(definition, host);
  const u32 classLine = lineWith(whole.file, "class " + definition.type + " ");
  std::string source = kPortMacro;
  Words functions;
  const auto add = [&](std::string function, u32 line) {
    std::ranges::replace_if(function, [](char letter) { return !llvm::isAlnum(letter); }, '_');
    if (line == 0) line = whole.line;
    const size_t indent =
        std::min<size_t>(placeAt(whole.file, line, "").text.find_first_not_of(" \t"), kWidestIndent);
    source += fmt::format(
        "static void {}(void* to, const void* from, uint64_t bytes, int kind) {{\n#line {} {}\n{:{}}CALL; "
        "}}\n",
        function, line, stringLiteralOf(whole.file), "", indent);
    functions.push_back(function);
  };
  for (const Port& port : definition.inputs)
    add("input_" + port.name, lineWith(whole.file, "Input(\"" + port.name + '"', classLine));
  for (const Port& port : definition.outputs)
    add("output_" + port.name, lineWith(whole.file, "Output(\"" + port.name + '"', classLine));
  add("workspace", 0);
  add("tiling_data", 0);
  source += fmt::format("extern \"C\" decltype(&workspace) const npusan_ports[] = {{{}}};\n",
                        fmt::join(functions, ", "));
  return workshop.buildOne({{workshop.installed.prefix / "bin/npusan-cc", "--as-vendor", "-shared", "-fPIC",
                             "-fuse-ld=lld", workshop.cache.fileWith(source, ".cpp")},
                            ".so",
                            workshop.scratch,
                            readFile(whole.file)},
                           "the tensors of " + definition.type);
}

}  // namespace npusan::op
