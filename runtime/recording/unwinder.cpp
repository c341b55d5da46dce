#include "runtime/recording/unwinder.h"

#include <backtrace.h>
#include <cxxabi.h>
#include <gnu/libc-version.h>
#include <sys/auxv.h>
#include <unwind.h>

#include <algorithm>
#include <bit>
#include <filesystem>
#include <fstream>
#include <memory>
#include <utility>

namespace npusan::model {
namespace {

constexpr size_t kMostFrames = 64;
constexpr size_t kLongestLine = 400;
// Within so many bytes of its start, the program calls the C library, which calls main.
constexpr u64 kEntryBytes = 48;

struct Walk {
  u64 limit;
  PointerRange interpreter;
  std::vector<PointerRange> calls;  // from each function's start to an address in its call, innermost first
};

_Unwind_Reason_Code noteFrame(_Unwind_Context* frame, void* state) {
  Walk& walk = *static_cast<Walk*>(state);
  if (_Unwind_GetCFA(frame) >= walk.limit || walk.calls.size() == kMostFrames) return _URC_END_OF_STACK;
  int interrupted = 0;  // by a signal, at this very instruction
  const u64 next = _Unwind_GetIPInfo(frame, &interrupted);
  if (walk.interpreter.contains(next)) return _URC_END_OF_STACK;
  const u64 start = _Unwind_GetRegionStart(frame);
  if (next != 0) walk.calls.push_back({start, (interrupted != 0 ? next : next - 1) - start});
  return _URC_NO_REASON;
}

std::vector<PointerRange> walkStack(u64 limit, PointerRange interpreter) {
  Walk walk{limit, interpreter};
  _Unwind_Backtrace(noteFrame, &walk);
  return std::move(walk.calls);
}

// A file without debug information or symbols is no error here.
void ignoreError(void* /*data*/, const char* /*message*/, int /*number*/) {}

struct SourceFrame {
  std::string file;
  u32 line = 0;
  std::string function;
  bool library = false;
};

// Without its parameters.
std::string readableName(const char* symbol) {
  if (symbol == nullptr) return {};
  if (!std::string_view(symbol).starts_with("_Z")) return symbol;
  const std::unique_ptr<char, decltype(&std::free)> whole(
      abi::__cxa_demangle(symbol, nullptr, nullptr, nullptr), std::free);
  const std::string_view name = whole ? whole.get() : symbol;
  int depth = 0;
  for (size_t at = name.rfind(')') + 1; at-- > 0;) {
    depth += (name[at] == ')' ? 1 : 0) - (name[at] == '(' ? 1 : 0);
    if (depth == 0) return std::string(name.substr(0, at));
  }
  return std::string(name);
}

// Outermost first, and never empty.
std::vector<SourceFrame> sourceFramesAt(backtrace_state* symbols, u64 pc) {
  std::vector<SourceFrame> frames;
  const auto noteLine = [](void* all, uintptr_t /*pc*/, const char* file, int line, const char* function) {
    const bool known = file != nullptr;
    static_cast<std::vector<SourceFrame>*>(all)->emplace_back(
        known ? std::filesystem::path(file).lexically_normal() : "", known ? line : 0,
        readableName(function));
    return 0;
  };
  backtrace_pcinfo(symbols, pc, noteLine, ignoreError, &frames);
  if (frames.empty()) frames.emplace_back();
  std::ranges::reverse(frames);
  const auto noteSymbol = [](void* name, uintptr_t /*pc*/, const char* symbol, uintptr_t /*start*/,
                             uintptr_t /*size*/) { *static_cast<std::string*>(name) = readableName(symbol); };
  if (frames.front().function.empty())
    backtrace_syminfo(symbols, pc, noteSymbol, ignoreError, &frames.front().function);
  return frames;
}

// A #line directive can name anything.
bool hasSource(const SourceFrame& frame) {
  std::error_code error;
  return std::filesystem::is_regular_file(frame.file, error);
}

std::string textOf(const SourceFrame& frame) {
  if (!hasSource(frame)) return {};
  std::ifstream source(frame.file);
  std::string text;
  for (u32 line = 0; line < frame.line; ++line) {
    if (!std::getline(source, text)) return {};
  }
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  if (frame.line == 1 && text.starts_with(kByteOrderMark)) text.erase(0, kByteOrderMark.size());
  text.resize(std::min(text.find_last_not_of(" \t\r") + 1, kLongestLine));
  return text;
}

bool isSystemPath(std::string_view path) {
  return path.starts_with("/usr/include/") || path.starts_with("/usr/lib/") || path.starts_with("/lib/");
}

std::string moduleNameOf(const LoadedObject& object) {
  std::error_code error;
  const std::filesystem::path path = object.path.empty()
                                         ? std::filesystem::read_symlink("/proc/self/exe", error)
                                         : std::filesystem::path(object.path);
  return path.has_filename() ? path.filename() : "program";
}

SiteTable describe(const std::string& module, u64 offset, const std::vector<SourceFrame>& frames) {
  std::error_code error;
  SiteTable table{.directory = std::filesystem::current_path(error), .module = module, .offset = offset};
  const auto add = [&table](std::string text) {
    table.strings.push_back(std::move(text));
    return static_cast<u32>(table.strings.size() - 1);
  };
  for (const SourceFrame& frame : frames) {
    const std::filesystem::path relative =
        std::filesystem::path(frame.file).lexically_relative(table.directory);
    const bool inside = !frame.file.empty() && !relative.empty() && *relative.begin() != "..";
    table.entries.push_back({.caller = static_cast<u32>(table.entries.size()),
                             .file = add(inside ? relative.native() : frame.file),
                             .function = add(frame.function),
                             .text = add(frame.library ? "" : textOf(frame)),
                             .line = frame.line,
                             .library = frame.library});
  }
  return table;
}

}  // namespace

void Unwinder::addFramesBelow(u64 limit, HostStack& stack) {
  if (const u64 unloaded = objectsUnloaded(); std::exchange(unloaded_, unloaded) != unloaded) {
    sites_.clear();
    objectsInSymbols_.clear();
  }
  for (auto calls = walkStack(limit, interpreterImage_); !calls.empty(); calls.pop_back()) {
    if (const u32 site = siteOf(calls.back().begin + calls.back().size); site != kNoSite)
      stack.push_back(site);
  }
}

void Unwinder::setInterpreter(const NpusanInterpreter* interpreter) {
  interpreter_ = interpreter;
  const std::optional<LoadedObject> object = objectAt(std::bit_cast<u64>(interpreter->code));
  if (object) interpreterImage_ = object->image();
  sites_.clear();
}

void Unwinder::addScriptFrames(HostStack& stack) {
  HostStack inward;
  auto add = [&](const NpusanScriptFrame& frame) {
    if (inward.size() < kMostFrames) inward.push_back(siteOf(frame));
  };
  interpreter_->visitFrames(
      [](void* state, const NpusanScriptFrame* frame) { (*static_cast<decltype(add)*>(state))(*frame); },
      &add);
  stack.insert(stack.end(), inward.rbegin(), inward.rend());
}

std::vector<PointerRange> Unwinder::runningCode() const { return walkStack(~u64{0}, interpreterImage_); }

bool Unwinder::hides(std::string_view path) const {
  if (interpreter_ == nullptr) return false;
  for (const char* const* part = interpreter_->hiddenPaths; *part != nullptr; ++part) {
    if (path.find(*part) != path.npos) return true;
  }
  return false;
}

u32 Unwinder::siteOf(u64 pc) {
  if (const auto known = sites_.find(pc); known != sites_.end()) return known->second;
  const std::optional<LoadedObject> object = objectAt(pc);
  // The version's text lies in the C library, even where a function's address would be the program's stub.
  const bool hidden = !object || object->image().contains(std::bit_cast<u64>(&noteFrame)) ||
                      object->image().contains(std::bit_cast<u64>(gnu_get_libc_version())) ||
                      pc - getauxval(AT_ENTRY) < kEntryBytes || hides(object->path);
  if (hidden) return sites_[pc] = kNoSite;
  std::vector<SourceFrame> frames = sourceFramesAt(symbolsFor(*object), pc);
  for (SourceFrame& frame : frames)
    frame.library = isSystemPath(frame.file.empty() ? object->path : frame.file);
  // The script's line says where the call is, and a binding's layers would only bury it.
  std::erase_if(frames, [this](const SourceFrame& frame) {
    return hasInterpreter() && (frame.library || hides(frame.file) || !hasSource(frame));
  });
  return sites_[pc] =
             frames.empty() ? kNoSite : send(describe(moduleNameOf(*object), pc - object->bias, frames));
}

u32 Unwinder::siteOf(const NpusanScriptFrame& frame) {
  const std::tuple<u32, std::string_view, std::string_view> key(frame.line, frame.function, frame.file);
  if (const auto known = scriptSites_.find(key); known != scriptSites_.end()) return known->second;
  const SourceFrame source{std::filesystem::path(frame.file).lexically_normal(), frame.line, frame.function,
                           frame.library};
  return scriptSites_.emplace(key, send(describe(interpreter_->language, 0, {source}))).first->second;
}

// Returns the id of its last site.
u32 Unwinder::send(const SiteTable& table) {
  appendField(tables_.emplace_back(), table);
  const auto count = static_cast<u32>(table.entries.size());
  return channel_->addSites(tables_.back(), count) + count - 1;
}

// libbacktrace knows only the objects that were loaded when it was first asked, and cannot free what it has
// read.
backtrace_state* Unwinder::symbolsFor(const LoadedObject& object) {
  if (objectsInSymbols_.contains(object.image().begin)) return symbols_;
  for (const LoadedObject& loaded : loadedObjects()) objectsInSymbols_.insert(loaded.image().begin);
  return symbols_ = backtrace_create_state("/proc/self/exe", 0, ignoreError, nullptr);
}

}  // namespace npusan::model

// libbacktrace opens every loaded object. The C library's frames are never shown, and inflating its debug
// file takes most of a second.
extern "C" int __real_backtrace_open(const char* path, backtrace_error_callback onError, void* data,
                                     int* isAbsent);
extern "C" int __wrap_backtrace_open(const char* path, backtrace_error_callback onError, void* data,
                                     int* isAbsent) {
  const std::string_view name = std::string_view(path).substr(std::string_view(path).rfind('/') + 1);
  const bool isCLibrary =
      name.starts_with("libc.so.") || name.starts_with("libm.so.") || name.starts_with("ld-linux");
  if (!isCLibrary || isAbsent == nullptr) return __real_backtrace_open(path, onError, data, isAbsent);
  *isAbsent = 1;
  return -1;
}
