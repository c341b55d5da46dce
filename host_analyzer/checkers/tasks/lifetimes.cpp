#include "host_analyzer/checkers/tasks/lifetimes.h"

namespace npusan {

void Lifetimes::allocate(const Allocate& allocate, StackId stack) {
  if (allocate.size == 0 || allocate.size > Allocate::kMaxSize || allocate.address >= u64{Region::kFar}) {
    throw MalformedData("an allocation is empty or over the limit of 64 GiB");
  }
  const bool pinned = allocate.kind == AllocationKind::Pinned;
  Buffer& buffer =
      (pinned ? memory_->pinned : memory_->gm)
          .add(rangeAt(allocate.address, allocate.size), allocate.kind != AllocationKind::Device);
  buffer.image = allocate.kind == AllocationKind::Image;
  buffer.imported = allocate.kind == AllocationKind::Imported;
  buffer.pinned = pinned;
  buffer.rounded = !pinned && !buffer.image;
  buffer.padded = allocate.padded;
  buffer.device = allocate.device;
  buffer.allocatedAt = stack;
  buffer.tensor = allocate.tensor;
  // The framework frees it, and a script need not end its variables.
  if (!buffer.tensor.empty()) return;
  if (options_->judgesAllocations()) allocatedIn_[buffer.bounds.begin] = job_->verdict.currentTest;
  if (options_->unusedMemory && allocate.kind == AllocationKind::Device) {
    buffer.used = std::make_unique<ByteSet>(buffer.bounds.size(), false);
    memory_->gm.watch();
  }
}

void Lifetimes::free(const Free& free, StackId stack) {
  const i64 address = rangeAt(free.address, 1).begin;
  Buffer* buffer = (free.pinned ? memory_->pinned : memory_->gm).near(address);
  if (buffer != nullptr && (buffer->image || !buffer->bounds.contains(address))) buffer = nullptr;
  if (free.byReset) return reclaim(buffer, stack);
  if (buffer != nullptr && buffer->reclaimed && buffer->bounds.begin == address) {
    buffer->reclaimed = false;
    buffer->freedAt = stack;
    return retire(*buffer, false);
  }
  if (buffer == nullptr || buffer->bounds.begin != address || buffer->freed) {
    // An import is still there to be closed after its exporter has freed it.
    if (buffer == nullptr || !buffer->imported)
      job_->verdict.add({Kind::InvalidFree, stack},
                        [&] { return describe(fault::InvalidFree{free, stack, buffer}); });
    return;
  }
  if (free.reused) return reuse(*buffer, stack);
  const char* call = buffer->imported ? "aclrtIpcMemClose" : free.pinned ? "aclrtFreeHost" : "aclrtFree";
  if (buffer->tasks || buffer->history) races_->free(*order_->start(0, call, stack), *buffer);
  if (!free.pinned) retire(*buffer, false);
  if (buffer->shared != nullptr && !buffer->imported) {
    for (Buffer* view : std::vector(buffer->shared->views)) release(*view, stack);
  } else {
    release(*buffer, stack);
  }
}

void Lifetimes::endTensor(const TensorEnd& end, StackId stack) {
  const std::shared_ptr<TaskRun> task = order_->start(end.stream, "PyTorch", stack);
  Buffer* buffer = memory_->gm.near(rangeAt(end.address, 1).begin);
  if (buffer == nullptr || buffer->freed) return;
  buffer->ended = std::make_unique<EndedTensor>(stack, end.stream, end.recordedStreams);
  races_->free(*task, *buffer);
}

// A script makes tensors without end. A use of one that is forgotten is still an error, as it is in no
// allocation.
void Lifetimes::reuse(Buffer& tensor, StackId stack) {
  constexpr size_t kRememberedTensors = 4096;
  release(tensor, stack);
  freedTensors_.push_back(tensor.bounds.begin);
  if (freedTensors_.size() <= kRememberedTensors) return;
  memory_->gm.forget(freedTensors_.front());
  freedTensors_.pop_front();
}

// The reset has waited for the device's tasks. Memory that is exported is left to its importers.
void Lifetimes::reclaim(Buffer* buffer, StackId stack) {
  if (buffer == nullptr || buffer->freed || buffer->shared != nullptr) return;
  release(*buffer, stack);
  buffer->reclaimed = true;
}

void Lifetimes::release(Buffer& buffer, StackId stack) {
  buffer.freed = true;
  buffer.freedAt = stack;
  buffer.values = Definedness(buffer.bounds, true);
  buffer.tasks.reset();
  buffer.ended.reset();
  buffer.undefinedReads.reset();
  if (SharedBuffer* shared = std::exchange(buffer.shared, nullptr)) {
    std::erase(shared->views, &buffer);
    if (shared->views.empty()) *shared->tasks = {};
  }
}

void Lifetimes::share(const SharedMemory& shared) {
  Buffer* buffer = memory_->gm.near(rangeAt(shared.address, 1).begin);
  if (buffer != nullptr && buffer->reclaimed)
    return job_->verdict.noteGap("memory was exported after aclrtResetDevice had freed it");
  SharedBuffer& all = job_->sharedBuffers[shared.key];
  if (buffer == nullptr || buffer->freed || buffer->image || buffer->shared != nullptr ||
      (!all.views.empty() && all.views.front()->bounds.size() != buffer->bounds.size())) {
    throw MalformedData("shared memory is not a live allocation of the right size");
  }
  if (!all.views.empty()) {
    UndefinedData::copyOnDevice(*buffer, buffer->bounds.begin, *all.views.front(), all.views.front()->bounds);
  } else if (buffer->tasks) {
    all.tasks = buffer->tasks;
  }
  buffer->tasks = all.tasks;
  all.tasks->shared = true;
  buffer->shared = &all;
  buffer->used.reset();  // another process may use it
  all.views.push_back(buffer);
  shared_.insert(&all);
  if (!seesAll_ || !all.valuesKnown) all.forgetValues();
}

void Lifetimes::noteUnseenAccesses() {
  seesAll_ = false;
  for (SharedBuffer* shared : shared_) shared->forgetValues();
}

void Lifetimes::endProcess() {
  for (auto& [address, buffer] : memory_->gm.all()) {
    if (buffer.awaitsFree() && !buffer.image && !buffer.imported) retire(buffer, true);
  }
}

void Lifetimes::retire(Buffer& buffer, bool atExit) {
  if (!buffer.tensor.empty()) return;
  const auto allocatedIn = allocatedIn_.extract(buffer.bounds.begin);
  const TestId current =
      std::exchange(job_->verdict.currentTest, allocatedIn ? allocatedIn.mapped() : kNoTest);
  if (options_->leakCheck) pools_.reportLeaks(buffer, atExit);
  if (seesAll_) pools_.reportUnused(buffer);
  job_->verdict.currentTest = current;
  buffer.pool.reset();
  buffer.used.reset();
}

}  // namespace npusan
