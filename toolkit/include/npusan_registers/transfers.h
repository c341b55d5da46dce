// Loads and stores of registers. Each passes (register, second register, mask, address, count, how) to its
// row of the instruction table.
#pragma once
#pragma clang system_header

// The compiler pass makes this the number of turns that a loop around it has done. The innermost is 0.
extern "C" int32_t __npusan_loop_turns(uint32_t level) noexcept;

// The first stride belongs to the outermost loop.
template <int32_t Bytes, class... Inner>
__NPUSAN_INTRINSIC vector_address __npusan_address(int32_t stride, Inner... inner) {
  const int32_t offset = Bytes * stride * __npusan_loop_turns(sizeof...(Inner));
  if constexpr (sizeof...(Inner) == 0) {
    return {offset, Bytes * stride};
  } else {
    const vector_address rest = __npusan_address<Bytes>(inner...);
    return {offset + rest.__offset, rest.__step};
  }
}
template <class... Strides>
__NPUSAN_INTRINSIC vector_address vag_b8(Strides... strides) {
  return __npusan_address<1>(strides...);
}
template <class... Strides>
__NPUSAN_INTRINSIC vector_address vag_b16(Strides... strides) {
  return __npusan_address<2>(strides...);
}
template <class... Strides>
__NPUSAN_INTRINSIC vector_address vag_b32(Strides... strides) {
  return __npusan_address<4>(strides...);
}

template <class Pointer>
__NPUSAN_INTRINSIC __ubuf__ uint8_t* __npusan_past(Pointer pointer, int64_t bytes) {
  return (__ubuf__ uint8_t*)pointer + bytes;
}

// Where an access starts. Under POST_UPDATE the offset counts afterwards.
template <class... Options, class Pointer>
__NPUSAN_INTRINSIC __ubuf__ uint8_t* __npusan_step(Pointer& pointer, int64_t bytes) {
  if constexpr (__npusan_updates<Options...>) {
    __ubuf__ uint8_t* start = (__ubuf__ uint8_t*)pointer;
    pointer = (Pointer)(start + bytes);
    return start;
  } else {
    return __npusan_past(pointer, bytes);
  }
}

#define __NPUSAN_ELEMENTS(count) (static_cast<int64_t>(sizeof(*pointer)) * (count))
#define __NPUSAN_IF_POINTER(Pointer) std::enable_if_t<std::is_pointer_v<std::decay_t<Pointer>>, int> = 0

template <class D, class P, class Distribution, class... Options, __NPUSAN_IF_POINTER(P)>
__NPUSAN_INTRINSIC void vlds(D&& dst, P&& pointer, int32_t offset, Distribution, Options...) {
  __npusan_vlds(__NPUSAN_AT(dst), 0, 0, __npusan_step<Options...>(pointer, __NPUSAN_ELEMENTS(offset)), 0,
                __npusan_how<D, D, Distribution>);
}
template <class D, class E, class P, class Distribution, class... Options, __NPUSAN_IF_REGISTER(E)>
__NPUSAN_INTRINSIC void vlds(D&& even, E&& odd, P&& pointer, int32_t offset, Distribution, Options...) {
  __npusan_vlds(__NPUSAN_AT(even), __NPUSAN_AT(odd), 0,
                __npusan_step<Options...>(pointer, __NPUSAN_ELEMENTS(offset)), 0,
                __npusan_how<D, D, Distribution>);
}
template <class D, class P, class Distribution>
__NPUSAN_INTRINSIC void vld(D&& dst, P pointer, vector_address address, Distribution) {
  __npusan_vld(__NPUSAN_AT(dst), 0, 0, __npusan_past(pointer, address.__offset), 0,
               __npusan_how<D, D, Distribution>);
}
template <class D, class E, class P, class Distribution>
__NPUSAN_INTRINSIC void vld(D&& even, E&& odd, P pointer, vector_address address, Distribution) {
  __npusan_vld(__NPUSAN_AT(even), __NPUSAN_AT(odd), 0, __npusan_past(pointer, address.__offset), 0,
               __npusan_how<D, D, Distribution>);
}

template <class A, class P, class Distribution, class... Options, __NPUSAN_IF_POINTER(P)>
__NPUSAN_INTRINSIC void vsts(A&& a, P&& pointer, int32_t offset, Distribution, const vector_bool& mask,
                             Options...) {
  __npusan_vsts(__NPUSAN_AT(a), 0, &mask, __npusan_step<Options...>(pointer, __NPUSAN_ELEMENTS(offset)), 0,
                __npusan_how<A, A, Distribution>);
}
template <class A, class B, class P, class Distribution, __NPUSAN_IF_REGISTER(B)>
__NPUSAN_INTRINSIC void vsts(A&& even, B&& odd, P pointer, int32_t offset, Distribution, const vector_bool&) {
  __npusan_vsts(__NPUSAN_AT(even), __NPUSAN_AT(odd), 0, __npusan_past(pointer, __NPUSAN_ELEMENTS(offset)), 0,
                __npusan_how<A, A, Distribution>);
}
template <class A, class P, class Distribution>
__NPUSAN_INTRINSIC void vst(A&& a, P pointer, vector_address address, Distribution, const vector_bool& mask) {
  __npusan_vst(__NPUSAN_AT(a), 0, &mask, __npusan_past(pointer, address.__offset), 0,
               __npusan_how<A, A, Distribution>);
}
template <class A, class B, class P, class Distribution>
__NPUSAN_INTRINSIC void vst(A&& even, B&& odd, P pointer, vector_address address, Distribution,
                            const vector_bool&) {
  __npusan_vst(__NPUSAN_AT(even), __NPUSAN_AT(odd), 0, __npusan_past(pointer, address.__offset), 0,
               __npusan_how<A, A, Distribution>);
}

// The strides count blocks: that between blocks is in the upper half, and the offset in the lower.
template <class D, class P, class... Options>
__NPUSAN_INTRINSIC void vsldb(D&& dst, P&& pointer, uint32_t strides, const vector_bool& mask, Options...) {
  __npusan_vsldb(__NPUSAN_AT(dst), 0, &mask, __npusan_step<Options...>(pointer, 32 * int16_t(strides)),
                 strides >> 16, __npusan_how<D, D>);
}
template <class A, class P, class... Options>
__NPUSAN_INTRINSIC void vsstb(A&& a, P&& pointer, uint32_t strides, const vector_bool& mask, Options...) {
  __npusan_vsstb(__NPUSAN_AT(a), 0, &mask, __npusan_step<Options...>(pointer, 32 * int16_t(strides)),
                 strides >> 16, __npusan_how<A, A>);
}

template <class D, class P, class Indices>
__NPUSAN_INTRINSIC void vgather2(D&& dst, P pointer, Indices&& indices, const vector_bool& mask) {
  __npusan_vgather2(__NPUSAN_AT(dst), __NPUSAN_AT(indices), &mask, __npusan_past(pointer, 0),
                    sizeof(*pointer), __npusan_how<D, Indices>);
}
template <class D, class P, class Indices>
__NPUSAN_INTRINSIC void vgather2_bc(D&& dst, P pointer, Indices&& indices, const vector_bool& mask) {
  vgather2(dst, pointer, indices, mask);
}
template <class D, class P, class Offsets, __NPUSAN_IF_REGISTER(D)>
__NPUSAN_INTRINSIC void vgatherb(D&& dst, P pointer, Offsets&& offsets,
                                 const vector_bool& mask = pset_b32(PAT_ALL)) {
  __npusan_vgatherb(__NPUSAN_AT(dst), __NPUSAN_AT(offsets), &mask, __npusan_past(pointer, 0), 0,
                    __npusan_how<D, Offsets>);
}
template <class A, class P, class Indices, __NPUSAN_IF_REGISTER(A)>
__NPUSAN_INTRINSIC void vscatter(A&& a, P pointer, Indices&& indices, const vector_bool& mask) {
  __npusan_vscatter(__NPUSAN_AT(a), __NPUSAN_AT(indices), &mask, __npusan_past(pointer, 0), sizeof(*pointer),
                    __npusan_how<A, Indices>);
}

// A mask lies in memory as bits: each once, for two of its own, or with one to skip after each.
template <class Distribution>
__NPUSAN_INTRINSIC void __npusan_load_mask(vector_bool& mask, __ubuf__ uint8_t* start) {
  constexpr bool kDoubles = Distribution::value == Dist::DIST_US;
  constexpr bool kSkips = Distribution::value == Dist::DIST_DS;
  __npusan_plds(&mask, 0, 0, start, kDoubles ? 16 : kSkips ? 64 : 32, 0);
  __npusan_movvp(&mask, 0, &mask, 0, 0, 0, 0,
                 __npusan_how<std::conditional_t<kDoubles, vector_u16, vector_u8>,
                              std::conditional_t<kSkips, vector_u16, vector_u8>>);
}
template <class P, class Distribution, class... Options>
__NPUSAN_INTRINSIC void plds(vector_bool& mask, P&& pointer, int32_t bytes, Distribution, Options...) {
  __npusan_load_mask<Distribution>(mask, __npusan_step<Options...>(pointer, bytes));
}
template <class P, class Distribution>
__NPUSAN_INTRINSIC void pld(vector_bool& mask, P pointer, vector_address address, Distribution) {
  __npusan_load_mask<Distribution>(mask, __npusan_past(pointer, address.__offset));
}

// One bit for each lane. To the order of accesses it is still the mask's register.
template <unsigned LaneBytes>
__NPUSAN_INTRINSIC vector_u8 __npusan_bits_of(const vector_bool& mask) {
  using Lanes = std::conditional_t<LaneBytes == 1, vector_u8,
                                   std::conditional_t<LaneBytes == 2, vector_u16, vector_u32>>;
  vector_u8 bits;
  __npusan_movpv(&bits, 0, &mask, 0, 0, 0, 0, __npusan_how<vector_u8, Lanes>);
  bits.__variable = mask.__variable;
  return bits;
}
template <class P, class Distribution, class... Options>
__NPUSAN_INTRINSIC void psts(const vector_bool& mask, P&& pointer, int32_t bytes, Distribution, Options...) {
  constexpr unsigned kLaneBytes = Distribution::value == Dist::DIST_PK ? 2 : 1;
  const vector_u8 bits = __npusan_bits_of<kLaneBytes>(mask);
  __npusan_psts(&bits, 0, 0, __npusan_step<Options...>(pointer, bytes), 32 / kLaneBytes, 0);
}
template <class P, class Distribution>
__NPUSAN_INTRINSIC void pst(const vector_bool& mask, P pointer, vector_address address, Distribution how) {
  psts(mask, pointer, address.__offset, how);
}

// Unaligned accesses. The count of a load says how far on the next one starts.
template <class P>
__NPUSAN_INTRINSIC void vldas(vector_align& head, P pointer) {
  __npusan_vldas(0, &head, 0, __npusan_past(pointer, 0), 0, 0);
}
template <class P>
__NPUSAN_INTRINSIC void vlda(vector_align& head, P pointer, vector_address address) {
  vldas(head, __npusan_past(pointer, address.__offset));
}
template <class D, class P>
__NPUSAN_INTRINSIC void vldus(D&& dst, const vector_align& head, P pointer) {
  __npusan_vldus(__NPUSAN_AT(dst), &head, 0, __npusan_past(pointer, 0), 256, __npusan_how<D, D>);
}
template <class D, class P, class Update>
__NPUSAN_INTRINSIC void vldus(D&& dst, const vector_align& head, P&& pointer, int32_t step, Update) {
  __npusan_vldus(__NPUSAN_AT(dst), &head, 0,
                 __npusan_step<decltype(POST_UPDATE)>(pointer, __NPUSAN_ELEMENTS(step)),
                 __NPUSAN_ELEMENTS(step), __npusan_how<D, D>);
}
template <class D, class P>
__NPUSAN_INTRINSIC void vldu(D&& dst, const vector_align& head, vector_address address, P pointer, uint32_t) {
  __npusan_vldus(__NPUSAN_AT(dst), &head, 0, __npusan_past(pointer, address.__offset), address.__step,
                 __npusan_how<D, D>);
}

template <class A, class P, class... Options>
__NPUSAN_INTRINSIC void vstus(vector_align& tail, uint32_t count, A&& a, P&& pointer, Options...) {
  const int64_t bytes = __NPUSAN_ELEMENTS(count);
  __npusan_vstus(__NPUSAN_AT(a), &tail, 0,
                 __npusan_step<Options...>(pointer, __npusan_updates<Options...> ? bytes : 0), bytes,
                 __npusan_how<A, A>);
}
template <class A, class P, class Update>
__NPUSAN_INTRINSIC void vstu(vector_align& tail, vector_address& address, A&& a, P pointer, Update) {
  __npusan_vstus(__NPUSAN_AT(a), &tail, 0, __npusan_past(pointer, address.__offset), address.__step,
                 __npusan_how<A, A>);
  if constexpr (__npusan_updates<Update>) address.__offset += address.__step;
}
template <class P>
__NPUSAN_INTRINSIC void pstu(vector_align& tail, const vector_bool& mask, P&& pointer) {
  constexpr unsigned kBytes = 32 / sizeof(*pointer);
  const vector_u8 bits = __npusan_bits_of<sizeof(*pointer)>(mask);
  __npusan_pstu(&bits, &tail, 0, __npusan_step<decltype(POST_UPDATE)>(pointer, kBytes), kBytes, 0);
}
template <class P, class... Options>
__NPUSAN_INTRINSIC void vstas(const vector_align& tail, P&& pointer, int32_t offset, Options...) {
  __npusan_vstas(0, &tail, 0, __npusan_step<Options...>(pointer, __NPUSAN_ELEMENTS(offset)), 0, 0);
}
template <class P>
__NPUSAN_INTRINSIC void vsta(const vector_align& tail, P pointer, vector_address address) {
  vstas(tail, __npusan_past(pointer, 0), address.__offset);
}

// The special register AR: the bytes that vstur has appended.
__BLOCK_LOCAL__ inline uint32_t __npusan_appended;

template <class A, class P, class Update>
__NPUSAN_INTRINSIC void vstur(vector_align& tail, A&& a, P pointer, Update) {
  __npusan_vstur(__NPUSAN_AT(a), &tail, 0, __npusan_past(pointer, __npusan_appended), __npusan_squeezed,
                 __npusan_how<A, A>);
  if constexpr (__npusan_updates<Update>) __npusan_appended += __npusan_squeezed;
}
template <class P>
__NPUSAN_INTRINSIC void vstar(const vector_align& tail, P pointer) {
  vstas(tail, __npusan_past(pointer, __npusan_appended), 0);
}
__NPUSAN_INTRINSIC int64_t get_ar() { return __npusan_appended; }
__NPUSAN_INTRINSIC void sprclr(__constant<Spr::AR>) { __npusan_appended = 0; }
template <class P, class... Options>
__NPUSAN_INTRINSIC void sprsts(__constant<Spr::AR>, P&& pointer, int32_t bytes, Options...) {
  vector_u32 count;
  vbr(count, __npusan_appended);
  __npusan_sprsts(&count, 0, 0, __npusan_step<Options...>(pointer, bytes), sizeof(uint32_t), 0);
}

#undef __NPUSAN_ELEMENTS
#undef __NPUSAN_IF_POINTER

__NPUSAN_INTRINSIC void mem_bar(__cce_simd::__barrier kind) {
  __npusan_mem_bar(kind.__earlier, kind.__later);
}

// A vector function in the form of a block.
struct __npusan_vector_block {
  __NPUSAN_INTRINSIC __npusan_vector_block() { __npusan_vector_function(true); }
  __NPUSAN_INTRINSIC ~__npusan_vector_block() { __npusan_vector_function(false); }
};
#define __VEC_SCOPE__                                  \
  if (::__npusan_vector_block __npusan_block; false) { \
  } else
