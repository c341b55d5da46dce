// Compares the analyzer with the oracle on random programs.
#pragma once

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <cstdlib>
#include <map>
#include <string>
#include <utility>

#include "tests/oracle/thread_explorer.h"

namespace npusan::test {

// NPUSAN_ORACLE_PROGRAMS overrides how many. `analyse` gives whether a program races, and whether it hangs.
template <class Generate, class Analyse>
void compareWithOracle(u64 programs, Generate generate, Analyse analyse) {
  if (const char* chosen = std::getenv("NPUSAN_ORACLE_PROGRAMS")) programs = std::stoull(chosen);
  std::map<std::pair<bool, bool>, u64> verdicts;
  u64 states = 0;
  for (u64 seed = 0; seed < programs; ++seed) {
    const auto program = generate(seed);
    const oracle::Outcome truth = oracle::explore(program);
    ASSERT_EQ(analyse(program, seed), std::pair(truth.races, truth.hangs))
        << "races and hangs, for seed " << seed;
    ++verdicts[{truth.races, truth.hangs}];
    states += truth.states;
  }
  fmt::print("{} programs, {} states: {} correct, {} race, {} hang, {} both\n", programs, states,
             verdicts[{false, false}], verdicts[{true, false}], verdicts[{false, true}],
             verdicts[{true, true}]);
  for (const auto& [verdict, count] : verdicts) EXPECT_GT(count, programs / 100);
}

}  // namespace npusan::test
