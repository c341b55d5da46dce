// ACL's notifies. Any process of the same user may import one: pid lists are not enforced.
#include "runtime/process/notifies.h"

#include "runtime/acl/call.h"
#include "runtime/acl/handles.h"

using namespace npusan;
using namespace npusan::model;

namespace {

using Notifies = Handles<Notify>;

aclError queue(const char* name, TaskKind kind, aclrtNotify notifyHandle, aclrtStream stream) {
  Call call(name, Call::Queues{});
  const Notify* notify = Notifies::find(notifyHandle);
  if (notify == nullptr) return ACL_ERROR_INVALID_PARAM;
  return call.submit(stream,
                     [notify = *notify, kind](Stream& /*stream*/) { return notify.task(blankTask(kind)); });
}

}  // namespace

aclError aclrtCreateNotify(aclrtNotify* notifyHandle, uint64_t /*flags*/) {
  const Call call(__func__);
  static u64 made = 0;
  const std::optional<Notify> notify = Notify::in(Notify::ownTable(), made++);
  if (!notify) call->fail("the program has made more notifies than the model's limit of 1,048,576");
  return notify ? give(notifyHandle, Notifies::add(*notify)) : ACL_ERROR_BAD_ALLOC;
}

aclError aclrtDestroyNotify(aclrtNotify notifyHandle) {
  const Call call(__func__);
  return Notifies::remove(notifyHandle) ? ACL_SUCCESS : ACL_ERROR_INVALID_PARAM;
}

aclError aclrtGetNotifyId(aclrtNotify notifyHandle, uint32_t* id) {
  const Process::Locked lock = Process::lock();
  const Notify* notify = Notifies::find(notifyHandle);
  return notify != nullptr ? give(id, static_cast<u32>(notify->id())) : ACL_ERROR_INVALID_PARAM;
}

aclError aclrtRecordNotify(aclrtNotify notify, aclrtStream stream) {
  return queue(__func__, TaskKind::Notify_Record, notify, stream);
}

// The model is slower than a device, so it does not hold a program to its time limit.
aclError aclrtWaitAndResetNotify(aclrtNotify notify, aclrtStream stream, uint32_t /*seconds*/) {
  return queue(__func__, TaskKind::Notify_Wait, notify, stream);
}

aclError aclrtNotifyGetExportKey(aclrtNotify notifyHandle, char* key, size_t length, uint64_t /*flags*/) {
  const Call call(__func__);
  const Notify* notify = Notifies::find(notifyHandle);
  return notify != nullptr ? giveKey(notify->table()->key(notify->id()), key, length)
                           : ACL_ERROR_INVALID_PARAM;
}

aclError aclrtNotifySetImportPid(aclrtNotify notify, int32_t* processes, size_t /*count*/) {
  return notify != nullptr && processes != nullptr ? ACL_SUCCESS : ACL_ERROR_INVALID_PARAM;
}

aclError aclrtNotifyImportByKey(aclrtNotify* notifyHandle, const char* key, uint64_t /*flags*/) {
  const Call call(__func__);
  const auto [table, id] = SharedFile::open(key != nullptr ? key : "");
  const bool isTable = table && table->bytes().size() == sizeof(NotifyTable);
  const std::optional<Notify> notify = isTable ? Notify::in(table, id) : std::nullopt;
  return notify ? give(notifyHandle, Notifies::add(*notify)) : ACL_ERROR_INVALID_PARAM;
}
