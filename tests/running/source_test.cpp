// Kernels and file-scope names, as found before preprocessing.
#include <gmock/gmock.h>

#include <random>

#include "core/source_tokens.h"
#include "core/text.h"
#include "harness/planning/file_scope.h"

namespace kcheck {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

TEST(FileScope, ListsEveryKindOfName) {
  const auto scope = ScanFileScope(R"(
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#define T float
#if WIDE
typedef struct tag { enum { kA = sizeof(int), kB } e; struct inner { T v; } i; } Record;
#endif
constant T table[2] = {1, 2}, other = 3;  // int commented;
T helper(T x) { T hidden = x; return hidden; }
__attribute__((reqd_work_group_size(1, 1, 1))) kernel void k(global T* y) {}
)");
  ASSERT_TRUE(scope);
  EXPECT_THAT(scope->names,
              ElementsAre("Record", "helper", "inner", "k", "kA", "kB", "other", "table", "tag"));
  EXPECT_THAT(scope->macros, ElementsAre("T"));
  EXPECT_THAT(scope->extensions, ElementsAre("cl_khr_fp16"));
}

TEST(FileScope, GivesUpWhereItCannotBeSure) {
  for (const char* source :
       {"#define DECLARE int x;\nDECLARE", "#define A B\n#define B int x;\nA void f() {}",
        "#define NAME f\nvoid NAME() {}", "#pragma OPENCL FP_CONTRACT OFF", "#include \"missing.h\"",
        "constant int n = __COUNTER__;", "#if A\nvoid f() {\n#endif\n}", "void f() {}\n#ifdef f\n#endif",
        "void packed() {} struct __attribute__((packed)) s {};", "constant float (*row)[4];",
        "void f() { _Pragma(\"clang fp contract(off)\") }", "#define OPEN {\nvoid f() OPEN }"}) {
    EXPECT_FALSE(ScanFileScope(source)) << source;
  }
}

TEST(SourceTokens, IsolatesAKernelWithThoseItCallsAndKeepsLines) {
  const std::string source =
      "kernel void a(int n);\nkernel void a(int n) {\n}\nkernel void b() { a(1); }\n/* kernel void x() {} "
      "*/\n"
      "__kernel __attribute__((vec_type_hint(float))) void c(global int* p) {\n#define KEPT\n}\n";
  const std::vector<KernelDefinition> kernels = FindKernels(source);
  ASSERT_EQ(kernels.size(), 3U);
  EXPECT_EQ(kernels[2].parameters, "global int* p");
  const std::string isolated = IsolateKernels(source, {"b"});
  EXPECT_EQ(FindKernels(isolated).size(), 2U);
  EXPECT_THAT(isolated, HasSubstr("#define KEPT"));
  EXPECT_EQ(SplitLines(isolated).size(), SplitLines(source).size());
}

TEST(SourceTokens, AnyTextIsScannedWithinItsBounds) {
  const std::vector<std::string> pieces = {"#",      "if",
                                           "endif",  "define",
                                           "pragma", " ",
                                           "\n",     "\\",
                                           "\"",     "'",
                                           "/*",     "*/",
                                           "//",     "(",
                                           ")",      "{",
                                           "}",      "[",
                                           "]",      ";",
                                           "=",      ",",
                                           "enum",   "struct",
                                           "kernel", "__attribute__",
                                           "f"};
  std::mt19937 random(1);
  for (int turn = 0; turn < 20000; ++turn) {
    std::string source;
    for (size_t n = random() % 12; n > 0; --n)
      source += pieces[random() % pieces.size()] + (random() % 2 != 0 ? " " : "");
    for (const SourceToken& token : Tokenize(source)) {
      ASSERT_TRUE(!token.text.empty() && token.text.end() <= source.data() + source.size()) << source;
    }
    ASSERT_EQ(IsolateKernels(source, {"g"}).size(), source.size());
    for (const std::string& name : ScanFileScope(source).value_or(FileScope()).names)
      ASSERT_THAT(source, HasSubstr(name));
  }
}

}  // namespace
}  // namespace kcheck
