#include "runtime/acl/graphs.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <fstream>

#include "runtime/acl/handles.h"

namespace npusan::model {
namespace {

struct Graph {
  struct Node {
    Origin origin;
    Call::TaskMaker make;
  };

  const Stream* first;  // on which the capture began
  std::vector<Node> nodes;
  // The streams that joined have stand-ins, so that a run keeps their tasks apart.
  std::map<const Stream*, Stream*> branches;
};

// By stream or event. Guarded by the process's lock.
std::map<const void*, aclmdlRI>& captures() {
  static auto& all = *new std::map<const void*, aclmdlRI>;  // outlives the program's destructors
  return all;
}

Graph* captureOf(const void* member) {
  return captures().contains(member) ? Handles<Graph>::find(captures()[member]) : nullptr;
}

}  // namespace

bool capture(const Origin& origin, const Call::TaskMaker& make) {
  Graph* graph = captureOf(origin.stream);
  if (graph != nullptr) graph->nodes.push_back({origin, make});
  return graph != nullptr;
}

void followCapture(const void* leader, const void* follower) {
  if (captures().contains(leader) && follower != nullptr) captures()[follower] = captures()[leader];
}

}  // namespace npusan::model

using namespace npusan::model;

aclError aclmdlRICaptureBegin(aclrtStream streamHandle, aclmdlRICaptureMode /*mode*/) {
  const Call call(__func__);
  const Stream* stream = findStream(streamHandle);
  if (streamHandle == nullptr || stream == nullptr || captureOf(stream) != nullptr)
    return ACL_ERROR_INVALID_PARAM;
  captures()[stream] = Handles<Graph>::add({stream});
  return ACL_SUCCESS;
}

aclError aclmdlRICaptureEnd(aclrtStream streamHandle, aclmdlRI* graph) {
  const Call call(__func__);
  const Stream* stream = findStream(streamHandle);
  if (captureOf(stream) == nullptr || graph == nullptr) return ACL_ERROR_INVALID_PARAM;
  *graph = captures()[stream];
  std::erase_if(captures(), [graph](const auto& member) { return member.second == *graph; });
  return ACL_SUCCESS;
}

aclError aclmdlRIExecuteAsync(aclmdlRI graphHandle, aclrtStream streamHandle) {
  Call call(__func__, Call::Queues{});
  Graph* graph = Handles<Graph>::find(graphHandle);
  Stream* stream = findStream(streamHandle);
  if (graph == nullptr || stream == nullptr) return ACL_ERROR_INVALID_PARAM;
  for (const Graph::Node& node : graph->nodes) {
    Origin origin = node.origin;
    Stream*& branch = graph->branches[origin.stream];
    if (origin.stream != graph->first && branch == nullptr) branch = &call->streams().create(stream->device);
    origin.stream = origin.stream == graph->first ? stream : branch;
    Task task = node.make(*origin.stream);
    call.submit(std::move(task), std::move(origin));
  }
  return ACL_SUCCESS;
}

aclError aclmdlRIDebugJsonPrint(aclmdlRI graphHandle, const char* path, uint32_t /*flags*/) {
  const Call call(__func__);
  const Graph* graph = Handles<Graph>::find(graphHandle);
  if (graph == nullptr || path == nullptr) return ACL_ERROR_INVALID_PARAM;
  std::vector<std::string> lines;
  for (const Graph::Node& node : graph->nodes) {
    // Events are the graph's edges, and not its tasks.
    if (node.origin.call == std::string_view("aclrtRecordEvent") ||
        node.origin.call == std::string_view("aclrtStreamWaitEvent"))
      continue;
    lines.push_back(
        fmt::format(R"({{"name": "{}", "stream": {}}})", node.origin.call, node.origin.stream->id));
  }
  const bool written = (std::ofstream(path) << fmt::format("[{}]\n", fmt::join(lines, ",\n "))).good();
  return written ? ACL_SUCCESS : ACL_ERROR_INVALID_PARAM;
}

aclError aclmdlRIDestroy(aclmdlRI graphHandle) {
  const Call call(__func__);
  return Handles<Graph>::remove(graphHandle) ? ACL_SUCCESS : ACL_ERROR_INVALID_PARAM;
}
