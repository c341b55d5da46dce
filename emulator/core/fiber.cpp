#include "emulator/core/fiber.h"

#include <sys/mman.h>

#include <cerrno>
#include <system_error>

namespace npusan::model {
namespace {

constexpr size_t kGuardBytes = size_t{1} << 20U;

u8* mapStack() {
  void* mapping = mmap(nullptr, kGuardBytes + kStackBytes, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
  if (mapping == MAP_FAILED)
    throw std::system_error(errno, std::generic_category(), "cannot map a core's stack");
  mprotect(mapping, kGuardBytes, PROT_NONE);
  return static_cast<u8*>(mapping) + kGuardBytes;
}

}  // namespace

Fiber::Fiber() : stack_(mapStack()) {}

Fiber::~Fiber() { munmap(stack_ - kGuardBytes, kGuardBytes + kStackBytes); }

void Fiber::reset(std::function<void()> body) {
  body_ = std::move(body);
  u8* top = stack_ + kStackBytes;
  points_.inside = startOfStack(top, points_.inside.stack != nullptr ? points_.inside.stack : top, start);
}

void Fiber::start(StackPoint* /*resumer*/, const StackPoint* self) {
  Fiber& fiber = *reinterpret_cast<const Points*>(self)->fiber;
  fiber.body_();
  fiber.suspend();
}

// Not inlined: code that has moved to another thread must look its thread's variables up again.
[[gnu::noinline]] void Fiber::resume() { switchStacks(points_.outside, points_.inside); }

[[gnu::noinline]] void Fiber::suspend() { switchStacks(points_.inside, points_.outside); }

}  // namespace npusan::model
