#include "host_analyzer/compare/msprobe/dump_json.h"

#include <fmt/format.h>

#include <deque>
#include <filesystem>

#include "host_analyzer/base/files.h"
#include "host_analyzer/compare/msprobe/limits.h"
#include "host_analyzer/compare/msprobe/operands.h"
#include "host_analyzer/compare/msprobe/rules.h"

namespace npusan::compare::msprobe {
namespace {

using Kind = JsonValue::Kind;

// The operands of an entry, under the names that a comparison gives them.
struct Entry {
  explicit Entry(const JsonValue& entry) {
    if (entry.kind != Kind::Object) throw Refusal(fmt::format("the entry {} is not an object", entry.key));
    for (const JsonValue& section : entry.items)
      add(section.key == "input_args" || section.key == "input_kwargs" ? "input" : section.key, section);
  }

  void add(const std::string& name, const JsonValue& item) {
    requireEntryFits(values.size(), nameBytes += name.size());  // each name repeats the keys around it
    if (item["class_type"].text == "torch.distributed.P2POp") {
      add(name, item["tensor"]);
      for (const char* key : {"op", "peer"})
        values.push_back({name + "." + key, {Value::Kind::Literal, item[key].text}});
    } else if (item["type"].kind == Kind::Scalar || item["md5"].kind == Kind::Scalar) {
      addLeaf(name, item);
    } else {
      for (size_t i = 0; i < item.items.size(); ++i)
        add(name + "." + (item.kind == Kind::Array ? std::to_string(i) : item.items[i].key), item.items[i]);
    }
  }

  void addLeaf(const std::string& name, const JsonValue& item) {
    // Two runs of one job need not have the same card.
    if (item["type"].text == "torch.device") return;
    if (!item.has("dtype") && !item.has("md5")) {
      const char* key = item.has("group_ranks") ? "group_ranks" : item.has("format") ? "format" : "value";
      values.push_back({name, {Value::Kind::Literal, item[key].summary()}});
      return;
    }
    const std::string& checksum = item["md5"].text;
    const Value::Kind kind = checksum.empty() ? Value::Kind::Unrecorded : Value::Kind::Checksum;
    // msprobe never gives an array a checksum.
    const std::string text =
        checksum.empty() && item["type"].text == "numpy.ndarray"
            ? fmt::format("max {}, min {}, mean {}, norm {}", item["Max"].summary(), item["Min"].summary(),
                          item["Mean"].summary(), item["Norm"].summary())
            : checksum;
    values.push_back({name, {kind, text, item["dtype"].text + " " + item["shape"].summary()}});
    // summary_mode xor uses the same key, and leaves out the statistics.
    hasCrc |= !checksum.empty() && item.has("Max");
  }

  Values values;
  u64 nameBytes = 0;
  bool hasCrc = false;
};

void requireLevel(const JsonValue& level) {
  if (level.kind == Kind::Null) throw Refusal(R"(it has no "level")", kDumpApis);
  if (level.text == "L0") throw Refusal("its level is L0: module-level data only, and no APIs", kDumpApis);
  if (level.text != "L1" && level.text != "mix")
    throw Refusal(fmt::format("its level is {}, which records no APIs", level.summary()), kDumpApis);
}

// Such as "L1 in a, mix in b", when `value` is new and not the only one.
std::optional<std::string> disagreement(std::map<std::string, std::string>& seen, const std::string& value,
                                        const std::string& file) {
  if (!seen.emplace(value, file).second || seen.size() == 1) return std::nullopt;
  const auto& [other, otherFile] = seen.begin()->first == value ? *seen.rbegin() : *seen.begin();
  return fmt::format("{} here, {} in {}", value, other, otherFile);
}

// Where each of the golden run's entries is. The runs' orders may differ, and the file may not fit in memory.
class Index {
 public:
  void add(const std::string& name, u64 offset) { entries_.push_back({hashOf(name), offset, false}); }
  void seal() {
    std::ranges::sort(entries_, {}, [](const Slot& slot) { return std::pair(slot.hash, u64{slot.offset}); });
  }

  // Each entry is given out once.
  std::optional<u64> take(const std::string& name) {
    const size_t hash = hashOf(name);
    const auto slot = std::ranges::partition_point(
        entries_, [hash](const Slot& each) { return each.hash < hash || (each.hash == hash && each.taken); });
    if (slot == entries_.end() || slot->hash != hash) return std::nullopt;
    slot->taken = true;
    ++taken_;
    return u64{slot->offset};
  }
  u64 taken() const { return taken_; }
  u64 left() const { return entries_.size() - taken_; }

 private:
  struct Slot {
    size_t hash;
    u64 offset : 63;
    bool taken : 1;
  };

  static size_t hashOf(const std::string& name) { return std::hash<std::string>()(name); }

  std::deque<Slot> entries_;
  u64 taken_ = 0;
};

// Calls `visit` with each member of a file beside `dump`, if it is there. It only adds context.
void readBeside(const std::string& dump, const char* name, Survey& survey,
                const std::function<void(const JsonValue&)>& visit) {
  const std::string path = std::filesystem::path(dump).replace_filename(name);
  if (!isRegularFile(path)) return;
  try {
    JsonFile(path).stream("", [&visit](const JsonValue& member, u64 /*offset*/) { visit(member); });
  } catch (const std::runtime_error& error) {
    survey.note(fmt::format("{} was not read whole: {}", path, error.what()));
  }
}

std::vector<std::string> modulesAround(const std::string& dump, std::string name, Survey& survey) {
  std::vector<std::string> chain;
  while (chain.size() < kMaxModules) {
    std::string parent;
    readBeside(dump, "construct.json", survey, [&](const JsonValue& member) {
      // Under Megatron the parent comes with a micro step.
      if (member.key == name) parent = member.items.empty() ? member.text : member.items.front().text;
    });
    if (parent.empty() || std::ranges::count(chain, parent) > 0) break;
    chain.insert(chain.begin(), name = parent);
  }
  return chain;
}

// A member is either a name with its frames, or a number with a list of names and their frames.
std::vector<std::string> stackOf(const std::string& dump, const std::string& name, Survey& survey) {
  const std::string forward = forwardOf(name);
  std::map<std::string, std::vector<std::string>> stacks;
  readBeside(dump, "stack.json", survey, [&](const JsonValue& member) {
    const bool shared = member.items.size() == 2 && member.items[0].kind == Kind::Array;
    for (const std::string& wanted : {name, forward}) {
      if (shared ? std::ranges::count(member.items[0].items, wanted, &JsonValue::text) == 0
                 : member.key != wanted)
        continue;
      stacks[wanted].clear();
      for (const JsonValue& frame : (shared ? member.items[1] : member).items)
        stacks[wanted].push_back(frame.text);
    }
  });
  return stacks[stacks[name].empty() ? forward : name];
}

class DumpJsonTrack : public Track {
 public:
  DumpJsonTrack(std::string target, std::string golden, Place coordinates, std::optional<u32> rank,
                std::shared_ptr<Settings> settings)
      : Track(std::move(target), std::move(coordinates)),
        golden_(std::move(golden)),
        rank_(rank),
        settings_(std::move(settings)) {}

  void read(Survey& survey, const Visitor& visit) const override {
    Index index;
    const bool paired = !golden_.empty() && survey.attempt(golden_, [&] {
      scan(golden_, survey,
           [&index](const std::string& name, Values&, u64 offset) { index.add(name, offset); });
    });
    if (!paired) return scan(file, survey, [](const std::string&, Values&, u64) {}).addTo(survey);

    index.seal();
    JsonFile golden(golden_);
    Rules rules(rank_);
    const auto emit = [&](Operation operation) {
      rules.apply(operation);
      visit(operation);
    };
    const Census census = scan(file, survey, [&](const std::string& name, Values& values, u64 /*offset*/) {
      const std::optional<u64> partner = index.take(name);
      Values theirs = partner ? Entry(golden.objectAt(*partner)).values : Values{};
      emit({.name = name,
            .operands = pairOperands(std::move(values), std::move(theirs)),
            .unpaired = partner ? "" : kOnlyInTarget});
    });
    census.addTo(survey);
    if (index.taken() == 0 && (!census.empty() || index.left() > 0)) {
      throw Refusal(fmt::format("it has no operation in common with {}", golden_),
                    "dump the same program, with the same settings, in both runs");
    }
    if (index.left() == 0) return;
    golden.stream("data", [&](const JsonValue& entry, u64 /*offset*/) {
      if (index.take(entry.key))
        emit({.name = entry.key,
              .operands = pairOperands({}, Entry(entry).values),
              .unpaired = kOnlyInGolden});
    });
  }

  Context contextOf(const Operation& operation, Survey& survey) const override {
    const std::string& dump = operation.unpaired == kOnlyInGolden ? golden_ : file;
    return {modulesAround(dump, operation.name, survey), stackOf(dump, operation.name, survey)};
  }

 private:
  // Reads one file, and holds its settings against those of the others.
  Census scan(const std::string& path, Survey& survey,
              const std::function<void(const std::string&, Values&, u64)>& visit) const {
    Census census;
    bool hasCrc = false;
    bool sorted = true;
    std::string previous;
    const JsonValue head = JsonFile(path).stream("data", [&](const JsonValue& member, u64 offset) {
      Entry entry(member);
      ++(OperationName(member.key).isModule() ? census.modules : census.apis);
      for (const NamedValue& each : entry.values) census.count(roleOf(each.name), each.value);
      hasCrc |= entry.hasCrc;
      sorted &= previous < member.key;
      previous = member.key;
      visit(member.key, entry.values, offset);
    });
    if (head["data"].kind != Kind::Object)
      throw Refusal(R"(it has no "data", so it is not msprobe's dump.json)");

    if (survey.attempt(path, [&head] { requireLevel(head["level"]); })) {
      survey.level = head["level"].text;
      if (const auto levels = disagreement(settings_->levels, survey.level, path))
        survey.add({path, "the levels differ: " + *levels, R"(dump both runs with the same "level")"});
    } else if (census.apis == 0) {
      return census;
    }
    if (census.empty()) {
      survey.note(path + " holds no operations");
      return census;
    }
    census.require();
    // msprobe writes "data" last.
    if (sorted && head.items.front().key == "data" && path == file)
      survey.note(path + " has its keys sorted, so the order in which the operations ran may be lost");
    if (const auto kinds = disagreement(settings_->checksumKinds, hasCrc ? "CRC-32 (md5)" : "XOR", path))
      survey.add({path, "the kinds of checksum differ: " + *kinds, kDumpWithChecksums});
    if (const auto tasks = disagreement(settings_->tasks, head["task"].summary(), path))
      survey.note(fmt::format("{}: the tasks differ, though their checksums compare: {}", path, *tasks));
    return census;
  }

  std::string golden_;
  std::optional<u32> rank_;
  std::shared_ptr<Settings> settings_;
};

}  // namespace

std::unique_ptr<Track> dumpJsonTrack(std::string target, std::string golden, Place place,
                                     std::optional<u32> rank, std::shared_ptr<Settings> settings) {
  return std::make_unique<DumpJsonTrack>(std::move(target), std::move(golden), std::move(place), rank,
                                         std::move(settings));
}

}  // namespace npusan::compare::msprobe
