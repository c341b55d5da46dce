// The bounds-checked C functions of libboundscheck. An error that ends in _AND_RESET has also cleared `dst`.
#pragma once

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

typedef int errno_t;

#define EOK 0
#define EINVAL_AND_RESET 150
#define ERANGE_AND_RESET 162
#define EOVERLAP_AND_RESET 182
#define SECUREC_MEM_MAX_LEN 0x7fffffffUL
#define SECUREC_STRING_MAX_LEN 0x7fffffffUL

errno_t memcpy_s(void* dst, size_t dstSize, const void* src, size_t size);
errno_t memmove_s(void* dst, size_t dstSize, const void* src, size_t size);
errno_t memset_s(void* dst, size_t dstSize, int value, size_t size);

errno_t strcpy_s(char* dst, size_t dstSize, const char* src);
errno_t strncpy_s(char* dst, size_t dstSize, const char* src, size_t most);
errno_t strcat_s(char* dst, size_t dstSize, const char* src);
errno_t strncat_s(char* dst, size_t dstSize, const char* src, size_t most);
char* strtok_s(char* text, const char* delimiters, char** rest);

// These return -1 if the text does not fit.
int sprintf_s(char* dst, size_t dstSize, const char* format, ...);
int vsprintf_s(char* dst, size_t dstSize, const char* format, va_list arguments);
int snprintf_s(char* dst, size_t dstSize, size_t most, const char* format, ...);
int vsnprintf_s(char* dst, size_t dstSize, size_t most, const char* format, va_list arguments);
// These return the length of what does fit.
int snprintf_truncated_s(char* dst, size_t dstSize, const char* format, ...);
int vsnprintf_truncated_s(char* dst, size_t dstSize, const char* format, va_list arguments);

// The buffer of each %s, %c and %[ is followed by its size.
int sscanf_s(const char* text, const char* format, ...);
int vsscanf_s(const char* text, const char* format, va_list arguments);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
