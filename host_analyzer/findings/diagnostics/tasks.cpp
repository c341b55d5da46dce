#include "host_analyzer/findings/diagnostics/tasks.h"

#include "host_analyzer/findings/diagnostics/phrases.h"
#include "host_analyzer/findings/own_lines.h"

namespace npusan::fault {
namespace {

bool inKernel(const TaskSide& side) { return side.site.execution.has_value(); }

std::string describeActor(const TaskSide& side, const Task& other) {
  return (inKernel(side) ? side.site.instruction + " in " : "") + describeTask(side.task, other);
}

std::string placeOfTask(const Task& task, const Task& other) {
  std::string place = task.stream != 0    ? fmt::format("stream {}", task.stream)
                      : other.stream != 0 ? "the host"
                                          : fmt::format("host thread {}", task.thread);
  if (task.stream != 0 && task.device != other.device) place += fmt::format(" of device {}", task.device);
  if (task.process > other.process) place += " in another process";
  return place;
}

// The two are taken in the order in which they ran, which under the eager schedule is that of the calls.
std::string orderingOf(const Stacks& stacks, const Task& later, const Task& earlier,
                       StackId recordedAt = kNoStack) {
  const auto where = [&stacks](const Task& task, const Task& other) {
    return task.stack == kNoStack ? task.call : lineOf(stacks.partingFrame(task.stack, other.stack));
  };
  if (later.process != earlier.process) return "order the two processes with a notify or a collective";
  if (later.stream == 0 && earlier.stream == 0)
    return "join the first thread, or synchronise with it, before " + where(later, earlier);
  if (later.stream == 0)
    return fmt::format("call aclrtSynchronizeStream on the stream of {} before {}", where(earlier, later),
                       where(later, earlier));
  if (earlier.stream == 0)
    return fmt::format(
        "call aclrtSynchronizeStream on the stream of {} before {}, or queue it only afterwards",
        where(later, earlier), where(earlier, later));
  if (stacks.scripted(later.stack) && stacks.scripted(earlier.stack))
    return fmt::format("make the stream of {} wait for that of {}, with wait_stream or an event",
                       where(later, earlier), where(earlier, later));
  if (later.afterStaleWait || earlier.afterStaleWait)
    return "the event between them is still set from an earlier record: create it with "
           "aclrtCreateEventExWithFlag, "
           "or call aclrtResetEvent after each wait";
  if (recordedAt != kNoStack)
    return fmt::format(
        "call aclrtStreamWaitEvent before {}, so that its stream waits for the event that {} records",
        where(later, earlier), lineOf(stacks.partingFrame(recordedAt, later.stack)));
  return fmt::format("call aclrtRecordEvent after {}, and aclrtStreamWaitEvent on the other stream before {}",
                     where(earlier, later), where(later, earlier));
}

std::string flagOrderingOf(const Stacks& stacks, const TaskSide& earlier) {
  return fmt::format(
      "the flag that {} writes does not wait for {} at {}: write the flag after it, with a flag pair from "
      "PIPE_{} or "
      "a PIPE_ALL barrier between them, and poll for it before the other access",
      earlier.task.call, earlier.site.instruction, lineOf(ownFrame(stacks, earlier.site.stack)),
      earlier.site.pipe);
}

}  // namespace

std::string describeTask(const Task& task, const Task& other) {
  return fmt::format("{} on {}", task.call, placeOfTask(task, other));
}

FindingSite siteAgainst(const TaskSide& side, const Task& other) {
  FindingSite site = side.site;
  site.task = {side.task.stream, placeOfTask(side.task, other), side.task.call, side.task.stack};
  return site;
}

Finding describe(const TaskRace& fault) {
  const auto& [later, earlier] = std::tie(fault.later, fault.earlier);
  FindingSite first = siteAgainst(earlier, later.task);
  first.task->recordedAt = fault.recordedAt;
  return at(fault.allocation, fault.bytes,
            {.kind = fault.kKind,
             .message = fmt::format("{} {} {}, which {} {}, and nothing orders the two",
                                    describeActor(later, earlier.task), verbOf(later.mode),
                                    describeBytes(fault.allocation, fault.bytes),
                                    describeActor(earlier, later.task), verbOf(earlier.mode)),
             .sites = {siteAgainst(later, earlier.task), first},
             .kernel = inKernel(later)     ? later.task.call
                       : inKernel(earlier) ? earlier.task.call
                                           : "",
             .fix = fault.afterFlag ? flagOrderingOf(fault.stacks, earlier)
                                    : orderingOf(fault.stacks, later.task, earlier.task, fault.recordedAt)});
}

Finding describe(const EarlyFree& fault) {
  const TaskSide& use = fault.use;
  return at(fault.allocation, *use.site.bytes,
            {.kind = fault.kKind,
             .message = fmt::format("{} {} {}, and {} does not wait for it", describeActor(use, fault.free),
                                    verbOf(use.mode), describeBytes(fault.allocation, *use.site.bytes),
                                    fault.free.call),
             .sites = {siteAgainst(use, fault.free), hostSite("free", fault.free.call, fault.free.stack)},
             .kernel = inKernel(use) ? use.task.call : "",
             .fix = orderingOf(fault.stacks, fault.free, use.task)});
}

Finding describe(const UnrecordedUse& fault) {
  const TaskSide& use = fault.use;
  return at(
      fault.tensor, *use.site.bytes,
      {.kind = fault.kKind,
       .message =
           fmt::format("{} {} {} of a tensor that ends too early: its own stream {} may use the memory "
                       "again at once",
                       describeActor(use, use.task), verbOf(use.mode),
                       describeBytes(fault.tensor, *use.site.bytes), fault.ownStream),
       .sites = {use.site, endOfTensor(fault.endedAt)},
       .kernel = inKernel(use) ? use.task.call : "",
       .fix = fmt::format("call record_stream on the tensor with the stream of {}, or wait for that stream "
                          "before the tensor ends",
                          lineOf(fault.stacks.partingFrame(use.task.stack, fault.endedAt)))});
}

Finding describe(const TouchedDestination& fault) {
  return at(
      fault.allocation, fault.bytes,
      {.kind = fault.kKind,
       .message = fmt::format("{} writes {}, which the host uses before it has waited for the copy",
                              fault.copy, describeBytes(fault.allocation, fault.bytes)),
       .sites = {hostSite("write", fault.copy, fault.stack),
                 hostSite("access", "a load or store", fault.accessStack)},
       .fix = "wait for the stream, or for an event recorded after the copy, before using its destination"});
}

Finding describe(const ChangedSource& fault) {
  return at(fault.allocation, fault.bytes,
            {.kind = fault.kKind,
             .message = fmt::format("{} reads {}, which the host changes before it has waited for the copy",
                                    fault.copy, describeBytes(fault.allocation, fault.bytes)),
             .sites = {hostSite("read", fault.copy, fault.stack),
                       hostSite("next call after the write", fault.laterCall, fault.laterStack)},
             .fix = "wait for the stream before changing the source, or give each copy a source of its own"});
}

}  // namespace npusan::fault
