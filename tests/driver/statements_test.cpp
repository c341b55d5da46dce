#include "compiler_pass/ir/statements.h"

#include <gtest/gtest.h>

namespace npusan::pass {
namespace {

// The statement that holds the first `here`.
std::string statementIn(llvm::StringRef source) { return Statements(source).at(source.find("here")).str(); }

TEST(Statements, LayoutAndCommentsChangeNothing) {
  for (const char* source : {"a(); here(x, {1, 2}, (unsigned int)y); b();",
                             "a();\r\n  here( // why; {\r\n x, /* ) */ { 1,2 },\r( unsigned\tint ) y ) ;",
                             "{\nhere(x, {1, 2}, (unsi\\\ngned/**/int)y);}",
                             "if (c) a(); else if (f(d)) here(x, {1, 2}, (unsigned int)y);",
                             "for (int i = 0; i < n; ++i)\n here(x, {1, 2}, (unsigned int)y);",
                             "a();\n#define M { (\nhere(x, {1, 2},\n#pragma x\n(unsigned int)y);",
                             "run([&] { a(); here(x, {1, 2}, (unsigned int)y); }, 1);"}) {
    EXPECT_EQ(statementIn(source), "here(x,{1,2},(unsigned int)y);") << source;
  }
}

TEST(Statements, LiteralsStayAsTheyAre) {
  EXPECT_EQ(statementIn(R"(here("a; // \"", ';', 1'000);)"), R"(here("a; // \"",';',1'000);)");
  EXPECT_EQ(statementIn("here(R\"x( \" ); )x\"); b();"), "here(R\"x( \" ); )x\");");
  EXPECT_EQ(statementIn("here(\"a \"\n     \"b\");"), "here(\"a b\");");
}

TEST(Statements, AHeadIsApartFromItsBody) {
  EXPECT_EQ(statementIn("for (int i = 0; i < here; ++i) { a(); }"), "for(int i=0;i<here;++i)");
  EXPECT_EQ(statementIn("void a() {}\nvoid here(int n) { a(); }"), "void here(int n){");
  EXPECT_EQ(statementIn("run([&] { a(); }, here);"), "run([&]{},here);");
}

TEST(Statements, TextThatIsNoProgramEndsWithinItsBlock) {
  EXPECT_EQ(statementIn("#if 0\ndon't\n#endif\n; } } { f((; } here(); /* open"), "here();");
  EXPECT_EQ(statementIn("here R\"open("), "here R\"open(");
  EXPECT_EQ(statementIn(""), "");
}

}  // namespace
}  // namespace npusan::pass
