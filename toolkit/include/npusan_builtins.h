// Built-in functions and variables of the vendor's compiler that touch no memory.
#pragma once
#pragma clang system_header

// Nothing defines these: the compiler pass reads them from the core that runs the code.
extern const int64_t block_idx __asm__("__npusan_block_idx") __attribute__((weak));
extern const int64_t block_num __asm__("__npusan_block_num") __attribute__((weak));

inline int64_t bcnt1(uint64_t word) { return __builtin_popcountll(word); }
inline int64_t bcnt0(uint64_t word) { return bcnt1(~word); }
inline int64_t clz(uint64_t word) { return word == 0 ? 64 : __builtin_clzll(word); }
// The lowest set or clear bit, or -1.
inline int64_t sff1(uint64_t word) { return word == 0 ? -1 : __builtin_ctzll(word); }
inline int64_t sff0(uint64_t word) { return sff1(~word); }
// How many bits below the sign bit equal it, or -1 if all do.
inline int64_t sflbits(int64_t word) { return word == 0 || word == -1 ? -1 : __builtin_clrsbll(word); }
inline uint64_t sbitset1(uint64_t word, int64_t bit) { return word | uint64_t{1} << (bit & 63); }
inline uint64_t sbitset0(uint64_t word, int64_t bit) { return word & ~(uint64_t{1} << (bit & 63)); }

constexpr uint64_t get_imm(uint64_t low, uint16_t bits16 = 0, uint16_t bits32 = 0, uint16_t bits48 = 0) {
  return low | uint64_t{bits16} << 16 | uint64_t{bits32} << 32 | uint64_t{bits48} << 48;
}

constexpr int32_t get_repeat_ceiling(int32_t count, int32_t lanes) { return (count + lanes - 1) / lanes; }

// Makes a constant of tiling data that is known when the kernel is compiled.
template <class T>
constexpr T convert_from_bytes(const uint8_t* bytes) {
  struct {
    uint8_t bytes[sizeof(T)];
  } copy{};
  for (size_t i = 0; i < sizeof(T); ++i) copy.bytes[i] = bytes[i];
  return __builtin_bit_cast(T, copy);
}

inline int32_t __npusan_saturate(float whole) {
  if (whole != whole) return 0;
  return whole >= 0x1p31f ? INT32_MAX : whole < -0x1p31f ? INT32_MIN : static_cast<int32_t>(whole);
}
inline int32_t conv_f322s32a(float value) { return __npusan_saturate(__builtin_roundf(value)); }
inline int32_t conv_f322s32c(float value) { return __npusan_saturate(__builtin_ceilf(value)); }
inline int32_t conv_f322s32f(float value) { return __npusan_saturate(__builtin_floorf(value)); }
inline int32_t conv_f322s32r(float value) { return __npusan_saturate(__builtin_rintf(value)); }

// Rounds to odd: of the two neighbours of an inexact value, the one whose last bit is set.
inline half conv_f322f16o(float value) {
  const half nearest = static_cast<half>(value);
  const uint16_t bits = __builtin_bit_cast(uint16_t, nearest);
  if (static_cast<float>(nearest) == value || value != value || (bits & 1) != 0) return nearest;
  const bool overshot = __builtin_fabsf(static_cast<float>(nearest)) > __builtin_fabsf(value);
  return __builtin_bit_cast(half, static_cast<uint16_t>(overshot ? bits - 1 : bits + 1));
}

// Other spellings of intrinsics. Having no lines of their own, they stand at their callers'.
template <class T>
__attribute__((always_inline, nodebug)) inline void st_atomic(std::common_type_t<T> value,
                                                              __gm__ T* address) {
  static_assert(sizeof(T) <= sizeof(int32_t) && !__is_same(T, char) && !__is_same(T, bool),
                "st_atomic takes a number of 8, 16 or 32 bits");
  st_atomic(value, address);
}
template <class T, class... Operands>
__attribute__((always_inline, nodebug)) inline void copy_cbuf_to_bt(__biasbuf__ T* dst,
                                                                    Operands... operands) {
  copy_cbuf_to_bt(reinterpret_cast<uint64_t>(dst), operands...);
}

using std::abs;
using std::sqrt;

// The pack makes any other function of this name a better match, std's or the user's own.
#define __NPUSAN_PICK(name, comparison)                                                      \
  template <class First, class... Second, std::enable_if_t<sizeof...(Second) == 1, int> = 0> \
  constexpr std::common_type_t<First, Second...> name(First first, Second... second) {       \
    return (second, ...)comparison first ? (second, ...) : first;                            \
  }
__NPUSAN_PICK(min, <)
__NPUSAN_PICK(max, >)
#undef __NPUSAN_PICK

// Tells the vendor's compiler how far a UB address may be indexed.
constexpr uint64_t set_ub_addr_upper_bound(uint64_t address, uint64_t /*bytes*/) { return address; }

// The model has no instruction cache and no profiler.
inline void preload(__gm__ const void*, int64_t = 0) {}
inline void icache_preload(int64_t) {}
// As templates, these two give way to the library's own.
template <int = 0>
void asc_prof_start() {}
template <int = 0>
void asc_prof_stop() {}
namespace bisheng::cce {
inline void metrics_prof_start() {}
inline void metrics_prof_stop() {}
template <pipe_t>
void mark_stamp(uint16_t) {}
}  // namespace bisheng::cce

// The compiler pass calls this library function, and so needs its code.
#ifdef __NPUSAN_CLEARS_WORKSPACE__
namespace AscendC {
__attribute__((used)) inline void clearWorkspace(__gm__ uint8_t* workspace);
}
#endif

// The system workspace. A kernel's __kfc_workspace__ parameter sets it.
__BLOCK_LOCAL__ inline __gm__ uint8_t* __npusan_kfc_workspace;
inline __gm__ uint8_t* __get_kfc_workspace_addr() { return __npusan_kfc_workspace; }
inline void __set_kfc_workspace_addr(__gm__ uint8_t* workspace) { __npusan_kfc_workspace = workspace; }
