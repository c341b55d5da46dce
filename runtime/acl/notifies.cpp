// ACL's notifies. Any process of the same user may import one: pid lists are not enforced.
#include "runtime/process/notifies.h"

#include "runtime/acl/call.h"

using namespace npusan;
using namespace npusan::model;

namespace {

using Notifies = Handles<Notify>;

aclError queue(const char* name, TaskKind kind, aclrtNotify notifyHandle, aclrtStream stream) {
  Call call(name, Call::Queues{});
  const Notify* notify = call.find<Notify>(notifyHandle, "the notify");
  if (notify == nullptr) return call.error();
  return call.submit(stream,
                     [notify = *notify, kind](Stream& /*stream*/) { return notify.task(blankTask(kind)); });
}

}  // namespace

aclError aclrtCreateNotify(aclrtNotify* notifyHandle, uint64_t /*flags*/) {
  Call call(__func__);
  if (call.context() == nullptr) return call.error();
  static u64 made = 0;
  const std::optional<Notify> notify = Notify::in(Notify::ownTable(), made++);
  if (!notify) call->fail("the program has made more notifies than the model's limit of 1,048,576");
  return notify ? call.give(notifyHandle, Notifies::add(*notify)) : ACL_ERROR_BAD_ALLOC;
}

aclError aclrtDestroyNotify(aclrtNotify notifyHandle) {
  if (notifyHandle == nullptr) return kNothingToRelease;
  Call call(__func__);
  if (call.find<Notify>(notifyHandle, "the notify") != nullptr) Notifies::remove(notifyHandle);
  return call.error();
}

aclError aclrtGetNotifyId(aclrtNotify notifyHandle, uint32_t* id) {
  const Process::Locked lock = Process::lock();
  Checks checks(__func__);
  const Notify* notify = checks.find<Notify>(notifyHandle, "the notify");
  return notify != nullptr ? checks.give(id, static_cast<u32>(notify->id())) : checks.error();
}

aclError aclrtRecordNotify(aclrtNotify notify, aclrtStream stream) {
  return queue(__func__, TaskKind::Notify_Record, notify, stream);
}

// The model is slower than a device, so it does not hold a program to its time limit.
aclError aclrtWaitAndResetNotify(aclrtNotify notify, aclrtStream stream, uint32_t /*seconds*/) {
  return queue(__func__, TaskKind::Notify_Wait, notify, stream);
}

aclError aclrtNotifyGetExportKey(aclrtNotify notifyHandle, char* key, size_t length, uint64_t /*flags*/) {
  Call call(__func__);
  const Notify* notify = call.find<Notify>(notifyHandle, "the notify");
  return notify != nullptr ? call.giveText(notify->table()->key(notify->id()), key, length) : call.error();
}

aclError aclrtNotifySetImportPid(aclrtNotify notifyHandle, int32_t* processes, size_t /*count*/) {
  const Process::Locked lock = Process::lock();
  Checks checks(__func__);
  checks.find<Notify>(notifyHandle, "the notify");
  checks.given(processes, "the list of processes");
  return checks.error();
}

aclError aclrtNotifyImportByKey(aclrtNotify* notifyHandle, const char* key, uint64_t /*flags*/) {
  Call call(__func__);
  if (call.context() == nullptr) return call.error();
  const auto [table, id] = SharedFile::open(key != nullptr ? key : "");
  const bool isTable = table && table->bytes().size() == sizeof(NotifyTable);
  const std::optional<Notify> notify = isTable ? Notify::in(table, id) : std::nullopt;
  return notify ? call.give(notifyHandle, Notifies::add(*notify))
                : call.refuse(ACL_ERROR_RT_PARAM_INVALID, "the key names no notify of a running process");
}
