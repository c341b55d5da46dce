#include "operators/search/forms.h"

#include <set>

namespace npusan::op {
namespace {

// The main input never has these.
constexpr u32 kFreeSize = 5;
constexpr u32 kOtherFreeSize = 6;

Form with(Form form, std::initializer_list<Extent> more) {
  form.insert(form.end(), more);
  return form;
}

Extent productOf(const Form& form) {
  Extent product;
  for (const Extent& extent : form)
    product = {product.sizes | extent.sizes, product.factor * extent.factor,
               product.divisor * extent.divisor};
  return product;
}

std::optional<Extent> inTermsOf(i64 number, const Sizes& sizes, u32 count) {
  constexpr i64 kLargestMultiple = 4;
  for (u32 one = 0; one < count; ++one) {
    if (number % sizes[one] == 0 && number / sizes[one] <= kLargestMultiple)
      return Extent{1U << one, number / sizes[one]};
    for (u32 other = 0; other < one; ++other) {
      if (number / sizes[one] == sizes[other] && number % sizes[one] == 0)
        return Extent{1U << one | 1U << other};
    }
  }
  return std::nullopt;
}

}  // namespace

Form formOfRank(u32 rank) {
  Form form;
  for (u32 size = rank; size-- > 0;) form.push_back(Extent::ofSize(size));
  return form;
}

Form formForRole(Role role, const Form& main) {
  if (main.empty()) return main;
  switch (role) {
    case Role::Scalar: return {Extent()};
    case Role::PerColumn: return {main.back()};
    case Role::PerRow: return with({main.begin(), main.end() - 1}, {Extent()});
    case Role::PerTensor: return {Extent::ofSize(kListLength)};
    case Role::Boundaries: return {Extent::ofNumber(2)};
    case Role::ShapeOfMain: return {Extent::ofNumber(std::ssize(main))};
    case Role::Paddings: return {Extent::ofNumber(2 * std::ssize(main))};
    default: return main;
  }
}

std::vector<Form> commonForms(const Form& main) {
  const Extent one;
  const Extent free = Extent::ofSize(kFreeSize);
  if (main.empty()) return {main, {one}, {free}};
  const Extent first = main.front();
  const Extent last = main.back();
  const Extent second = main[std::min<size_t>(1, main.size() - 1)];
  const Form rows(main.begin(), main.end() - 1);
  const Extent twice{last.sizes, 2 * last.factor, last.divisor};
  const Extent half{last.sizes, last.factor, 2 * last.divisor};
  std::vector<Form> forms = {main,
                             {last},
                             with(rows, {one}),
                             rows,
                             {one},
                             {},
                             {second},
                             {first},
                             {productOf(rows)},
                             {productOf(rows), one},
                             {productOf(main)},
                             {main.begin() + 1, main.end()},
                             with(rows, {twice}),
                             with(rows, {half}),
                             {twice},
                             {half},
                             {one, last},
                             {one, half},
                             {first, last},
                             {first, one, last},
                             {first, second},
                             {Extent::ofSize(kListLength)},
                             {Extent::ofNumber(std::ssize(main))},
                             {last, last},
                             {free},
                             {last, free},
                             {free, last},
                             with(rows, {free}),
                             {first, free},
                             {free, Extent::ofSize(kOtherFreeSize)}};
  for (size_t axis = 0; axis < main.size(); ++axis) {
    for (const Extent& extent : {one, free}) forms.emplace_back(main)[axis] = extent;
  }
  return forms;
}

std::vector<Form> formsOfFactor(const Form& main) {
  return {{main.back(), Extent::ofSize(kFreeSize)}, {Extent::ofSize(kFreeSize), main.back()}};
}

Sketch generalised(Sketch exact) {
  std::set<i64> numbers;
  for (const Operand& operand : exact.operands) {
    for (const Form& form : operand.forms) {
      for (const Extent& extent : form) numbers.insert(extent.factor);
    }
  }
  std::map<i64, Extent> extents;
  u32 count = 0;
  for (const i64 number : numbers) {
    if (number <= 1 || count == kListLength) {
      extents[number] = Extent::ofNumber(number);
    } else if (const std::optional<Extent> known = inTermsOf(number, exact.sizes, count)) {
      extents[number] = *known;
    } else {
      exact.sizes[count] = number;
      extents[number] = Extent::ofSize(count++);
    }
  }
  for (Operand& operand : exact.operands) {
    for (Form& form : operand.forms) {
      for (Extent& extent : form) extent = extents[extent.factor];
    }
  }
  return exact;
}

}  // namespace npusan::op
