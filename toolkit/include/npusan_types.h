// The types and enumerations that the vendor's compiler predefines.
#pragma once
#pragma clang system_header

using half = _Float16;
using bfloat16_t = __bf16;
using float16_t = half;
using float32_t = float;

// Library code names these on chips that have no such registers, too.
#if __NPUSAN_ARCH__ != 3510
struct vector_bool {};
struct vector_align {};
struct vector_address {};
#endif

// The 950's small floats, and pairs of 4-bit numbers. The scalar unit does not compute with them. Ascend C
// keeps a pad value's bits in a byte and casts that back; of numbers, only a constant 0 converts.
#define __NPUSAN_BYTE(name)                                                                      \
  struct name {                                                                                  \
    name() = default;                                                                            \
    template <class Byte, std::enable_if_t<__is_same(Byte, uint8_t), int> = 0>                   \
    __attribute__((always_inline, nodebug)) constexpr explicit name(Byte bits) : __bits(bits) {} \
    template <class Zero, std::enable_if_t<__is_same(Zero, int), int> = 0>                       \
    __attribute__((always_inline, nodebug)) constexpr name(Zero zero)                            \
        __attribute__((enable_if(zero == 0, "")))                                                \
        : __bits(0) {}                                                                           \
    uint8_t __bits;                                                                              \
  }
__NPUSAN_BYTE(hifloat8_t);
__NPUSAN_BYTE(float8_e4m3_t);
__NPUSAN_BYTE(float8_e5m2_t);
__NPUSAN_BYTE(float8_e8m0_t);
__NPUSAN_BYTE(float4_e2m1x2_t);
__NPUSAN_BYTE(float4_e1m2x2_t);
#if __NPUSAN_ARCH__ == 3510
__NPUSAN_BYTE(hifloat4x2_t);
__NPUSAN_BYTE(int4x2_t);
#endif
#undef __NPUSAN_BYTE

enum pipe_t {
  PIPE_S,
  PIPE_V,
  PIPE_M,
  PIPE_MTE1,
  PIPE_MTE2,
  PIPE_MTE3,
  PIPE_ALL,
  PIPE_MTE4,
  PIPE_MTE5,
  PIPE_V2,
  PIPE_FIX
};
enum event_t : unsigned {
  EVENT_ID0,
  EVENT_ID1,
  EVENT_ID2,
  EVENT_ID3,
  EVENT_ID4,
  EVENT_ID5,
  EVENT_ID6,
  EVENT_ID7
};
enum mem_t { L1, L0A, L0B, L0C, UB, BT };
enum mem_dsb_t { DSB_ALL, DSB_DDR, DSB_UB, DSB_SEQ };
enum cache_line_t { SINGLE_CACHE_LINE, ENTIRE_DATA_CACHE };
enum dcci_dst_t { CACHELINE_ALL, CACHELINE_UB, CACHELINE_OUT, CACHELINE_ATOMIC };
enum atomic_type_t { ATOMIC_NONE, ATOMIC_F32, ATOMIC_F16, ATOMIC_S16, ATOMIC_S32, ATOMIC_S8, ATOMIC_BF16 };
enum atomic_op_t { ATOMIC_SUM };

enum Order_t { VALUE_INDEX, INDEX_VALUE, ONLY_VALUE, ONLY_INDEX };
enum ub_addr8_t { VA0, VA1, VA2, VA3, VA4, VA5, VA6, VA7 };
enum vpart_t { L128, H128 };

enum pad_t {
  PAD_NONE,
  PAD_MODE1,
  PAD_MODE2,
  PAD_MODE3,
  PAD_MODE4,
  PAD_MODE5,
  PAD_MODE6,
  PAD_MODE7,
  PAD_MODE8
};
enum bm_t { BM_DISABLE, BM_ENABLE };
enum addr_cal_mode_t { inc, dec };

enum QuantMode_t {
  NoQuant = 0,
  F322F16 = 1,
  AttachF16Mul = 6,
  VREQ8 = 8,
  REQ8 = 9,
  VDEQF16 = 10,
  DEQF16 = 11,
  VSHIFTS322S16 = 12,
  SHIFTS322S16 = 13,
  F322BF16 = 16,
  VREQ4 = 21,
  REQ4 = 22,
  VQF322B8_PRE = 23,
  QF322B8_PRE = 24,
  VQF322S4_PRE = 25,
  QF322S4_PRE = 26,
  // The 950's own. It gives 12 and 13 a new meaning.
  VQF322HIF8_PRE = 2,
  QF322HIF8_PRE = 3,
  VQF322HIF8_PRE_HYBRID = 4,
  QF322HIF8_PRE_HYBRID = 5,
  VQF322FP8_PRE = 12,
  QF322FP8_PRE = 13,
  VQF322F32_PRE = 14,
  QF322F32_PRE = 15,
  VQF322F16_PRE = 31,
  QF322F16_PRE = 32,
  VQF322BF16_PRE = 33,
  QF322BF16_PRE = 34,
  VQS322BF16_PRE = 35,
  QS322BF16_PRE = 36,
};
enum QuantMode_post {
  NoConv,
  VQS162B8_POST,
  QS162B8_POST,
  VQF162B8_POST,
  QF162B8_POST,
  VQS162S4_POST,
  QS162S4_POST,
  VQF162S4_POST,
  QF162S4_POST,
  VQS162S16_POST,
  QS162S16_POST,
  VQF162S16_POST,
  QF162S16_POST
};

enum ConvRelu_t {
  CRMODE_NONE,
  CRMODE_F32toF16_NONE,
  CRMODE_F32toF16_RELU,
  CRMODE_S32toF16_NONE,
  CRMODE_F16toF32_NONE,
  CRMODE_NONE_RELU,
  CRMODE_F16_MUL,
  CRMODE_S32toF16_DEQSCALE_SPR,
  CRMODE_DEQSCALE_VDEQ8,
  CRMODE_DEQSCALE_DEQ8,
  CRMODE_DEQSCALE_VDEQ16,
  CRMODE_DEQSCALE_DEQ16,
  CRMODE_DEQSCALE_VDEQS16,
  CRMODE_DEQSCALE_DEQS16
};
enum csize_t { CSIZE0, CSIZE1 };

namespace __cce_scalar {
using ::addr_cal_mode_t, ::atomic_op_t, ::atomic_type_t, ::bm_t, ::cache_line_t, ::ConvRelu_t, ::csize_t;
using ::dcci_dst_t, ::event_t, ::mem_dsb_t, ::mem_t, ::Order_t, ::pad_t, ::pipe_t, ::QuantMode_t;
}  // namespace __cce_scalar

// The vendor's intrinsics are built in, and take an enumerator of any type for a number or a mode.
template <class T, bool = __is_enum(T)>
constexpr bool __npusan_is_scoped = false;
template <class T>
constexpr bool __npusan_is_scoped<T, true> = !__is_convertible(T, int64_t);

struct __npusan_enumerator {
  template <class To, std::enable_if_t<__is_integral(To) || __is_enum(To), int> = 0>
  __attribute__((always_inline, nodebug)) constexpr operator To() const {
    return static_cast<To>(value);
  }
  int64_t value;
};

template <class T>
__attribute__((always_inline, nodebug)) constexpr auto __npusan_unscoped(T operand) {
  if constexpr (__npusan_is_scoped<T>) {
    return __npusan_enumerator{static_cast<int64_t>(operand)};
  } else {
    return operand;
  }
}

template <class... Operands>
using __npusan_if_any_scoped = std::enable_if_t<(__npusan_is_scoped<Operands> || ...), int>;

// Pure SIMT code has no pointers that the pipes' instructions take. A header may still hold helpers that it
// does not call.
#ifdef __NPU_COMPILER_INTERNAL_PURE_SIMT__
#define __NPUSAN_UNLESS_CALLED(name) \
  __attribute__((error("a pure SIMT kernel has no such instruction"))) void name(...);
#else
#define __NPUSAN_UNLESS_CALLED(name)
#endif

// With no line of its own, the call stands at its caller's.
#define __NPUSAN_TAKES_ENUMS(name)                                                 \
  __NPUSAN_UNLESS_CALLED(name)                                                     \
  template <class... Operands, __npusan_if_any_scoped<Operands...> = 0>            \
  __attribute__((always_inline, nodebug)) inline auto name(Operands... operands) { \
    return name(__npusan_unscoped(operands)...);                                   \
  }
