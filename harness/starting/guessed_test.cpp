#include "harness/starting/guessed_test.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "core/source_tokens.h"
#include "core/text.h"
#include "harness/starting/scalar_names.h"

namespace kcheck {
namespace {

using Guess = ScalarMeaning::Kind;
using Passing = KernelParameter::Kind;

constexpr int64_t kGuessedRows = 4;

Expression Formula(const std::string& text) { return {text, {}}; }

class TestGuesser {
 public:
  TestGuesser(const KernelFigures& kernel, const capture::Signature& signature, std::string_view text,
              const std::set<std::string>& taken)
      : kernel_(kernel), declared_(kernel.parameters.value()), compiled_(signature.parameters) {
    for (std::string* name : {&size_, &rows_, &group_}) {
      while (taken.contains(*name)) *name += "_";
    }
    for (const SourceToken& token : Tokenize(text)) code_ += token.text;
    for (size_t i = 0; i < declared_.size(); ++i) {
      if (declared_[i].kind == Passing::kBuffer) buffers_.push_back(i);
      if (declared_[i].kind == Passing::kValue && IsOneInteger(i))
        ++counts_[MeaningOfInteger(declared_[i].name).kind];
    }
    by_rows_ = counts_[Guess::kExtent] + counts_[Guess::kByteStride] > 0;
    square_launch_ = !by_rows_ && (Asks("global_id", 1) || Asks("group_id", 1));
    matrices_ = square_launch_ || counts_[Guess::kSize] > 1 ||
                counts_[Guess::kRowLength] + counts_[Guess::kRowBytes] > 0;
  }

  CaseEntry Take() {
    Test& test = entry_.test;
    test.name = kernel_.kernel;
    test.space.params[size_] = int64_t{by_rows_ ? 256 : matrices_ ? 64 : 1024};
    if (by_rows_) test.space.params[rows_] = kGuessedRows;
    LaunchSpec launch = Launch();
    for (size_t i = 0; i < declared_.size(); ++i) launch.args.push_back(ArgumentFor(i));
    test.launches = {std::move(launch)};
    entry_.comments.emplace_back("Guessed: the launch, and each buffer's shape");
    for (const auto& [what, names] : guesses_)
      entry_.comments.push_back(fmt::format("Guessed, {}: {}", what, Join(names, ", ")));
    entry_.comments.emplace_back("reference: {op: relu}  # without one, the numbers are not checked");
    return std::move(entry_);
  }

 private:
  bool Asks(std::string_view query, int axis) const {
    return Contains(code_, fmt::format("get_{}({})", query, axis));
  }
  capture::Layout LayoutOf(size_t i) const {
    const capture::Layout layout = compiled_[i].layout.value_or(capture::Layout());
    const std::optional<ElementType> access = compiled_[i].widest_access;
    return layout.size == 1 && access && SizeOf(*access) > 1 ? capture::Layout::Of(*access) : layout;
  }
  // The signature's own type, even where a pointer to bytes is used as one to floats.
  bool PointsToBytes(size_t i) const {
    return Contains(declared_[i].type_name, "char") || Contains(declared_[i].type_name, "void");
  }
  bool IsOneInteger(size_t i) const { return LayoutOf(i).fields.size() == 1 && !LayoutOf(i).HasFloats(); }
  void Mark(const std::string& what, size_t i) { guesses_[what].push_back(declared_[i].name); }

  LaunchSpec Launch() {
    const Shape& required = kernel_.required_local;
    std::vector<std::string> local;
    if (required.empty()) {
      entry_.test.space.knobs = {{group_, {int64_t{square_launch_ ? 8 : 64}}}};
      local.assign(square_launch_ ? 2 : 1, group_);
    } else {
      for (const int64_t size : required) local.push_back(std::to_string(size));
    }
    LaunchSpec launch{.kernel = kernel_.kernel};
    const bool group_for_each_row = !Asks("global_id", 0) && Asks("group_id", 0) && (by_rows_ || matrices_);
    for (size_t axis = 0; axis < local.size(); ++axis) {
      std::string global = required.empty() ? size_ : fmt::format("round_up({}, {})", size_, local[axis]);
      if (axis > (square_launch_ ? 1U : 0U)) global = local[axis];
      if (axis == 0 && group_for_each_row && !square_launch_)
        global = fmt::format("{} * {}", by_rows_ ? rows_ : size_, local[0]);
      launch.global.push_back(Formula(global));
      launch.local.push_back(Formula(local[axis]));
    }
    group_items_ = launch.local;
    return launch;
  }

  // Of ggml's input `tensor`, or of the output for -1.
  int64_t ElementBytes(int tensor) const {
    if (buffers_.empty()) return 1;
    const auto output = std::ranges::find_if(buffers_, [&](size_t i) { return compiled_[i].may_write; });
    if (tensor < 0) return LayoutOf(output == buffers_.end() ? buffers_.back() : *output).size;
    return LayoutOf(buffers_[std::min<size_t>(tensor, buffers_.size() - 1)]).size;
  }

  // A row's step follows its buffer in the signature, and is in bytes where that is a pointer to bytes.
  std::string RowStep(size_t i) const {
    const auto after = std::ranges::upper_bound(buffers_, i);
    if (after == buffers_.begin() || !PointsToBytes(*(after - 1))) return size_;
    return fmt::format("{} * {}", size_, LayoutOf(*(after - 1)).size);
  }

  // What it is taken for, and its value.
  std::pair<std::string, std::string> IntegerFor(size_t i) const {
    const auto [kind, tensor, axis] = MeaningOfInteger(declared_[i].name);
    switch (kind) {
      case Guess::kOffset:
        return {"offsets", "0"};
      case Guess::kFlag:
        return {"switches", "0"};
      case Guess::kCount:
        return {"counts", "1"};
      case Guess::kStep:
        return {"strides in elements", "1"};
      case Guess::kRowLength:
        return {"strides in elements", size_};
      case Guess::kRowBytes:
        return {"steps between rows", RowStep(i)};
      case Guess::kExtent:
        return {"sizes", axis == 0 ? size_ : axis == 1 ? rows_ : "1"};
      case Guess::kByteStride: {
        const std::string elements = axis == 0   ? ""
                                     : axis == 1 ? size_ + " * "
                                                 : rows_ + " * " + size_ + " * ";
        return {"strides in bytes", elements + std::to_string(ElementBytes(tensor))};
      }
      case Guess::kSize:
        break;
    }
    return {"sizes", LayoutOf(i).size == 1 ? "1" : size_};
  }

  ArgumentSpec Scalar(size_t i) {
    ArgumentSpec spec{.argument = {.kind = Argument::Kind::kScalar, .name = declared_[i].name}};
    const capture::Layout layout = LayoutOf(i);
    const size_t lanes = layout.fields.size();
    const bool vector = layout.Uniform() && (lanes <= 4 || lanes == 8 || lanes == 16) &&
                        capture::Layout::Of(layout.fields[0].element, static_cast<int>(lanes)).size ==
                            static_cast<int64_t>(declared_[i].size);
    if (!vector) {
      Mark("structs of zeros", i);
      spec.argument.bytes.assign(declared_[i].size, '\0');
      return spec;
    }
    spec.argument.element = layout.Uniform();
    if (layout.HasFloats()) {
      Mark("factors", i);
      spec.lanes.assign(lanes, PlainReal(declared_[i].name));
    } else {
      const auto [what, value] = IntegerFor(i);
      Mark(what, i);
      spec.lanes.assign(lanes, Formula(value));
    }
    return spec;
  }

  // Adds an axis for a vector's lanes, or for a mixed struct's bytes.
  ElementType AddElementAxis(size_t i, std::vector<Expression>& shape) {
    const capture::Layout layout = LayoutOf(i);
    if ((!compiled_[i].layout && layout.size == 1) || !layout.Uniform()) Mark("plain bytes", i);
    const ElementType element = layout.Uniform().value_or(ElementType::kUchar);
    if (layout.size > SizeOf(element)) shape.emplace_back(layout.size / SizeOf(element));
    return element;
  }

  Role RoleOf(size_t i) {
    if (!compiled_[i].may_write) return Role::kIn;
    if (compiled_[i].may_read) return Role::kInout;
    // `out` demands that every element be written, which only the plainest launch makes likely.
    if (declared_[i].kind == Passing::kBuffer && !matrices_ && !by_rows_) return Role::kOut;
    Mark("perhaps partly written; with the right sizes, make them `out`", i);
    return Role::kInout;
  }

  ArgumentSpec Buffer(size_t i) {
    BufferSpec buffer{.name = declared_[i].name, .role = RoleOf(i), .shape = {Formula(size_)}};
    if (by_rows_ || matrices_) buffer.shape.insert(buffer.shape.begin(), Formula(by_rows_ ? rows_ : size_));
    buffer.element = AddElementAxis(i, buffer.shape);
    const bool beside_floats =
        std::ranges::any_of(buffers_, [&](size_t other) { return LayoutOf(other).HasFloats(); });
    if (buffer.role == Role::kIn && beside_floats && IsOneInteger(i) && SizeOf(buffer.element) >= 4) {
      Mark("indices", i);
      buffer.fill = Fill{.low = 0, .high = kGuessedRows - 1};
    }
    return Declare(std::move(buffer));
  }

  ArgumentSpec Image(size_t i) {
    const std::string& type = declared_[i].type_name;
    const ImageFormat format{.array = Contains(type, "array"), .buffer = Contains(type, "buffer")};
    BufferSpec image{.name = declared_[i].name, .role = RoleOf(i), .image = format};
    if (format.array || Contains(type, "3d")) image.shape.emplace_back(kGuessedRows);
    if (!Contains(type, "1d")) image.shape.emplace_back(64);
    image.shape.insert(image.shape.end(), {Formula(size_), Expression(4)});
    // Only the calls tell a texel's type.
    for (const auto& [suffix, element] :
         {std::pair{"i(", ElementType::kInt}, {"ui(", ElementType::kUint}, {"h(", ElementType::kHalf}}) {
      if (Contains(code_, fmt::format("_image{}{},", suffix, image.name))) image.element = element;
    }
    Mark("images of four channels", i);
    return Declare(std::move(image));
  }

  ArgumentSpec Declare(BufferSpec buffer) {
    entry_.test.buffers.push_back(std::move(buffer));
    return {.argument = BufferArgument(static_cast<int>(entry_.test.buffers.size()) - 1)};
  }

  ArgumentSpec ArgumentFor(size_t i) {
    const std::string& name = declared_[i].name;
    switch (declared_[i].kind) {
      case Passing::kBuffer:
        return Buffer(i);
      case Passing::kImage:
        return Image(i);
      case Passing::kSampler:
        return {.argument = {.kind = Argument::Kind::kSampler, .name = name}};
      case Passing::kLocal: {
        std::vector<Expression> sizes = group_items_;
        const ElementType element = AddElementAxis(i, sizes);
        sizes.emplace_back(SizeOf(element));
        Mark("an element for each work-item", i);
        return {.argument = {.kind = Argument::Kind::kLocal, .name = name, .element = element},
                .sizes = sizes};
      }
      case Passing::kValue:
        break;
    }
    return Scalar(i);
  }

  const KernelFigures& kernel_;
  const std::vector<KernelParameter>& declared_;
  const std::vector<capture::ParameterUse>& compiled_;
  std::string size_ = "N", rows_ = "ROWS", group_ = "WG";
  std::string code_;             // Without blanks or comments.
  std::vector<size_t> buffers_;  // Their places among the parameters.
  std::map<Guess, int> counts_;
  bool by_rows_ = false;  // It describes its tensors as ggml does.
  bool square_launch_ = false;
  bool matrices_ = false;
  std::vector<Expression> group_items_;
  std::map<std::string, std::vector<std::string>> guesses_;
  CaseEntry entry_;
};

}  // namespace

CaseEntry GuessTest(const KernelFigures& kernel, const capture::Signature& signature, std::string_view text,
                    const std::set<std::string>& taken) {
  return TestGuesser(kernel, signature, text, taken).Take();
}

}  // namespace kcheck
