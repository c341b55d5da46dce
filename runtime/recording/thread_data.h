// A thread's larger variables. The model's speed needs the runtime's thread-local data in the static block,
// and a library that is loaded late, as by Python, has to share about a kilobyte of that with all the others.
#pragma once

#include <pthread.h>

#include <cstdlib>
#include <type_traits>
#include <utility>

namespace npusan::model {

// All zeros at first. It outlasts the program's destructors, and does not come from an `operator new` that
// the program may have replaced with instrumented code.
template <class Data>
Data& threadData() {
  static_assert(std::is_trivial_v<Data>);
  static thread_local constinit void* own = nullptr;
  if (own == nullptr) [[unlikely]] {
    static const pthread_key_t kKey = [] {
      pthread_key_t key{};
      pthread_key_create(&key, [](void* /*data*/) { std::free(std::exchange(own, nullptr)); });
      return key;
    }();
    own = std::calloc(1, sizeof(Data));
    pthread_setspecific(kKey, own);
  }
  return *static_cast<Data*>(own);
}

}  // namespace npusan::model
