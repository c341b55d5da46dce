// The functions of securec.h, with libboundscheck's results.
#include <algorithm>
#include <bit>
#include <cstdint>
#include <string>
#include <string_view>

#include "securec.h"

namespace {

bool isUsableSize(size_t dstSize) { return dstSize > 0 && dstSize <= SECUREC_MEM_MAX_LEN; }

bool bytesOverlap(const void* first, const void* second, size_t size) {
  const auto [low, high] = std::minmax({std::bit_cast<uintptr_t>(first), std::bit_cast<uintptr_t>(second)});
  return low != high && high - low < size;
}

errno_t moveChecked(void* dst, size_t dstSize, const void* src, size_t size, bool mayOverlap) {
  const auto cleared = [=](errno_t error) { return std::fill_n(static_cast<char*>(dst), dstSize, 0), error; };
  if (!isUsableSize(dstSize)) return ERANGE;
  if (dst == nullptr) return EINVAL;
  if (src == nullptr) return cleared(EINVAL_AND_RESET);
  if (size > dstSize) return cleared(ERANGE_AND_RESET);
  if (!mayOverlap && bytesOverlap(dst, src, size)) return cleared(EOVERLAP_AND_RESET);
  memmove(dst, src, size);
  return EOK;
}

int emptied(char* dst, int error) { return *dst = '\0', error; }

errno_t putString(char* dst, size_t dstSize, const char* src, size_t most, bool appends) {
  if (!isUsableSize(dstSize)) return ERANGE;
  if (dst == nullptr) return EINVAL;
  if (src == nullptr) return emptied(dst, EINVAL_AND_RESET);
  if (most > SECUREC_STRING_MAX_LEN) return emptied(dst, ERANGE_AND_RESET);
  const size_t kept = appends ? strnlen(dst, dstSize) : 0;
  if (kept == dstSize) return emptied(dst, EINVAL_AND_RESET);
  const size_t length = strnlen(src, std::min(most, dstSize - kept));
  if (kept + length == dstSize) return emptied(dst, ERANGE_AND_RESET);
  if (length > 0 && bytesOverlap(dst + kept, src, length + 1)) return emptied(dst, EOVERLAP_AND_RESET);
  memmove(dst + kept, src, length);
  dst[kept + length] = '\0';
  return EOK;
}

// As vsnprintf, into at most `room` bytes of the buffer.
int printChecked(char* dst, size_t dstSize, size_t room, const char* format, va_list arguments) {
  if (dst == nullptr || !isUsableSize(dstSize)) return -1;
  const int length = format != nullptr ? vsnprintf(dst, room, format, arguments) : -1;
  return length >= 0 ? length : emptied(dst, -1);
}

// The next conversion of a scanf format, with the plain text before it.
struct ScanStep {
  explicit ScanStep(std::string_view format) {
    size_t start = format.find('%');
    while (start != std::string_view::npos && format.substr(start).starts_with("%%"))
      start = format.find('%', start + 2);
    before = format.substr(0, start);
    const size_t letter = format.find_first_not_of("%*0123456789hlLjztq", before.size());
    if (letter == std::string_view::npos) return;
    size_t last = letter;
    // A set may begin with a bracket.
    if (format[letter] == '[')
      last = format.find(']', letter + (format.substr(letter).starts_with("[^") ? 3 : 2));
    if (last == std::string_view::npos) return;
    kind = format[letter];
    conversion = format.substr(start + 1, last - start);
  }

  bool stores() const { return !conversion.starts_with('*'); }
  bool isText() const { return kind == 's' || kind == 'c' || kind == '['; }

  std::string before;
  std::string conversion;  // without its percent sign
  char kind = '\0';        // if none is left
};

}  // namespace

errno_t memcpy_s(void* dst, size_t dstSize, const void* src, size_t size) {
  return moveChecked(dst, dstSize, src, size, false);
}
errno_t memmove_s(void* dst, size_t dstSize, const void* src, size_t size) {
  return moveChecked(dst, dstSize, src, size, true);
}

errno_t memset_s(void* dst, size_t dstSize, int value, size_t size) {
  if (!isUsableSize(dstSize)) return ERANGE;
  if (dst == nullptr) return EINVAL;
  memset(dst, value, std::min(size, dstSize));
  return size <= dstSize ? EOK : ERANGE_AND_RESET;
}

errno_t strcpy_s(char* dst, size_t dstSize, const char* src) {
  return putString(dst, dstSize, src, SECUREC_STRING_MAX_LEN, false);
}
errno_t strncpy_s(char* dst, size_t dstSize, const char* src, size_t most) {
  return putString(dst, dstSize, src, most, false);
}
errno_t strcat_s(char* dst, size_t dstSize, const char* src) {
  return putString(dst, dstSize, src, SECUREC_STRING_MAX_LEN, true);
}
errno_t strncat_s(char* dst, size_t dstSize, const char* src, size_t most) {
  return putString(dst, dstSize, src, most, true);
}

char* strtok_s(char* text, const char* delimiters, char** rest) {
  if (delimiters == nullptr || rest == nullptr || (text == nullptr && *rest == nullptr)) return nullptr;
  return strtok_r(text, delimiters, rest);
}

int vsprintf_s(char* dst, size_t dstSize, const char* format, va_list arguments) {
  const int length = printChecked(dst, dstSize, dstSize, format, arguments);
  return length < 0 || static_cast<size_t>(length) < dstSize ? length : emptied(dst, -1);
}

// Text that is cut at `most` stays in the buffer.
int vsnprintf_s(char* dst, size_t dstSize, size_t most, const char* format, va_list arguments) {
  if (most >= dstSize) return vsprintf_s(dst, dstSize, format, arguments);
  const int length = printChecked(dst, dstSize, most + 1, format, arguments);
  return length <= static_cast<int>(most) ? length : -1;
}

int vsnprintf_truncated_s(char* dst, size_t dstSize, const char* format, va_list arguments) {
  const int length = printChecked(dst, dstSize, dstSize, format, arguments);
  return length < 0 ? length : std::min(length, static_cast<int>(dstSize - 1));
}

// The C library makes each conversion alone. Text is measured first, and stored only if it fits.
int vsscanf_s(const char* text, const char* format, va_list arguments) {
  if (text == nullptr || format == nullptr || *text == '\0') return -1;
  int stored = 0;
  const char* at = text;
  for (ScanStep step(format); step.kind != '\0'; step = ScanStep(format)) {
    format += step.before.size() + 1 + step.conversion.size();
    int begin = -1;
    int end = -1;
    const std::string lead = step.before + (step.kind == 's' ? " %n%" : "%n%");
    const std::string skip = lead + (step.stores() ? "*" : "") + step.conversion + "%n";
    const int outcome = step.kind == 'n' ? sscanf(at, (lead + "n").c_str(), &begin, &end)
                                         : sscanf(at, skip.c_str(), &begin, &end);
    if (end < 0) return outcome == EOF && stored == 0 ? -1 : stored;
    const char* field = at + begin;
    at += end;
    if (!step.stores()) continue;
    void* result = va_arg(arguments, void*);
    if (step.kind == 'n') {
      *static_cast<int*>(result) = static_cast<int>(at - text);
      continue;
    }
    // Callers pass the size as an int or as a size_t.
    if (step.isText() &&
        va_arg(arguments, unsigned) < static_cast<size_t>(at - field) + (step.kind != 'c' ? 1 : 0))
      return emptied(static_cast<char*>(result), stored);
    stored += sscanf(field, ("%" + step.conversion).c_str(), result);
  }
  return stored;
}

int sprintf_s(char* dst, size_t dstSize, const char* format, ...) {
  va_list arguments;
  va_start(arguments, format);
  const int length = vsprintf_s(dst, dstSize, format, arguments);
  va_end(arguments);
  return length;
}

int snprintf_s(char* dst, size_t dstSize, size_t most, const char* format, ...) {
  va_list arguments;
  va_start(arguments, format);
  const int length = vsnprintf_s(dst, dstSize, most, format, arguments);
  va_end(arguments);
  return length;
}

int snprintf_truncated_s(char* dst, size_t dstSize, const char* format, ...) {
  va_list arguments;
  va_start(arguments, format);
  const int length = vsnprintf_truncated_s(dst, dstSize, format, arguments);
  va_end(arguments);
  return length;
}

int sscanf_s(const char* text, const char* format, ...) {
  va_list arguments;
  va_start(arguments, format);
  const int stored = vsscanf_s(text, format, arguments);
  va_end(arguments);
  return stored;
}
