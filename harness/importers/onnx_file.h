// An ONNX model as plain values. Every fault of a file is an InputError that names it.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/files.h"
#include "core/operation.h"

namespace kcheck::importers {

inline constexpr int64_t kMaxModelBytes = (int64_t{1} << 31) - 1;  // Protobuf's own limit.
inline constexpr int kMaxModelNodes = 100'000;
inline constexpr size_t kMaxModelRank = 32;
// Inference reads the values only of shapes, axes and the like.
inline constexpr int64_t kMostInferredValues = 2 * kMaxModelRank;

// One axis of a declared shape.
struct Dimension {
  std::optional<int64_t> size;
  std::string name;  // Where the size is dynamic; may be empty too.
};

struct Declaration {
  std::string name;
  // None for strings, sequences and other types that kernels do not take.
  std::optional<ElementType> element;
  std::optional<std::vector<Dimension>> shape;
  bool is_bool = false;

  // Where `sizes`, by their names, leave nothing open.
  std::optional<TensorType> FixedType(const std::map<std::string, int64_t>& sizes = {}) const;
};

struct Graph;

struct Node {
  std::string name;
  std::string type;                  // Outside ONNX's own domain, the domain and a dot come first.
  std::vector<std::string> inputs;   // An empty name is an input that was left out.
  std::vector<std::string> outputs;  // Likewise.
  std::map<std::string, Attribute, std::less<>> attributes;
  std::optional<Tensor> value;  // Its tensor attribute.
  std::string unreadable;       // An attribute of a kind that the above cannot hold.
  std::string encoded;          // For InferOutputs.
  bool four_bits = false;       // It quantises to 4 bits, or dequantises from them.
  std::vector<Graph> branches;  // Of an If: `else`, then `then`. See AdoptBranch.
};

struct Graph {
  int64_t opset = 1;
  std::vector<Declaration> inputs;  // Without the weights that old exporters list too.
  std::vector<std::string> outputs;
  std::map<std::string, Declaration> declared;
  std::map<std::string, std::optional<Tensor>> weights;  // None where kernels do not take the type.
  std::vector<Node> nodes;
};

// Weights in other files may take `room` bytes. `sha256`, where given, is the file's checksum in hex.
Graph ReadOnnx(const Path& path, int64_t room, const std::string& sha256 = "");

// A file that holds one TensorProto. None where it holds something else, such as strings or a sequence.
std::optional<Tensor> ReadOnnxTensor(const Path& path);

// Booleans are uchar. None for a type that kernels do not take.
std::optional<ElementType> ElementOfOnnxType(int64_t type);
// The same, with 4-bit integers as char or uchar.
std::optional<ElementType> HeldType(int64_t type);
inline constexpr int64_t kOnnxBool = 9;

int64_t NewestKnownOpset();
bool IsKnownToOnnx(const Node& node, int64_t opset);

// What the ONNX library infers for each output, where it knows the operator and can tell every size.
// `inputs` follows the node's; one that was left out is null.
std::vector<std::optional<TensorType>> InferOutputs(const Node& node, int64_t opset,
                                                    const std::vector<const Tensor*>& inputs);

}  // namespace kcheck::importers
