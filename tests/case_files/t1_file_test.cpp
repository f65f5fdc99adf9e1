// What a T1 file's thresholds and values become.
#include "harness/loading/t1_file.h"

#include <gmock/gmock.h>

#include "core/files.h"
#include "core/text.h"

namespace kcheck {
namespace {

// The outputs are `a` and `b`, of 8 floats each.
Test ImportedT1(const std::string& references, const std::string& values = "[8]") {
  const TemporaryFolder folder;
  WriteFile(folder.path() / "k.cl",
            "kernel void k(global float* a, global float* b, long n) { *a = grid_size_x; }");
  const std::string t1 = R"({"ConfigurationSpace": {"TuningParameters": [{"Name": "K", "Values": VALUES}]},
    "KernelSpecification": {"Language": "OpenCL", "KernelName": "k", "KernelFile": "k.cl",
      "ProblemSize": [8], "LocalSize": {"X": "K"},
      "Arguments": [{"Name": "a", "Type": "float", "MemoryType": "Vector", "Size": 8},
                    {"Name": "b", "Type": "float", "MemoryType": "Vector", "Size": 8},
                    {"Name": "n", "Type": "int64", "MemoryType": "Scalar", "FillValue": 9007199254740993},
                    {"Name": "v", "Type": "int64", "MemoryType": "Vector", "Size": 1, "FillType": "Constant",
                     "FillValue": 9007199254740993}],
      "ReferenceArguments": [REFERENCES]}})";
  WriteFile(folder.path() / "t1.json",
            ReplaceAll(ReplaceAll(t1, "REFERENCES", references), "VALUES", values));
  return LoadT1File(folder.path() / "t1.json", folder.path()).entry.test;
}

std::string ReferenceOfHalf(const std::string& target, const std::string& method,
                            const std::string& threshold) {
  return R"({"FillType": "Constant", "FillValue": 0.5, "TargetName": ")" + target +
         R"(", "ValidationMethod": ")" + method + R"(", "ValidationThreshold": )" + threshold + "}";
}

TEST(T1File, TheToleranceIsNoLooserThanAnyThreshold) {
  const auto tolerance = [](const std::string& references) {
    const Tolerance found = ImportedT1(references).tolerance.value_or(Tolerance{-1, -1});
    return std::pair{found.absolute, found.relative};
  };
  const std::string each = "SideBySideComparison", relative = "SideBySideRelativeComparison";
  EXPECT_EQ(tolerance(ReferenceOfHalf("a", "AbsoluteDifference", "2")), std::pair(0.25, 0.0));
  EXPECT_EQ(tolerance(ReferenceOfHalf("a", relative, "0.25")), std::pair(0.0, 0.25));
  EXPECT_EQ(tolerance(ReferenceOfHalf("a", each, "0") + "," + ReferenceOfHalf("b", each, "0.1")),
            std::pair(0.0, 0.0));
  EXPECT_EQ(tolerance(ReferenceOfHalf("a", each, "1") + "," + ReferenceOfHalf("b", relative, "0.25")),
            std::pair(0.125, 0.0));
}

TEST(T1File, KeepsLongScalarsBooleansAndTheGrid) {
  const kcheck::Test test = ImportedT1("");
  EXPECT_EQ(test.launches[0].args[2].argument.bytes, std::string("\1\0\0\0\0\0\x20\0", 8));
  EXPECT_EQ(test.buffers[2].file.filename(), "v.npy");
  EXPECT_THAT(test.options, testing::StartsWith("-Dgrid_size_x=((8+(K)-1)/(K)) -Dgrid_size_y=1"));
  for (const char* values : {"[true, false]", "\"[true, false]\""})
    EXPECT_THAT(ImportedT1("", values).space.knobs[0].values,
                testing::ElementsAre(Value(int64_t{1}), Value(int64_t{0})));
}

}  // namespace
}  // namespace kcheck
