// The registers of a vector function, and the constants that choose its instructions' modes.
#pragma once
#pragma clang system_header

// The bytes of a register.
#define CCE_VL 256

// Laid out as VectorRegister in plugin/decode/registers.h. Kernels cast freely among all kinds of register.
struct __npusan_register {
  uint32_t __value = 0;
  uint32_t __variable = 0;
  uint64_t __load = 0;
  uint8_t __bytes[256] = {};
};

// `Code` is the element's number in npusan::Type.
template <class Element, unsigned Code>
struct __npusan_vector : __npusan_register {
  using __element = Element;
  static constexpr unsigned __code = Code;

  __npusan_vector() = default;
  template <class Other, unsigned OtherCode>
  __attribute__((always_inline, nodebug)) __npusan_vector(const __npusan_vector<Other, OtherCode>& other)
      : __npusan_register(other) {}
};

using vector_s4x2 = __npusan_vector<int4x2_t, 1>;
using vector_s8 = __npusan_vector<int8_t, 2>;
using vector_u8 = __npusan_vector<uint8_t, 3>;
using vector_s16 = __npusan_vector<int16_t, 4>;
using vector_u16 = __npusan_vector<uint16_t, 5>;
using vector_f16 = __npusan_vector<half, 6>;
using vector_bf16 = __npusan_vector<bfloat16_t, 7>;
using vector_s32 = __npusan_vector<int32_t, 8>;
using vector_u32 = __npusan_vector<uint32_t, 9>;
using vector_f32 = __npusan_vector<float, 10>;
using vector_s64 = __npusan_vector<int64_t, 11>;
using vector_u64 = __npusan_vector<uint64_t, 12>;
using vector_f8e4m3 = __npusan_vector<float8_e4m3_t, 13>;
using vector_f8e5m2 = __npusan_vector<float8_e5m2_t, 14>;
using vector_hif8 = __npusan_vector<hifloat8_t, 15>;
using vector_f4e2m1x2 = __npusan_vector<float4_e2m1x2_t, 16>;
using vector_f4e1m2x2 = __npusan_vector<float4_e1m2x2_t, 17>;
// No instruction computes with these.
using vector_f8e8m0 = __npusan_vector<float8_e8m0_t, 3>;

// A byte stands for each bit.
struct vector_bool : __npusan_register {};
struct vector_align : __npusan_register {};
// In bytes. `__step` is what a turn of the innermost loop adds.
struct vector_address {
  int32_t __offset = 0;
  int32_t __step = 0;
};

// The built-in type of an operand, which libraries wrap in a class that converts to it.
template <class Element, unsigned Code>
__npusan_vector<Element, Code> __npusan_unwrap(const __npusan_vector<Element, Code>&);
template <class Wrapper>
typename Wrapper::RegType __npusan_unwrap(const Wrapper&);
template <class Operand>
using __npusan_vector_of = decltype(__npusan_unwrap(std::declval<Operand>()));

// Numbers that follow no pattern are those that the vendor's library casts to these types.
enum class Dist {
  DIST_NORM,
  DIST_BRC_B8,
  DIST_BRC_B16,
  DIST_BRC_B32,
  DIST_US_B8 = 6,
  DIST_US_B16,
  DIST_DS_B8,
  DIST_DS_B16,
  DIST_BDINTLV,
  DIST_DINTLV_B8,
  DIST_DINTLV_B16,
  DIST_UNPK_B8,
  DIST_UNPK_B16,
  DIST_BLK,
  DIST_E2B_B16,
  DIST_E2B_B32,
  DIST_UNPK_B32,
  DIST_DINTLV_B32,
  DIST_UNPK4_B8,
  DIST_SPLT4CHN_B8,
  DIST_SPLT2CHN_B8,
  DIST_SPLT2CHN_B16,
  // Of masks.
  DIST_US = 1,
  DIST_DS = 2,
  DIST_PK = 1,
};
enum class DistVST {
  DIST_NORM_B8,
  DIST_NORM_B16,
  DIST_NORM_B32,
  DIST_ONEPT_B8,
  DIST_ONEPT_B16,
  DIST_ONEPT_B32,
  DIST_PK_B16,
  DIST_PK_B32,
  DIST_INTLV_B8,
  DIST_INTLV_B16,
  DIST_PK_B64,
  DIST_INTLV_B32,
  DIST_PK4_B32,
  DIST_MRG4CHN_B8,
  DIST_MRG2CHN_B8,
  DIST_MRG2CHN_B16,
};
enum class Pat { ALL, VL1, VL2, VL3, VL4, VL8, VL16, VL32, VL64, VL128, M3, M4, H, Q, ALLF = 15 };
enum class Post { NO_POST_UPDATE_VALUE, POST_UPDATE_VALUE };
enum class Mode { UNKNOWN, MERGING, ZEROING };
enum class Pos { LOWEST, HIGHEST };
enum class Order { INC_ORDER_VALUE, DEC_ORDER_VALUE };
enum class Part { EVEN, ODD };
enum class Part_T { P0, P1, P2, P3 };
enum class HiloPart { Lower, Higher };
enum class Bin { N0, N1 };
enum class Spr { AR = 74 };
enum class StoreMode { NO_STORED, STORED };
enum class ROUND { R, A, F, C, Z, O, H };
enum class RoundingSaturation { RS_DISABLE_VALUE, RS_ENABLE_VALUE };

namespace __cce_simd {

// The lanes of a register.
constexpr uint32_t ELE_CNT_B8 = 256;
constexpr uint32_t ELE_CNT_B16 = 128;
constexpr uint32_t ELE_CNT_B32 = 64;
constexpr uint32_t ELE_CNT_B64 = 32;

template <auto Value>
using __constant = std::integral_constant<decltype(Value), Value>;

using RoundRType = __constant<ROUND::R>;
using RoundAType = __constant<ROUND::A>;
using RoundFType = __constant<ROUND::F>;
using RoundCType = __constant<ROUND::C>;
using RoundZType = __constant<ROUND::Z>;
using RoundOType = __constant<ROUND::O>;
using RoundHType = __constant<ROUND::H>;

constexpr __constant<Dist::DIST_NORM> NORM{};
constexpr __constant<Dist::DIST_BRC_B8> BRC_B8{};
constexpr __constant<Dist::DIST_BRC_B16> BRC_B16{};
constexpr __constant<Dist::DIST_BRC_B32> BRC_B32{};
constexpr __constant<Dist::DIST_US_B8> US_B8{};
constexpr __constant<Dist::DIST_US_B16> US_B16{};
constexpr __constant<Dist::DIST_DS_B8> DS_B8{};
constexpr __constant<Dist::DIST_DS_B16> DS_B16{};
constexpr __constant<Dist::DIST_BDINTLV> BDINTLV{};
constexpr __constant<Dist::DIST_DINTLV_B8> DINTLV_B8{};
constexpr __constant<Dist::DIST_DINTLV_B16> DINTLV_B16{};
constexpr __constant<Dist::DIST_DINTLV_B32> DINTLV_B32{};
constexpr __constant<Dist::DIST_UNPK_B8> UNPK_B8{};
constexpr __constant<Dist::DIST_UNPK_B16> UNPK_B16{};
constexpr __constant<Dist::DIST_UNPK_B32> UNPK_B32{};
constexpr __constant<Dist::DIST_UNPK4_B8> UNPK4_B8{};
constexpr __constant<Dist::DIST_BLK> BLK{};
constexpr __constant<Dist::DIST_E2B_B16> E2B_B16{};
constexpr __constant<Dist::DIST_E2B_B32> E2B_B32{};
constexpr __constant<Dist::DIST_SPLT4CHN_B8> SPLT4CHN_B8{};
constexpr __constant<Dist::DIST_SPLT2CHN_B8> SPLT2CHN_B8{};
constexpr __constant<Dist::DIST_SPLT2CHN_B16> SPLT2CHN_B16{};
constexpr __constant<Dist::DIST_US> US{};
constexpr __constant<Dist::DIST_DS> DS{};
constexpr __constant<Dist::DIST_PK> PK{};
constexpr __constant<DistVST::DIST_NORM_B8> NORM_B8{};
constexpr __constant<DistVST::DIST_NORM_B16> NORM_B16{};
constexpr __constant<DistVST::DIST_NORM_B32> NORM_B32{};
constexpr __constant<DistVST::DIST_ONEPT_B8> ONEPT_B8{};
constexpr __constant<DistVST::DIST_ONEPT_B16> ONEPT_B16{};
constexpr __constant<DistVST::DIST_ONEPT_B32> ONEPT_B32{};
constexpr __constant<DistVST::DIST_PK_B16> PK_B16{};
constexpr __constant<DistVST::DIST_PK_B32> PK_B32{};
constexpr __constant<DistVST::DIST_PK_B64> PK_B64{};
constexpr __constant<DistVST::DIST_PK4_B32> PK4_B32{};
constexpr __constant<DistVST::DIST_INTLV_B8> INTLV_B8{};
constexpr __constant<DistVST::DIST_INTLV_B16> INTLV_B16{};
constexpr __constant<DistVST::DIST_INTLV_B32> INTLV_B32{};
constexpr __constant<DistVST::DIST_MRG4CHN_B8> MRG4CHN_B8{};
constexpr __constant<DistVST::DIST_MRG2CHN_B8> MRG2CHN_B8{};
constexpr __constant<DistVST::DIST_MRG2CHN_B16> MRG2CHN_B16{};
constexpr __constant<Pat::ALL> PAT_ALL{};
constexpr __constant<Pat::VL1> PAT_VL1{};
constexpr __constant<Pat::VL2> PAT_VL2{};
constexpr __constant<Pat::VL3> PAT_VL3{};
constexpr __constant<Pat::VL4> PAT_VL4{};
constexpr __constant<Pat::VL8> PAT_VL8{};
constexpr __constant<Pat::VL16> PAT_VL16{};
constexpr __constant<Pat::VL32> PAT_VL32{};
constexpr __constant<Pat::VL64> PAT_VL64{};
constexpr __constant<Pat::VL128> PAT_VL128{};
constexpr __constant<Pat::M3> PAT_M3{};
constexpr __constant<Pat::M4> PAT_M4{};
constexpr __constant<Pat::H> PAT_H{};
constexpr __constant<Pat::Q> PAT_Q{};
constexpr __constant<Pat::ALLF> PAT_ALLF{};
constexpr __constant<Post::NO_POST_UPDATE_VALUE> NO_POST_UPDATE{};
constexpr __constant<Post::POST_UPDATE_VALUE> POST_UPDATE{};
constexpr __constant<Mode::UNKNOWN> MODE_UNKNOWN{};
constexpr __constant<Mode::MERGING> MODE_MERGING{};
constexpr __constant<Mode::ZEROING> MODE_ZEROING{};
constexpr __constant<StoreMode::NO_STORED> MODE_NO_STORED{};
constexpr __constant<StoreMode::STORED> MODE_STORED{};
constexpr __constant<Pos::LOWEST> POS_LOWEST{};
constexpr __constant<Pos::HIGHEST> POS_HIGHEST{};
constexpr __constant<Order::INC_ORDER_VALUE> INC_ORDER{};
constexpr __constant<Order::DEC_ORDER_VALUE> DEC_ORDER{};
constexpr __constant<Part::EVEN> PART_EVEN{};
constexpr __constant<Part::ODD> PART_ODD{};
constexpr __constant<Part_T::P0> PART_P0{};
constexpr __constant<Part_T::P1> PART_P1{};
constexpr __constant<Part_T::P2> PART_P2{};
constexpr __constant<Part_T::P3> PART_P3{};
constexpr __constant<HiloPart::Lower> LOWER{};
constexpr __constant<HiloPart::Higher> HIGHER{};
constexpr __constant<Bin::N0> Bin_N0{};
constexpr __constant<Bin::N1> Bin_N1{};
constexpr __constant<Spr::AR> SPR_AR{};
constexpr __constant<ROUND::R> ROUND_R{};
constexpr __constant<ROUND::A> ROUND_A{};
constexpr __constant<ROUND::F> ROUND_F{};
constexpr __constant<ROUND::C> ROUND_C{};
constexpr __constant<ROUND::Z> ROUND_Z{};
constexpr __constant<ROUND::O> ROUND_O{};
constexpr __constant<ROUND::H> ROUND_H{};
constexpr __constant<RoundingSaturation::RS_DISABLE_VALUE> RS_DISABLE{};
constexpr __constant<RoundingSaturation::RS_ENABLE_VALUE> RS_ENABLE{};

// The streams of accesses that a mem_bar orders, as bits: those before it, and then those after it.
enum __stream : unsigned { __vld = 1, __vst = 2, __ld = 4, __st = 8 };
struct __barrier {
  unsigned __earlier;
  unsigned __later;
};
constexpr __barrier VST_VLD{__vst, __vld};
constexpr __barrier VLD_VST{__vld, __vst};
constexpr __barrier VST_VST{__vst, __vst};
constexpr __barrier VST_LD{__vst, __ld};
constexpr __barrier VST_ST{__vst, __st};
constexpr __barrier VLD_ST{__vld, __st};
constexpr __barrier ST_VLD{__st, __vld};
constexpr __barrier ST_VST{__st, __vst};
constexpr __barrier LD_VST{__ld, __vst};
constexpr __barrier ST_LD{__st, __ld};
constexpr __barrier LD_ST{__ld, __st};
constexpr __barrier ST_ST{__st, __st};
constexpr __barrier VV_ALL{__vld | __vst, __vld | __vst};
constexpr __barrier VS_ALL{__vld | __vst, __ld | __st};
constexpr __barrier SV_ALL{__ld | __st, __vld | __vst};
constexpr __barrier SS_ALL{__ld | __st, __ld | __st};

// What an option adds to an instruction's `how`, whose fields are those of How in plugin/decode/registers.h.
template <class Choice>
constexpr unsigned __how(Choice choice) {
  return static_cast<unsigned>(choice) << 16;
}
constexpr unsigned __how(ROUND rounding) { return static_cast<unsigned>(rounding) << 24; }
constexpr unsigned __how(RoundingSaturation saturation) {
  return saturation == RoundingSaturation::RS_ENABLE_VALUE ? 2U << 27 : 1U << 27;
}
constexpr unsigned __how(Mode mode) { return mode == Mode::MERGING ? 1U << 29 : 0; }
constexpr unsigned __how(Post) { return 0; }

}  // namespace __cce_simd
using namespace __cce_simd;

template <class To, class From, class... Options>
constexpr unsigned __npusan_how = (__npusan_vector_of<To>::__code | __npusan_vector_of<From>::__code << 8) |
                                  (0U | ... | __cce_simd::__how(Options::value));

template <class... Options>
constexpr bool __npusan_updates =
    (std::is_convertible_v<Options, __constant<Post::POST_UPDATE_VALUE>> || ...);

// With no line of its own, an intrinsic stands at its caller's.
#define __NPUSAN_INTRINSIC __attribute__((always_inline, nodebug)) inline
#define __NPUSAN_AT(operand) (&static_cast<const __npusan_register&>(operand))
// Leaves the name to the instruction on memory, if there is one.
#define __NPUSAN_IF_REGISTER(Operand) class = __npusan_vector_of<Operand>
