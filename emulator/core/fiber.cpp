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
  getcontext(&inside_);
  inside_.uc_stack = {.ss_sp = stack_, .ss_flags = 0, .ss_size = kStackBytes};
  inside_.uc_link = &outside_;
  const auto self = std::bit_cast<u64>(this);
  makecontext(&inside_, std::bit_cast<void (*)()>(&start), 2, static_cast<unsigned>(self >> 32U),
              static_cast<unsigned>(self));
}

void Fiber::start(unsigned high, unsigned low) { std::bit_cast<Fiber*>(u64{high} << 32U | low)->body_(); }

void Fiber::resume() { swapcontext(&outside_, &inside_); }

void Fiber::suspend() { swapcontext(&inside_, &outside_); }

}  // namespace npusan::model
