#include "devices/front_end/dialect.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "core/build_options.h"
#include "core/embedded.h"
#include "core/features.h"
#include "core/text.h"

namespace kcheck {

EmbeddedFiles DialectHeaders();

namespace {

// These leave as warnings what only clang's recent releases refuse. Boards' compilers are older.
constexpr std::string_view kOlderCompilersLeniency =
    "-Wno-error=int-conversion -Wno-error=incompatible-pointer-types -Wno-error=implicit-int";

std::string MacrosOf(const Profile& board, int language) {
  std::string text = FeatureMacros(board, {});
  for (const std::string& feature : board.opencl_c_features.value_or(std::vector<std::string>{})) {
    if (language >= 300 && IsIdentifier(feature)) text += fmt::format("#undef {0}\n#define {0} 1\n", feature);
  }
  // No board is a SPIR device, and sources choose code by such macros.
  for (const char* name : {"SPIR", "SPIR32", "SPIR64"})
    text += fmt::format("#undef __{0}\n#undef __{0}__\n", name);
  return text;
}

std::string DeclarationsOf(const Profile& board) {
  // The 3 marks a system header, in which clang warns of nothing.
  std::string text = "# 1 \"opencl-c-base.h\" 3\n";
  text += EmbeddedText(DialectHeaders(), "opencl-c-base.h");
  text += "# 1 \"vendor_builtins.cl\" 3\n";
  text += EmbeddedText(DialectHeaders(), "vendor_builtins.cl");
  if (HasExtension(board, "cl_qcom_reqd_sub_group_size") == true)
    text += fmt::format("#define qcom_reqd_sub_group_size(width) annotate(\"{}\" width)\n", kQualcommWidth);
  // So that clang takes a pragma for a vendor's extension that it does not know.
  for (const std::string& name : board.extensions.value_or(std::vector<std::string>{})) {
    if (IsIdentifier(name) && !Contains(name, "_khr_"))
      text += fmt::format("#pragma OPENCL EXTENSION {0} : begin\n#pragma OPENCL EXTENSION {0} : end\n", name);
  }
  return text;
}

}  // namespace

bool ChangesMeaning(std::string_view option) {
  constexpr auto kSwitches =
      std::to_array<std::string_view>({"-cl-single-precision-constant", "-cl-finite-math-only",
                                       "-cl-fast-relaxed-math", "-cl-uniform-work-group-size"});
  return (option.size() > 2 && (option.starts_with("-D") || option.starts_with("-U"))) ||
         option.starts_with("-cl-std=") || std::ranges::count(kSwitches, option) > 0;
}

Dialect DialectOf(const Profile& given, Features features, std::string_view options) {
  static const Profile kNoBoard;
  const Profile& board = features == Features::kAll ? kNoBoard : given;
  const int unasked = VersionNumber(board.opencl_c_version) == 110 ? 110 : 120;
  const int language = RequestedLanguage(options) != 0 ? RequestedLanguage(options) : unasked;
  Dialect dialect{
      .arguments = SplitWords(fmt::format(
          "-cl-std=CL1.{} -fdeclare-opencl-builtins -cl-kernel-arg-info {} {} {}", unasked / 10 % 10,
          kOlderCompilersLeniency, language == 200 ? "-fblocks" : "",
          features == Features::kAll ? "-cl-ext=+all"
                                     : ClangExtensions(board, language, features == Features::kPossible))),
      .macros = MacrosOf(board, language),
      .declarations = DeclarationsOf(board)};
  for (const std::string& option : SplitOptions(options)) {
    if (ChangesMeaning(option) || (option.starts_with("-I") && option.size() > 2))
      dialect.arguments.push_back(option);
    if (option == "-w" || option == "-Werror") dialect.warnings.push_back(option);
  }
  return dialect;
}

}  // namespace kcheck
