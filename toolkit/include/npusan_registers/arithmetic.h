// Instructions on data registers. Each passes (dst, second dst, a, b, c, mask, scalar, how) to its row of the
// instruction table, where the scalar stands in for a missing source.
#pragma once
#pragma clang system_header

template <class Register, class Scalar>
__NPUSAN_INTRINSIC uint64_t __npusan_scalar(Scalar scalar) {
  using Element = typename __npusan_vector_of<Register>::__element;
  if constexpr (std::is_integral_v<Element>) {
    return static_cast<Element>(scalar);
  } else if constexpr (sizeof(Element) == 1 && sizeof(Scalar) == 1) {
    return __builtin_bit_cast(uint8_t, scalar);
  } else if constexpr (sizeof(Element) == 1) {
    return static_cast<uint8_t>(scalar);
  } else {
    using Bits = std::conditional_t<sizeof(Element) == 2, uint16_t, uint32_t>;
    return __builtin_bit_cast(Bits, static_cast<Element>(static_cast<float>(scalar)));
  }
}

#define __NPUSAN_UNARY(name)                                                                              \
  template <class D, class A, class... Options, __NPUSAN_IF_REGISTER(A)>                                  \
  __NPUSAN_INTRINSIC void name(D&& dst, A&& a, const vector_bool& mask, Options...) {                     \
    __npusan_##name(__NPUSAN_AT(dst), 0, __NPUSAN_AT(a), 0, 0, &mask, 0, __npusan_how<D, A, Options...>); \
  }
#define __NPUSAN_BINARY(name, third)                                                         \
  template <class D, class A, class B, class... Options, __NPUSAN_IF_REGISTER(A)>            \
  __NPUSAN_INTRINSIC void name(D&& dst, A&& a, B&& b, const vector_bool& mask, Options...) { \
    __npusan_##name(__NPUSAN_AT(dst), 0, __NPUSAN_AT(a), __NPUSAN_AT(b), third, &mask, 0,    \
                    __npusan_how<D, A, Options...>);                                         \
  }
#define __NPUSAN_WITH_SCALAR(name, third)                                                             \
  template <class D, class A, class Scalar, class... Options, __NPUSAN_IF_REGISTER(A)>                \
  __NPUSAN_INTRINSIC void name(D&& dst, A&& a, Scalar scalar, const vector_bool& mask, Options...) {  \
    __npusan_##name(__NPUSAN_AT(dst), 0, __NPUSAN_AT(a), 0, third, &mask, __npusan_scalar<A>(scalar), \
                    __npusan_how<D, A, Options...>);                                                  \
  }
#define __NPUSAN_UNMASKED(name)                                                                       \
  template <class D, class A, class... Options>                                                       \
  __NPUSAN_INTRINSIC void name(D&& dst, A&& a, Options...) {                                          \
    __npusan_##name(__NPUSAN_AT(dst), 0, __NPUSAN_AT(a), 0, 0, 0, 0, __npusan_how<D, A, Options...>); \
  }
#define __NPUSAN_PAIR(name)                                                                           \
  template <class D, class E, class A, class B>                                                       \
  __NPUSAN_INTRINSIC void name(D&& first, E&& second, A&& a, B&& b) {                                 \
    __npusan_##name(__NPUSAN_AT(first), __NPUSAN_AT(second), __NPUSAN_AT(a), __NPUSAN_AT(b), 0, 0, 0, \
                    __npusan_how<D, D>);                                                              \
  }
#define __NPUSAN_COMPARE(condition)                                                                      \
  template <class A, class B, __NPUSAN_IF_REGISTER(A)>                                                   \
  __NPUSAN_INTRINSIC void vcmp_##condition(vector_bool& dst, A&& a, B&& b, const vector_bool& mask) {    \
    __npusan_vcmp_##condition(&dst, 0, __NPUSAN_AT(a), __NPUSAN_AT(b), 0, &mask, 0, __npusan_how<A, A>); \
  }                                                                                                      \
  template <class A, class Scalar>                                                                       \
  __NPUSAN_INTRINSIC void vcmps_##condition(vector_bool& dst, A&& a, Scalar scalar,                      \
                                            const vector_bool& mask) {                                   \
    __npusan_vcmps_##condition(&dst, 0, __NPUSAN_AT(a), 0, 0, &mask, __npusan_scalar<A>(scalar),         \
                               __npusan_how<A, A>);                                                      \
  }
#define __NPUSAN_CARRYING(name)                                                                          \
  template <class D, class A, class B>                                                                   \
  __NPUSAN_INTRINSIC void name(vector_bool& carry, D&& dst, A&& a, B&& b, const vector_bool& mask) {     \
    __npusan_##name(__NPUSAN_AT(dst), &carry, __NPUSAN_AT(a), __NPUSAN_AT(b), 0, &mask, 0,               \
                    __npusan_how<D, D>);                                                                 \
  }                                                                                                      \
  template <class D, class A, class B>                                                                   \
  __NPUSAN_INTRINSIC void name##s(vector_bool& carry, D&& dst, A&& a, B&& b, const vector_bool& carried, \
                                  const vector_bool& mask) {                                             \
    __npusan_##name##s(__NPUSAN_AT(dst), &carry, __NPUSAN_AT(a), __NPUSAN_AT(b), &carried, &mask, 0,     \
                       __npusan_how<D, D>);                                                              \
  }
#define __NPUSAN_HISTOGRAM(name)                                                        \
  template <class D, class A, class Half>                                               \
  __NPUSAN_INTRINSIC void name(D&& dst, A&& a, const vector_bool& mask, Half) {         \
    __npusan_##name(__NPUSAN_AT(dst), 0, __NPUSAN_AT(a), 0, __NPUSAN_AT(dst), &mask, 0, \
                    __npusan_how<vector_u16, vector_u8, Half>);                         \
  }

// clang-format off
__NPUSAN_UNARY(vabs) __NPUSAN_UNARY(vneg) __NPUSAN_UNARY(vexp) __NPUSAN_UNARY(vln) __NPUSAN_UNARY(vsqrt)
__NPUSAN_UNARY(vrelu) __NPUSAN_UNARY(vnot) __NPUSAN_UNARY(vmov)
__NPUSAN_UNARY(vcvt) __NPUSAN_UNARY(vcvt_f162s4) __NPUSAN_UNARY(vcvt_s162s4)
__NPUSAN_UNARY(vcvt_s42f16) __NPUSAN_UNARY(vcvt_s42bf16) __NPUSAN_UNARY(vcvt_s42s16)
__NPUSAN_UNARY(vcadd) __NPUSAN_UNARY(vcmax) __NPUSAN_UNARY(vcmin)
__NPUSAN_UNARY(vcgadd) __NPUSAN_UNARY(vcgmax) __NPUSAN_UNARY(vcgmin) __NPUSAN_UNARY(vcpadd)

__NPUSAN_BINARY(vadd, 0) __NPUSAN_BINARY(vsub, 0) __NPUSAN_BINARY(vmul, 0) __NPUSAN_BINARY(vdiv, 0)
__NPUSAN_BINARY(vmod, 0) __NPUSAN_BINARY(vmax, 0) __NPUSAN_BINARY(vmin, 0) __NPUSAN_BINARY(vabsdif, 0)
__NPUSAN_BINARY(vprelu, 0) __NPUSAN_BINARY(vexpdif, 0) __NPUSAN_BINARY(vshl, 0) __NPUSAN_BINARY(vshr, 0)
__NPUSAN_BINARY(vand, 0) __NPUSAN_BINARY(vor, 0) __NPUSAN_BINARY(vxor, 0) __NPUSAN_BINARY(vsel, 0)
__NPUSAN_BINARY(vmula, __NPUSAN_AT(dst)) __NPUSAN_BINARY(vmadd, __NPUSAN_AT(dst))

__NPUSAN_WITH_SCALAR(vadds, 0) __NPUSAN_WITH_SCALAR(vmuls, 0) __NPUSAN_WITH_SCALAR(vmaxs, 0)
__NPUSAN_WITH_SCALAR(vmins, 0) __NPUSAN_WITH_SCALAR(vlrelu, 0) __NPUSAN_WITH_SCALAR(vmulscvt, 0)
__NPUSAN_WITH_SCALAR(vshls, 0) __NPUSAN_WITH_SCALAR(vshrs, 0) __NPUSAN_WITH_SCALAR(vaxpy, __NPUSAN_AT(dst))

__NPUSAN_UNMASKED(vpack) __NPUSAN_UNMASKED(vunpack) __NPUSAN_PAIR(vintlv) __NPUSAN_PAIR(vdintlv)
__NPUSAN_COMPARE(eq) __NPUSAN_COMPARE(ne) __NPUSAN_COMPARE(lt)
__NPUSAN_COMPARE(le) __NPUSAN_COMPARE(gt) __NPUSAN_COMPARE(ge)
__NPUSAN_CARRYING(vaddc) __NPUSAN_CARRYING(vsubc) __NPUSAN_HISTOGRAM(dhistv2) __NPUSAN_HISTOGRAM(chistv2)

template <class D, class A>
__NPUSAN_INTRINSIC void vmov(D&& dst, A&& a) {
  __npusan_vmov(__NPUSAN_AT(dst), 0, __NPUSAN_AT(a), 0, 0, 0, 0, __npusan_how<D, D>);
}
// clang-format on

#undef __NPUSAN_UNARY
#undef __NPUSAN_BINARY
#undef __NPUSAN_WITH_SCALAR
#undef __NPUSAN_UNMASKED
#undef __NPUSAN_PAIR
#undef __NPUSAN_COMPARE
#undef __NPUSAN_CARRYING
#undef __NPUSAN_HISTOGRAM

template <class D, class A, class Rounding, class... Options>
__NPUSAN_INTRINSIC void vtrc(D&& dst, A&& a, Rounding, const vector_bool& mask, Options...) {
  __npusan_vtrc(__NPUSAN_AT(dst), 0, __NPUSAN_AT(a), 0, 0, &mask, 0,
                __npusan_how<D, A, Rounding, Options...>);
}

template <class D, class E, class A, class B>
__NPUSAN_INTRINSIC void vmull(D&& low, E&& high, A&& a, B&& b, const vector_bool& mask) {
  __npusan_vmull(__NPUSAN_AT(low), __NPUSAN_AT(high), __NPUSAN_AT(a), __NPUSAN_AT(b), 0, &mask, 0,
                 __npusan_how<D, D>);
}

template <class D, class Scalar>
__NPUSAN_INTRINSIC void vbr(D&& dst, Scalar scalar) {
  __npusan_vbr(__NPUSAN_AT(dst), 0, 0, 0, 0, 0, __npusan_scalar<D>(scalar), __npusan_how<D, D>);
}

// It takes a scalar, or the first or the last lane of a register.
template <class D, class Source, class... Options>
__NPUSAN_INTRINSIC void vdup(D&& dst, Source&& source, const vector_bool& mask, Options...) {
  constexpr unsigned kHow = __npusan_how<D, D, Options...>;
  if constexpr (std::is_convertible_v<Source, const __npusan_register&>) {
    __npusan_vdup(__NPUSAN_AT(dst), 0, __NPUSAN_AT(source), 0, 0, &mask, 0, kHow);
  } else {
    __npusan_vdup(__NPUSAN_AT(dst), 0, 0, 0, 0, &mask, __npusan_scalar<D>(source), kHow);
  }
}

template <class D, class Scalar, class... Options>
__NPUSAN_INTRINSIC void vci(D&& dst, Scalar first, Options...) {
  __npusan_vci(__NPUSAN_AT(dst), 0, 0, 0, 0, 0, __npusan_scalar<D>(first), __npusan_how<D, D, Options...>);
}

template <class D, class A, class Indices>
__NPUSAN_INTRINSIC void vselr(D&& dst, A&& a, Indices&& indices) {
  __npusan_vselr(__NPUSAN_AT(dst), 0, __NPUSAN_AT(a), __NPUSAN_AT(indices), 0, 0, 0, __npusan_how<D, D>);
}

template <class D>
__NPUSAN_INTRINSIC void vusqz(D&& dst, const vector_bool& mask) {
  __npusan_vusqz(__NPUSAN_AT(dst), 0, 0, 0, 0, &mask, 0, __npusan_how<D, D>);
}

// The bytes that the last vsqz in its storing mode has packed, for the next vstur.
__BLOCK_LOCAL__ inline uint32_t __npusan_squeezed;

template <class D, class A, class Storing = __constant<StoreMode::NO_STORED>>
__NPUSAN_INTRINSIC void vsqz(D&& dst, A&& a, const vector_bool& mask, Storing = {}) {
  const uint32_t bytes =
      __npusan_vsqz(__NPUSAN_AT(dst), 0, __NPUSAN_AT(a), 0, 0, &mask, 0, __npusan_how<D, D>);
  if constexpr (static_cast<unsigned>(Storing::value) == 1) __npusan_squeezed = bytes;
}
