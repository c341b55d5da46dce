// The JSON report, and the same with more detail for the HTML page.
#include <fmt/ranges.h>

#include "host_analyzer/base/words.h"
#include "host_analyzer/findings/kinds.h"
#include "host_analyzer/report/coverage.h"
#include "host_analyzer/report/json.h"
#include "host_analyzer/report/known/matching.h"
#include "host_analyzer/report/operator_reach.h"

namespace npusan {
namespace {

void putText(Json& object, const char* key, const std::string& text) {
  if (!text.empty()) object[key] = text;
}

void putRange(Json& object, Range range) {
  object["address"] = range.begin;
  object["size"] = range.size();
}

// An escape would not do: the page shows what it stands for.
void makeVisible(Json& json) {
  if (json.is_string()) json = visible(json.get_ref<const std::string&>());
  if (!json.is_structured()) return;
  for (Json& part : json) makeVisible(part);
}

// Tells apart findings with one fingerprint, such as those of two equal lines.
std::string positionHashOf(const Finding& finding, const Stacks& stacks) {
  std::multiset<std::string> sides;
  for (const SourcePosition& position : positionsOf(finding, stacks)) {
    std::string side;
    for (const auto& [file, line, column, pc] : position) side += fmt::format("{}:{}:{} ", line, column, pc);
    sides.insert(side);
  }
  const FindingKey& key = finding.key;
  return fmt::format("{:x}", stableHash(fmt::format("{} {} {}", sides, key.aspect, key.unplaced)));
}

class JsonWriter {
 public:
  // With `sources`, frames get the repository's path and their line's text.
  JsonWriter(const Verdict& verdict, const SourceTree* sources) : verdict_(&verdict), sources_(sources) {}

  Json report() const {
    Json json = {{"schema", 1},
                 {"complete", verdict_->complete()},
                 {"records", verdict_->checkedRecords()},
                 {"launches", verdict_->launches},
                 {"kernels", verdict_->kernels}};
    if (!verdict_->complete()) json["incomplete"] = verdict_->gaps;
    if (!verdict_->warnings.empty()) json["warnings"] = verdict_->warnings;
    if (verdict_->programExitCode != 0) json["program_status"] = verdict_->programExitCode;
    for (const OperatorReach& each : verdict_->operators) json["operators"].push_back(reach(each));
    json["findings"] = Json::array();
    for (const Finding& active : verdict_->findings) json["findings"].push_back(finding(active));
    for (const Finding& known : verdict_->baselined) json["baselined"].push_back(finding(known));
    for (const Finding& silenced : verdict_->suppressed) json["suppressed"].push_back(finding(silenced));
    return json;
  }

 private:
  static Json reach(const OperatorReach& reach) {
    Json missed = Json::object();
    for (const MissedLines& file : reach.linesMissed) missed[file.file] = file.lines;
    return {{"type", reach.type},
            {"tilings", reach.tilings},
            {"cases", reach.cases},
            {"type_rows", reach.typeRows},
            {"type_rows_run", reach.typeRowsRun},
            {"keys_reached", reach.keysRun},
            {"keys_never_reached", reach.keysMissed},
            {"lines", reach.lines},
            {"lines_never_reached", missed}};
  }

  Json frame(const Frame& frame) const {
    Json json = frameJson(frame);
    if (sources_ == nullptr || frame.file.empty()) return json;
    json["file"] = sources_->linkOf(frame);
    putText(json, "text", std::string(frame.text));
    if (isLibraryCode(frame)) json["library"] = true;
    return json;
  }

  Json stack(StackId id) const {
    Json frames = Json::array();
    for (const Frame& each : verdict_->stacks.frames(id)) frames.push_back(frame(each));
    return frames;
  }

  Json site(const FindingSite& site) const {
    Json json = Json::object();
    putText(json, "core", site.core);
    putText(json, "pipe", site.pipe);
    putText(json, "access", site.access);
    putText(json, "instruction", site.instruction);
    if (site.bytes) putRange(json, *site.bytes);
    if (site.execution) {
      json["launch"] = site.execution->launch.number;
      json["block"] = site.execution->block;
    }
    if (site.task && site.task->stream != 0) json["stream"] = site.task->stream;
    for (const auto& [key, place] : {std::pair("threadIdx", site.thread), {"blockIdx", site.threadBlock}}) {
      if (place) json[key] = {place->x, place->y, place->z};
    }
    json["stack"] = stack(site.stack);
    return json;
  }

  Json step(const Step& step, const Frame& own) const {
    Json json = {{"core", step.core},
                 {"pipe", nameOf(step.pipe)},
                 {"instruction", step.instruction},
                 {"frame", frame(own)}};
    putText(json, "operands", step.operands);
    if (step.skipped > 0) json["skipped"] = step.skipped;
    if (step.site) json["site"] = *step.site;
    if (step.releasedBy) json["releasedBy"] = *step.releasedBy;
    return json;
  }

  Json buffer(const FindingBuffer& buffer) const {
    Json json = {{"description", buffer.description}};
    putRange(json, buffer.bounds);
    if (buffer.allocatedAt == kNoStack) return json;
    json["stack"] = stack(buffer.allocatedAt);
    if (sources_ != nullptr) json["frame"] = frame(ownFrame(verdict_->stacks, buffer.allocatedAt));
    return json;
  }

  Json confirmation(const Confirmation& confirmation) const {
    Json json = {{"changed", confirmation.changed()},
                 {"message", confirmation.message},
                 {"tried", confirmation.tried}};
    putText(json, "option", confirmation.option);
    if (confirmation.buffer) json["buffer"] = buffer(*confirmation.buffer);
    return json;
  }

  Json finding(const Finding& finding) const {
    Json json = {{"kind", infoOf(finding.kind).name},
                 {"severity", nameOf(finding.severity)},
                 {"count", finding.count},
                 {"fingerprint", fingerprintOf(finding, verdict_->stacks)}};
    if (sources_ == nullptr) json["identity"] = writtenIdentityOf(finding, verdict_->stacks);
    json["message"] = finding.message;
    putText(json, "fix", finding.fix);
    putText(json, "patch", finding.patchNote);
    putText(json, "assumption", finding.assumption);
    putText(json, "case", finding.shapes);
    putText(json, "repeat", finding.repeat);
    putText(json, "kernel", finding.kernel);
    for (const std::string_view test : verdict_->tests.of(finding.tests)) json["tests"].push_back(test);
    if (finding.space) {
      json["space"] = nameOf(*finding.space);
      putRange(json, finding.bytes);
    }
    if (finding.buffer) json["buffer"] = buffer(*finding.buffer);
    if (finding.confirmation) json["confirmation"] = confirmation(*finding.confirmation);
    json["sites"] = Json::array();
    for (const FindingSite& each : finding.sites) json["sites"].push_back(site(each));
    sources_ != nullptr ? addForPage(json, finding) : addFolded(json, finding);
    return json;
  }

  // A baseline needs each race whole, and a script finds all the accesses in `sites`.
  void addFolded(Json& json, const Finding& head) const {
    std::set<StackId> listed;
    for (const FindingSite& each : head.sites) listed.insert(each.stack);
    for (const Finding& race : head.folded) {
      json["folded"].push_back(finding(race));
      for (const FindingSite& each : race.sites) {
        if (listed.insert(each.stack).second) json["sites"].push_back(site(each));
      }
    }
  }

  Json task(const SiteTask& task) const {
    Json json = {{"place", task.place}, {"call", task.call}};
    for (const auto& [key, stack] : {std::pair("frame", task.stack), {"record", task.recordedAt}}) {
      if (stack != kNoStack) json[key] = frame(ownFrame(verdict_->stacks, stack));
    }
    return json;
  }

  void addForPage(Json& json, const Finding& finding) const {
    const Stacks& stacks = verdict_->stacks;
    for (const std::string& race : foldedTexts(finding, stacks)) json["alsoCures"].push_back(race);
    json["position"] = positionHashOf(finding, stacks);
    for (size_t i = 0; i < finding.sites.size(); ++i) {
      Json& site = json["sites"][i];
      site["heading"] = headingOf(finding.sites[i]);
      if (finding.sites[i].stack != kNoStack) site["frame"] = frame(ownFrame(stacks, finding, i));
      if (const std::optional<SiteTask>& own = finding.sites[i].task) site["task"] = task(*own);
    }
    const std::string_view home = ownFrame(stacks, finding).file;
    for (const Step& each : finding.steps) {
      json["steps"].push_back(
          step(each, each.site ? ownFrame(stacks, finding, *each.site) : ownFrame(stacks, each.stack, home)));
    }
  }

  const Verdict* verdict_;
  const SourceTree* sources_;
};

}  // namespace

std::string renderJson(const Verdict& verdict, const ReportOptions& /*options*/) {
  return serialise(JsonWriter(verdict, nullptr).report(), 1);
}

std::string pageData(const Verdict& verdict, const ReportOptions& options) {
  Json json = JsonWriter(verdict, &options.sources).report();
  json["reach"] = reachLines(verdict, options);
  if (verdict.coverage) json["coverage"] = coverageForPage(*verdict.coverage, options.sources);
  makeVisible(json);
  json["version"] = NPUSAN_VERSION;
  json["summary"] = summaryOf(verdict);
  for (const Kind kind : allKinds()) json["help"][std::string(infoOf(kind).name)] = infoOf(kind).meaning;
  return serialise(json, -1);
}

}  // namespace npusan
