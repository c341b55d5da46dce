#include "host_analyzer/findings/diagnostics/host_calls.h"

#include <fmt/format.h>

namespace npusan::fault {
namespace {

// For the codes whose cause lies in another line than the call's.
std::string_view remedyFor(i32 code) {
  switch (code) {
    case 107002:
      return "call aclrtSetDevice on this thread first, and reset the device only after its last use";
    case 107003:
      return "call aclrtSetDevice or aclrtSetCurrentContext for the stream's device or context first";
    case 107017:
      return "destroy it only after its last use; the last aclrtResetDevice destroys the device's streams "
             "too";
    case 107027:
    case 107028:
    case 107030:
    case 107041: return "make this call before aclmdlRICaptureBegin or after aclmdlRICaptureEnd";
    case 207008: return "destroy streams that are no longer needed";
    case 507899: return "call aclrtDeviceEnablePeerAccess on each device for the other";
    default: return "";
  }
}

}  // namespace

Finding describe(const Refusal& fault) {
  const RefusedCall& record = fault.record;
  return {.kind = fault.kKind,
          .message = fmt::format("{} fails with error {}: {}", record.call, record.code, record.reason),
          .sites = {hostSite("call", record.call, fault.stack)},
          .fix = std::string(remedyFor(record.code))};
}

Finding describe(const EarlyReset& fault) {
  const auto& [reset, wait] = fault;
  return {.kind = fault.kKind,
          .message = fmt::format(
              "{} on stream {} can clear the event before {} on stream {} has seen it, which then never ends",
              reset.call, reset.stream, wait.call, wait.stream),
          .sites = {hostSite("reset", reset.call, reset.stack), hostSite("wait", wait.call, wait.stack)},
          .fix =
              "give each waiting stream an event of its own and reset it there, or use "
              "aclrtCreateEventExWithFlag, "
              "whose events need no reset"};
}

Finding describe(const NotifyRecordedTwice& fault) {
  const SignalTask& record = fault.record;
  Finding finding{
      .kind = fault.kKind,
      .message = fmt::format("{} on stream {} can record notify {} again before a wait has reset it, and the "
                             "two records then release one wait",
                             record.call, record.stream, fault.notify),
      .sites = {hostSite("record", record.call, record.stack)},
      .fix =
          "let the waiting stream answer through a second notify, and wait for that before recording again"};
  if (fault.earlier != nullptr)
    finding.sites.push_back(hostSite("earlier record", fault.earlier->call, fault.earlier->stack));
  return finding;
}

}  // namespace npusan::fault
