// Runs each kernel of kernels/*.cl, as Launcher describes. It must give the findings that its `// finds`
// comments state on their lines, and no others. A file named *_2_0.cl needs OpenCL C 2.0; the rest also run
// with 32 bits.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <filesystem>

#include "core/files.h"
#include "core/text.h"
#include "tests/emulator_checks/launcher.h"

namespace kcheck::emulator {
namespace {

std::map<std::string, std::vector<std::string>> ExpectedByKernel(std::string_view source) {
  constexpr std::string_view kKernel = "kernel void ";
  constexpr std::string_view kFinds = "// finds ";
  std::map<std::string, std::vector<std::string>> expected;
  std::vector<std::string>* current = nullptr;
  int number = 0;
  for (const std::string_view line : SplitLines(source)) {
    ++number;
    if (line.starts_with(kKernel)) {
      current = &expected[std::string(line.substr(kKernel.size(), line.find('(') - kKernel.size()))];
    }
    if (const size_t at = line.find(kFinds); at != std::string_view::npos && current != nullptr) {
      current->push_back(fmt::format("{}: {}", number, line.substr(at + kFinds.size())));
    }
  }
  return expected;
}

class KernelFile : public testing::TestWithParam<std::string> {};

TEST_P(KernelFile, GivesTheFindingsInItsComments) {
  const std::string source =
      ReadTextFile(KCHECK_SOURCE_DIR "/tests/emulator_checks/kernels/" + GetParam() + ".cl");
  const auto expected = ExpectedByKernel(source);
  std::vector programs = {Built(RichBoard(), source, "-cl-std=CL2.0"),
                          Built(RichBoard(), source, "-cl-std=CL2.0 -kcheck-optimise")};
  if (!GetParam().ends_with("_2_0")) programs.push_back(Built(PlainBoard(), source, "-kcheck-optimise"));
  for (const std::shared_ptr<Program>& program : programs) {
    ASSERT_EQ(program->kernels().size(), expected.size());
    for (const auto& [kernel, findings] : expected) {
      EXPECT_THAT(Summaries(Launcher(program, kernel).Run()), testing::UnorderedElementsAreArray(findings))
          << kernel << " in build " << &program - programs.data();
    }
  }
}

std::vector<std::string> KernelFiles() {
  std::vector<std::string> names;
  for (const auto& file :
       std::filesystem::directory_iterator(KCHECK_SOURCE_DIR "/tests/emulator_checks/kernels")) {
    names.push_back(file.path().stem());
  }
  std::ranges::sort(names);
  return names;
}

INSTANTIATE_TEST_SUITE_P(Emulator, KernelFile, testing::ValuesIn(KernelFiles()),
                         [](const auto& test) { return test.param; });

}  // namespace
}  // namespace kcheck::emulator
