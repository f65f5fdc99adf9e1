#include "devices/farm/labgrid.h"

#include <fmt/core.h>

#include "core/error.h"
#include "core/text.h"
#include "devices/farm/shell.h"

namespace kcheck {
namespace {

constexpr double kLabgridSeconds = 60;

// From the line "Place 'NAME':" of `labgrid-client show`.
std::string ExactPlaceName(std::string_view shown) {
  constexpr std::string_view kBefore = "Place '", kAfter = "':";
  for (std::string_view line : SplitLines(shown)) {
    if (!line.starts_with(kBefore)) continue;
    line.remove_prefix(kBefore.size());
    if (line.ends_with(kAfter)) return std::string(line.substr(0, line.size() - kAfter.size()));
  }
  throw ToolError("labgrid-client did not show the place's name");
}

}  // namespace

void LabgridHold::Dismissal::operator()(Child* keeper) const {
  keeper->CloseInput();
  keeper->Dismiss(After(kLabgridSeconds));
  delete keeper;
}

LabgridHold::LabgridHold(LabgridPlace place) : place_(std::move(place)) {
  if (!FindOnPath("labgrid-client")) throw ToolError("labgrid-client is not on PATH; pip install labgrid");
  // A reservation of a misspelt place would only wait, and so would one of an alias.
  place_.name = ExactPlaceName(Ask({"-p", place_.name, "show"}));

  Command keeper = Client({});
  keeper.argv = {"sh", "-c", std::string(EmbeddedText(FarmScripts(), "labgrid.sh")), "sh", place_.name};
  keeper_.reset(new Child(keeper));
  const std::optional<std::string> token = ReadLine(*keeper_, After(kLabgridSeconds));
  if (!token) throw ToolError("labgrid gave no reservation: " + LastWords(keeper_->TakeErrors()));
  const bool waited_in_vain = RunToEnd(Client({"wait", *token}), place_.wait).exit.timed_out;
  try {
    // Tried in any case: a short wait is over before the client has started.
    Ask({"-p", "+" + *token, "acquire"});
  } catch (const ToolError&) {
    if (!waited_in_vain) throw;
    throw ToolError(fmt::format("the labgrid place {} was not free within {} s", place_.name, place_.wait));
  }
}

Command LabgridHold::Client(std::vector<std::string> words) const {
  words.insert(words.begin(), "labgrid-client");
  // With an environment file, the client would acquire that file's places instead.
  Command command{.argv = std::move(words), .environment = {{"LG_ENV", ""}, {"LG_STATE", ""}}};
  if (!place_.coordinator.empty()) command.environment["LG_COORDINATOR"] = place_.coordinator;
  return command;
}

std::string LabgridHold::Ask(std::vector<std::string> words) const {
  const Finished finished = RunToEnd(Client(std::move(words)), kLabgridSeconds);
  if (!finished.exit.ok())
    throw ToolError(
        fmt::format("labgrid-client {}: {}", Describe(finished.exit), LastWords(finished.errors)));
  return finished.output;
}

}  // namespace kcheck
