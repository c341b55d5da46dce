#include "runtime/acl/graphs.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <fstream>
#include <thread>

namespace npusan::model {
namespace {

struct Graph {
  struct Node {
    Origin origin;
    Call::TaskMaker make;
  };

  const Stream* first;  // on which the capture began
  const AclContext* context;
  aclmdlRICaptureMode mode;
  std::thread::id thread = std::this_thread::get_id();
  std::vector<Node> nodes;
  // The streams that joined have stand-ins, so that a run keeps their tasks apart.
  std::map<const Stream*, Stream*> branches;
};

// Which captures keep this thread from blocking.
thread_local constinit aclmdlRICaptureMode threadMode = ACL_MODEL_RI_CAPTURE_MODE_GLOBAL;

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

bool isCaptured(const void* member) { return captures().contains(member); }
void leaveCapture(const void* member) { captures().erase(member); }

bool isUncaptured(Checks& checks, const Stream& stream) {
  return checks.require(!isCaptured(&stream), ACL_ERROR_RT_STREAM_CAPTURED, "stream {} is being captured",
                        stream.id);
}

bool mayBlock(Checks& checks, aclError otherwise) {
  const auto forbids = [](const auto& member) {
    const Graph* graph = captureOf(member.first);
    if (graph == nullptr || graph->context != currentContext() ||
        graph->mode == ACL_MODEL_RI_CAPTURE_MODE_RELAXED)
      return false;
    return graph->thread == std::this_thread::get_id() || (graph->mode == ACL_MODEL_RI_CAPTURE_MODE_GLOBAL &&
                                                           threadMode == ACL_MODEL_RI_CAPTURE_MODE_GLOBAL);
  };
  return checks.require(
      threadMode == ACL_MODEL_RI_CAPTURE_MODE_RELAXED || std::ranges::none_of(captures(), forbids), otherwise,
      "it is synchronous, and a stream is being captured in a mode that is not relaxed");
}

}  // namespace npusan::model

using namespace npusan::model;

aclError aclmdlRICaptureBegin(aclrtStream streamHandle, aclmdlRICaptureMode mode) {
  Call call(__func__);
  const StreamEntry* entry = call.ownStream(streamHandle);
  if (entry != nullptr &&
      call.require(streamHandle != nullptr && streamHandle != entry->context->defaultStream,
                   ACL_ERROR_RT_FEATURE_NOT_SUPPORT, "the default stream cannot be captured") &&
      isUncaptured(call, *entry->stream))
    captures()[entry->stream] = Handles<Graph>::add({entry->stream, entry->context, mode});
  return call.error();
}

aclError aclmdlRICaptureEnd(aclrtStream streamHandle, aclmdlRI* graphHandle) {
  Call call(__func__);
  const StreamEntry* entry = call.hasPlaceFor(graphHandle) ? call.ownStream(streamHandle) : nullptr;
  const Graph* graph = entry != nullptr ? captureOf(entry->stream) : nullptr;
  if (!call.require(graph != nullptr, ACL_ERROR_RT_STREAM_NOT_CAPTURED, "the stream is not being captured") ||
      !call.require(graph->first == entry->stream, ACL_ERROR_RT_STREAM_CAPTURE_UNMATCHED,
                    "the capture began on another stream"))
    return call.error();
  aclmdlRI handle = captures()[entry->stream];
  std::erase_if(captures(), [handle](const auto& member) { return member.second == handle; });
  const bool kept = call.require(
      graph->mode == ACL_MODEL_RI_CAPTURE_MODE_RELAXED || graph->thread == std::this_thread::get_id(),
      ACL_ERROR_RT_STREAM_CAPTURE_WRONG_THREAD, "another thread began the capture");
  return call.give(graphHandle, kept ? handle : nullptr);
}

aclError aclmdlRICaptureGetInfo(aclrtStream streamHandle, aclmdlRICaptureStatus* status, aclmdlRI* graph) {
  Call call(__func__);
  const StreamEntry* entry = call.stream(streamHandle);
  if (entry == nullptr) return call.error();
  const bool active = isCaptured(entry->stream);
  if (status != nullptr)
    *status = active ? ACL_MODEL_RI_CAPTURE_STATUS_ACTIVE : ACL_MODEL_RI_CAPTURE_STATUS_NONE;
  if (graph != nullptr) *graph = active ? captures()[entry->stream] : nullptr;
  return ACL_SUCCESS;
}

aclError aclmdlRICaptureThreadExchangeMode(aclmdlRICaptureMode* mode) {
  Checks checks(__func__);
  if (checks.given(mode, "the mode")) std::swap(*mode, threadMode);
  return checks.error();
}

aclError aclmdlRIExecuteAsync(aclmdlRI graphHandle, aclrtStream streamHandle) {
  Call call(__func__, Call::Queues{});
  Graph* graph = call.find<Graph>(graphHandle, "the graph");
  const StreamEntry* entry = call.ownStream(streamHandle);
  if (graph == nullptr || entry == nullptr) return call.error();
  Stream* stream = entry->stream;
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
  Call call(__func__);
  const Graph* graph = call.find<Graph>(graphHandle, "the graph");
  if (graph == nullptr || !call.given(path, "the path")) return call.error();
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
  if (graphHandle == nullptr) return kNothingToRelease;
  Call call(__func__);
  if (call.find<Graph>(graphHandle, "the graph") != nullptr) Handles<Graph>::remove(graphHandle);
  return call.error();
}
