// A comparison as a graph: the SQLite file that msprobe's graph_visualize writes.
#include <fmt/format.h>
#include <sqlite3.h>

#include "host_analyzer/compare/msprobe/limits.h"
#include "host_analyzer/compare/msprobe/operands.h"
#include "host_analyzer/compare/msprobe/readers.h"
#include "host_analyzer/compare/msprobe/rules.h"

namespace npusan::compare::msprobe {
namespace {

namespace fs = std::filesystem;

using Record = std::vector<std::string>;

// msprobe leaves the file in WAL mode, in which even a reader makes files beside it, unless it is
// told that nothing changes. A log that is there already has to be read.
std::string uriOf(const std::string& file) {
  std::string uri = "file://";
  for (const char letter : fs::absolute(file).string())
    uri += letter == '%' || letter == '?' || letter == '#' ? fmt::format("%{:02X}", letter)
                                                           : std::string{letter};
  return uri + (fs::exists(file + "-wal") ? "?mode=ro" : "?mode=ro&immutable=1");
}

class Database {
 public:
  explicit Database(const std::string& file) {
    sqlite3* opened = nullptr;
    const int status =
        sqlite3_open_v2(uriOf(file).c_str(), &opened, SQLITE_OPEN_READONLY | SQLITE_OPEN_URI, nullptr);
    handle_.reset(opened);
    if (status != SQLITE_OK) fail();
    // A view could compute without end.
    sqlite3_db_config(opened, SQLITE_DBCONFIG_ENABLE_VIEW, 0, nullptr);
    sqlite3_limit(opened, SQLITE_LIMIT_LENGTH, kMaxEntryBytes);
  }

  // Every value comes as text, and NULL as empty.
  void query(const char* sql, const Record& parameters,
             const std::function<void(const Record&)>& visit) const {
    sqlite3_stmt* prepared = nullptr;
    if (sqlite3_prepare_v2(handle_.get(), sql, -1, &prepared, nullptr) != SQLITE_OK) fail();
    const std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> statement(prepared, sqlite3_finalize);
    for (int i = 0; const std::string& parameter : parameters)
      sqlite3_bind_text(prepared, ++i, parameter.c_str(), -1, SQLITE_STATIC);
    Record record(sqlite3_column_count(prepared));
    for (int status = 0; (status = sqlite3_step(prepared)) != SQLITE_DONE; visit(record)) {
      if (status != SQLITE_ROW) fail();
      for (int i = 0; std::string & field : record) {
        const auto* text = reinterpret_cast<const char*>(sqlite3_column_text(prepared, i++));
        field = text == nullptr ? "" : text;
      }
    }
  }

 private:
  [[noreturn]] void fail() const {
    throw Refusal(fmt::format("it is not a whole msprobe database: {}", sqlite3_errmsg(handle_.get())));
  }

  std::unique_ptr<sqlite3, int (*)(sqlite3*)> handle_{nullptr, sqlite3_close};
};

constexpr std::string_view kModule = "0";
constexpr std::string_view kApi = "1";

// An id is <NPU|Bench>_<step>_<rank>_<name>.
constexpr const char* kTargetNodes = R"(
  SELECT npu.node_name, npu.node_type, npu.input_data, npu.output_data, bench.id, bench.input_data, bench.output_data
  FROM tb_nodes npu LEFT JOIN tb_nodes bench ON bench.id = 'Bench' || substr(npu.id, 4)
  WHERE npu.step = ?1 AND npu.rank = ?2 AND npu.data_source = 'NPU' ORDER BY npu.node_order)";
constexpr const char* kOnlyGoldenNodes = R"(
  SELECT bench.node_name, bench.node_type, bench.input_data, bench.output_data
  FROM tb_nodes bench LEFT JOIN tb_nodes npu ON npu.id = 'NPU' || substr(bench.id, 6)
  WHERE bench.step = ?1 AND bench.rank = ?2 AND bench.data_source = 'Bench' AND npu.id IS NULL
  ORDER BY bench.node_order)";
constexpr const char* kNode = R"(
  SELECT node_type, up_node, stack_id FROM tb_nodes
  WHERE step = ?1 AND rank = ?2 AND data_source = ?3 AND node_name = ?4)";

// An operand's name gives its role: msprobe files every output of a module such as input_layernorm
// under input_data.
Values valuesOf(const std::string& node, const std::string& inputs, const std::string& outputs) {
  Values values;
  for (const std::string* column : {&inputs, &outputs}) {
    if (column->empty()) continue;
    for (const JsonValue& item : parseJson(*column).items) {
      const std::optional<RowName> row = splitRowName(item.key);
      const std::string name = row && row->operation == node
                                   ? std::string(row->operand)
                                   : (column == &inputs ? "input." : "output.") + item.key;
      if (item.has("group_ranks"))
        values.push_back({name, {Value::Kind::Literal, item["group_ranks"].summary()}});
      if (!item.has("md5") || item.has("group_ranks") || item["type"].text == "torch.device") continue;
      Value value = valueOfCell(item["md5"].text, item["dtype"].text);
      value.form = item["dtype"].text + " " + item["shape"].summary();
      values.push_back({name, std::move(value)});
    }
  }
  return values;
}

class DatabaseTrack : public Track {
 public:
  DatabaseTrack(const std::string& path, Record stepAndRank)
      : Track(path, placeOf(parseNumber<u64>(stepAndRank[0]), parseNumber<u32>(stepAndRank[1]))),
        key_(std::move(stepAndRank)) {}

  void read(Survey& survey, const Visitor& visit) const override {
    const Database database(file);
    Rules rules(parseNumber<u32>(key_[1]));
    ComparisonCensus census;
    const auto emit = [&](const Record& node, Values target, Values golden, std::string unpaired) {
      const std::string& type = node[1];
      // The root and the groups of APIs are the graph's own.
      const bool module = type == kModule && (OperationName(node[0]).isModule() || !target.empty());
      if (!module && type != kApi) return;
      Operation operation{.name = node[0],
                          .operands = pairOperands(std::move(target), std::move(golden)),
                          .module = module,
                          .unpaired = std::move(unpaired)};
      rules.apply(operation);
      census.count(operation);
      visit(operation);
    };
    database.query(kTargetNodes, key_, [&](const Record& node) {
      emit(node, valuesOf(node[0], node[2], node[3]), valuesOf(node[0], node[5], node[6]),
           node[4].empty() ? kOnlyInTarget : "");
    });
    database.query(kOnlyGoldenNodes, key_, [&](const Record& node) {
      emit(node, {}, valuesOf(node[0], node[2], node[3]), kOnlyInGolden);
    });
    try {
      census.conclude(survey);
    } catch (const Refusal& refusal) {
      throw Refusal(fmt::format("{}: {}", describe(place), refusal.what()), refusal.fix);
    }
  }

  Context contextOf(const Operation& operation, Survey& survey) const override {
    Context context;
    try {
      locate(operation, context);
    } catch (const Refusal& refusal) {
      survey.note(fmt::format("{}: the stack was not read: {}", file, refusal.what()));
    }
    return context;
  }

 private:
  void locate(const Operation& operation, Context& context) const {
    const Database database(file);
    const auto nodeNamed = [&](const std::string& name) {
      Record found(3);
      database.query(kNode, {key_[0], key_[1], operation.unpaired == kOnlyInGolden ? "Bench" : "NPU", name},
                     [&found](const Record& node) { found = node; });
      return found;
    };
    std::set<std::string> seen;
    for (std::string name = nodeNamed(operation.name)[1];
         !name.empty() && seen.size() < kMaxModules && seen.insert(name).second;) {
      const Record node = nodeNamed(name);
      if (node[0] == kModule) context.modules.insert(context.modules.begin(), name);
      name = node[1];
    }
    for (const std::string& name : {operation.name, forwardOf(operation.name)}) {
      if (!context.pythonStack.empty()) break;
      database.query("SELECT stack_info FROM tb_stack WHERE id = ?1", {nodeNamed(name)[2]},
                     [&](const Record& stack) {
                       for (const JsonValue& frame : parseJson(stack[0]).items)
                         context.pythonStack.push_back(frame.text);
                     });
    }
  }

  Record key_;
};

}  // namespace

std::vector<Round> openDatabase(const std::string& file) {
  const Database database(file);
  Record config = {"missing", ""};
  database.query("SELECT task, graph_type FROM tb_config ORDER BY task = 'md5'", {},
                 [&config](const Record& row) { config = row; });
  if (config[1] == "build") {
    throw Refusal("it is the graph of one run (graph_type build), and has no md5 comparison",
                  "give msprobe graph_visualize both runs, with -tp and -gp");
  }
  if (config[0] != "md5") {
    throw Refusal(fmt::format("its task is {}, not md5", config[0].empty() ? "missing" : config[0]),
                  fmt::format("{}, and compare them again", kDumpWithChecksums));
  }

  std::vector<Round> rounds;
  std::optional<std::string> step;
  database.query("SELECT DISTINCT step, rank FROM tb_nodes ORDER BY step, rank", {}, [&](const Record& key) {
    if (std::exchange(step, key[0]) != key[0]) rounds.emplace_back();
    addRank(rounds.back(), parseNumber<u32>(key[1]), std::make_unique<DatabaseTrack>(file, key));
  });
  if (rounds.empty()) Census().require();
  return rounds;
}

}  // namespace npusan::compare::msprobe
