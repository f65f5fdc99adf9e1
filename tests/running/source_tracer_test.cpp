// Tracing a source string to its file, however a build has dressed it.
#include "harness/running/source_tracer.h"

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <random>

#include "core/text.h"

namespace kcheck {
namespace {

std::vector<std::string> RandomKernelLines(std::mt19937& random) {
  std::vector<std::string> lines(5 + random() % 40);
  for (std::string& line : lines)
    line =
        random() % 4 == 0 ? "y[i] += x[i];" : fmt::format("float v{} = x[i + {}];", random(), random() % 9);
  lines.front() = fmt::format("kernel void k{}(global float* x, global float* y) {{", random());
  return lines;
}

StackFrame Traced(const std::vector<std::string>& source, size_t index, const Path& folder) {
  std::map<int, std::string_view> lines;
  for (const std::string& line : source) lines.emplace(lines.size() + 1, line);
  StackFrame frame{.line = static_cast<int>(index + 1), .text = source[index]};
  SourceTracer({folder}).Trace(lines, {}, 0, frame);
  return frame;
}

TEST(SourceTracer, FindsEachLineInItsOwnFile) {
  for (unsigned seed = 0; seed < 60; ++seed) {
    std::mt19937 random(seed);
    const TemporaryFolder folder;
    const std::vector<std::string> kernel = RandomKernelLines(random);
    const bool quoted = seed % 3 == 0;
    const char* end = seed % 2 == 0 ? "\r\n" : "\n";
    std::string file = seed % 5 == 0 ? "\xEF\xBB\xBF" : "";
    std::vector<int> numbers;
    int number = 0;
    for (const std::string& line : kernel) {
      for (; random() % 4 == 0; ++number)
        file += fmt::format("// A comment that the build takes out.{}", end);
      file += quoted ? fmt::format("  \"{}\\n\"{}", line, end) : line + end;
      numbers.push_back(++number);
    }
    const Path path = folder.path() / (quoted ? "src/ops.cpp" : "src/ops.cl");
    WriteFile(path, file);
    WriteFile(folder.path() / "another.cl", Join(RandomKernelLines(random), "\n"));

    std::vector<std::string> source = kernel;
    source.insert(source.begin(), "#define T float");
    const size_t index = random() % kernel.size();
    const StackFrame frame = Traced(source, index + 1, folder.path());
    EXPECT_EQ(PlaceOf(frame), fmt::format("{}:{}", RelativePath(path), numbers[index])) << "seed " << seed;
  }
}

TEST(SourceTracer, NamesNoFileThatOnlySharesTheLine) {
  const TemporaryFolder folder;
  WriteFile(folder.path() / "another.cl",
            "kernel void another(global float* y, global float* x, int n) {\ny[i] += x[i];\n}\n");
  EXPECT_EQ(PlaceOf(Traced({"kernel void mine(global float* x, global float* y) {", "y[i] += x[i];", "}"}, 1,
                           folder.path())),
            "line 2");
}

}  // namespace
}  // namespace kcheck
