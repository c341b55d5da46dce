// The threads' built-in arithmetic on bits, integers and reals.
#pragma once
#pragma clang system_header

template <class T>
__NPUSAN_BUILT_IN int __popc(T word) {
  return __builtin_popcountg(static_cast<std::make_unsigned_t<T>>(word));
}
template <class T>
__NPUSAN_BUILT_IN int __clz(T word) {
  return __builtin_clzg(static_cast<std::make_unsigned_t<T>>(word), static_cast<int>(8 * sizeof word));
}
template <class T>
__NPUSAN_BUILT_IN int __ffs(T word) {
  return __builtin_ffsll(word);
}
template <class T>
__NPUSAN_BUILT_IN T __brev(T word) {
  return __builtin_bitreverse64(word) >> (64 - 8 * sizeof word);
}
__NPUSAN_BUILT_IN uint32_t __byte_perm(uint32_t low, uint32_t high, uint32_t selectors) {
  const uint64_t bytes = uint64_t{high} << 32 | low;
  uint32_t result = 0;
  for (int i = 0; i < 4; ++i) result |= (bytes >> 8 * (selectors >> 4 * i & 7) & 0xff) << 8 * i;
  return result;
}

__NPUSAN_BUILT_IN int __mulhi(int a, int b) { return int64_t{a} * b >> 32; }
__NPUSAN_BUILT_IN unsigned __umulhi(unsigned a, unsigned b) { return uint64_t{a} * b >> 32; }
__NPUSAN_BUILT_IN long long __mul64hi(long long a, long long b) { return __int128_t{a} * b >> 64; }
__NPUSAN_BUILT_IN unsigned long long __umul64hi(unsigned long long a, unsigned long long b) {
  return __uint128_t{a} * b >> 64;
}
__NPUSAN_BUILT_IN long long __mul_i32toi64(int a, int b) { return int64_t{a} * b; }
__NPUSAN_BUILT_IN unsigned long long __mul_i32toi64(unsigned a, unsigned b) { return uint64_t{a} * b; }
__NPUSAN_BUILT_IN unsigned __umul24(unsigned a, unsigned b) { return (a & 0xffffff) * (b & 0xffffff); }
__NPUSAN_BUILT_IN int __mul24(int a, int b) {
  return static_cast<int>(int64_t{static_cast<int>(a * 256U) >> 8} * (static_cast<int>(b * 256U) >> 8));
}
__NPUSAN_BUILT_IN int __hadd(int a, int b) { return (int64_t{a} + b) >> 1; }
__NPUSAN_BUILT_IN int __rhadd(int a, int b) { return (int64_t{a} + b + 1) >> 1; }
__NPUSAN_BUILT_IN unsigned __uhadd(unsigned a, unsigned b) { return (uint64_t{a} + b) >> 1; }
__NPUSAN_BUILT_IN unsigned __urhadd(unsigned a, unsigned b) { return (uint64_t{a} + b + 1) >> 1; }
__NPUSAN_BUILT_IN unsigned __usad(unsigned a, unsigned b, unsigned sum) {
  return sum + (a > b ? a - b : b - a);
}
__NPUSAN_BUILT_IN unsigned __sad(int a, int b, unsigned sum) { return sum + __builtin_llabs(int64_t{a} - b); }

namespace __npusan {

// Computes in float, for each element.
template <class Operation, class T, class... Others>
__NPUSAN_BUILT_IN T inFloat(Operation operation, T first, Others... others) {
  if constexpr (kIsPair<T>) {
    return T{inFloat(operation, first.x, others.x...), inFloat(operation, first.y, others.y...)};
  } else {
    return static_cast<T>(operation(static_cast<float>(first), static_cast<float>(others)...));
  }
}

}  // namespace __npusan

// The C library declares several of these names for float or double.
#define __NPUSAN_REAL(name, parameters, expression, ...)                  \
  __NPUSAN_REAL_OF(float, name, parameters, expression, __VA_ARGS__)      \
  __NPUSAN_REAL_OF(half, name, parameters, expression, __VA_ARGS__)       \
  __NPUSAN_REAL_OF(bfloat16_t, name, parameters, expression, __VA_ARGS__) \
  __NPUSAN_REAL_OF(half2, name, parameters, expression, __VA_ARGS__)      \
  __NPUSAN_REAL_OF(bfloat16x2_t, name, parameters, expression, __VA_ARGS__)
#define __NPUSAN_REAL_OF(T, name, parameters, expression, ...)                                      \
  __NPUSAN_BUILT_IN T name(parameters(T)) __NPUSAN_PREFERRED {                                      \
    return __npusan::inFloat([](parameters(float)) __attribute__((nodebug)) { return expression; }, \
                             __VA_ARGS__);                                                          \
  }
#define __NPUSAN_ONE(T) T a
#define __NPUSAN_TWO(T) T a, T b
#define __NPUSAN_THREE(T) T a, T b, T c
#define __NPUSAN_UNARY(name, expression) __NPUSAN_REAL(name, __NPUSAN_ONE, expression, a)
#define __NPUSAN_BINARY(name, expression) __NPUSAN_REAL(name, __NPUSAN_TWO, expression, a, b)
__NPUSAN_UNARY(__floorf, __builtin_floorf(a))
__NPUSAN_UNARY(__ceilf, __builtin_ceilf(a))
__NPUSAN_UNARY(__roundf, __builtin_roundf(a))
__NPUSAN_UNARY(__rintf, __builtin_rintf(a))
__NPUSAN_UNARY(__fabsf, __builtin_fabsf(a))
__NPUSAN_UNARY(__sqrtf, __builtin_sqrtf(a))
__NPUSAN_UNARY(__expf, __builtin_expf(a))
__NPUSAN_UNARY(__exp, __builtin_expf(a))
__NPUSAN_UNARY(__logf, __builtin_logf(a))
__NPUSAN_UNARY(__log, __builtin_logf(a))
__NPUSAN_UNARY(__saturatef, a > 0 ? __builtin_fminf(a, 1) : 0)
__NPUSAN_BINARY(__powf, __builtin_powf(a, b))
__NPUSAN_BINARY(__fdividef, a / b)
__NPUSAN_BINARY(__fmaxf, __builtin_fmaxf(a, b))
__NPUSAN_BINARY(__fminf, __builtin_fminf(a, b))
__NPUSAN_BINARY(__hmax_nan, a != a || a > b ? a : b)
__NPUSAN_BINARY(__hmin_nan, a != a || a < b ? a : b)
__NPUSAN_REAL(__fma, __NPUSAN_THREE, __builtin_fmaf(a, b, c), a, b, c)
#undef __NPUSAN_BINARY
#undef __NPUSAN_UNARY
#undef __NPUSAN_THREE
#undef __NPUSAN_TWO
#undef __NPUSAN_ONE
#undef __NPUSAN_REAL_OF
#undef __NPUSAN_REAL

#define __NPUSAN_CLASSES(T)                                                                                 \
  __NPUSAN_BUILT_IN bool __isnan(T a) __NPUSAN_PREFERRED { return __builtin_isnan(static_cast<float>(a)); } \
  __NPUSAN_BUILT_IN bool __isinf(T a) __NPUSAN_PREFERRED { return __builtin_isinf(static_cast<float>(a)); } \
  __NPUSAN_BUILT_IN bool __isfinite(T a) { return __builtin_isfinite(static_cast<float>(a)); }
__NPUSAN_CLASSES(float)
__NPUSAN_CLASSES(half)
__NPUSAN_CLASSES(bfloat16_t)
#undef __NPUSAN_CLASSES

__NPUSAN_BUILT_IN int signbitf(float a) { return __builtin_signbit(a) != 0; }

template <class T>
__NPUSAN_BUILT_IN T __max(T a, T b) {
  return a < b ? b : a;
}
template <class T>
__NPUSAN_BUILT_IN T __min(T a, T b) {
  return b < a ? b : a;
}
