// Declares subcommands and their options, without showing the parser's heavy header.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "core/expression.h"

namespace CLI {
class App;
}

namespace kcheck {

// Values must outlive the parsing.
class Subcommand {
 public:
  explicit Subcommand(CLI::App& app) : app_(app) {}

  // A name without dashes is a positional argument, and is required. A list option may be repeated.
  // `value` is a string, a list of strings, an int, an int64_t or a double.
  template <typename T>
  Subcommand& Option(const std::string& name, const std::string& placeholder, T& value,
                     const std::string& help);
  Subcommand& Flag(const std::string& name, bool& value, const std::string& help);
  Subcommand& Require(const std::string& name, bool required = true);

 private:
  CLI::App& app_;
};

class CommandLine {
 public:
  CommandLine();
  ~CommandLine();

  // `action` gives the exit status.
  Subcommand Add(const std::string& name, const std::string& purpose, const std::string& examples,
                 std::function<int()> action);
  // Gives a subcommand what follows `--` untouched: the parser would split a word such as [a,b].
  void TakeWordsAfterDashes(const std::string& name, std::vector<std::string>& words) {
    trailing_[name] = &words;
  }
  int Dispatch(int argc, char** argv);

  std::map<std::string, std::vector<std::string>> OptionsBySubcommand() const;

 private:
  std::unique_ptr<CLI::App> app_;
  std::map<std::string, std::vector<std::string>*> trailing_;
  int status_ = 0;
};

// From the NAME=VALUE words of --set.
Bindings ParseSettings(const std::vector<std::string>& words);

// Each subcommand is one file.
void AddCaptureCommand(CommandLine& line);
void AddRunCommand(CommandLine& line);
void AddInitCommand(CommandLine& line);
void AddCompletionCommand(CommandLine& line);
void AddReportCommand(CommandLine& line);
void AddDevicesCommand(CommandLine& line);
void AddMesaCommand(CommandLine& line);
void AddNdkCommand(CommandLine& line);
void AddShrinkCommand(CommandLine& line);
void AddImportCommand(CommandLine& line);

}  // namespace kcheck
