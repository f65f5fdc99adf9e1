// A recipe for random shapes and attributes of each operator.
#include <algorithm>
#include <numeric>

#include "core/text.h"
#include "tests/operators/random/draft.h"

namespace kcheck::testing {
namespace {

using enum ElementType;

// Sets a window's attributes, and gives the kernel's sizes and the input's.
std::pair<Shape, Shape> RandomWindow(Draft& draft, bool winograd) {
  Random& random = draft.random;
  const int64_t rank = winograd ? 2 : random.Pick<int64_t>({1, 2, 2, 2, 3});
  const Shape kernel = winograd ? Shape{3, 3} : random.Sizes(rank, 1, rank == 3 || random.OneIn(4) ? 2 : 4);
  const Shape dilations = random.Sizes(rank, 1, !winograd && random.OneIn(3) ? 2 : 1);
  Shape input;
  Shape pads(2 * rank);
  for (int64_t axis = 0; axis < rank; ++axis) {
    input.push_back(kernel[axis] * dilations[axis] + random.Between(0, rank == 3          ? 3
                                                                       : axis + 1 == rank ? 21
                                                                                          : 7));
    pads[axis] = random.Between(0, kernel[axis] - 1);
    pads[rank + axis] = random.Between(0, kernel[axis] - 1);
  }
  draft.attributes["strides"] = random.Sizes(rank, 1, winograd || random.OneIn(3) ? 1 : 3);
  draft.attributes["dilations"] = dilations;
  draft.attributes["pads"] = pads;
  return {kernel, input};
}

void Pooling(Draft& draft) {
  const auto [kernel, input] = RandomWindow(draft, false);
  draft.attributes["kernel_shape"] = kernel;
  draft.Set("ceil_mode", draft.random.Between(0, 1));
  if (draft.name == "average_pool") draft.Set("count_include_pad", draft.random.Between(0, 1));
  draft.Add(Joined({draft.random.Between(1, 2), draft.random.Between(1, 9)}, input));
  if (draft.Integer("ceil_mode", 0) == 0 || kernel[0] == 1 || !draft.random.OneIn(3)) return;
  // A window that is larger than its input.
  draft.attributes.erase("pads");
  draft.attributes.erase("dilations");
  draft.Set("strides", 2);
  draft.inputs[0].shape[2] = kernel[0] - 1;
}

void Unary(Draft& draft) {
  draft.AddAny();
  const auto among = [&](std::string_view names) { return Contains(names, " " + draft.name + " "); };
  if (among(" leaky_relu elu celu selu hard_sigmoid thresholded_relu ") && draft.random.OneIn(2)) {
    draft.SetReal("alpha", 1, 6);
  }
  if (draft.name == "gelu") draft.SetWord("approximate", "none tanh");
  if (draft.name == "cast") draft.SetWord("to", "half float double int long short");
  if (draft.name == "shrink") draft.SetReal("bias", 0, 4);
  if (draft.name == "clip") {
    draft.SetReal("min", IsFloat(draft.element) ? -6 : 0, 0);
    if (IsFloat(draft.element)) draft.SetReal("max", 1, 6);
  }
}

void Broadcasting(Draft& draft) {
  const Shape shape = draft.AddAny();
  const bool variadic = Contains(" max min sum mean ", " " + draft.name + " ");
  const int64_t count = draft.name == "where" ? 3 : variadic ? draft.random.Between(1, 4) : 2;
  while (std::ssize(draft.inputs) < count) draft.Add(draft.Narrowed(shape));
  if (draft.name != "prelu" && draft.random.OneIn(3)) std::swap(draft.inputs.front(), draft.inputs.back());
  if (draft.name == "where") draft.inputs[0].element = kUchar;
  if (draft.name == "add") draft.MaybeActivate();
  if (draft.name == "mod") draft.Set("fmod", IsFloat(draft.element) ? 1 : draft.random.Between(0, 1));
}

void Reduction(Draft& draft) {
  const Shape shape = draft.AddAny();
  draft.Set("keepdims", draft.random.Between(0, 1));
  if (!draft.random.OneIn(5)) draft.attributes["axes"] = draft.SomeAxes(std::ssize(shape));
}

void AlongAxis(Draft& draft) {
  const Shape shape = draft.AddAny();
  const int64_t axis = draft.SetAxis(shape);
  if (draft.name.starts_with("arg_")) {
    draft.Set("keepdims", draft.random.Between(0, 1));
    draft.Set("select_last_index", draft.random.Between(0, 1));
  } else if (draft.name == "top_k") {
    draft.Set("k", draft.random.Between(1, shape[axis]));
    draft.Set("largest", draft.random.Between(0, 1));
  } else if (draft.name == "layer_normalization") {
    for (int64_t i = draft.random.Between(1, 2); i > 0; --i) draft.Add({shape.begin() + axis, shape.end()});
  } else if (draft.name == "rms_normalization") {
    if (!draft.random.OneIn(3)) draft.Add({shape.begin() + axis, shape.end()});
  } else if (draft.name == "cum_sum") {
    draft.Set("exclusive", draft.random.Between(0, 1));
    draft.Set("reverse", draft.random.Between(0, 1));
  } else if (draft.name == "gather") {
    draft.inputs.push_back({kInt, draft.random.Sizes(draft.random.Between(1, 2), 1, 4)});
  } else if (draft.name == "concat" || draft.name == "split") {
    const Shape sizes = draft.random.Sizes(draft.random.Between(1, 4), 1, 9);
    draft.inputs.resize(draft.name == "concat" ? sizes.size() : 1, TensorType(draft.inputs[0]));
    for (size_t i = 0; i < draft.inputs.size(); ++i) draft.inputs[i].shape[axis] = sizes[i];
    if (draft.name == "concat") return;
    draft.inputs[0].shape[axis] = std::accumulate(sizes.begin(), sizes.end(), int64_t{0});
    draft.attributes["split"] = sizes;
  }
}

void ByChannel(Draft& draft) {
  const Shape shape = draft.AddAny(3);
  const size_t count = draft.name == "batch_normalization"      ? 5
                       : draft.name == "instance_normalization" ? 3
                                                                : 1;
  while (draft.inputs.size() < count) draft.Add({shape[1]});
  if (count == 5) draft.MaybeActivate();
  if (draft.name != "lrn") return;
  draft.Set("size", draft.random.Between(1, 5));
  draft.SetReal("alpha", 1, 8);
}

void Reshaping(Draft& draft) {
  const Shape shape = draft.AddAny(2);
  const int64_t rank = std::ssize(shape);
  if (draft.name == "reshape")
    draft.attributes["shape"] = draft.random.Pick<Shape>({{0, -1}, {-1, shape[1], 1}});
  if (draft.name == "unsqueeze") draft.attributes["axes"] = Shape{-1, draft.random.Between(0, rank)};
  if (draft.name == "transpose" && !draft.random.OneIn(5)) draft.attributes["perm"] = draft.Permutation(rank);
  if (draft.name == "tile") draft.attributes["repeats"] = draft.random.Sizes(rank, 1, 2);
  if (draft.name == "sort") draft.Set("descending", draft.random.Between(0, 1));
  if (draft.name == "expand") {
    draft.attributes["shape"] = shape;
    draft.inputs[0].shape = draft.Narrowed(shape);
  }
}

void Slice(Draft& draft) {
  const Shape shape = draft.AddAny();
  const Shape axes = draft.SomeAxes(std::ssize(shape));
  Shape starts;
  Shape ends;
  Shape steps;
  for (const int64_t axis : axes) {
    const int64_t start = draft.random.Between(0, shape[axis] - 1);
    steps.push_back(draft.random.Pick<int64_t>({1, 1, 2, 3, -1, -2}));
    starts.push_back(draft.random.OneIn(2) ? start : start - shape[axis]);
    const int64_t length = draft.random.Between(1, shape[axis] + 2);
    ends.push_back(steps.back() > 0 ? start + length : start - length - shape[axis]);
  }
  draft.attributes = {{"axes", axes}, {"starts", starts}, {"ends", ends}, {"steps", steps}};
}

void Pad(Draft& draft) {
  const Shape shape = draft.AddAny();
  Shape pads;
  for (const int64_t size : Joined(shape, shape))
    pads.push_back(draft.random.Between(0, std::min<int64_t>(size - 1, 3)));
  draft.attributes["pads"] = pads;
  draft.SetWord("mode", "constant reflect edge wrap");
  draft.Set("value", draft.random.Between(0, 3));
}

void Blocks(Draft& draft) {
  const int64_t block = draft.random.Between(2, 3);
  const Shape sizes = draft.random.Sizes(4, 1, 3);
  draft.Set("blocksize", block);
  if (draft.name == "space_to_depth")
    return draft.Add({sizes[0], sizes[1], sizes[2] * block, sizes[3] * block});
  draft.Add({sizes[0], sizes[1] * block * block, sizes[2], sizes[3]});
  draft.SetWord("mode", "DCR CRD");
}

void Resize(Draft& draft) {
  Random& random = draft.random;
  const Shape planes = random.Sizes(2, 1, 3);
  draft.Add(Joined(planes, random.Sizes(2, 2, 12)));
  const std::vector<double> factors = {0.5, 0.7, 0.75, 1, 1.5, 2, 3};
  if (random.OneIn(2)) {
    draft.attributes["sizes"] = Joined(planes, random.Sizes(2, 1, 20));
  } else {
    draft.attributes["scales"] = std::vector<double>{1, 1, random.Pick(factors), random.Pick(factors)};
  }
  draft.SetWord("mode", "nearest linear");
  draft.SetWord("nearest_mode", "round_prefer_floor round_prefer_ceil floor ceil simple");
  draft.SetWord("coordinate_transformation_mode",
                "half_pixel half_pixel_symmetric pytorch_half_pixel align_corners asymmetric");
}

void Detection(Draft& draft) {
  Random& random = draft.random;
  const int64_t batch = random.Between(1, 3);
  const int64_t boxes = random.Between(1, 300);
  if (draft.name != "nms") draft.Set("clip", random.Between(0, 1));
  if (draft.name == "prior_box") {
    draft.attributes["feature"] = random.Sizes(2, 1, 9);
    draft.attributes["sizes"] = random.Pick<std::vector<double>>({{0.3}, {0.2, 0.272}});
    draft.attributes["ratios"] = random.Pick<std::vector<double>>({{1}, {1, 2, 0.5}, {1, 2, 0.5, 3, 0.333}});
    return;
  }
  draft.Add({batch, boxes, 4});
  if (draft.name == "box_decode") return draft.Add({1, boxes, 4});
  draft.Add({batch, boxes});
  draft.SetReal("iou_threshold", 1, 5);
  draft.SetReal("score_threshold", 0, 3);
  draft.Set("max_output", random.Between(1, 120));
  if (random.OneIn(2)) draft.Set("top_k", random.Between(1, 300));
}

void GroupNormalization(Draft& draft) {
  Random& random = draft.random;
  const int64_t groups = random.Between(1, 4);
  const int64_t channels = groups * random.Between(1, 5);
  draft.Set("num_groups", groups);
  draft.Add(Joined({random.Between(1, 2), channels}, random.Sizes(random.Between(1, 2), 3, 9)));
  const Shape parameters = {random.OneIn(4) ? groups : channels};
  for (int64_t i = random.Between(0, 2); i > 0; --i) draft.Add(parameters);
}

struct Recipe {
  std::string_view names;
  void (*fill)(Draft&);
  std::vector<ElementType> types;
};

}  // namespace

void Convolution(Draft& draft) {
  Random& random = draft.random;
  const bool forward = draft.name != "conv_transpose";
  const bool winograd = forward && random.OneIn(3);
  const auto [kernel, input] = RandomWindow(draft, winograd);
  const int64_t groups = winograd || random.OneIn(2) ? 1 : random.Between(2, 7);
  const bool depthwise = groups > 1 && random.OneIn(2);
  const int64_t channels = depthwise ? 1 : random.Between(1, groups > 1 ? 5 : 19);
  const int64_t filters = depthwise ? random.Between(1, 2) : random.Between(1, groups > 1 ? 8 : 19);
  draft.Set("group", groups);
  draft.Add(Joined({random.Between(1, 2), groups * channels}, input));
  draft.Add(Joined(forward ? Shape{groups * filters, channels} : Shape{groups * channels, filters}, kernel));
  if (random.OneIn(2)) draft.Add({groups * filters});
  draft.MaybeActivate();
  if (forward) return;
  Shape extra = draft.Integers("strides");
  for (int64_t& size : extra) size = random.Between(0, size - 1);
  draft.attributes["output_padding"] = extra;
}

void Product(Draft& draft) {
  Random& random = draft.random;
  const int64_t rows = random.Between(1, 21);
  const int64_t depth = random.Between(1, random.OneIn(4) ? 600 : 70);
  const int64_t columns = random.Between(1, 41);
  if (Contains(draft.name, "matmul")) {
    const Shape batch = random.Sizes(random.Between(0, 2), 1, 3);
    draft.Add(random.OneIn(8) ? Shape{depth} : Joined(draft.Narrowed(batch), {rows, depth}));
    draft.Add(random.OneIn(8) ? Shape{depth} : Joined(draft.Narrowed(batch), {depth, columns}));
    return;
  }
  const bool gemm = draft.name == "gemm";
  if (gemm) {
    draft.Set("trans_a", random.Between(0, 1));
    draft.Set("trans_b", random.Between(0, 1));
    draft.SetReal("alpha", 1, 16);
    draft.SetReal("beta", -8, 8);
  }
  draft.Add(draft.Integer("trans_a", 0) != 0 ? Shape{depth, rows} : Shape{rows, depth});
  draft.Add(draft.Integer("trans_b", 1) != 0 ? Shape{columns, depth} : Shape{depth, columns});
  if (!random.OneIn(3)) draft.Add(gemm ? draft.Narrowed({rows, columns}) : Shape{columns});
  draft.MaybeActivate();
}

Operation RandomOperation(const std::string& name, Random& random) {
  static const std::vector<ElementType> floats = {kFloat, kFloat, kFloat, kFloat,
                                                  kFloat, kFloat, kHalf,  kDouble};
  static const std::vector<ElementType> numbers = {kFloat, kFloat,  kFloat, kFloat, kFloat,
                                                   kHalf,  kDouble, kInt,   kLong};
  static const std::vector<ElementType> any = {kFloat, kFloat, kFloat, kHalf, kDouble,
                                               kInt,   kLong,  kUchar, kShort};
  static const std::vector<Recipe> recipes = {
      {"conv conv_transpose", Convolution, floats},
      {"max_pool average_pool", Pooling, floats},
      {"gemm dense", Product, floats},
      {"matmul", Product, numbers},
      {"identity cast non_zero", Unary, any},
      {"relu relu6 abs neg sign clip", Unary, numbers},
      {"sigmoid tanh exp log sqrt reciprocal erf softplus softsign hard_swish gelu mish floor ceil round sin "
       "cos tan "
       "asin acos atan sinh cosh asinh acosh atanh leaky_relu elu celu selu hard_sigmoid thresholded_relu "
       "shrink "
       "is_nan is_inf",
       Unary, floats},
      {"not", Unary, {kUchar}},
      {"add sub mul div mod sum", Broadcasting, numbers},
      {"max min equal less greater less_or_equal greater_or_equal where", Broadcasting, any},
      {"pow prelu mean", Broadcasting, floats},
      {"and or xor", Broadcasting, {kUchar}},
      {"reduce_sum reduce_max reduce_min reduce_l1 reduce_sum_square", Reduction, numbers},
      {"reduce_mean reduce_prod reduce_l2 reduce_log_sum reduce_log_sum_exp", Reduction, floats},
      {"softmax log_softmax hardmax layer_normalization rms_normalization", AlongAxis, floats},
      {"arg_max arg_min top_k gather concat split flatten", AlongAxis, any},
      {"batch_normalization instance_normalization lrn global_average_pool global_max_pool", ByChannel,
       floats},
      {"reshape squeeze unsqueeze transpose tile expand sort", Reshaping, any},
      {"cum_sum", AlongAxis, numbers},
      {"group_normalization", GroupNormalization, floats},
      {"rotary_embedding", Rotation, floats},
      {"attention", Attention, floats},
      {"quantize_linear dequantize_linear", Quantizing, {kFloat, kFloat, kHalf}},
      {"dynamic_quantize_linear", Unary, {kFloat}},
      {"matmul_integer qlinear_matmul conv_integer qlinear_conv", IntegerProduct, {kUchar, kChar}},
      {"matmul_nbits", BlockedProduct, {kFloat, kHalf}},
      {"scatter_elements scatter_nd", Scatter, numbers},
      {"slice", Slice, any},
      {"pad", Pad, any},
      {"depth_to_space space_to_depth", Blocks, any},
      {"resize", Resize, floats},
      {"prior_box box_decode nms", Detection, {kFloat}},
  };
  for (const Recipe& recipe : recipes) {
    const std::vector<std::string> names = SplitWords(recipe.names);
    if (std::find(names.begin(), names.end(), name) == names.end()) continue;
    Draft draft(name, random);
    draft.element = random.Pick(recipe.types);
    recipe.fill(draft);
    return {draft.name, draft.attributes, draft.inputs};
  }
  throw std::logic_error("add a recipe for " + name + " to " __FILE__);
}

}  // namespace kcheck::testing
