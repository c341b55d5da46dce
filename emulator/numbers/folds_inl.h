// Reductions of neighbouring lanes.
#if defined(NPUSAN_FOLDS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef NPUSAN_FOLDS_INL
#undef NPUSAN_FOLDS_INL
#else
#define NPUSAN_FOLDS_INL
#endif

#include <hwy/highway.h>

#include "emulator/numbers/conversions_inl.h"
#include "emulator/numbers/floats_inl.h"

HWY_BEFORE_NAMESPACE();
namespace npusan::model::HWY_NAMESPACE {

// One level of the tree.
template <class Join>
void joinPairs(const u8* floats, size_t count, float* results, Join join) {
  const FloatTag tag;
  size_t i = 0;
  for (; i + 2 * kFloats <= count; i += 2 * kFloats) {
    const Floats low = loadVector(floats + i * sizeof(float));
    const Floats high = loadVector(floats + (i + kFloats) * sizeof(float));
    hn::StoreU(join(hn::ConcatEven(tag, high, low), hn::ConcatOdd(tag, high, low)), tag, results + i / 2);
  }
  for (; i < count; i += 2) {
    const auto at = [&](size_t lane) {
      return hn::Set(tag, loadElement<float>(floats + lane * sizeof(float)));
    };
    results[i / 2] = hn::GetLane(join(at(i), at(i + 1)));
  }
}

// Joins the lanes of each of `Count` vectors as far as neighbours can be paired between them. The result of
// kFloats vectors has one lane for each. Only the last level crosses the halves of a vector, which is slow.
template <size_t Count, class Join>
HWY_INLINE Floats joinVectors(const u8* floats, Join join) {
  if constexpr (Count == 1) {
    return loadVector(floats);
  } else {
    const FloatTag tag;
    const Floats a = joinVectors<Count / 2>(floats, join);
    const Floats b = joinVectors<Count / 2>(floats + Count / 2 * sizeof(Floats), join);
    if constexpr (Count == 2) {
      return join(hn::OddEven(hn::DupEven(b), a), hn::OddEven(b, hn::DupOdd(a)));
    } else if constexpr (Count == 4) {
      const hn::Repartition<double, FloatTag> pairs;
      const auto [first, second] = std::array{hn::BitCast(pairs, a), hn::BitCast(pairs, b)};
      return join(hn::BitCast(tag, hn::InterleaveLower(pairs, first, second)),
                  hn::BitCast(tag, hn::InterleaveUpper(pairs, first, second)));
    } else {
      return join(hn::ConcatLowerLower(tag, b, a), hn::ConcatUpperUpper(tag, b, a));
    }
  }
}

template <class Join>
void foldWith(const Fold& fold, Join join) {
  const bool rounds = fold.op == ReduceOp::Sum && fold.format.type != Type::F32;
  const u8* floats = fold.floats;
  float* results = fold.results;
  for (size_t count = fold.count, group = fold.group; group > 1; floats = bytesAt(results)) {
    const size_t joined = !rounds && group >= kFloats && count % (kFloats * kFloats) == 0 ? kFloats : 2;
    if (joined == 2) {
      joinPairs(floats, count, results, join);
    } else {
      for (size_t i = 0; i < count / kFloats; i += kFloats)
        hn::StoreU(joinVectors<kFloats>(floats + i * sizeof(Floats), join), FloatTag(), results + i);
    }
    count /= joined;
    group /= joined;
    if (rounds) roundInPlace(results, count, fold.format);
  }
}

inline void foldGroups(const Fold& fold) {
  if (fold.op == ReduceOp::Sum) return foldWith(fold, [](Floats a, Floats b) { return hn::Add(a, b); });
  if (fold.op == ReduceOp::Max) {
    return foldWith(
        fold, [](Floats a, Floats b) { return hn::IfThenElse(hn::Or(hn::Ge(a, b), hn::IsNaN(a)), a, b); });
  }
  foldWith(fold, [](Floats a, Floats b) { return hn::IfThenElse(hn::Or(hn::Le(a, b), hn::IsNaN(a)), a, b); });
}

}  // namespace npusan::model::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
