#include "host_analyzer/report/json.h"

#include "host_analyzer/base/words.h"

namespace npusan {

Json frameJson(const Frame& frame) {
  if (frame.file.empty() && !frame.unwound()) return {{"pc", frame.pc}};
  Json json = frame.file.empty() ? Json{{"module", frame.module}, {"pc", frame.pc}}
                                 : Json{{"file", frame.file}, {"line", frame.line}, {"column", frame.column}};
  json["function"] = frame.function;
  if (frame.library) json["library"] = true;
  return json;
}

Json stackJson(const Stacks& stacks, StackId stack) {
  Json frames = Json::array();
  for (const Frame& frame : stacks.frames(stack)) frames.push_back(frameJson(frame));
  return frames;
}

// JSON itself leaves the controls from U+007F up as they are.
std::string serialise(const Json& json, int indent) {
  const auto escape = [](char32_t control) -> std::string {
    if (control == '\n') return "\n";
    if (control <= 0xFFFF) return fmt::format("\\u{:04x}", u32{control});
    return fmt::format("\\u{:04x}\\u{:04x}", 0xD800 + ((control - 0x10000) >> 10U),
                       0xDC00 + (control & 0x3FFU));
  };
  const std::string text = json.dump(indent, ' ', false, Json::error_handler_t::replace) + "\n";
  return replaceAll(replaceControls(text, escape), kLogCommand, "#\\u0023[");
}

}  // namespace npusan
