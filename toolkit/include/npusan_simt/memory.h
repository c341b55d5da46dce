// Atomics, which the scalar unit has too, and the accesses that choose a cache.
#pragma once
#pragma clang system_header

// The compiler pass makes this an atomic instruction: it counts up or down, and wraps at the limit.
extern "C" uint64_t __npusan_atomic_count(uint64_t address, uint32_t inUb, uint32_t size, uint64_t limit,
                                          uint32_t up) noexcept;

namespace __npusan {

template <class T>
struct Pointee {
  using Value = __remove_cv(T);
  template <class Other>
  using As = Other;
  static constexpr bool kInUb = false;
};
template <class T>
struct Pointee<__ubuf__ T> : Pointee<T> {
  template <class Other>
  using As = __ubuf__ Other;
  static constexpr bool kInUb = true;
};
#ifdef __NPUSAN_GM_IS_SPACE__
template <class T>
struct Pointee<__gm__ T> : Pointee<T> {};
#endif
template <class T>
using ValueOf = typename Pointee<T>::Value;

template <class T>
using BitsOf =
    std::conditional_t<sizeof(T) == 2, uint16_t, std::conditional_t<sizeof(T) == 4, uint32_t, uint64_t>>;

template <class Other, class T>
__NPUSAN_BUILT_IN auto* viewAs(T* address) {
  return (typename Pointee<T>::template As<Other>*)address;
}

template <class T>
constexpr bool kIsPair = __is_same(T, half2) || __is_same(T, bfloat16x2_t);

}  // namespace __npusan

// Each half of a pair changes atomically by itself.
#define __NPUSAN_ATOMIC(name, operation)                                                            \
  template <class T, class Value = __npusan::ValueOf<T>>                                            \
  __NPUSAN_BUILT_IN Value name(T* address, __npusan::ValueOf<T> value) {                            \
    if constexpr (__npusan::kIsPair<Value>) {                                                       \
      auto* halves = __npusan::viewAs<__remove_cvref(decltype(value.x))>(address);                  \
      return Value{name(halves, value.x), name(halves + 1, value.y)};                               \
    } else {                                                                                        \
      return __atomic_fetch_##operation(__npusan::viewAs<Value>(address), value, __ATOMIC_RELAXED); \
    }                                                                                               \
  }
__NPUSAN_ATOMIC(atomicAdd, add)
__NPUSAN_ATOMIC(atomicSub, sub)
__NPUSAN_ATOMIC(atomicMax, max)
__NPUSAN_ATOMIC(atomicMin, min)
__NPUSAN_ATOMIC(atomicAnd, and)
__NPUSAN_ATOMIC(atomicOr, or)
__NPUSAN_ATOMIC(atomicXOr, xor)
#undef __NPUSAN_ATOMIC

template <class T, class Value = __npusan::ValueOf<T>, class Bits = __npusan::BitsOf<Value>>
__NPUSAN_BUILT_IN Value atomicExch(T* address, __npusan::ValueOf<T> value) {
  const Bits bits = __builtin_bit_cast(Bits, value);
  return __builtin_bit_cast(Value,
                            __atomic_exchange_n(__npusan::viewAs<Bits>(address), bits, __ATOMIC_RELAXED));
}

template <class T, class Value = __npusan::ValueOf<T>, class Bits = __npusan::BitsOf<Value>>
__NPUSAN_BUILT_IN Value atomicCAS(T* address, __npusan::ValueOf<T> expected, __npusan::ValueOf<T> value) {
  Bits found = __builtin_bit_cast(Bits, expected);
  __atomic_compare_exchange_n(__npusan::viewAs<Bits>(address), &found, __builtin_bit_cast(Bits, value), false,
                              __ATOMIC_RELAXED, __ATOMIC_RELAXED);
  return __builtin_bit_cast(Value, found);
}

template <class T>
__NPUSAN_BUILT_IN __npusan::ValueOf<T> atomicInc(T* address, __npusan::ValueOf<T> limit) {
  return __npusan_atomic_count((uint64_t)address, __npusan::Pointee<T>::kInUb, sizeof limit, limit, 1);
}
template <class T>
__NPUSAN_BUILT_IN __npusan::ValueOf<T> atomicDec(T* address, __npusan::ValueOf<T> limit) {
  return __npusan_atomic_count((uint64_t)address, __npusan::Pointee<T>::kInUb, sizeof limit, limit, 0);
}

// The names that pure SIMT uses.
#define __NPUSAN_ALIAS(alias, name)                    \
  template <class... Operands>                         \
  __NPUSAN_BUILT_IN auto alias(Operands... operands) { \
    return name(operands...);                          \
  }
__NPUSAN_ALIAS(__atomic_add, atomicAdd)
__NPUSAN_ALIAS(__atomic_sub, atomicSub)
__NPUSAN_ALIAS(__atomic_max, atomicMax)
__NPUSAN_ALIAS(__atomic_min, atomicMin)
__NPUSAN_ALIAS(__atomic_and, atomicAnd)
__NPUSAN_ALIAS(__atomic_or, atomicOr)
__NPUSAN_ALIAS(__atomic_xor, atomicXOr)
__NPUSAN_ALIAS(__atomic_exch, atomicExch)
__NPUSAN_ALIAS(__atomic_cas, atomicCAS)
__NPUSAN_ALIAS(__atomic_inc, atomicInc)
__NPUSAN_ALIAS(__atomic_dec, atomicDec)
#undef __NPUSAN_ALIAS

__NPUSAN_BUILT_IN void __builtin_cce_dcci(__gm__ void* address, uint64_t entireCache, uint64_t target) {
  dcci(address, entireCache, target);
}

// To the compiler pass, a load past the threads' cache is a volatile one.
template <LD_L2CacheType = LD_L2CacheType::L2_CACHE_HINT_NORMAL_FV,
          L1CacheType Cache = L1CacheType::CACHEABLE, class T>
__NPUSAN_BUILT_IN __npusan::ValueOf<T> __ldg(T* address) {
  if constexpr (Cache == L1CacheType::CACHEABLE) return *address;
  return *__npusan::viewAs<const volatile __npusan::ValueOf<T>>(address);
}
template <ST_L2CacheType = ST_L2CacheType::L2_CACHE_HINT_NORMAL_FV,
          L1CacheType Cache = L1CacheType::CACHEABLE, class T>
__NPUSAN_BUILT_IN void __stg(T* address, __npusan::ValueOf<T> value) {
  *address = value;
}
