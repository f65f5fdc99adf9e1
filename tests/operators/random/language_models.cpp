// Recipes for the operators of language models and of quantised networks.
#include "tests/operators/random/draft.h"

namespace kcheck::testing {
namespace {

void AddHeads(Draft& draft, bool flat, const Shape& sizes, const std::string& key) {
  draft.Add(flat ? Shape{sizes[0], sizes[2], sizes[1] * sizes[3]} : sizes);
  if (flat) draft.Set(key, sizes[1]);
}

}  // namespace

void Rotation(Draft& draft) {
  Random& random = draft.random;
  const Shape sizes = {random.Between(1, 2), random.Between(1, 4), random.Between(2, 11),
                       2 * random.Between(1, 12)};
  AddHeads(draft, random.OneIn(2), sizes, "num_heads");
  const int64_t pairs = random.OneIn(2) ? sizes[3] / 2 : random.Between(1, sizes[3] / 2);
  draft.Set("rotary_embedding_dim", 2 * pairs);
  draft.Set("interleaved", random.Between(0, 1));
  const int64_t inputs = random.Between(2, 4);
  if (inputs == 2) draft.Set("base", random.Pick<int64_t>({100, 10000, 500000}));
  for (int table = 0; inputs > 2 && table < 2; ++table)
    draft.Add(inputs == 3 ? Shape{sizes[0], sizes[2], pairs} : Shape{20, pairs});
  if (inputs != 3) draft.inputs.push_back({ElementType::kInt, {sizes[0], sizes[2]}});
}

void Attention(Draft& draft) {
  Random& random = draft.random;
  const bool flat = random.OneIn(2);
  const Shape k = {random.Between(1, 2), random.Between(1, 3), random.Between(2, 70), random.Between(1, 20)};
  const Shape q = {k[0], k[1] * random.Between(1, 3), random.Between(1, 9), k[3]};
  AddHeads(draft, flat, q, "q_num_heads");
  AddHeads(draft, flat, k, "kv_num_heads");
  AddHeads(draft, flat, {k[0], k[1], k[2], random.Between(1, 20)}, "kv_num_heads");
  draft.Set("is_causal", random.Between(0, 1));
  draft.Set("past_length", random.Between(0, k[2]));
  if (random.OneIn(3)) draft.SetReal("scale", 1, 8);
  if (random.OneIn(3)) draft.SetReal("softcap", 8, 40);
  if (random.OneIn(2)) return;
  draft.Add(Joined(draft.Narrowed({q[0], q[1], q[2]}), {k[2]}));
  if (random.OneIn(2)) draft.inputs.back().element = ElementType::kUchar;
}

void Quantizing(Draft& draft) {
  using enum ElementType;
  Random& random = draft.random;
  const Shape shape = draft.AddAny();
  const ElementType levels = random.Pick<ElementType>({kUchar, kUchar, kChar, kChar, kShort, kUshort});
  const bool packed = SizeOf(levels) == 1 && random.OneIn(2);
  const auto stored = [&](const Shape& values) {
    return TensorType{levels, packed ? Shape{(ElementCount(values) + 1) / 2} : values};
  };
  const int64_t axis = draft.SetAxis(shape);
  Shape scales = random.Pick<Shape>({{}, {shape[axis]}});
  if (random.OneIn(3)) {
    const int64_t block = random.Between(2, 8);
    draft.Set("block_size", block);
    scales = shape;
    scales[axis] = (shape[axis] + block - 1) / block;
  }
  draft.Add(scales);
  if (!random.OneIn(3)) draft.inputs.push_back(stored(scales));
  if (packed) draft.Set("bits", 4);
  if (draft.name == "quantize_linear") return draft.SetWord("output_dtype", Name(levels));
  draft.inputs[0] = stored(shape);
  if (packed) draft.attributes["shape"] = shape;
}

void IntegerProduct(Draft& draft) {
  Random& random = draft.random;
  const bool conv = Contains(draft.name, "conv");
  conv ? Convolution(draft) : Product(draft);
  const bool biased = draft.inputs.size() > 2;
  const TensorType left = draft.inputs[0];
  const TensorType right = {random.Pick<ElementType>({ElementType::kChar, ElementType::kUchar}),
                            draft.inputs[1].shape};
  const bool matrices = left.shape.size() > 1 && right.shape.size() > 1;
  const Shape rows = !conv && matrices && random.OneIn(2) ? Shape{left.shape.rbegin()[1]} : Shape{};
  const Shape columns =
      matrices && random.OneIn(2) ? Shape{conv ? right.shape[0] : right.shape.back()} : Shape{};
  if (draft.name.ends_with("_integer")) {
    draft.inputs = {left, right, {left.element, rows}, {right.element, columns}};
    draft.inputs.resize(random.Between(2, 4));
    return;
  }
  constexpr ElementType kScale = ElementType::kFloat;
  draft.inputs = {left,         {kScale, rows},    {left.element, rows},
                  right,        {kScale, columns}, {right.element, columns},
                  {kScale, {}}, {left.element, {}}};
  if (biased) draft.inputs.push_back({ElementType::kInt, {right.shape[0]}});
}

void BlockedProduct(Draft& draft) {
  Random& random = draft.random;
  const auto bits = random.Pick<int64_t>({2, 4, 4, 4, 8});
  const auto block = random.Pick<int64_t>({16, 32, 64});
  const int64_t depth = random.Between(1, 200);
  const int64_t blocks = (depth + block - 1) / block;
  const int64_t columns = random.Between(1, 41);
  draft.Set("bits", bits);
  draft.Add(Joined(random.Sizes(random.Between(0, 2), 1, 6), {depth}));
  draft.inputs.push_back({ElementType::kUchar, {columns, blocks, block * bits / 8}});
  draft.Add({columns, blocks});
  if (random.OneIn(2)) draft.inputs.push_back({ElementType::kUchar, {columns, (blocks * bits + 7) / 8}});
  if (random.OneIn(2)) draft.Add({columns});
}

void Scatter(Draft& draft) {
  Random& random = draft.random;
  const Shape data = draft.AddAny();
  draft.SetWord("reduction", "none none add mul max min");
  Shape indices = data;
  Shape updates;
  if (draft.name == "scatter_elements") {
    draft.SetAxis(data);
    for (int64_t& size : indices) size = random.Between(1, size);
    updates = indices;
  } else {
    const int64_t axes = random.Between(1, std::ssize(data));
    const Shape picks = {random.Between(1, 2), random.Between(1, (data[0] + 1) / 2)};
    indices = Joined(picks, {axes});
    updates = Joined(picks, {data.begin() + axes, data.end()});
  }
  draft.inputs.push_back({random.Pick<ElementType>({ElementType::kInt, ElementType::kLong}), indices});
  draft.Add(updates);
}

}  // namespace kcheck::testing
