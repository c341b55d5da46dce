// Output from kernels. On a device, Ascend C fills a ring in GM that the vendor's runtime prints.
// Here its calls resolve to these overloads, each a better match than the library's own.
#pragma once
#pragma clang system_header

extern "C" {
// Prints "[AIV Block 0/8] ", or nothing in host code.
void __npusan_print_core() noexcept;
// Reads without being recorded.
void __npusan_peek(void* value, uint32_t space, uint64_t address, uint64_t size) noexcept;
[[noreturn]] void __assert_fail(const char* condition, const char* file, unsigned line,
                                const char* function) noexcept;
}

namespace __npusan {

enum Space : uint32_t { kGM = 1, kL1, kL0A, kL0B, kL0C, kUB, kBT, kFB };

template <class... Operands>
void print(__gm__ const char* format, const Operands&... operands) {
  __npusan_print_core();
  __builtin_printf((const char*)format, operands...);
}

// A line for each row.
template <class T, class Read>
void printElements(uint32_t count, uint32_t row, Read read) {
  constexpr bool kReal = __is_floating_point(T) || __is_same(T, half) || __is_same(T, bfloat16_t);
  for (uint32_t i = 0; i < count; ++i) {
    __remove_cv(T) value;
    read(&value, i * sizeof value);
    __builtin_printf(i % row == 0 ? "[" : ", ");
    __builtin_printf(kReal ? "%f" : __is_signed(T) ? "%d" : "%u", value);
    if ((i + 1) % row == 0 || i + 1 == count) __builtin_printf("]\n");
  }
}

// A dump waits for every pipe, as on the device.
template <class T>
void dump(Space space, uint64_t address, uint32_t tag, uint32_t count, const uint32_t* shape = nullptr,
          uint32_t rank = 0) {
  constexpr const char* kNames[] = {"", "GM", "L1", "L0A", "L0B", "L0C", "UB", "BT", "FB"};
  const uint32_t row = rank > 0 && shape[rank - 1] > 0 ? shape[rank - 1] : count;
  pipe_barrier(PIPE_ALL);
  print("DumpTensor: desc=%u, addr=%llx, position=%s, dump_size=%u\n", tag, address, kNames[space], count);
  printElements<T>(count, row, [=](void* value, uint64_t offset) {
    __npusan_peek(value, space, address + offset, sizeof(T));
  });
}

template <class Tensor>
void dumpTensor(Space space, const Tensor& tensor, uint32_t tag, uint32_t count, const uint32_t* shape,
                uint32_t rank) {
  dump<typename Tensor::PrimType>(space, (uint64_t)tensor.GetPhyAddr(), tag, count, shape, rank);
}

// Of the TPosition values that can be dumped, CO1 is 7 and the vector positions are 9 to 11.
constexpr Space spaceAt(int position) {
  return position == 7 ? kL0C : position >= 9 && position <= 11 ? kUB : kL1;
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
