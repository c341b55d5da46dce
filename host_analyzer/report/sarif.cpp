// SARIF 2.1.0, within what GitHub code scanning reads.
#include "host_analyzer/base/files.h"
#include "host_analyzer/base/words.h"
#include "host_analyzer/findings/kinds.h"
#include "host_analyzer/report/json.h"
#include "host_analyzer/report/known/matching.h"
#include "host_analyzer/report/line_hashes.h"
#include "host_analyzer/report/renderers.h"

namespace npusan {
namespace {

// In a message, braces are placeholders and [text](target) is a link.
Json messageOf(std::string_view text) {
  std::string plain = replaceAll(replaceAll(visible(text), "{", "{{"), "}", "}}");
  if (plain.find("](") != std::string::npos)
    plain = replaceAll(replaceAll(replaceAll(plain, "\\", "\\\\"), "[", "\\["), "]", "\\]");
  return {{"text", plain}};
}

Json artifactOf(std::string_view path) {
  std::string uri;
  for (const u8 byte : path) {
    const bool unreserved = std::isalnum(byte) != 0 || std::string_view("/-._~").find(byte) != path.npos;
    uri += unreserved ? std::string(1, byte) : fmt::format("%{:02X}", byte);
  }
  if (path.starts_with('/')) return {{"uri", "file://" + uri}};
  return {{"uri", uri}, {"uriBaseId", "%SRCROOT%"}};
}

Json ruleOf(Kind kind) {
  const KindInfo& about = infoOf(kind);
  return {{"id", about.name},
          {"shortDescription", {{"text", about.title}}},
          {"fullDescription", {{"text", about.meaning}}},
          {"help",
           {{"text", fmt::format("{}\n\n{}\n\n{}", about.meaning, about.remedy, about.example)},
            {"markdown",
             fmt::format("{}\n\n{}\n\n```cpp\n{}\n```", about.meaning, about.remedy, about.example)}}},
          {"defaultConfiguration", {{"level", nameOf(about.severity)}}},
          {"properties", {{"tags", Json::array({"correctness", nameOf(about.tool)})}}}};
}

Json fixOf(const Finding& finding) {
  Json changes = Json::array();
  for (const EditedFile& file : finding.edits) {
    Json replacements = Json::array();
    for (const SourceEdit& edit : file.edits) {
      const Json nothing = {{"startLine", edit.line},
                            {"startColumn", edit.column},
                            {"endLine", edit.line},
                            {"endColumn", edit.column}};
      replacements.push_back({{"deletedRegion", nothing}, {"insertedContent", {{"text", edit.text}}}});
    }
    changes.push_back({{"artifactLocation", artifactOf(file.path)}, {"replacements", replacements}});
  }
  return {{"description", messageOf("Order the two accesses.")}, {"artifactChanges", changes}};
}

// Equal lines in one function have equal fingerprints, and are numbered from the top.
std::map<const Finding*, std::string> alertNamesOf(const Verdict& verdict) {
  std::multimap<std::set<SourcePosition>, const Finding*> inSourceOrder;
  for (const Finding& finding : verdict.findings)
    inSourceOrder.emplace(positionsOf(finding, verdict.stacks), &finding);
  std::map<std::string, u32> seen;
  std::map<const Finding*, std::string> names;
  for (const auto& [positions, finding] : inSourceOrder) {
    const std::string fingerprint = fingerprintOf(*finding, verdict.stacks);
    names[finding] = fmt::format("{}:{}", fingerprint, ++seen[fingerprint]);
  }
  return names;
}

class SarifWriter {
 public:
  SarifWriter(const Verdict& verdict, const SourceTree& sources) : verdict_(&verdict), sources_(&sources) {}

  Json result(const Finding& finding) const {
    std::string text = finding.message + ".";
    if (!finding.fix.empty()) text += " Fix: " + finding.fix + ".";
    if (!finding.assumption.empty()) text += " Assumes: " + finding.assumption + ".";
    if (!finding.repeat.empty()) text += " Repeat it with: " + finding.repeat;
    if (const std::string tests = testsText(finding, *verdict_); !tests.empty())
      text += " Seen in " + tests + ".";
    if (const std::optional<Confirmation>& confirmation = finding.confirmation)
      text += fmt::format(" It is {}: {}.", confirmation->label(), confirmation->message);
    Json json = {{"ruleId", infoOf(finding.kind).name},
                 {"ruleIndex", indexOf(finding.kind)},
                 {"level", nameOf(finding.severity)},
                 {"message", messageOf(text)},
                 {"locations", Json::array({location(ownFrame(verdict_->stacks, finding))})},
                 {"partialFingerprints",
                  {{"npusan/v1", alerts_.at(&finding)}, {"primaryLocationLineHash", lineHashOf(finding)}}},
                 {"occurrenceCount", finding.count}};
    for (size_t i = 0; i < finding.sites.size(); ++i) {
      const FindingSite& site = finding.sites[i];
      if (i > 0 && site.stack != kNoStack)
        relate(json, ownFrame(verdict_->stacks, finding, i), headingOf(site));
      addStack(json, site.stack, headingOf(site));
    }
    if (finding.buffer && finding.buffer->allocatedAt != kNoStack)
      relate(json, ownFrame(verdict_->stacks, finding.buffer->allocatedAt), "the buffer is allocated here");
    for (const Finding& race : finding.folded) {
      for (const FindingSite& site : race.sites) addStack(json, site.stack, headingOf(site));
    }
    if (!finding.edits.empty()) json["fixes"].push_back(fixOf(finding));
    if (!finding.kernel.empty()) json["properties"]["kernel"] = visible(finding.kernel);
    for (const std::string_view test : verdict_->tests.of(finding.tests))
      json["properties"]["tests"].push_back(visible(test));
    if (finding.confirmation) json["properties"]["confirmed"] = finding.confirmation->changed();
    return json;
  }

 private:
  // Without the file, the finding's own fingerprint stands in.
  const std::string& lineHashOf(const Finding& finding) const {
    constexpr size_t kLongestSource = size_t{1} << 22U;
    const Frame& frame = ownFrame(verdict_->stacks, finding);
    const auto [file, added] = lineHashes_.try_emplace(sources_->linkOf(frame));
    std::vector<std::string>& hashes = file->second;
    if (added) hashes = lineHashesOf(readHead(sources_->fileOf(frame), kLongestSource));
    const bool known = hashes.size() > 1 && frame.line > 0 && frame.line <= hashes.size();
    return known ? hashes[frame.line - 1] : alerts_.at(&finding);
  }

  Json location(const Frame& frame) const {
    // GitHub refuses a whole file if one result has no path.
    if (frame.file.empty()) {
      return {{"physicalLocation",
               {{"artifactLocation", artifactOf("unknown-source")}, {"region", {{"startLine", 1}}}}},
              {"message", messageOf(lineOf(frame))}};
    }
    Json line = {{"startLine", std::max(frame.line, 1U)}};
    Json region = line;
    const bool hasColumn = frame.column > 0 && frame.column <= frame.text.size();
    if (hasColumn) region["startColumn"] = 1 + charactersIn(frame.text, frame.column - 1);
    Json physical = {{"artifactLocation", artifactOf(sources_->linkOf(frame))}, {"region", region}};
    if (!frame.text.empty()) {
      line["snippet"] = {{"text", visible(frame.text)}};
      // A context region has to be larger than its region, which runs to the end of the line.
      physical[hasColumn && frame.column > 1 ? "contextRegion" : "region"].update(line);
    }
    Json json = {{"physicalLocation", physical}};
    if (!frame.function.empty())
      json["logicalLocations"].push_back({{"name", visible(frame.function)}, {"kind", "function"}});
    return json;
  }

  // The result's message links to the location, which GitHub would not show otherwise.
  void relate(Json& result, const Frame& frame, const std::string& role) const {
    const size_t id = result["relatedLocations"].size() + 1;
    Json related = location(frame);
    related["id"] = id;
    related["message"] = messageOf(role);
    result["relatedLocations"].push_back(related);
    result["message"]["text"].get_ref<std::string&>() += fmt::format(" See [related location {0}]({0}).", id);
  }

  void addStack(Json& result, StackId stack, const std::string& role) const {
    Json frames = Json::array();
    for (const Frame& frame : verdict_->stacks.frames(stack))
      frames.push_back({{"location", location(frame)}});
    const Json entry = {{"message", messageOf(role)}, {"frames", frames}};
    // The schema wants them distinct, and an instruction can race with itself.
    Json& stacks = result["stacks"];
    if (std::find(stacks.begin(), stacks.end(), entry) == stacks.end()) stacks.push_back(entry);
  }

  const Verdict* verdict_;
  const SourceTree* sources_;
  std::map<const Finding*, std::string> alerts_ = alertNamesOf(*verdict_);
  mutable std::map<std::string, std::vector<std::string>> lineHashes_;  // by file
};

Json invocationOf(const Verdict& verdict, Severity failOn) {
  // GitHub drops all the results of an unsuccessful run, and closes the alerts that a successful one lacks.
  // SARIF takes a notification of an error to mean the former.
  const bool successful = verdict.complete() || !verdict.findings.empty();
  Json notifications = Json::array();
  for (const std::string& gap : verdict.gaps)
    notifications.push_back(
        {{"level", successful ? "warning" : "error"}, {"message", messageOf("incomplete: " + gap)}});
  for (const std::string& warning : verdict.warnings)
    notifications.push_back({{"level", "warning"}, {"message", messageOf(warning)}});
  if (verdict.programExitCode != 0) {
    const std::string text = fmt::format("the program exited with status {}", verdict.programExitCode);
    notifications.push_back({{"level", "warning"}, {"message", messageOf(text)}});
  }
  return {{"executionSuccessful", successful},
          {"exitCode", indexOf(verdict.status(failOn))},
          {"toolExecutionNotifications", notifications}};
}

}  // namespace

std::string renderSarif(const Verdict& verdict, const ReportOptions& options) {
  Json driver = {{"name", "npusan"}, {"semanticVersion", NPUSAN_VERSION}};
  for (const Kind kind : allKinds()) driver["rules"].push_back(ruleOf(kind));
  Json run = {{"tool", {{"driver", driver}}},
              {"invocations", Json::array({invocationOf(verdict, options.failOn)})},
              {"columnKind", "unicodeCodePoints"},
              {"results", Json::array()}};
  const SarifWriter writer(verdict, options.sources);
  for (const Finding& finding : verdict.findings) run["results"].push_back(writer.result(finding));
  return serialise({{"version", "2.1.0"},
                    {"$schema", "https://json.schemastore.org/sarif-2.1.0.json"},
                    {"runs", Json::array({run})}},
                   1);
}

}  // namespace npusan
