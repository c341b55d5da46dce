// Output from kernels. On a device, Ascend C fills a ring in GM that the vendor's runtime prints.
// Here its calls resolve to these overloads, each a better match than the library's own.
#pragma once
#pragma clang system_header

extern "C" {
// Prints "[AIV Block 0/8] ", or nothing in host code.
void __npusan_print_core() noexcept;
// Reads without being recorded.
void __npusan_peek(void* value, uint32_t space, uint64_t address, uint64_t size) noexcept;
// The formats are numbered as in kSmallFloatFormat.
double __npusan_small_float_value(uint32_t format, uint32_t bits) noexcept;
[[noreturn]] void __assert_fail(const char* condition, const char* file, unsigned line,
                                const char* function) noexcept;
}

namespace __npusan {

enum Space : uint32_t { kGM = 1, kL1, kL0A, kL0B, kL0C, kUB, kBT, kFB, kReluTable };

template <class... Operands>
void print(__gm__ const char* format, const Operands&... operands) {
  __npusan_print_core();
  __builtin_printf((const char*)format, operands...);
}

template <class T>
constexpr int kSmallFloatFormat = __is_same(T, hifloat8_t)      ? 0
                                  : __is_same(T, float8_e5m2_t) ? 1
                                  : __is_same(T, float8_e4m3_t) ? 2
                                  : __is_same(T, float8_e8m0_t) ? 3
                                                                : -1;

// As the vendor's runtime spells it. It prints no other type.
template <class T>
constexpr const char* nameOfType() {
  constexpr const char* kSmallFloats[] = {"hifloat8", "float8_e5m2", "float8_e4m3fn", "float8_e8m0"};
  constexpr const char* kIntegers[2][4] = {{"uint8", "uint16", "uint32", "uint64"},
                                           {"int8", "int16", "int32", "int64"}};
  if constexpr (kSmallFloatFormat<T> >= 0) return kSmallFloats[kSmallFloatFormat<T>];
  if constexpr (__is_same(T, bool)) return "bool";
  if constexpr (__is_integral(T) && sizeof(T) <= 8)
    return kIntegers[__is_signed(T)][__builtin_ctz(sizeof(T))];
  return __is_same(T, float)        ? "float32"
         : __is_same(T, half)       ? "float16"
         : __is_same(T, bfloat16_t) ? "bfloat16"
                                    : "unknown";
}

// A line for each row.
template <class T, class Read>
void printElements(uint32_t count, uint32_t row, Read read) {
  constexpr bool kReal = __is_floating_point(T) || __is_same(T, half) || __is_same(T, bfloat16_t);
  for (uint32_t i = 0; i < count; ++i) {
    T value;
    read(&value, i * sizeof value);
    __builtin_printf(i % row == 0 ? "[" : ", ");
    if constexpr (kSmallFloatFormat<T> >= 0) {
      __builtin_printf("%f", __npusan_small_float_value(kSmallFloatFormat<T>, value.__bits));
    } else if constexpr (__is_class(T)) {
      __builtin_printf("?");
    } else {
      __builtin_printf(kReal ? "%f" : __is_signed(T) ? "%d" : "%u", value);
    }
    if ((i + 1) % row == 0 || i + 1 == count) __builtin_printf("]\n");
  }
}

// A dump waits for every pipe, as on the device.
template <class Qualified>
void dump(Space space, uint64_t address, uint32_t tag, uint32_t count, const uint32_t* shape = nullptr,
          uint32_t rank = 0) {
  using T = __remove_cv(Qualified);
  constexpr const char* kNames[] = {"", "GM", "L1", "L0A", "L0B", "L0C", "UB", "BIAS", "FIXBUF"};
  const uint32_t row = rank > 0 && shape[rank - 1] > 0 ? shape[rank - 1] : count;
  pipe_barrier(PIPE_ALL);
  print("DumpTensor: desc=%u, addr=0x%llx, data_type=%s, position=%s, dump_size=%u\n", tag, address,
        nameOfType<T>(), kNames[space], count);
  printElements<T>(count, row, [=](void* value, uint64_t offset) {
    // The fixpipe's table of ReLU factors starts at 0x10000. The 950 keeps only some bits of either table.
    const bool isRelu = space == kFB && address >> 16 == 1;
    __npusan_peek(value, isRelu ? kReluTable : space, (isRelu ? address & 0xFFFF : address) + offset,
                  sizeof(T));
    if (__NPUSAN_ARCH__ != 3510 || space != kFB) return;
    const uint64_t keptBits = isRelu ? 0xFFFFE000FFFFE000 : 0x00007FE0FFFFE0FF;
    for (uint32_t byte = 0; byte < sizeof(T); ++byte)
      ((uint8_t*)value)[byte] &= keptBits >> (address + offset + byte) % 8 * 8;
  });
}

template <class Tensor>
void dumpTensor(Space space, const Tensor& tensor, uint32_t tag, uint32_t count, const uint32_t* shape,
                uint32_t rank) {
  dump<typename Tensor::PrimType>(space, (uint64_t)tensor.GetPhyAddr(), tag, count, shape, rank);
}

// By the number of a TPosition.
constexpr Space spaceAt(int position) {
  enum { GM, A1, A2, B1, B2, C1, C2, CO1, CO2, SPM = 12, TSCM, C2PIPE2GM };
  constexpr bool kIs310P = __NPUSAN_ARCH__ == 2002;
  if (position == A1 || position == B1 || position == SPM || position == TSCM) return kL1;
  if (position == A2 || position == B2) return position == A2 ? kL0A : kL0B;
  if (position == C1) return kIs310P ? kUB : kL1;
  if (position == C2) return kIs310P ? kL0C : kBT;
  if (position == GM || (position == CO2 && !kIs310P)) return kGM;
  return position == CO1 ? kL0C : position == C2PIPE2GM ? kFB : kUB;
}

}  // namespace __npusan

namespace __asc_aicore {

inline void printf_impl(__gm__ const char* format) { __npusan::print(format); }
template <class First, class... Rest>
void printf_impl(__gm__ const char* format, First&& first, Rest&&... rest) {
  __npusan::print(format, first, rest...);
}

// For a literal, the C library's printf has the better format and Ascend C's the better operands.
#ifdef __NPUSAN_GM_IS_SPACE__
template <class First, class... Rest>
void printf(const char* format, First&& first, Rest&&... rest) {
  __npusan::print(format, first, rest...);
}
#endif

inline void printf_impl_assert(__gm__ const char* format) { __npusan::print(format); }
template <class First, class... Rest>
void printf_impl_assert(__gm__ const char* format, First&& first, Rest&&... rest) {
  __npusan::print(format, first, rest...);
}

}  // namespace __asc_aicore

// The library passes the rank as a uint8_t or as 0 to a parameter of type uint32_t.
namespace AscendC {

template <class Tensor, class Rank>
void DumpTensorLocal2GMImpl(const Tensor& tensor, uint32_t tag, uint32_t count, const uint32_t* shape,
                            Rank rank) {
  __npusan::dumpTensor(__npusan::spaceAt(tensor.GetPosition()), tensor, tag, count, shape, rank);
}
template <class Tensor, class Rank>
void DumpTensorGM2GMImpl(const Tensor& tensor, uint32_t tag, uint32_t count, const uint32_t* shape,
                         Rank rank) {
  __npusan::dumpTensor(__npusan::kGM, tensor, tag, count, shape, rank);
}

}  // namespace AscendC

// The vendor's compiler lets device code use these without naming their namespace. The attribute makes them
// better matches than the library's own declarations.
#define __NPUSAN_DUMP(name, qualifier, space)                                                        \
  template <class T>                                                                                 \
  void name(qualifier T* start, uint32_t tag, uint32_t count) __attribute__((enable_if(true, ""))) { \
    __npusan::dump<T>(__npusan::space, (uint64_t)start, tag, count);                                 \
  }
__NPUSAN_DUMP(asc_dump_gm, __gm__, kGM)
__NPUSAN_DUMP(asc_dump_ubuf, __ubuf__, kUB)
__NPUSAN_DUMP(asc_dump_l1buf, __cbuf__, kL1)
__NPUSAN_DUMP(asc_dump_abuf, __ca__, kL0A)
__NPUSAN_DUMP(asc_dump_bbuf, __cb__, kL0B)
__NPUSAN_DUMP(asc_dump_cbuf, __cc__, kL0C)
__NPUSAN_DUMP(asc_dump, __gm__, kGM)
__NPUSAN_DUMP(asc_dump, __ubuf__, kUB)
__NPUSAN_DUMP(asc_dump, __cbuf__, kL1)
__NPUSAN_DUMP(asc_dump, __cc__, kL0C)
__NPUSAN_DUMP(asc_dump, __biasbuf__, kBT)
__NPUSAN_DUMP(asc_dump, __fbuf__, kFB)
#undef __NPUSAN_DUMP

template <class... Operands>
void PRINTF(__gm__ const char* format, Operands&&... operands) {
  __npusan::print(format, operands...);
}

template <class... Operands>
void __assert_fail_msg(__gm__ const char* condition, __gm__ const char* file, unsigned line,
                       __gm__ const char* function, __gm__ const char* format, Operands&&... operands) {
  __npusan::print(format, operands...);
  __assert_fail((const char*)condition, (const char*)file, line, (const char*)function);
}
