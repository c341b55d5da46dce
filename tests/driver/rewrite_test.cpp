#include "driver/rewrite.h"

#include <gtest/gtest.h>

namespace npusan::driver {
namespace {

std::string rewritten(const char* source) { return rewriteSource(source).value_or("unchanged"); }

TEST(Rewrite, ALaunchKeepsItsArgumentsInPlace) {
  EXPECT_EQ(rewritten("k<<<8, nullptr, s>>>(x, f(y));"),
            "(k                  (x, f(y)), ::__npusan_launch(8, nullptr, s));");
  EXPECT_EQ(rewritten("k<A<int>><<<n >> 1>>>();"), "(k<A<int>>           (), ::__npusan_launch(n >> 1));");
}

TEST(Rewrite, TheBracketsTakeInTheWholeCalleeAndNoMore) {
  const std::pair<std::string, std::string> cases[] = {
      {"c ? f() : ", "k"},
      {"c ? ", "ns::Outer<int>::template k<A<B<int>>, (1 > 2), N{3}>"},
      {"if (c) ", "(*pointer)"},
      {"if constexpr (c) ", "::k"},
      {"if (c) f(); else ", "::ns::k"},
      {"return ", "(k)"},
      {"case 1: ", "table[i].choose(1)->kernel"},
      {"if (c) [[likely]] ", "(k)"},
      {"(void)", "k"},
      {"CHECK(", "NAME(add)"},
      {"LOG(x) ", "k"},
      {"{ } ", "decltype(a)::k"},
      {"#define GO(k) ", "(k)"},
      {"#define GO(k) ", "k##_##16"},
      {"#define GO ", "::k"},
      {"#include <a>\n", "::k"}};
  for (const auto& [before, callee] : cases) {
    std::string source = before;
    std::string expected = before;
    source.append(callee).append("<<<1>>>(x)");
    expected.append("(").append(callee).append("      (x), ::__npusan_launch(1))");
    EXPECT_EQ(rewriteSource(source), expected);
  }
}

TEST(Rewrite, ALaunchWhoseCalleeIsOutOfReachGetsNoBrackets) {
  EXPECT_EQ(rewritten("#define GO(x) <<<1>>>(x)"), "#define GO(x)        (x), ::__npusan_launch(1)");
  EXPECT_EQ(rewritten("#if A\na\n#else\nb\n#endif\n<<<1>>>();"),
            "#if A\na\n#else\nb\n#endif\n       (), ::__npusan_launch(1);");
  EXPECT_EQ(rewritten("k<N < 4><<<1>>>();"), "k<N < 4>       (), ::__npusan_launch(1);");
}

TEST(Rewrite, ALaunchOverSeveralLinesKeepsThem) {
  EXPECT_EQ(rewritten("k<<<1, // one\r\n 0>>>(\r\nx);\r\n"),
            "(k     // one\r\n     (\r\nx), ::__npusan_launch(1, 0));\r\n");
  EXPECT_EQ(rewritten("#define GO k<<<1, \\\n0>>>(x)\n"),
            "#define GO (k     \\\n    (x), ::__npusan_launch(1, 0))\n");
}

TEST(Rewrite, NoLineBreakIsAddedOrLost) {
  EXPECT_EQ(rewritten("k<<<blo\\\ncks>>>();"), "(k     \\\n      (), ::__npusan_launch(blocks));");
  EXPECT_EQ(rewritten("inline [\naicore\n] void f();"), "inline  \n__aicore__\n  void f();");
  EXPECT_EQ(rewritten("k<<<f(R\"(\n)\")>>>();"), "unchanged");
}

TEST(Rewrite, AMacroGoesOnPastACommentOrALooseContinuation) {
  EXPECT_EQ(rewritten("#define GO k<<<1 /*\n*/, \\ \n0>>>()"),
            "#define GO (k    /*\n*/  \\ \n    (), ::__npusan_launch(1 , 0))");
}

TEST(Rewrite, WhatOnlyLooksLikeALaunchIsLeftAlone) {
  for (const char* source :
       {"// k<<<1>>>(x)", "s = \"k<<<1>>>(x)\";", "operator<<<A<B<C>>>(x);", "k<<<1;", "A<B<C<D>>> x(1);"}) {
    EXPECT_EQ(rewritten(source), "unchanged") << source;
  }
}

TEST(Rewrite, OnChipArraysBecomeStatic) {
  EXPECT_EQ(rewritten("{ __ubuf__ unsigned char a[8]; }"), "{ static __ubuf__ unsigned char a[8]; }");
  EXPECT_EQ(rewritten("{\n#if 1\n__cbuf__ ns::T a[N];"), "{\n#if 1\nstatic __cbuf__ ns::T a[N];");
  for (const char* source : {"{ __ubuf__ T* a[4]; }", "void f(__ubuf__ T a[4]);", "extern __ubuf__ T a[];",
                             "{ static __ubuf__ T a[1]; }"}) {
    EXPECT_EQ(rewritten(source), "unchanged") << source;
  }
}

TEST(Rewrite, ThePlacementAttributeIsNoSubscript) {
  EXPECT_EQ(rewritten("inline [aicore] void f();"), "inline  __aicore__  void f();");
  EXPECT_EQ(rewritten("x = counts[aicore] + 1;"), "unchanged");
}

}  // namespace
}  // namespace npusan::driver
