#include "harness/importers/onnx_file.h"

#include <fmt/format.h>
#include <google/protobuf/stubs/logging.h>
#include <nettle/sha2.h>
#include <onnx/onnx_pb.h>
#include <onnx/shape_inference/implementation.h>

#include <algorithm>
#include <charconv>
#include <cstring>
#include <fstream>
#include <set>

#include "core/error.h"
#include "core/text.h"
#include "harness/importers/branches.h"
#include "harness/importers/nibbles.h"

namespace kcheck::importers {
namespace {

namespace fs = std::filesystem;
using onnx::TensorProto;

// In the order of ElementType.
constexpr std::array kOnnxTypes = {TensorProto::INT8,   TensorProto::UINT8,  TensorProto::INT16,
                                   TensorProto::UINT16, TensorProto::INT32,  TensorProto::UINT32,
                                   TensorProto::INT64,  TensorProto::UINT64, TensorProto::FLOAT16,
                                   TensorProto::FLOAT,  TensorProto::DOUBLE};

constexpr int64_t kOnnxUint4 = 21, kOnnxInt4 = 22;
bool IsFourBits(int64_t type) { return type == kOnnxUint4 || type == kOnnxInt4; }

// Two bytes of a file can stand for a message of hundreds, so parsing has a budget.
class BoundedArena {
 public:
  template <typename Message>
  Message* Parse(const std::string& bytes) {
    left_ += 8 * std::ssize(bytes);
    const google::protobuf::LogSilencer quiet;
    auto* message = google::protobuf::Arena::CreateMessage<Message>(&arena_);
    return message->ParseFromString(bytes) ? message : nullptr;
  }

 private:
  static google::protobuf::ArenaOptions Options() {
    left_ = int64_t{256} << 20;
    google::protobuf::ArenaOptions options;
    options.block_alloc = [](size_t size) {
      left_ -= static_cast<int64_t>(size);
      if (left_ < 0) throw InputError("it is damaged: it has far more parts than any model of its size");
      return ::operator new(size);
    };
    options.block_dealloc = [](void* block, size_t /*size*/) { ::operator delete(block); };
    return options;
  }

  static inline thread_local int64_t left_ = 0;
  google::protobuf::Arena arena_{Options()};
};

std::string Sha256(const std::string& bytes) {
  sha256_ctx context = {};
  std::array<uint8_t, SHA256_DIGEST_SIZE> digest = {};
  sha256_init(&context);
  sha256_update(&context, bytes.size(), reinterpret_cast<const uint8_t*>(bytes.data()));
  sha256_digest(&context, digest.size(), digest.data());
  return fmt::format("{:02x}", fmt::join(digest, ""));
}

// The low bytes of each number: narrow integers and halves are stored in wider fields.
template <typename Field>
std::string PackedBytes(const Field& field, int64_t size) {
  std::string bytes(field.size() * size, '\0');
  for (int i = 0; i < field.size(); ++i) std::memcpy(&bytes[i * size], &field[i], size);
  return bytes;
}

class TensorReader {
 public:
  TensorReader(const Path& file, int64_t room)
      : folder_(fs::weakly_canonical(fs::absolute(file).parent_path())), room_(room) {}

  // Takes the data out of `proto`.
  std::optional<Tensor> Read(TensorProto& proto) {
    const std::optional<ElementType> element = HeldType(proto.data_type());
    if (!element) return std::nullopt;
    if (static_cast<size_t>(proto.dims_size()) > kMaxModelRank) throw Damaged(proto, "has too many axes");
    const TensorType type = {*element, {proto.dims().begin(), proto.dims().end()}};
    const bool packed = IsFourBits(proto.data_type());
    const int64_t size = packed ? (type.bytes() + 1) / 2 : type.bytes();
    std::string bytes = proto.data_location() == TensorProto::EXTERNAL ? ExternalBytes(proto, size)
                                                                       : InlineBytes(proto, *element);
    if (std::ssize(bytes) != size) {
      throw Damaged(proto,
                    fmt::format("holds {} bytes, but {} of {} takes {}", bytes.size(), ToString(type.shape),
                                packed ? "4-bit integers" : Name(*element), size));
    }
    return packed ? UnpackedNibbles(bytes, type) : Tensor{type, MakeBlob(std::move(bytes))};
  }

 private:
  static InputError Damaged(const TensorProto& proto, const std::string& fault) {
    return InputError(fmt::format("the tensor '{:.200}' {}", Printable(proto.name()), fault));
  }

  static std::string InlineBytes(TensorProto& proto, ElementType element) {
    const int64_t size = SizeOf(element);
    if (proto.has_raw_data()) return std::move(*proto.mutable_raw_data());
    if (element == ElementType::kFloat) return PackedBytes(proto.float_data(), size);
    if (element == ElementType::kDouble) return PackedBytes(proto.double_data(), size);
    if (element == ElementType::kLong) return PackedBytes(proto.int64_data(), size);
    if (element == ElementType::kUint || element == ElementType::kUlong)
      return PackedBytes(proto.uint64_data(), size);
    return PackedBytes(proto.int32_data(), size);
  }

  std::string ExternalBytes(const TensorProto& proto, int64_t size) {
    std::map<std::string, std::string> entries = {{"offset", "0"}};
    for (const auto& entry : proto.external_data()) entries[entry.key()] = entry.value();
    const std::string location = Printable(entries["location"]);
    // A stranger's model must not pull this machine's files into a dump, by a path or by a link.
    std::error_code error;
    const Path file = fs::weakly_canonical(folder_ / location, error);
    if (error ||
        std::mismatch(folder_.begin(), folder_.end(), file.begin(), file.end()).first != folder_.end()) {
      throw Damaged(proto, fmt::format("is in '{}', which leads out of the model's folder; copy the file in",
                                       location));
    }
    if (!fs::is_regular_file(file, error)) {
      throw Damaged(proto, fmt::format("is in '{}', which is not in the model's folder", location));
    }
    const std::string& text = entries["offset"];
    int64_t offset = -1;
    const bool whole =
        std::from_chars(text.data(), text.data() + text.size(), offset).ptr == text.data() + text.size();
    if (!whole || offset < 0 || offset > static_cast<int64_t>(fs::file_size(file)) - size) {
      throw Damaged(proto, fmt::format("lies beyond the end of '{}'", location));
    }
    if (entries.contains("length") && entries["length"] != std::to_string(size)) {
      throw Damaged(proto, fmt::format("takes {} bytes, which is not its stated length", size));
    }
    external_bytes_ += size;
    if (external_bytes_ > room_)
      throw InputError(fmt::format("its weights take more than the {} MiB that there is room for",
                                   WithCommas(room_ >> 20)));
    std::string bytes(size, '\0');
    std::ifstream stream(file, std::ios::binary);
    if (!stream.seekg(offset).read(bytes.data(), size))
      throw Damaged(proto, fmt::format("cannot be read from '{}'", location));
    return bytes;
  }

  Path folder_;
  int64_t room_;
  int64_t external_bytes_ = 0;
};

Declaration DeclarationOf(const std::string& name, const onnx::TypeProto& type) {
  Declaration declaration = {name, HeldType(type.tensor_type().elem_type())};
  declaration.is_bool = type.tensor_type().elem_type() == kOnnxBool;
  const auto& dimensions = type.tensor_type().shape().dim();
  if (!type.tensor_type().has_shape() || static_cast<size_t>(dimensions.size()) > kMaxModelRank)
    return declaration;
  declaration.shape.emplace();
  for (const auto& dimension : dimensions) {
    // Some exporters write -1 or 0 for a dynamic size.
    const bool fixed = dimension.dim_value() > 0;
    declaration.shape->push_back(
        {fixed ? std::optional(dimension.dim_value()) : std::nullopt, dimension.dim_param()});
  }
  return declaration;
}

bool IsOwnDomain(const std::string& domain) { return domain.empty() || domain == "ai.onnx"; }

Node NodeOf(onnx::NodeProto& proto, TensorReader& tensors) {
  Node node = {.name = proto.name(),
               .type = IsOwnDomain(proto.domain()) ? proto.op_type() : proto.domain() + "." + proto.op_type(),
               .inputs = {proto.input().begin(), proto.input().end()},
               .outputs = {proto.output().begin(), proto.output().end()}};
  // The oldest files leave out an attribute's type, so what it holds decides.
  for (onnx::AttributeProto& attribute : *proto.mutable_attribute()) {
    const std::string& name = attribute.name();
    if (attribute.has_t()) {
      node.value = tensors.Read(*attribute.mutable_t());
      if (!node.value) node.unreadable = name;
    } else if (attribute.has_i() || attribute.type() == onnx::AttributeProto::INT) {
      node.attributes[name] = std::vector<int64_t>{attribute.i()};
    } else if (attribute.has_f() || attribute.type() == onnx::AttributeProto::FLOAT) {
      node.attributes[name] = std::vector<double>{attribute.f()};
    } else if (attribute.has_s() || attribute.type() == onnx::AttributeProto::STRING) {
      node.attributes[name] = attribute.s();
    } else if (attribute.ints_size() > 0 || attribute.type() == onnx::AttributeProto::INTS) {
      node.attributes[name] = std::vector<int64_t>(attribute.ints().begin(), attribute.ints().end());
    } else if (attribute.floats_size() > 0 || attribute.type() == onnx::AttributeProto::FLOATS) {
      node.attributes[name] = std::vector<double>(attribute.floats().begin(), attribute.floats().end());
    } else {
      node.unreadable = name;
    }
  }
  if (!node.value && node.unreadable.empty()) node.encoded = proto.SerializeAsString();
  return node;
}

class GraphReader {
 public:
  explicit GraphReader(TensorReader tensors) : tensors_(std::move(tensors)) {}

  Graph Read(onnx::GraphProto& proto) {
    nodes_ += proto.node_size();
    if (nodes_ > kMaxModelNodes) {
      throw InputError(
          fmt::format("it has {} nodes; the limit is {}", WithCommas(nodes_), WithCommas(kMaxModelNodes)));
    }
    Graph graph;
    for (TensorProto& weight : *proto.mutable_initializer()) {
      if (IsFourBits(weight.data_type())) four_bits_.insert(weight.name());
      graph.weights[weight.name()] = tensors_.Read(weight);
    }
    for (const auto& sparse : proto.sparse_initializer())
      graph.weights[sparse.values().name()] = std::nullopt;
    for (const auto* list : {&proto.value_info(), &proto.output()}) {
      for (const auto& value : *list)
        graph.declared[value.name()] = DeclarationOf(value.name(), value.type());
    }
    for (const auto& input : proto.input()) {
      if (IsFourBits(input.type().tensor_type().elem_type())) four_bits_.insert(input.name());
      if (!graph.weights.contains(input.name()))
        graph.inputs.push_back(DeclarationOf(input.name(), input.type()));
    }
    for (const auto& output : proto.output()) graph.outputs.push_back(output.name());
    for (onnx::NodeProto& node_proto : *proto.mutable_node()) {
      Node& node = graph.nodes.emplace_back(NodeOf(node_proto, tensors_));
      FollowFourBits(node_proto, node);
      if (node.type == "If") ReadBranches(node_proto, node);
    }
    return graph;
  }

 private:
  void FollowFourBits(const onnx::NodeProto& proto, Node& node) {
    const auto reads = [&](size_t input) {
      return input < node.inputs.size() && four_bits_.contains(node.inputs[input]);
    };
    const bool names_the_type =
        std::ranges::any_of(proto.attribute(), [](const onnx::AttributeProto& attribute) {
          return IsFourBits(attribute.name() == "output_dtype" ? attribute.i() : attribute.t().data_type());
        });
    const bool dequantizes = node.type.ends_with("DequantizeLinear");
    node.four_bits = names_the_type || reads(node.type.ends_with("QuantizeLinear") ? 2 : 0);
    if (node.four_bits && !dequantizes && !node.type.starts_with("Cast"))
      four_bits_.insert(node.outputs.begin(), node.outputs.end());
  }

  void ReadBranches(onnx::NodeProto& proto, Node& node) {
    for (const char* name : {"else_branch", "then_branch"}) {
      for (onnx::AttributeProto& attribute : *proto.mutable_attribute()) {
        if (attribute.name() == name && attribute.has_g()) AdoptBranch(Read(*attribute.mutable_g()), node);
      }
    }
  }

  TensorReader tensors_;
  std::set<std::string> four_bits_;
  int64_t nodes_ = 0;
};

Graph GraphOf(onnx::ModelProto& model, TensorReader tensors) {
  const auto own = std::ranges::find_if(model.opset_import(),
                                        [](const auto& opset) { return IsOwnDomain(opset.domain()); });
  if (model.opset_import().empty() && model.ir_version() >= 3)
    throw InputError("it is damaged: it names no opset; is the file cut short?");
  Graph graph = GraphReader(std::move(tensors)).Read(*model.mutable_graph());
  if (own != model.opset_import().end()) graph.opset = own->version();
  return graph;
}

const onnx::OpSchema* SchemaOf(const Node& node, int64_t opset) {
  return onnx::OpSchemaRegistry::Schema(node.type,
                                        static_cast<int>(std::clamp<int64_t>(opset, 0, NewestKnownOpset())));
}

}  // namespace

std::optional<ElementType> ElementOfOnnxType(int64_t type) {
  if (type == kOnnxBool) return ElementType::kUchar;
  const auto* found = std::ranges::find(kOnnxTypes, type);
  return found == kOnnxTypes.end() ? std::nullopt
                                   : std::optional(static_cast<ElementType>(found - kOnnxTypes.begin()));
}

std::optional<ElementType> HeldType(int64_t type) {
  if (!IsFourBits(type)) return ElementOfOnnxType(type);
  return type == kOnnxInt4 ? ElementType::kChar : ElementType::kUchar;
}

Graph ReadOnnx(const Path& path, int64_t room, const std::string& sha256) {
  return At({path.string()}, [&] {
    std::string bytes = ReadFile(path, kMaxModelBytes);
    if (bytes.starts_with("version https://git-lfs"))
      throw InputError("this is a Git LFS pointer; run `git lfs pull` to get the model");
    if (const std::string actual = sha256.empty() ? "" : Sha256(bytes); actual != Lowercase(sha256)) {
      throw InputError(
          fmt::format("its SHA-256 is {}, but 'model_sha256_checksum' is {:.80}", actual, Printable(sha256)));
    }
    BoundedArena arena;
    auto* model = arena.Parse<onnx::ModelProto>(bytes);
    std::string().swap(bytes);
    if (model == nullptr || model->graph().node_size() == 0) {
      throw InputError(model == nullptr ? "this is not an ONNX model, or it is damaged or cut short"
                                        : "this model has no nodes");
    }
    return GraphOf(*model, {path, room});
  });
}

std::optional<Tensor> ReadOnnxTensor(const Path& path) {
  return At({path.string()}, [&]() -> std::optional<Tensor> {
    BoundedArena arena;
    auto* proto = arena.Parse<TensorProto>(ReadFile(path, kMaxModelBytes));
    // Sequences and optionals parse as tensors too, but have their name where a tensor has its shape.
    if (proto == nullptr || proto->has_segment() || !proto->unknown_fields().empty()) return std::nullopt;
    return TensorReader(path, kMaxModelBytes).Read(*proto);
  });
}

int64_t NewestKnownOpset() {
  return onnx::OpSchemaRegistry::DomainToVersionRange::Instance().Map().at("").second;
}

bool IsKnownToOnnx(const Node& node, int64_t opset) { return SchemaOf(node, opset) != nullptr; }

std::vector<std::optional<TensorType>> InferOutputs(const Node& node, int64_t opset,
                                                    const std::vector<const Tensor*>& inputs) {
  std::vector<std::optional<TensorType>> outputs(node.outputs.size());
  const onnx::OpSchema* schema = SchemaOf(node, opset);
  onnx::NodeProto proto;
  if (schema == nullptr || !node.unreadable.empty() || node.encoded.empty() ||
      !proto.ParseFromString(node.encoded))
    return outputs;

  std::vector<onnx::TypeProto> types(inputs.size());
  std::vector<TensorProto> values(inputs.size());
  std::unordered_map<std::string, onnx::TypeProto*> types_by_name;
  std::unordered_map<std::string, const TensorProto*> values_by_name;
  for (size_t i = 0; i < inputs.size(); ++i) {
    if (inputs[i] == nullptr) continue;
    const TensorType& type = inputs[i]->type;
    values[i].set_data_type(kOnnxTypes[static_cast<size_t>(type.element)]);
    types[i].mutable_tensor_type()->set_elem_type(values[i].data_type());
    auto* shape = types[i].mutable_tensor_type()->mutable_shape();
    for (const int64_t size : type.shape) {
      shape->add_dim()->set_dim_value(size);
      values[i].add_dims(size);
    }
    types_by_name[proto.input(static_cast<int>(i))] = &types[i];
    if (type.count() == 0 || type.count() > kMostInferredValues) continue;
    values[i].set_raw_data(*inputs[i]->data);
    values_by_name[proto.input(static_cast<int>(i))] = &values[i];
  }
  try {
    schema->Verify(proto);
    onnx::shape_inference::InferenceContextImpl context(proto, types_by_name, values_by_name, {});
    schema->GetTypeAndShapeInferenceFunction()(context);
    for (size_t i = 0; i < outputs.size(); ++i)
      outputs[i] = DeclarationOf("", *context.getOutputType(i)).FixedType();
  } catch (const std::exception&) {
    // The node is beyond the library, so nothing is known of its outputs.
  }
  return outputs;
}

std::optional<TensorType> Declaration::FixedType(const std::map<std::string, int64_t>& sizes) const {
  if (!element || !shape) return std::nullopt;
  TensorType type = {*element};
  for (const Dimension& dimension : *shape) {
    if (!dimension.size && !sizes.contains(dimension.name)) return std::nullopt;
    type.shape.push_back(dimension.size ? *dimension.size : sizes.at(dimension.name));
  }
  return type;
}

}  // namespace kcheck::importers
