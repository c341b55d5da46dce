#include "runtime/streams/shared_gm.h"

#include <algorithm>

namespace npusan::model {

void SharedGm::add(const std::shared_ptr<SharedFile>& file) { files_.push_back(file); }

SharedGm::Files SharedGm::files() {
  std::erase_if(files_, [](const auto& file) { return file.expired(); });
  Files live(files_.begin(), files_.end());
  std::ranges::sort(live, {}, &SharedFile::identity);
  return live;
}

bool SharedGm::holds(u64 address) {
  return std::ranges::any_of(files(), [&](const auto& file) {
    return gm_->near(address).bytes == file->bytes().data() + sizeof(Head);
  });
}

void SharedGm::lookForChanges() {
  u64 changes = 0;
  for (const auto& file : files()) changes += file->as<Head>().changes;
  if (std::exchange(changesSeen_, changes) != changes) gm_->noteForeignChange();
}

SharedGm::Turn::Turn(SharedGm& shared, bool recorded)
    : shared_(&shared), files_(shared.files()), recorded_(recorded) {
  if (files_.empty()) return;
  for (const auto& file : files_) {
    if (file->tryLock()) continue;
    // The holder's records may follow an edge that has not been sent yet.
    shared.channel_->flush();
    file->lock();
  }
  shared.lookForChanges();
  version_ = shared.gm_->version();
  mark();
}

// NOLINTNEXTLINE(bugprone-exception-escape): only for want of memory
SharedGm::Turn::~Turn() {
  if (files_.empty()) return;
  mark();
  shared_->channel_->flush();
  for (const auto& file : files_) {
    if (shared_->gm_->version() != version_) {
      ++file->as<Head>().changes;
      ++shared_->changesSeen_;
    }
    file->unlock();
  }
}

void SharedGm::Turn::mark() const {
  if (!recorded_) return;
  for (const auto& file : files_)
    shared_->recording_->postAlways(
        OrderEdge{OrderOp::DeviceTurn, 0, 0, file->identity(), ++file->as<Head>().turns});
}

}  // namespace npusan::model
