// Streams and events, and the allocator's calls that name them.
#pragma once

#include <c10/core/Event.h>
#include <c10/core/StreamGuard.h>

#include "npusan_torch/devices.h"

namespace c10_npu {

class NPUStream {
 public:
  enum Unchecked { UNCHECKED };

  explicit NPUStream(c10::Stream stream) : stream_(stream) {
    TORCH_CHECK(stream.device_type() == npusan::pytorch::kNpu, "the stream is not an npu's");
  }
  explicit NPUStream(Unchecked /*unused*/, c10::Stream stream) : stream_(stream) {}

  // The host has no queue of its own here, so there is none to empty.
  aclrtStream stream(bool /*need_empty*/ = true) const {
    return npusan::pytorch::backend().handleOf(stream_);
  }
  operator aclrtStream() const { return stream(); }
  c10::Stream unwrap() const { return stream_; }
  operator c10::Stream() const { return stream_; }

  c10::DeviceType device_type() const { return stream_.device_type(); }
  c10::DeviceIndex device_index() const { return stream_.device_index(); }
  c10::Device device() const { return stream_.device(); }
  c10::StreamId id() const { return stream_.id(); }

  bool query() const { return stream_.query(); }
  void synchronize() const { stream_.synchronize(); }

  c10::StreamData3 pack3() const { return stream_.pack3(); }
  static NPUStream unpack3(c10::StreamId id, c10::DeviceIndex index, c10::DeviceType type) {
    return NPUStream(c10::Stream::unpack3(id, index, type));
  }

  bool operator==(const NPUStream& other) const noexcept { return stream_ == other.stream_; }
  bool operator!=(const NPUStream& other) const noexcept { return stream_ != other.stream_; }
  friend std::ostream& operator<<(std::ostream& out, const NPUStream& own) { return out << own.stream_; }

 private:
  c10::Stream stream_;
};

inline NPUStream getCurrentNPUStream(c10::DeviceIndex device = -1) {
  return NPUStream(npusan::pytorch::backend().getStream(npusan::pytorch::deviceAt(device)));
}
inline aclrtStream getCurrentNPUStreamNoWait(c10::DeviceIndex device = -1) {
  return getCurrentNPUStream(device);
}
inline void setCurrentNPUStream(NPUStream stream) { npusan::pytorch::backend().exchangeStream(stream); }

inline NPUStream getDefaultNPUStream(c10::DeviceIndex device = -1) {
  return NPUStream(npusan::pytorch::backend().getDefaultStream(npusan::pytorch::deviceAt(device)));
}
inline NPUStream getNPUStreamFromPool(c10::DeviceIndex device = -1) {
  return NPUStream(npusan::pytorch::backend().getNewStream(npusan::pytorch::deviceAt(device)));
}
inline NPUStream getStreamFromPool(int /*priority*/ = 0, c10::DeviceIndex device = -1) {
  return getNPUStreamFromPool(device);
}
inline NPUStream getStreamFromExternal(aclrtStream stream, c10::DeviceIndex device) {
  return NPUStream(npusan::pytorch::backend().streamOf(stream, npusan::pytorch::deviceAt(device).index()));
}

using NPUStreamGuard = c10::StreamGuard;
using OptionalNPUStreamGuard = c10::OptionalStreamGuard;

class NPUEvent {
 public:
  NPUEvent(unsigned /*flags*/ = 0) {}

  void record(const NPUStream& stream = getCurrentNPUStream()) { event_.record(stream); }
  void recordOnce(const NPUStream& stream) { event_.recordOnce(stream); }
  void block(const NPUStream& stream) { event_.block(stream); }
  bool query() const { return event_.query(); }
  void synchronize() const { event_.synchronize(); }
  float elapsed_time(const NPUEvent& later) const {
    return static_cast<float>(event_.elapsedTime(later.event_));
  }

  bool isCreated() const { return event() != nullptr; }
  c10::DeviceIndex device_index() const { return event_.device_index(); }
  aclrtEvent event() const { return event_.eventId(); }
  operator aclrtEvent() const { return event(); }

 private:
  c10::Event event_{npusan::pytorch::kNpu, c10::EventFlag::BACKEND_DEFAULT};
};

enum class CaptureStatus { None, Active, Invalidated };
inline CaptureStatus currentStreamCaptureStatusMayInitCtx() { return CaptureStatus::None; }
inline CaptureStatus currentStreamCaptureStatus() { return CaptureStatus::None; }

namespace NPUCachingAllocator {

inline c10::Allocator* get() { return c10::GetAllocator(npusan::pytorch::kNpu); }
inline void* raw_alloc(size_t bytes) { return get()->raw_allocate(bytes); }
inline void raw_delete(void* address) { get()->raw_deallocate(address); }
inline void recordStream(const c10::DataPtr& data, NPUStream stream) {
  npusan::pytorch::backend().recordDataPtrOnStream(data, stream);
}
// Nothing is cached, but the vendor's call waits for the device.
inline void emptyCache(bool /*check_error*/ = true) { device_synchronize(); }

}  // namespace NPUCachingAllocator
}  // namespace c10_npu

template <>
struct std::hash<c10_npu::NPUStream> {
  size_t operator()(const c10_npu::NPUStream& stream) const noexcept {
    return std::hash<c10::Stream>()(stream.unwrap());
  }
};
