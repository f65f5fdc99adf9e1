#include "harness/capture/watched_program.h"

#include <fmt/core.h>

#include "core/error.h"
#include "core/text.h"

namespace kcheck::capture {

WatchedProgram WatchProgram(Command command, const RecorderSettings& settings, const Path& recording,
                            SourceTracer& tracer, const Foreground* foreground, double timeout) {
  const std::string command_line = ShellLine(command.argv);
  command.argv = PrepareRecording(command.argv, recording, settings);
  for (const auto& [name, value] : settings.environment) command.environment[name] = value;
  FindingFeed feed(recording, tracer);
  const auto take_news = [&] {
    std::vector<Finding> news = feed.News();
    if (foreground != nullptr && !news.empty()) foreground->show(std::move(news));
  };
  WatchedProgram watched;
  if (foreground != nullptr) {
    const ForegroundExit ended = RunInForeground(command, foreground->input, take_news);
    watched = {ended.exit, ended.interrupted};
  } else {
    command.output_is_log = true;
    Finished finished = RunToEnd(command, timeout);
    watched = {.exit = finished.exit, .log = std::move(finished.errors)};
  }
  if (!ProgramStarted(recording)) {
    throw ToolError(watched.log.empty() ? "the program was not started"
                                        : ReplaceAll(Trim(watched.log), "kcheck-record: ", ""));
  }
  const bool outlived = !watched.interrupted && !feed.AwaitWriters();
  take_news();
  watched.found = feed.Finish();
  watched.found.outlived = outlived;
  watched.command_line = command_line;
  return watched;
}

void RequireProgram(const std::string& name) {
  if (!FindOnPath(name)) throw InputError(fmt::format("there is no program '{}' to run", name));
}

}  // namespace kcheck::capture
