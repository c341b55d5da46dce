#include "host_analyzer/findings/diagnostics/accesses.h"

#include "host_analyzer/findings/diagnostics/phrases.h"

namespace npusan::fault {
namespace {

Finding describePinned(const StrayAccess& fault, const MemoryObject& pinned) {
  Finding finding{
      pinned.freed ? Kind::UseAfterFree : Kind::OutOfBounds,
      fmt::format("{} {} {}", fault.site.instruction, verbOf(fault.mode), describeBytes(pinned, fault.bytes)),
      {fault.site}};
  if (pinned.freed) finding.sites.push_back(hostSite("free", "aclrtFreeHost", pinned.freedAt));
  finding.message += pinned.freed ? " after it was freed"
                                  : ", " + excessOf(fault.bytes, pinned.bounds, "its allocation").second;
  return at(pinned, fault.bytes, std::move(finding));
}

}  // namespace

FindingKey keyOfStray(StackId stack, const MemoryObject* nearest) {
  if (nearest != nullptr && nearest->freed) return {Kind::UseAfterFree, stack, nearest->freedAt};
  return {Kind::OutOfBounds, stack};
}

Finding describe(const StrayAccess& fault) {
  const MemoryObject* object = fault.nearest;
  if (object != nullptr && object->pinned) return describePinned(fault, *object);
  const std::string action = describeAccess(fault.site, fault.mode, fault.space, fault.bytes);
  FindingSite site = fault.site;
  site.bytes = fault.bytes;
  // What lies beside a variable is not an overrun of it, but the host's own data.
  if (object == nullptr || (object->image && !object->bounds.meets(fault.bytes))) {
    const char* place = fault.space == Space::GM ? "is in no allocation" : "no core of this kernel has";
    return {.kind = Kind::OutOfBounds,
            .message = fmt::format("{}, which {}", action, place),
            .sites = {site},
            .space = fault.space,
            .bytes = fault.bytes};
  }
  if (object->freed && !object->tensor.empty() && !object->reclaimed) {
    return at(*object, fault.bytes,
              {.kind = Kind::UseAfterFree,
               .message = action + " of a tensor that has ended, and whose memory a later one may have",
               .sites = {site, endOfTensor(object->freedAt)},
               .fix = "keep the tensor, and not only its address, until its last use has been queued"});
  }
  if (object->freed) {
    return at(
        *object, fault.bytes,
        {Kind::UseAfterFree,
         action + " after it was freed",
         {site, hostSite("free", object->reclaimed ? "aclrtResetDevice" : "aclrtFree", object->freedAt)}});
  }
  const auto [excess, phrase] = excessOf(
      fault.bytes, object->bounds,
      fault.space == Space::GM ? fmt::format("its {}-byte allocation", object->bounds.size())
      : object->declared       ? fmt::format("the {} bytes of static and dynamic UB", object->bounds.size())
                               : std::string(nameOf(fault.space)));
  Finding finding{Kind::OutOfBounds, fmt::format("{}, {}", action, phrase), {site}};
  if (object->declared && fault.bytes.end > object->bounds.end)
    finding.fix =
        "stay inside the arrays, or give the launch more dynamic UB: the threads' cache lies beyond it";
  return at(*object, excess, std::move(finding));
}

Finding describe(const PaddingRead& fault) {
  Finding finding =
      describe(StrayAccess{fault.site, Mode::Read, Space::GM, *fault.site.bytes, &fault.allocation});
  finding.message += fmt::format(", but only into the padding that {} adds, whose bytes are undefined",
                                 fault.allocation.tensor.empty() ? "aclrtMalloc" : "PyTorch");
  finding.fix = "copy only the bytes that the data has, or allocate all that is copied";
  finding.severity = Severity::warning;
  return finding;
}

Finding describe(const StackOverflow& fault) {
  return {.kind = fault.kKind,
          .message = fmt::format("the local arrays in use here need {} bytes of stack, and a core has {}",
                                 fault.needed, fault.available),
          .sites = {fault.site},
          .space = Space::Stack,
          .fix = "keep the data in UB or GM, or raise aicore_stack_size in the file that aclInit is given"};
}

Finding describe(const OtherDevicesMemory& fault) {
  const Range bytes = *fault.site.bytes;
  return at(
      fault.allocation, bytes,
      {.kind = fault.kKind,
       .message =
           fmt::format("{} on device {} {} {}, which belongs to device {}", fault.site.instruction,
                       fault.device, verbOf(fault.mode), describeBytes(fault.allocation, bytes), fault.owner),
       .sites = {fault.site},
       .fix = "allocate it on the device that uses it, or call aclrtDeviceEnablePeerAccess on that device"});
}

Finding describe(const Misaligned& fault) {
  return {.kind = fault.kKind,
          .message =
              fmt::format("{} {} {} at {:#x}, which is not a multiple of {}", fault.site.instruction,
                          verbOf(fault.mode), nameOf(fault.start.space), fault.start.offset, fault.alignment),
          .sites = {fault.site},
          .space = fault.start.space,
          .bytes = Region(static_cast<i64>(fault.start.offset), static_cast<i64>(fault.alignment)).span()};
}

Finding describe(const BadOperand& fault) {
  return {fault.kKind, fmt::format("{} needs {}", fault.site.instruction, fault.rule), {fault.site}};
}

Finding describe(const ScalarBarrier& fault) {
  return {fault.kKind, "pipe_barrier needs PIPE_ALL or a pipe other than PIPE_S", {fault.site}};
}

Finding describe(const MissingInstruction& fault) {
  const std::string place = !fault.core                     ? fmt::format("the {}", fault.soc)
                            : *fault.core == CoreKind::Cube ? "a cube core"
                                                            : "a vector core";
  return {fault.kKind, fmt::format("{} does not exist on {}", fault.site.instruction, place), {fault.site}};
}

}  // namespace npusan::fault
