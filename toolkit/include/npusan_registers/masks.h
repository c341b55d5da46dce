// Instructions on mask registers. With a byte for each bit, most are instructions on bytes under another
// name.
#pragma once
#pragma clang system_header

// The lanes that a pattern reaches.
constexpr uint32_t __npusan_lanes_in(Pat pattern, uint32_t lanes) {
  const auto number = static_cast<uint32_t>(pattern);
  if (pattern >= Pat::VL1 && pattern <= Pat::VL4) return number;
  if (pattern >= Pat::VL8 && pattern <= Pat::VL128) return 1U << (number - 2);
  return pattern == Pat::H ? lanes / 2 : pattern == Pat::Q ? lanes / 4 : pattern == Pat::ALLF ? 0 : lanes;
}

// `pset` enables every n-th of the first lanes.
template <class Lanes, uint32_t Every = 1>
__NPUSAN_INTRINSIC vector_bool __npusan_first_lanes(uint32_t count) {
  vector_bool mask;
  __npusan_pset(&mask, 0, 0, 0, 0, 0, count, __npusan_how<Lanes, Lanes, __constant<Every>>);
  return mask;
}

#define __NPUSAN_MASKS_FOR(bits)                                                                         \
  template <class Pattern>                                                                               \
  __NPUSAN_INTRINSIC vector_bool pset_b##bits(Pattern) {                                                 \
    constexpr uint32_t kEvery = Pattern::value == Pat::M3 ? 3 : Pattern::value == Pat::M4 ? 4 : 1;       \
    constexpr uint32_t kCount = __npusan_lanes_in(Pattern::value, 2048 / bits);                          \
    return __npusan_first_lanes<vector_u##bits, kEvery>(kCount);                                         \
  }                                                                                                      \
  template <class Pattern>                                                                               \
  __NPUSAN_INTRINSIC vector_bool pge_b##bits(Pattern pattern) {                                          \
    return pset_b##bits(pattern);                                                                        \
  }                                                                                                      \
  template <class Count, class Update>                                                                   \
  __NPUSAN_INTRINSIC vector_bool plt_b##bits(Count& left, Update) {                                      \
    const uint32_t count = left;                                                                         \
    if constexpr (__npusan_updates<Update>) left = count > 2048 / bits ? count - 2048 / bits : 0;        \
    return __npusan_first_lanes<vector_u##bits>(count);                                                  \
  }                                                                                                      \
  __NPUSAN_INTRINSIC void pintlv_b##bits(vector_bool& first, vector_bool& second, const vector_bool& a,  \
                                         const vector_bool& b) {                                         \
    __npusan_pintlv(&first, &second, &a, &b, 0, 0, 0, __npusan_how<vector_u##bits, vector_u##bits>);     \
  }                                                                                                      \
  __NPUSAN_INTRINSIC void pdintlv_b##bits(vector_bool& first, vector_bool& second, const vector_bool& a, \
                                          const vector_bool& b) {                                        \
    __npusan_pdintlv(&first, &second, &a, &b, 0, 0, 0, __npusan_how<vector_u##bits, vector_u##bits>);    \
  }                                                                                                      \
  __NPUSAN_INTRINSIC vector_bool movp_b##bits() {                                                        \
    vector_bool mask;                                                                                    \
    __npusan_movp(&mask, 0, 0, 0, 0, 0, 0, __npusan_how<vector_u##bits, vector_u##bits>);                \
    return mask;                                                                                         \
  }
#define __NPUSAN_LOGIC(name)                                                                 \
  __NPUSAN_INTRINSIC void name(vector_bool& dst, const vector_bool& a, const vector_bool& b, \
                               const vector_bool& mask) {                                    \
    __npusan_##name(&dst, 0, &a, &b, 0, &mask, 0, __npusan_how<vector_u8, vector_u8>);       \
  }

// clang-format off
__NPUSAN_MASKS_FOR(8) __NPUSAN_MASKS_FOR(16) __NPUSAN_MASKS_FOR(32)
__NPUSAN_LOGIC(pand) __NPUSAN_LOGIC(por) __NPUSAN_LOGIC(pxor) __NPUSAN_LOGIC(psel)

__NPUSAN_INTRINSIC void pnot(vector_bool& dst, const vector_bool& a, const vector_bool& mask) {
  __npusan_pnot(&dst, 0, &a, 0, 0, &mask, 0, __npusan_how<vector_u8, vector_u8>);
}
// clang-format on

#undef __NPUSAN_MASKS_FOR
#undef __NPUSAN_LOGIC

__NPUSAN_INTRINSIC void pmov(vector_bool& dst, const vector_bool& a, const vector_bool& mask) {
  __npusan_pmov(&dst, 0, &a, 0, 0, &mask, 0, __npusan_how<vector_u8, vector_u8>);
}
__NPUSAN_INTRINSIC void pmov(vector_bool& dst, const vector_bool& a) {
  __npusan_pmov(&dst, 0, &a, 0, 0, 0, 0, __npusan_how<vector_u8, vector_u8>);
}

template <class Half>
__NPUSAN_INTRINSIC void ppack(vector_bool& dst, const vector_bool& a, Half) {
  __npusan_ppack(&dst, 0, &a, 0, 0, 0, 0, __npusan_how<vector_u8, vector_u16, Half>);
}
template <class Half>
__NPUSAN_INTRINSIC void punpack(vector_bool& dst, const vector_bool& a, Half) {
  __npusan_punpack(&dst, 0, &a, 0, 0, 0, 0, __npusan_how<vector_u16, vector_u8, Half>);
}

// Each bit of a stretch of the register enables a lane.
template <class A>
__NPUSAN_INTRINSIC void movvp(vector_bool& dst, A&& a, uint32_t stretch) {
  constexpr uint32_t kStretchBytes = 32 / sizeof(typename __npusan_vector_of<A>::__element);
  __npusan_movvp(&dst, 0, __NPUSAN_AT(a), 0, 0, 0, stretch * kStretchBytes, __npusan_how<A, vector_u8>);
}
