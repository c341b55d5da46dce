#include "host_analyzer/report/json.h"

#include "host_analyzer/report/renderers.h"
#include "recorder/names.h"

namespace npusan {
namespace {

void putText(Json& object, const char* key, const std::string& text) {
  if (!text.empty()) object[key] = text;
}

void putRange(Json& object, Range range) {
  object["address"] = range.begin;
  object["size"] = range.size();
}

Json siteJson(const FindingSite& site, const Stacks& stacks) {
  Json json = Json::object();
  putText(json, "core", site.core);
  putText(json, "pipe", site.pipe);
  putText(json, "access", site.access);
  putText(json, "instruction", site.instruction);
  if (site.bytes) putRange(json, *site.bytes);
  json["stack"] = stackJson(stacks, site.stack);
  return json;
}

Json findingJson(const Finding& finding, const Verdict& verdict) {
  Json json = {{"kind", infoOf(finding.kind).name},
               {"severity", nameOf(finding.severity)},
               {"count", finding.count},
               {"fingerprint", verdict.fingerprintOf(finding)},
               {"message", finding.message}};
  putText(json, "fix", finding.fix);
  putText(json, "assumption", finding.assumption);
  putText(json, "kernel", finding.kernel);
  if (finding.space) {
    json["space"] = nameOf(*finding.space);
    putRange(json, finding.bytes);
  }
  if (const std::optional<FindingBuffer>& buffer = finding.buffer) {
    json["buffer"] = {{"description", buffer->description}};
    putRange(json["buffer"], buffer->bounds);
    if (buffer->allocatedAt != kNoStack)
      json["buffer"]["stack"] = stackJson(verdict.stacks, buffer->allocatedAt);
  }
  json["sites"] = Json::array();
  for (const FindingSite& site : finding.sites) json["sites"].push_back(siteJson(site, verdict.stacks));
  return json;
}

}  // namespace

Json stackJson(const Stacks& stacks, StackId stack) {
  Json frames = Json::array();
  for (const Frame& frame : stacks.frames(stack)) {
    if (frame.file.empty()) {
      frames.push_back({{"pc", frame.pc}});
      continue;
    }
    frames.push_back(
        {{"file", frame.file}, {"line", frame.line}, {"column", frame.column}, {"function", frame.function}});
    if (frame.library) frames.back()["library"] = true;
  }
  return frames;
}

std::string renderJson(const Verdict& verdict) {
  Json json = {{"schema", 1},
               {"complete", verdict.complete()},
               {"records", verdict.records},
               {"launches", verdict.launches}};
  if (!verdict.complete()) json["incomplete"] = verdict.gaps;
  if (verdict.programExitCode != 0) json["program_status"] = verdict.programExitCode;
  json["findings"] = Json::array();
  for (const Finding& finding : verdict.findings) json["findings"].push_back(findingJson(finding, verdict));
  return serialise(json, 1);
}

}  // namespace npusan
