#include "host_analyzer/trace/program.h"

#include <fmt/format.h>

#include <algorithm>

namespace npusan {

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
  for (const SiteEntry* entry : chain) {
    const SiteEntry& frame = *entry;
    stack = stacks_->push(stack, {table.directory, table.strings[frame.file], table.strings[frame.function],
                                  table.strings[frame.text], frame.line, frame.column, frame.library});
  }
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
