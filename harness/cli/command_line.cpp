#include "harness/cli/command_line.h"

#include <fmt/core.h>

#include <CLI/CLI.hpp>

#include "core/text.h"
#include "core/version.h"

namespace kcheck {

template <typename T>
Subcommand& Subcommand::Option(const std::string& name, const std::string& placeholder, T& value,
                               const std::string& help) {
  CLI::Option* option = app_.add_option(name, value, help)->type_name(placeholder);
  if (!name.starts_with('-')) {
    option->required();
  } else if (std::is_same_v<T, std::vector<std::string>>) {
    // Otherwise it would swallow the paths that follow it.
    option->allow_extra_args(false);
  }
  if constexpr (std::is_arithmetic_v<T>) {
    option->check(
        [](const std::string& text) { return text.starts_with('-') ? "it cannot be negative" : ""; });
  }
  return *this;
}
template Subcommand& Subcommand::Option(const std::string&, const std::string&, std::string&,
                                        const std::string&);
template Subcommand& Subcommand::Option(const std::string&, const std::string&, std::vector<std::string>&,
                                        const std::string&);
template Subcommand& Subcommand::Option(const std::string&, const std::string&, int&, const std::string&);
template Subcommand& Subcommand::Option(const std::string&, const std::string&, int64_t&, const std::string&);
template Subcommand& Subcommand::Option(const std::string&, const std::string&, double&, const std::string&);

Subcommand& Subcommand::Flag(const std::string& name, bool& value, const std::string& help) {
  app_.add_flag(name, value, help);
  return *this;
}

Subcommand& Subcommand::Require(const std::string& name, bool required) {
  app_.get_option(name)->required(required);
  return *this;
}

CommandLine::CommandLine()
    : app_(
          std::make_unique<CLI::App>("Builds OpenCL kernels on each device, checks their numbers, dumps each "
                                     "failure, and finds the knob that causes it.",
                                     "kcheck")) {
  app_->set_version_flag("--version", fmt::format("kcheck {}", Version()));
  app_->require_subcommand(0, 1);
  app_->footer(
      "Start with:  kcheck run --device mali-t860 -- ./your-program\n        or:  kcheck run "
      "cases/ssd.yaml\nEach subcommand's --help has examples.");
}

CommandLine::~CommandLine() = default;

Subcommand CommandLine::Add(const std::string& name, const std::string& purpose, const std::string& examples,
                            std::function<int()> action) {
  CLI::App* app = app_->add_subcommand(name, purpose);
  app->footer("Examples:\n  " + ReplaceAll(Trim(examples), "\n", "\n  "));
  app->callback([this, action = std::move(action)] { status_ = action(); });
  return Subcommand(*app);
}

int CommandLine::Dispatch(int argc, char** argv) {
  std::vector<std::string> names;
  for (const CLI::App* app : app_->get_subcommands({})) names.push_back(app->get_name());
  if (argc > 1 && argv[1][0] != '-' && std::count(names.begin(), names.end(), argv[1]) == 0) {
    throw InputError(UnknownName("subcommand", argv[1], names));
  }
  if (argc > 1 && trailing_.contains(argv[1])) {
    char** dashes = std::find(argv, argv + argc, std::string_view("--"));
    trailing_[argv[1]]->assign(std::min(dashes + 1, argv + argc), argv + argc);
    argc = static_cast<int>(dashes - argv);
  }
  try {
    app_->parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app_->exit(error) == 0 ? 0 : 2;
  }
  if (!app_->get_subcommands().empty()) return status_;
  fmt::print(stderr, "{}", app_->help());
  return 2;
}

std::map<std::string, std::vector<std::string>> CommandLine::OptionsBySubcommand() const {
  std::map<std::string, std::vector<std::string>> options;
  for (const CLI::App* app : app_->get_subcommands({})) {
    for (const CLI::Option* option : app->get_options()) {
      for (const std::string& name : option->get_lnames()) options[app->get_name()].push_back("--" + name);
    }
  }
  return options;
}

Bindings ParseSettings(const std::vector<std::string>& words) {
  Bindings settings;
  for (const std::string& word : words) {
    const size_t equals = word.find('=');
    const std::string name(Trim(word.substr(0, equals)));
    if (equals == std::string::npos || !IsIdentifier(name))
      throw InputError(fmt::format("--set takes NAME=VALUE, not '{}'", word));
    settings[name] = ParseValue(Trim(word.substr(equals + 1)));
  }
  return settings;
}

}  // namespace kcheck
