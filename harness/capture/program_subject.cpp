#include "harness/capture/program_subject.h"

#include "core/emulator_folder.h"
#include "core/user_command.h"
#include "harness/capture/program_judge.h"

namespace kcheck {
namespace {

capture::RecorderSettings RecorderFor(const Target& target, bool traces) {
  if (!target.abilities().checks_accesses) {
    return {.device_type = static_cast<uint64_t>(target.machine().type.value_or(0)),
            .platform = target.machine().platform,
            .watch_only = true,
            .traces = traces};
  }
  return {.emulated = true,
          .board = target.abilities().predicts ? std::optional(target.profile()) : std::nullopt,
          .max_data_bytes = kMostDumpedBytes,
          .watch_only = true,
          .traces = traces};
}

class ProgramSubject : public Subject {
 public:
  ProgramSubject(const Variant& variant, const TrialContext& context, ProgramConsole& console,
                 const Target* against)
      : test_(*variant.test),
        program_(std::get<WholeProgram>(test_.subject)),
        bindings_(variant.bindings),
        target_(context.target),
        context_(context),
        tracer_(context.resources.sources),
        console_(console),
        against_(against) {}

  // Every run of a program is a fresh process.
  Attempt Try(Conditions /*conditions*/) override {
    Command command =
        program_.from_command_line ? Command{program_.argv} : UserCommand(program_.argv, test_, bindings_);
    for (const auto& [name, value] : bindings_) command.environment[name] = ToString(value);
    Attempt attempt = target_.abilities().runs_programs_here ? RunHere(command) : RunThere(command);
    attempt.settled |= program_.from_command_line;
    return attempt;
  }

 private:
  Attempt RunHere(const Command& command) {
    const auto folder = std::make_shared<TemporaryFolder>();
    const capture::RecorderSettings settings = RecorderFor(target_, against_ != nullptr);
    capture::WatchedProgram watched;
    const auto watch = [&](const capture::Foreground* foreground) {
      watched = capture::WatchProgram(command, settings, folder->path(), tracer_, foreground, test_.timeout);
    };
    if (program_.from_command_line) {
      console_.announce(target_);
      console_.input.Give([&](const Descriptor& input) {
        const capture::Foreground foreground{input, std::bind_front(console_.show, std::cref(target_))};
        watch(&foreground);
      });
      if (watched.interrupted) console_.interrupted = true;
    } else {
      watch(nullptr);
    }
    return capture::JudgeWatched(std::move(watched), folder, test_, target_, tracer_, MakeComparer());
  }

  capture::Comparer MakeComparer() {
    if (against_ == nullptr) return nullptr;
    return [this](const capture::Recording& recording, const std::vector<Finding>& known) {
      return capture::CompareLaunches(recording, known, *against_, context_, [&](const Finding& finding) {
        if (program_.from_command_line) console_.show(target_, {finding});
      });
    };
  }

  Attempt RunThere(const Command& command) {
    if (program_.from_command_line) console_.announce(target_);
    RemoteRun run = target_.RunProgram(test_, command, RecorderFor(target_, against_ != nullptr));
    if (run.interrupted) console_.interrupted = true;
    if (run.verdict && run.verdict->succeeded() && against_ != nullptr) {
      return {{.status = Status::kSkip,
               .left_out = true,
               .message = "the recorder does not run on the board, so no launch was compared"}};
    }
    if (run.verdict) return {*run.verdict};
    return capture::JudgeWatched({.exit = run.exit, .log = std::move(run.log)}, run.recording, test_, target_,
                                 tracer_, MakeComparer());
  }

  const Test& test_;
  const WholeProgram& program_;
  const Bindings& bindings_;
  const Target& target_;
  TrialContext context_;
  SourceTracer& tracer_;
  ProgramConsole& console_;
  const Target* against_;
};

}  // namespace

std::unique_ptr<Subject> MakeProgramSubject(const Variant& variant, const TrialContext& context,
                                            ProgramConsole& console, const Target* against) {
  return std::make_unique<ProgramSubject>(variant, context, console, against);
}

}  // namespace kcheck
