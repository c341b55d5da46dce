#include "emulator/runtime/graphs.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <fstream>
#include <map>
#include <memory>

#include "acl/acl.h"
#include "emulator/runtime/device.h"

namespace npusan::model {
namespace {

struct Task {
  std::string name;
  u32 stream;
  std::function<void()> run;
};
using Graph = std::vector<Task>;

// Guarded by the device's lock.
struct Graphs {
  std::map<void*, std::unique_ptr<Graph>> byHandle;
  std::map<void*, Graph*> capturing;  // by stream or event

  Graph* captureOf(void* handle) const { return capturing.contains(handle) ? capturing.at(handle) : nullptr; }
};

Graphs& graphs() {
  static Graphs& all = *new Graphs;  // never destroyed: the program's destructors submit tasks
  return all;
}

template <class Action>
aclError withGraph(aclmdlRI handle, Action action) {
  const Device::Locked lock = Device::lock();
  const auto graph = graphs().byHandle.find(handle);
  return graph != graphs().byHandle.end() && action(*graph->second) ? ACL_SUCCESS : ACL_ERROR_INVALID_PARAM;
}

}  // namespace

void submit(void* stream, std::string_view name, const std::function<void()>& task) {
  const Device::Locked lock = Device::lock();
  if (Graph* graph = graphs().captureOf(stream)) {
    graph->push_back({std::string(name), Device::streamId(stream), task});
  } else {
    task();
  }
}

void followCapture(void* leader, void* follower) {
  const Device::Locked lock = Device::lock();
  if (Graph* graph = graphs().captureOf(leader); graph != nullptr && follower != nullptr)
    graphs().capturing[follower] = graph;
}

}  // namespace npusan::model

using namespace npusan::model;

aclError aclmdlRICaptureBegin(aclrtStream stream, aclmdlRICaptureMode /*mode*/) {
  const Device::Locked lock = Device::lock();
  if (stream == nullptr || graphs().captureOf(stream) != nullptr) return ACL_ERROR_INVALID_PARAM;
  auto graph = std::make_unique<Graph>();
  Graph* handle = graphs().capturing[stream] = graph.get();
  graphs().byHandle[handle] = std::move(graph);
  return ACL_SUCCESS;
}

aclError aclmdlRICaptureEnd(aclrtStream stream, aclmdlRI* handle) {
  const Device::Locked lock = Device::lock();
  Graph* graph = graphs().captureOf(stream);
  if (graph == nullptr || handle == nullptr) return ACL_ERROR_INVALID_PARAM;
  std::erase_if(graphs().capturing, [graph](const auto& member) { return member.second == graph; });
  *handle = graph;
  return ACL_SUCCESS;
}

aclError aclmdlRIExecuteAsync(aclmdlRI handle, aclrtStream /*stream*/) {
  return withGraph(handle, [](const Graph& graph) {
    for (const Task& task : graph) task.run();
    return true;
  });
}

aclError aclmdlRIDebugJsonPrint(aclmdlRI handle, const char* path, uint32_t /*flags*/) {
  return withGraph(handle, [path](const Graph& graph) {
    std::vector<std::string> lines;
    for (const Task& task : graph)
      lines.push_back(fmt::format(R"({{"name": "{}", "stream": {}}})", task.name, task.stream));
    return path != nullptr && (std::ofstream(path) << fmt::format("[{}]\n", fmt::join(lines, ",\n "))).good();
  });
}

aclError aclmdlRIDestroy(aclmdlRI handle) {
  return withGraph(handle, [handle](const Graph& /*graph*/) { return graphs().byHandle.erase(handle) > 0; });
}
