#include "host_analyzer/trace/program.h"

#include <fmt/format.h>

#include <algorithm>

namespace npusan {
namespace {

// Before format 1.2 a table has no roles. These are what its frames' names stood for.
u32 rolesByName(std::string_view function, bool library) {
  const bool bareSync = function == "PipeBarrier" || function == "SetFlag" || function == "WaitFlag";
  return (bareSync ? bitOf(FrameRole::BareSync) : 0) |
         (function == "SetValue" ? bitOf(FrameRole::ElementStore) : 0) |
         (library ? bitOf(FrameRole::Server) : 0);
}

void checkParallelLists(const SiteTable& table) {
  for (const std::vector<u32>* list : {&table.statements, &table.mappedFiles, &table.roles}) {
    if (!list->empty() && list->size() != table.entries.size())
      throw MalformedData("a site table's lists differ in length");
    if (list != &table.roles && !list->empty() && std::ranges::max(*list) >= table.strings.size())
      throw MalformedData("a site refers to something outside its table");
  }
  for (const SourceDigest& source : table.sources) {
    if (source.file >= table.strings.size()) throw MalformedData("a digest names no file of its table");
  }
}

Frame frameOfEntry(const SiteTable& table, size_t index) {
  const SiteEntry& entry = table.entries[index];
  const auto stringIn = [&](const std::vector<u32>& list) {
    return list.empty() ? std::string_view() : std::string_view(table.strings[list[index]]);
  };
  const std::string_view function = table.strings[entry.function];
  return {.directory = table.directory,
          .file = table.strings[entry.file],
          .function = function,
          .text = table.strings[entry.text],
          .line = entry.line,
          .column = entry.column,
          .library = entry.library,
          .pc = table.offset,
          .statement = stringIn(table.statements),
          .mappedFile = stringIn(table.mappedFiles),
          .roles = table.roles.empty() ? rolesByName(function, entry.library) : table.roles[index],
          .module = table.module};
}

}  // namespace

void Program::add(const ModuleSites& module) {
  if (module.base != sites_.size()) throw MalformedData("a module's site ids do not follow those before it");
  SiteTable table;
  FieldReader(module.table).read(table);
  for (size_t i = 0; i < table.entries.size(); ++i) {
    const SiteEntry& entry = table.entries[i];
    if (entry.caller > i || std::max({entry.file, entry.function, entry.text}) >= table.strings.size()) {
      throw MalformedData("a site refers to something outside its table");
    }
    polls_ |= entry.traits.polls;
  }
  checkParallelLists(table);
  sites_.resize(sites_.size() + table.entries.size());
  modules_[module.base] = std::move(table);
}

Program::Site Program::resolve(u64 pc) {
  if (pc == 0 || pc >= sites_.size()) return {stacks_->push(kNoStack, {.pc = pc}), {}};
  const auto& [base, table] = *std::prev(modules_.upper_bound(pc));
  std::vector<const SiteEntry*> chain = {&table.entries[pc - base]};
  while (chain.back()->caller != 0 && chain.size() < Stacks::kMaxDepth)
    chain.push_back(&table.entries[chain.back()->caller - 1]);
  StackId stack = kNoStack;
  std::ranges::reverse(chain);
  for (const SiteEntry* entry : chain)
    stack = stacks_->push(stack, frameOfEntry(table, entry - table.entries.data()));
  return sites_[pc] = {stack, chain.back()->traits};
}

StackId Program::stackOf(const HostStack& calls) {
  StackId stack = kNoStack;
  for (const u32 call : calls) stack = stacks_->concatenate(stack, siteAt(call).stack);
  return stack;
}

std::string coreName(Chip chip, const LaunchShape& shape, u32 core) {
  const CoreKind kind = shape.kindOf(core);
  return fmt::format("{}{}", infoOf(chip).core(kind).prefix,
                     shape.blockOf(core) * shape.perBlock(kind) + shape.subBlockOf(core));
}

}  // namespace npusan
