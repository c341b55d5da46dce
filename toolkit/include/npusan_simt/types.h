// The types of SIMT code.
#pragma once
#pragma clang system_header

struct dim3 {
  constexpr dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1) : x(x), y(y), z(z) {}
  unsigned x, y, z;
};

// Unlike structs, Clang's vectors can be copied out of any address space. Three elements take the room of
// four.
#define __NPUSAN_VECTOR(name, element, count) typedef element name __attribute__((ext_vector_type(count)))
#define __NPUSAN_VECTORS(name, element) \
  __NPUSAN_VECTOR(name##1, element, 1); \
  __NPUSAN_VECTOR(name##2, element, 2); \
  __NPUSAN_VECTOR(name##3, element, 3); \
  __NPUSAN_VECTOR(name##4, element, 4)
__NPUSAN_VECTORS(char, signed char);
__NPUSAN_VECTORS(uchar, unsigned char);
__NPUSAN_VECTORS(short, short);
__NPUSAN_VECTORS(ushort, unsigned short);
__NPUSAN_VECTORS(int, int);
__NPUSAN_VECTORS(uint, unsigned);
__NPUSAN_VECTORS(long, long);
__NPUSAN_VECTORS(ulong, unsigned long);
__NPUSAN_VECTORS(longlong, long long);
__NPUSAN_VECTORS(ulonglong, unsigned long long);
__NPUSAN_VECTORS(float, float);
__NPUSAN_VECTOR(half2, half, 2);
__NPUSAN_VECTOR(bfloat16x2_t, bfloat16_t, 2);
#undef __NPUSAN_VECTORS
#undef __NPUSAN_VECTOR

#define __NPUSAN_PAIR(name, element) \
  struct alignas(2) name {           \
    element x, y;                    \
  }
__NPUSAN_PAIR(hifloat8x2_t, hifloat8_t);
__NPUSAN_PAIR(float8_e4m3x2_t, float8_e4m3_t);
__NPUSAN_PAIR(float8_e5m2x2_t, float8_e5m2_t);
#undef __NPUSAN_PAIR

enum class L1CacheType { NON_CACHEABLE, CACHEABLE };
enum class LD_L2CacheType { L2_CACHE_HINT_NORMAL_FV };
enum class ST_L2CacheType { L2_CACHE_HINT_NORMAL_FV };

// A built-in function has no lines of its own, and so stands at its caller's.
#define __NPUSAN_BUILT_IN __attribute__((always_inline, nodebug)) inline
// Wins over an equally good function of that name, such as the C library's, and gets a symbol of its own.
#define __NPUSAN_PREFERRED __attribute__((enable_if(true, "")))
