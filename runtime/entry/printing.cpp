// A kernel's printf. Operands come with their types, so as on the device %d takes any integer and
// %f any floating-point value, whatever the length modifier says.
#include <fmt/format.h>
#include <fmt/printf.h>

#include <cmath>
#include <span>

#include "emulator/execute/moves/numbers.h"
#include "runtime/process/process.h"

using namespace npusan;
using namespace npusan::model;

namespace {

using Sort = PrintOperand::Sort;

u64 unsignedOf(const PrintOperand& operand) {
  return operand.sort == Sort::Real ? static_cast<i64>(std::bit_cast<double>(operand.value)) : operand.value;
}

i64 signedOf(const PrintOperand& operand) {
  const u32 unused = operand.sort == Sort::Integer ? 64 - operand.detail : 0;
  return static_cast<i64>(unsignedOf(operand) << unused) >> unused;
}

double realOf(const PrintOperand& operand) {
  return operand.sort == Sort::Real ? std::bit_cast<double>(operand.value)
                                    : static_cast<double>(signedOf(operand));
}

// Bytes outside any buffer read as 0, which ends the string.
std::string stringAt(Core& core, const PrintOperand& pointer) {
  const Space space = pointer.sort == Sort::Pointer ? static_cast<Space>(pointer.detail) : Space::GM;
  std::string text;
  for (Address at = core.state.address(space, pointer.value); core.load<char>(at) != '\0'; at = at + 1)
    text += core.load<char>(at);
  return text;
}

// `spec` is a conversion without its length modifier and letter, such as "%-8.3".
std::string convert(Core& core, const std::string& spec, char letter, const PrintOperand& operand) {
  const auto isOneOf = [letter](std::string_view letters) {
    return letters.find(letter) != std::string_view::npos;
  };
  if (isOneOf("di")) return fmt::sprintf(spec + "lld", signedOf(operand));
  if (isOneOf("uoxX")) return fmt::sprintf(spec + "ll" + letter, unsignedOf(operand));
  if (isOneOf("aAeEfFgG")) return fmt::sprintf(spec + letter, realOf(operand));
  if (letter == 'c') return fmt::sprintf(spec + letter, static_cast<char>(operand.value));
  if (letter == 's') return fmt::sprintf(spec + letter, stringAt(core, operand));
  if (letter == 'p') return fmt::sprintf(spec + 's', fmt::format("{:#x}", operand.value));
  return spec + letter;
}

// Takes one conversion off `format`, and its operands off `operands`. A faulty one is printed as it is.
std::string takeConversion(Core& core, std::string_view& format, std::span<const PrintOperand>& operands) {
  const auto take = [&operands] { return std::exchange(operands, operands.subspan(1)).front(); };
  const size_t end = std::min(format.find_first_not_of("-+ #0123456789.*hljztL", 1), format.size() - 1);
  const std::string_view whole = std::exchange(format, format.substr(end + 1)).substr(0, end + 1);
  if (whole == "%%") return "%";
  if (end == 0 || std::ssize(operands) <= std::ranges::count(whole, '*')) return std::string(whole);
  std::string spec;
  for (const char part : whole.substr(0, end)) {
    if (part == '*') {
      spec += std::to_string(signedOf(take()));
    } else if (std::isalpha(part) == 0) {
      spec += part;
    }
  }
  try {
    return convert(core, spec, whole.back(), take());
  } catch (const fmt::format_error&) {
    return std::string(whole);
  }
}

}  // namespace

int __npusan_print(const PrintOperand* formatAndOperands, u64 count) {
  insistOnTurn();
  Core& core = currentCore().core;
  const std::string format = stringAt(core, *formatAndOperands);
  std::span operands(formatAndOperands + 1, count - 1);
  std::string text;
  for (std::string_view rest = format; !rest.empty();) {
    text += rest.front() == '%' ? takeConversion(core, rest, operands)
                                : std::string(1, std::exchange(rest, rest.substr(1)).front());
  }
  return static_cast<int>(std::fwrite(text.data(), 1, text.size(), stdout));
}

void __npusan_print_core() {
  insistOnTurn();
  if (current.running == nullptr || ThreadBlock::running() != nullptr) return;
  const Core& core = current.running->core;
  const Registers& registers = core.state.registers;
  const u64 perBlock = registers[Register::SubBlockCount];
  fmt::print("[{} Block {}/{}] ", core.kind() == CoreKind::Cube ? "AIC" : "AIV",
             registers[Register::BlockIndex] * perBlock + registers[Register::SubBlockIndex],
             registers[Register::BlockCount] * perBlock);
}

void __npusan_print_failure(const char* condition, const char* file, u32 line, const char* function) {
  __npusan_print_core();
  fmt::print("[ASSERT] {}:{}: {}: Assertion `{}' failed.\n", file, line, function, condition);
  std::fflush(stdout);
}

double __npusan_small_float_value(u32 format, u32 bits) {
  constexpr Type kFormats[] = {Type::HiF8, Type::F8E5M2, Type::F8E4M3};
  if (format < std::size(kFormats)) return valueOf(kFormats[format], bits);
  // E8M0 is an exponent alone.
  return bits == 0xFF ? NAN : std::ldexp(1.0, static_cast<int>(bits) - 127);
}

void __npusan_peek(void* value, u32 space, u64 address, u64 size) {
  currentCore().preparePrinting();
  Core& core = currentCore().core;
  core.read(core.state.address(static_cast<Space>(space), address), value, size);
}
