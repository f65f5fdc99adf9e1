// A test as a case file or an importer states it: sizes are still expressions over params and knobs.
#pragma once

#include <algorithm>
#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "core/files.h"
#include "core/job.h"
#include "core/operand.h"
#include "core/operation.h"
#include "core/result.h"
#include "core/schedule.h"

namespace kcheck {

struct BufferSpec {
  Location where;
  std::string name;
  Role role = Role::kIn;
  ElementType element = ElementType::kFloat;
  std::vector<Expression> shape;  // Empty, with a `file`, for the file's.
  // Without either, the default for its type or operator. With seed 0, the buffer's name gives the seed.
  std::optional<Fill> fill;
  Path file;  // .npy, read only when the test runs.
  std::optional<ImageFormat> image;
};

struct ArgumentSpec {
  Location where;
  // Complete but for what follows.
  Argument argument;
  // kLocal: factors of its bytes. kBuffer: none, or a sub-buffer's offset and size.
  std::vector<Expression> sizes;
  // kScalar without bytes: one for each lane, of type `argument.element`.
  std::vector<std::variant<Expression, double>> lanes;
};

struct LaunchSpec {
  Location where;
  std::string kernel;
  std::vector<Expression> global;
  std::vector<Expression> local;  // All zeros, like none, leaves it to the driver.
  std::vector<Expression> offset;
  std::vector<ArgumentSpec> args;
};

// `code:` or `source:`, as written: its #include lines are not followed yet.
struct SourceText {
  Location where;
  std::string text;
  Path folder;  // Where its #include lines look first.
  Path file;    // Of `source:`.
};
// `generator:`: prints the source.
struct SourceGenerator {
  std::vector<std::string> argv;
};
// `op:`. The test's buffers are the operator's inputs; Operation::inputs is left empty.
struct BuiltInOperator {
  Operation operation;
};
struct Network;
// `command:`: a whole program.
struct WholeProgram {
  std::vector<std::string> argv;
  std::shared_ptr<const Network> network;  // In place of a command: a model, run layer by layer.
  std::string network_identity;
  // It came after `--`: it runs once, with its words as they are and our standard streams.
  bool from_command_line = false;
};
using SubjectSpec = std::variant<SourceText, SourceGenerator, BuiltInOperator, WholeProgram>;

// The name of such a program's case is its command line after this, so that two commands are two cases.
inline constexpr std::string_view kCommandLineMark = "-- ";

struct NoReference {};
struct OperatorReference {
  Operation operation;  // Operation::inputs is left empty.
  OperandSpecs operands;
};
struct KernelReference {
  SourceText source;
  std::string kernel;
  std::vector<Expression> global;
};
struct FileReference {
  std::map<std::string, Path> files;  // By output.
};
// Each output's accepted range, as in a dump.
struct RangeReference {
  std::map<std::string, std::pair<Path, Path>> files;
};
struct CommandReference {
  std::vector<std::string> argv;
};
using Reference = std::variant<NoReference, OperatorReference, KernelReference, FileReference, RangeReference,
                               CommandReference>;

struct Tolerance {
  double absolute = 0;
  double relative = 0;
};

// A known failure. The first one that applies to a variant and a device counts.
struct Expectation {
  Status status = Status::kFail;
  std::optional<Cause> cause;
  std::string device;              // Empty for every device.
  std::optional<Expression> when;  // Over params and knobs; without it, every variant.
};

struct Test {
  Location where;  // `where.file` is the case file as the user named it.
  Path folder;     // Paths start, and commands run, here.
  std::string name;
  SubjectSpec subject;
  std::string options;
  // With a built-in operator, `knobs` holds only those that the case lists.
  Space space;
  KnobValues schedule;  // May leave knobs out: those are swept.
  Location schedule_where;
  std::vector<std::string> required_extensions;
  double timeout = 60;
  std::vector<Expectation> expectations;
  std::vector<BufferSpec> buffers;
  std::vector<LaunchSpec> launches;  // As in a Job, there may be none, or they may lack sizes.
  Reference reference;
  Location reference_where;
  std::optional<Tolerance> tolerance;
  // Why it cannot be run at all, such as an operator that is not supported. It is reported, and the exit
  // is 3.
  std::string unsupported;
  bool has_bad_reference = false;  // It is `unsupported` for a bad reference, which no baseline accepts.
  KnobValues set_params;           // The params that --set names.
};

// What follows from the kind of a test's subject. Other code asks these, and opens `subject` only to read
// its fields.

// Each variant is one job. Not so a `command:`, or a model's chain.
inline bool HasJob(const Test& test) { return !std::holds_alternative<WholeProgram>(test.subject); }
// kcheck writes the kernels, and knows their knobs.
inline bool IsBuiltIn(const Test& test) { return std::holds_alternative<BuiltInOperator>(test.subject); }
// The user's command prints each variant's source, and may print its sizes. That can take seconds.
inline bool HasGenerator(const Test& test) { return std::holds_alternative<SourceGenerator>(test.subject); }
inline bool HasUsersKernels(const Test& test) { return HasJob(test) && !IsBuiltIn(test); }
// Null but for `code:` and `source:`.
inline const SourceText* WrittenSourceOf(const Test& test) { return std::get_if<SourceText>(&test.subject); }

// A `command:`, and not a model's chain.
inline bool IsProgram(const Test& test) {
  return !HasJob(test) && !std::get<WholeProgram>(test.subject).network;
}

// Whether its variants have only each other, or the CPU, to be compared with.
inline bool LacksReference(const Test& test) {
  return HasUsersKernels(test) && std::holds_alternative<NoReference>(test.reference) &&
         std::ranges::any_of(test.buffers, [](const BufferSpec& buffer) { return IsOutput(buffer.role); });
}

// A test that is to be written, with lines for its reader.
struct CaseEntry {
  Test test;
  std::vector<std::string> comments;
};

std::vector<Expression> Constants(const Shape& sizes);
// What a case file would say for this launch.
LaunchSpec SpecOf(const Launch& launch);

struct CaseFile {
  std::vector<std::string> devices;  // Paths of profiles are already resolved.
  std::vector<Test> tests;
};

}  // namespace kcheck
