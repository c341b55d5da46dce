// The threads' built-in arithmetic and comparisons on half and bfloat16, alone and in pairs.
#pragma once
#pragma clang system_header

namespace __npusan {

template <class T>
using IfShortReal = std::enable_if_t<__is_same(T, half) || __is_same(T, bfloat16_t), T>;
template <class T, class Result = T>
using IfPair = std::enable_if_t<kIsPair<T>, Result>;

}  // namespace __npusan

#define __NPUSAN_OPERATION(name, symbol)                           \
  template <class T>                                               \
  __NPUSAN_BUILT_IN __npusan::IfShortReal<T> __h##name(T a, T b) { \
    return a symbol b;                                             \
  }                                                                \
  template <class T>                                               \
  __NPUSAN_BUILT_IN __npusan::IfPair<T> __h##name##x2(T a, T b) {  \
    return T{__h##name(a.x, b.x), __h##name(a.y, b.y)};            \
  }
__NPUSAN_OPERATION(add, +)
__NPUSAN_OPERATION(sub, -)
__NPUSAN_OPERATION(mul, *)
__NPUSAN_OPERATION(div, /)
#undef __NPUSAN_OPERATION

// A name that ends in u also holds if either side is NaN.
#define __NPUSAN_COMPARISON(name, expression)                                    \
  template <class T, class = __npusan::IfShortReal<T>>                           \
  __NPUSAN_BUILT_IN bool __h##name(T a, T b) {                                   \
    return expression;                                                           \
  }                                                                              \
  template <class T>                                                             \
  __NPUSAN_BUILT_IN __npusan::IfPair<T, bool> __hb##name##x2(T a, T b) {         \
    return __h##name(a.x, b.x) && __h##name(a.y, b.y);                           \
  }                                                                              \
  template <class T>                                                             \
  __NPUSAN_BUILT_IN __npusan::IfPair<T> __h##name##x2(T a, T b) {                \
    using Element = decltype(+a.x);                                              \
    return T{Element(__h##name(a.x, b.x)), Element(__h##name(a.y, b.y))};        \
  }                                                                              \
  template <class T>                                                             \
  __NPUSAN_BUILT_IN __npusan::IfPair<T, unsigned> __h##name##x2_mask(T a, T b) { \
    return 0xffffU * __h##name(a.x, b.x) | 0xffff0000U * __h##name(a.y, b.y);    \
  }
__NPUSAN_COMPARISON(eq, a == b)
__NPUSAN_COMPARISON(ne, a<b || a> b)
__NPUSAN_COMPARISON(le, a <= b)
__NPUSAN_COMPARISON(ge, a >= b)
__NPUSAN_COMPARISON(lt, a < b)
__NPUSAN_COMPARISON(gt, a > b)
__NPUSAN_COMPARISON(equ, !(a < b || a > b))
__NPUSAN_COMPARISON(neu, a != b)
__NPUSAN_COMPARISON(leu, !(a > b))
__NPUSAN_COMPARISON(geu, !(a < b))
__NPUSAN_COMPARISON(ltu, !(a >= b))
__NPUSAN_COMPARISON(gtu, !(a <= b))
#undef __NPUSAN_COMPARISON

template <class T>
__NPUSAN_BUILT_IN __npusan::IfShortReal<T> __hneg(T a) {
  return -a;
}
template <class T>
__NPUSAN_BUILT_IN __npusan::IfShortReal<T> __hfma_relu(T a, T b, T c) {
  const T result = __fma(a, b, c);
  return result < 0 ? T{0} : result;
}

#define __NPUSAN_ON_PAIRS(name, expression)                               \
  template <class T, class... Others>                                     \
  __NPUSAN_BUILT_IN __npusan::IfPair<T> name(T first, Others... others) { \
    return expression;                                                    \
  }
__NPUSAN_ON_PAIRS(__habsx2, __fabsf(first))
__NPUSAN_ON_PAIRS(__hnegx2, (T{-first.x, -first.y}))
__NPUSAN_ON_PAIRS(__isnanx2, __hneux2(first, first))
__NPUSAN_ON_PAIRS(__hfmax2, __fma(first, others...))
__NPUSAN_ON_PAIRS(__hfmax2_relu, (T{__hfma_relu(first.x, others.x...), __hfma_relu(first.y, others.y...)}))
__NPUSAN_ON_PAIRS(__hmaxx2, __fmaxf(first, others...))
__NPUSAN_ON_PAIRS(__hminx2, __fminf(first, others...))
__NPUSAN_ON_PAIRS(__hmaxx2_nan, __hmax_nan(first, others...))
__NPUSAN_ON_PAIRS(__hminx2_nan, __hmin_nan(first, others...))
#undef __NPUSAN_ON_PAIRS

// Each pair is a complex number.
template <class T>
__NPUSAN_BUILT_IN __npusan::IfPair<T> __hcmadd(T a, T b, T c) {
  return T{__fma(-a.y, b.y, __fma(a.x, b.x, c.x)), __fma(a.x, b.y, __fma(a.y, b.x, c.y))};
}
