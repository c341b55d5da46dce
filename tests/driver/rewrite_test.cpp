#include "driver/rewrite.h"

#include <gtest/gtest.h>

namespace npusan::driver {
namespace {

std::string rewritten(const char* source) { return rewriteSource(source).value_or("unchanged"); }

TEST(Rewrite, ALaunchKeepsItsArgumentsInPlace) {
  EXPECT_EQ(rewritten("k<<<8, nullptr, s>>>(x, f(y));"),
            "k                   (x, f(y)) __npusan_then_launch(8, nullptr, s);");
  EXPECT_EQ(rewritten("k<A<int>><<<n >> 1>>>();"), "k<A<int>>            () __npusan_then_launch(n >> 1);");
}

TEST(Rewrite, WhatStandsBeforeALaunchIsLeftAlone) {
  for (const std::string before : {"REPEAT(2) ::ns::k", "REPEAT(2) (k<1>)", "c ? f() : k<1 < 2>",
                                   "#define GO(x) ", "#if A\na\n#else\nb\n#endif\n"}) {
    EXPECT_EQ(rewriteSource(before + "<<<1>>>(x)"), before + "       (x) __npusan_then_launch(1)");
  }
}

TEST(Rewrite, ALaunchOverSeveralLinesKeepsThem) {
  EXPECT_EQ(rewritten("k<<<1, // one\r\n 0>>>(\r\nx);\r\n"),
            "k      // one\r\n     (\r\nx) __npusan_then_launch(1, 0);\r\n");
  EXPECT_EQ(rewritten("#define GO k<<<1, \\\n0>>>(x)\n"),
            "#define GO k      \\\n    (x) __npusan_then_launch(1, 0)\n");
}

TEST(Rewrite, TheNamesOfCoresAreAttributesOnlyInAListOfThem) {
  EXPECT_EQ(rewritten("__attribute__((aligned(aic), aiv)) int aic;"),
            "__attribute__((aligned(aic), __npusan_aiv)) int aic;");
  EXPECT_EQ(rewritten("[[bisheng::core_ratio(aic, 2)]]"), "[[clang::__npusan_core_ratio(aic, 2)]]");
  EXPECT_EQ(rewritten("bisheng::cce::core_ratio(aic, aiv); __attribute__((aic"), "unchanged");
}

TEST(Rewrite, NoLineBreakIsAddedOrLost) {
  EXPECT_EQ(rewritten("k<<<blo\\\ncks>>>();"), "k      \\\n      () __npusan_then_launch(blocks);");
  EXPECT_EQ(rewritten("inline [\naicore\n] void f();"), "inline  \n__aicore__\n  void f();");
  EXPECT_EQ(rewritten("k<<<f(R\"(\n)\")>>>();"), "unchanged");
}

TEST(Rewrite, AMacroGoesOnPastACommentOrALooseContinuation) {
  EXPECT_EQ(rewritten("#define GO k<<<1 /*\n*/, \\ \n0>>>()"),
            "#define GO k     /*\n*/  \\ \n    () __npusan_then_launch(1 , 0)");
}

TEST(Rewrite, WhatOnlyLooksLikeALaunchIsLeftAlone) {
  for (const char* source :
       {"// k<<<1>>>(x)", "s = \"k<<<1>>>(x)\";", "operator<<<A<B<C>>>(x);", "k<<<1;", "A<B<C<D>>> x(1);"}) {
    EXPECT_EQ(rewritten(source), "unchanged") << source;
  }
}

TEST(Rewrite, OnChipArraysBecomeStatic) {
  EXPECT_EQ(rewritten("{ __ubuf__ unsigned char a[8]; }"),
            "{ static __npusan_unset __npusan_ub_variable __ubuf__ unsigned char a[8]; }");
  EXPECT_EQ(rewritten("{ __align__(8) __ubuf__ T x; }"),
            "{ __align__(8) static __npusan_unset __npusan_ub_variable __ubuf__ T x; }");
  EXPECT_EQ(rewritten("{ __ca__ T a[2] = {}; }"), "{ static __ca__ T a[2] = {}; }");
  EXPECT_EQ(rewritten("{ extern __ubuf__ T a[]; }"), "{ extern __npusan_ub_variable __ubuf__ T a[]; }");
  EXPECT_EQ(rewritten("extern __ubuf__ T a[];"), "extern __npusan_ub_variable __ubuf__ T a[];");
  EXPECT_EQ(rewritten("{\n#if 1\n__cbuf__ ns::T a[N];"),
            "{\n#if 1\nstatic __npusan_unset __cbuf__ ns::T a[N];");
  for (const char* source : {"{ __ubuf__ T* a[4]; }", "void f(__ubuf__ T a[4]);", "extern __cbuf__ T a[];",
                             "{ static __cbuf__ T a[1]; }"}) {
    EXPECT_EQ(rewritten(source), "unchanged") << source;
  }
}

TEST(Rewrite, ThePlacementAttributeIsNoSubscript) {
  EXPECT_EQ(rewritten("inline [aicore] void f();"), "inline  __aicore__  void f();");
  EXPECT_EQ(rewritten("x = counts[aicore] + 1;"), "unchanged");
  EXPECT_EQ(rewritten("#define DEVICE [aicore]\n"), "#define DEVICE  __aicore__ \n");
  EXPECT_EQ(rewritten("inline[host, aicore] int f();"), "inline               int f();");
  EXPECT_EQ(rewritten("auto f = [host, aicore](int) {};"), "unchanged");
  EXPECT_EQ(rewritten("auto f = [host] { return ports[host]; };"), "unchanged");
  EXPECT_EQ(rewritten("#define PORT ports[host]\n"), "unchanged");
}

}  // namespace
}  // namespace npusan::driver
