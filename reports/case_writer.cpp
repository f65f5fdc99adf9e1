#include "reports/case_writer.h"

#include <fmt/format.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <cmath>

#include "core/text.h"

namespace kcheck {
namespace {

using YAML::BeginMap;
using YAML::BeginSeq;
using YAML::EndMap;
using YAML::EndSeq;
using YAML::Flow;

std::string RealText(double number) {
  if (number == 0 && std::signbit(number)) return "-0.0";
  if (std::isfinite(number)) return fmt::to_string(number);
  return std::isnan(number) ? ".nan" : number > 0 ? ".inf" : "-.inf";
}

class TestWriter {
 public:
  explicit TestWriter(const Test& test) : test_(test) {}

  std::string Write() {
    out_ << BeginMap;
    Put("name", test_.name);
    if (!test_.unsupported.empty()) {
      Put("unsupported", test_.unsupported);
    } else if (const auto* built_in = std::get_if<BuiltInOperator>(&test_.subject)) {
      PutOperator(built_in->operation);
      PutSpace();
    } else {
      Put("source", Relative(std::get<SourceText>(test_.subject).file));
      if (!test_.options.empty()) Put("options", test_.options);
      if (test_.timeout != Test().timeout) out_ << "timeout" << RealText(test_.timeout);
      PutSpace();
      PutLaunches();
      PutReference();
      if (const auto& tolerance = test_.tolerance) {
        out_ << "tolerance" << Flow << BeginMap << "abs" << RealText(tolerance->absolute) << "rel"
             << RealText(tolerance->relative) << EndMap;
      }
    }
    out_ << EndMap;
    return out_.c_str();
  }

 private:
  // Quoted wherever YAML, or the reader of case files, might take it for something else.
  void PutText(const std::string& text) {
    const bool is_word =
        IsIdentifier(ReplaceAll(ReplaceAll(ReplaceAll(text, "/", "_"), "-", "_"), ".", "_")) &&
        IsIdentifier(text.substr(0, 1)) && !Contains(" null true false ", " " + Lowercase(text) + " ");
    if (!is_word) out_ << YAML::DoubleQuoted;
    out_ << text;
  }
  void Put(std::string_view key, const std::string& text) {
    out_ << std::string(key);
    PutText(text);
  }
  void PutValue(const Value& value) {
    if (const auto* text = std::get_if<std::string>(&value)) return PutText(*text);
    out_ << std::get<int64_t>(value);
  }
  void PutSizes(const char* key, const std::vector<Expression>& sizes) {
    out_ << key << Flow << BeginSeq;
    for (const Expression& size : sizes) PutValue(ParseValue(size.text()));
    out_ << EndSeq;
  }
  // One stands alone, and several make a list.
  void PutNumbers(const std::vector<std::string>& numbers) {
    numbers.size() == 1 ? out_ << numbers[0] : out_ << Flow << numbers;
  }
  void PutValues(const char* key, const auto& values) {
    if (values.empty()) return;
    out_ << key << Flow << BeginMap;
    for (const auto& [name, value] : values) {
      PutText(name);
      PutValue(value);
    }
    out_ << EndMap;
  }
  std::string Relative(const Path& path) const { return path.lexically_proximate(test_.folder); }

  void PutSpace() {
    PutValues("params", test_.space.params);
    if (!test_.space.knobs.empty()) {
      out_ << "knobs" << Flow << BeginMap;
      for (const Knob& knob : test_.space.knobs) {
        out_ << knob.name << BeginSeq;
        for (const Value& value : knob.values) PutValue(value);
        out_ << EndSeq;
      }
      out_ << EndMap;
    }
    if (!test_.space.where.empty()) {
      out_ << "where" << BeginSeq;
      for (const Expression& rule : test_.space.where) PutText(rule.text());
      out_ << EndSeq;
    }
    PutValues("schedule", test_.schedule);
  }

  void PutOperator(const Operation& operation) {
    out_ << "op" << operation.name << "inputs" << BeginSeq;
    for (const BufferSpec& buffer : test_.buffers) PutBuffer(buffer, false);
    out_ << EndSeq;
    if (operation.attributes.empty()) return;
    out_ << "attributes" << Flow << BeginMap;
    for (const auto& [key, attribute] : operation.attributes) {
      std::vector<std::string> numbers;
      if (const auto* word = std::get_if<std::string>(&attribute)) {
        Put(key, *word);
        continue;
      }
      if (const auto* integers = std::get_if<std::vector<int64_t>>(&attribute)) {
        for (const int64_t integer : *integers) numbers.push_back(std::to_string(integer));
      } else {
        for (const double real : std::get<std::vector<double>>(attribute)) numbers.push_back(RealText(real));
      }
      out_ << key;
      PutNumbers(numbers);
    }
    out_ << EndMap;
  }

  void PutFill(const BufferSpec& buffer) {
    if (!buffer.file.empty()) {
      out_ << "fill" << BeginMap;
      Put("file", Relative(buffer.file));
      out_ << EndMap;
    } else if (buffer.fill && buffer.fill->data) {
      out_ << "fill";
      PutNumbers(ExactTexts(buffer.element, *buffer.fill->data).value());
    } else if (buffer.fill) {
      out_ << "fill" << BeginMap << "uniform"
           << std::vector{RealText(buffer.fill->low), RealText(buffer.fill->high)};
      if (buffer.fill->step > 0) out_ << "step" << RealText(buffer.fill->step);
      out_ << "seed" << buffer.fill->seed << EndMap;
    }
  }

  void PutBuffer(const BufferSpec& buffer, bool with_role) {
    out_ << Flow << BeginMap;
    if (with_role) Put(Name(buffer.role), buffer.name);
    out_ << "type" << std::string(Name(buffer.element));
    PutSizes("shape", buffer.shape);
    if (buffer.image == ImageFormat{}) {
      out_ << "image" << true;
    } else if (const auto& image = buffer.image) {
      const auto [normalized, array, bgra, over_buffer] = *image;
      out_ << "image" << BeginMap;
      for (const auto& [key, is_set] :
           {std::pair{"normalized", normalized}, {"array", array}, {"bgra", bgra}, {"buffer", over_buffer}}) {
        if (is_set) out_ << key << true;
      }
      out_ << EndMap;
    }
    PutFill(buffer);
    out_ << EndMap;
  }

  void PutScalar(const ArgumentSpec& spec) {
    const Argument& argument = spec.argument;
    std::vector<std::string> lanes;
    for (const auto& lane : spec.lanes) {
      const auto* expression = std::get_if<Expression>(&lane);
      lanes.push_back(expression != nullptr ? expression->text() : RealText(std::get<double>(lane)));
    }
    if (argument.element && lanes.empty())
      lanes = ExactTexts(*argument.element, argument.bytes).value_or(lanes);
    if (lanes.empty()) {
      const std::vector<unsigned char> bytes(argument.bytes.begin(), argument.bytes.end());
      out_ << "bytes" << YAML::DoubleQuoted << fmt::format("{:02x}", fmt::join(bytes, ""));
      return;
    }
    out_ << "type"
         << fmt::format("{}{}", Name(*argument.element), lanes.size() > 1 ? std::to_string(lanes.size()) : "")
         << "value";
    PutNumbers(lanes);
  }

  void PutArgument(const ArgumentSpec& spec, size_t position) {
    const Argument& argument = spec.argument;
    if (argument.kind == Argument::Kind::kNull) return void(out_ << YAML::Null);
    if (argument.kind == Argument::Kind::kBuffer && spec.sizes.empty()) {
      const BufferSpec& buffer = test_.buffers[argument.buffer];
      return argument.buffer < declared_ ? PutText(buffer.name) : (++declared_, PutBuffer(buffer, true));
    }
    const std::string name = argument.name.empty() ? fmt::format("arg{}", position) : argument.name;
    out_ << Flow << BeginMap;
    if (argument.kind == Argument::Kind::kBuffer) {
      Put("buffer", test_.buffers[argument.buffer].name);
      out_ << "offset" << spec.sizes[0].text() << "size" << spec.sizes[1].text();
    } else if (argument.kind == Argument::Kind::kLocal) {
      // With a type, the last factor is that type's size.
      Put("local", name);
      out_ << "type" << std::string(Name(argument.element.value_or(ElementType::kUchar)));
      PutSizes("shape", {spec.sizes.begin(), spec.sizes.end() - (argument.element ? 1 : 0)});
    } else if (argument.kind == Argument::Kind::kSampler) {
      Put("sampler", name);
      out_ << "normalized" << argument.sampler.normalized << "addressing"
           << std::string(Name(argument.sampler.addressing)) << "filter"
           << (argument.sampler.linear ? "linear" : "nearest");
    } else {
      Put("scalar", name);
      PutScalar(spec);
    }
    out_ << EndMap;
  }

  void PutLaunch(const LaunchSpec& launch) {
    if (!launch.kernel.empty()) Put("kernel", launch.kernel);
    if (launch.global.empty()) return;
    PutSizes("global", launch.global);
    if (!launch.local.empty()) PutSizes("local", launch.local);
    if (!launch.offset.empty()) PutSizes("offset", launch.offset);
    out_ << "args" << (launch.args.empty() ? Flow : YAML::Block) << BeginSeq;
    for (size_t i = 0; i < launch.args.size(); ++i) PutArgument(launch.args[i], i);
    out_ << EndSeq;
  }

  // Whether declaring each buffer where it is first passed keeps their order.
  bool ArgumentsCanDeclare() const {
    int next = 0;
    for (const ArgumentSpec& spec : test_.launches[0].args) {
      if (spec.argument.buffer < next) continue;
      if (spec.argument.buffer > next++ || !spec.sizes.empty()) return false;
    }
    return test_.launches.size() == 1 && next == std::ssize(test_.buffers);
  }

  void PutLaunches() {
    if (test_.launches.empty() || test_.launches[0].global.empty()) {
      if (test_.launches.size() == 1) PutLaunch(test_.launches[0]);
      out_ << "launch" << false;
      return;
    }
    if (!test_.buffers.empty() && !ArgumentsCanDeclare()) {
      out_ << "buffers" << BeginSeq;
      for (const BufferSpec& buffer : test_.buffers) PutBuffer(buffer, true);
      out_ << EndSeq;
      declared_ = static_cast<int>(test_.buffers.size());
    }
    if (test_.launches.size() == 1) return PutLaunch(test_.launches[0]);
    out_ << "launches" << BeginSeq;
    for (const LaunchSpec& launch : test_.launches) {
      out_ << BeginMap;
      PutLaunch(launch);
      out_ << EndMap;
    }
    out_ << EndSeq;
  }

  void PutReference() {
    if (const auto* given = std::get_if<FileReference>(&test_.reference)) {
      out_ << "reference" << BeginMap << "files" << BeginMap;
      for (const auto& [output, file] : given->files) {
        PutText(output);
        PutText(Relative(file));
      }
      out_ << EndMap << EndMap;
    } else if (const auto* ranges = std::get_if<RangeReference>(&test_.reference)) {
      out_ << "reference" << BeginMap << "ranges" << BeginMap;
      for (const auto& [output, ends] : ranges->files) {
        PutText(output);
        out_ << Flow << std::vector{Relative(ends.first), Relative(ends.second)};
      }
      out_ << EndMap << EndMap;
    }
  }

  const Test& test_;
  YAML::Emitter out_;
  int declared_ = 0;  // The buffers before this one have been written.
};

std::string CommentLines(const std::vector<std::string>& comments, std::string_view indent) {
  std::string text;
  for (const std::string& comment : comments)
    text += fmt::format("{}# {}\n", indent, ValidUtf8(Printable(ReplaceAll(comment, "\n", " "))));
  return text;
}

}  // namespace

std::string FormatCase(const std::vector<CaseEntry>& entries, const std::vector<std::string>& comments,
                       const std::vector<std::string>& devices) {
  std::string text = CommentLines(comments, "") + "format: 1\n";
  if (!devices.empty()) {
    YAML::Emitter names;
    names << Flow << devices;
    text += fmt::format("devices: {}\n", names.c_str());
  }
  text += entries.empty() ? "tests: []\n" : "tests:\n";
  for (const CaseEntry& entry : entries) {
    text += fmt::format("{}  - {}\n{}", &entry == entries.data() ? "" : "\n",
                        ReplaceAll(TestWriter(entry.test).Write(), "\n", "\n    "),
                        CommentLines(entry.comments, "    "));
  }
  return text;
}

}  // namespace kcheck
