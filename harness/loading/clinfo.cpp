#include "harness/loading/clinfo.h"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <map>
#include <nlohmann/json.hpp>

#include "core/text.h"

namespace kcheck {
namespace {

// Each label, in lower case, and the profile keys that its numbers go to. Those that end in a colon are
// AMD's.
constexpr auto kClinfoLabels = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"platform name", "platform"},
    {"cl_platform_name", "platform"},
    {"number of devices", "end"},
    {"null platform behavior", "end"},
    {"device name", "name"},
    {"name:", "name"},
    {"device vendor id", "vendor_id"},
    {"vendor id:", "vendor_id"},
    {"device vendor", "vendor"},
    {"vendor:", "vendor"},
    {"device version", "version"},
    {"version:", "version"},
    {"driver version", "driver_version"},
    {"cl_driver_version", "driver_version"},
    {"device opencl c version", "opencl_c_version"},
    {"device opencl c features", "opencl_c_features"},
    {"device profile", "profile"},
    {"profile:", "profile"},
    {"device type", "type"},
    {"device extensions with version", "extensions_with_version"},
    {"device extensions", "extensions"},
    {"extensions:", "extensions"},
    {"half-precision floating-point support", "fp16"},
    {"double-precision floating-point support", "fp64"},
    {"single-precision floating-point support", "fp32"},
    {"single precision floating point capability", "fp32"},
    {"max sub-groups per work group", "max_num_sub_groups"},
    {"sub-group sizes (intel)", "sub_group_sizes_intel"},
    {"wavefront width (amd)", "wavefront_width_amd"},
    {"max clock frequency", "max_clock_frequency"},
    {"global memory cache size", "global_mem_cache_size"},
    {"cache size:", "global_mem_cache_size"},
    {"global memory cache line size", "global_mem_cacheline_size"},
    {"cache line size:", "global_mem_cacheline_size"},
    {"max size for 1d images from buffer", "image_max_buffer_size"},
    {"pitch alignment for 2d image buffers", "image_pitch_alignment"},
    {"base address alignment for 2d image buffers", "image_base_address_alignment"},
    {"address bits", "address_bits"},
    {"max compute units", "max_compute_units"},
    {"max work item sizes", "max_work_item_sizes"},
    {"max work items[0]", "item0"},
    {"max work items[1]", "item1"},
    {"max work items[2]", "item2"},
    {"max work group size", "max_work_group_size"},
    {"local memory size", "local_mem_size"},
    {"global memory size", "global_mem_size"},
    {"max memory allocation", "max_mem_alloc_size"},
    {"max constant buffer size", "max_constant_buffer_size"},
    {"constant buffer size", "max_constant_buffer_size"},
    {"max number of constant args", "max_constant_args"},
    {"max size of kernel argument", "max_parameter_size"},
    {"image support", "image_support"},
    {"max 2d image size", "image2d_max_width image2d_max_height"},
    {"max 3d image size", "image3d_max_width image3d_max_height image3d_max_depth"},
    {"max image 2d width", "image2d_max_width"},
    {"max image 2d height", "image2d_max_height"},
    {"max image 3d width", "image3d_max_width"},
    {"max image 3d height", "image3d_max_height"},
    {"max image 3d depth", "image3d_max_depth"},
    {"max 1d or 2d image array size", "image_max_array_size"},
    {"max number of read image args", "max_read_image_args"},
    {"max number of images read arguments", "max_read_image_args"},
    {"max number of write image args", "max_write_image_args"},
    {"max number of images write arguments", "max_write_image_args"},
    {"max number of samplers per kernel", "max_samplers"},
    {"max samplers within kernel", "max_samplers"},
    {"alignment of base address", "mem_base_addr_align"},
    {"alignment (bits) of base address", "mem_base_addr_align"},
    {"registers per block (nv)", "registers_per_block_nv"},
});

// The bits of cl_device_fp_config from the lowest: the constant's name, clinfo's label and AMD's.
constexpr auto kFloatModes = std::to_array<std::array<std::string_view, 3>>({
    {"CL_FP_DENORM", "denormals", "denorms"},
    {"CL_FP_INF_NAN", "infinity and nans", "quiet nans"},
    {"CL_FP_ROUND_TO_NEAREST", "round to nearest", "round to nearest"},
    {"CL_FP_ROUND_TO_ZERO", "round to zero", "round to zero"},
    {"CL_FP_ROUND_TO_INF", "round to infinity", "round to +ve"},
    {"CL_FP_FMA", "ieee754-2008 fused", "ieee754-2008 fused"},
    {"CL_FP_SOFT_FLOAT", "support is emulated", "support is emulated"},
    {"CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT", "correctly-rounded", "correctly-rounded"},
});

// `modes` holds the name of each mode that is there, and "-" before that of each that is said not to be.
std::optional<int64_t> FloatConfig(const std::string& modes) {
  int64_t there = 0, absent = 0;
  for (const std::string& word : SplitWords(modes)) {
    for (size_t bit = 0; bit < kFloatModes.size(); ++bit) {
      if (word.ends_with(kFloatModes[bit][0])) (word[0] == '-' ? absent : there) |= int64_t{1} << bit;
    }
  }
  // A line that was lost must not turn into flushed denormals or another rounding.
  constexpr int64_t kDeciding = 0b101, kRoundings = 0b1100;
  const bool listed = Contains(modes, "listed");
  if ((there & kRoundings) == 0 || (listed && ((there | absent) & kDeciding) != kDeciding))
    return std::nullopt;
  return there;
}

// clinfo's JSON in its --raw form. Values are taken as they are read, so text that is cut short still gives
// some.
std::string RawFromJson(std::string_view text) {
  using Json = nlohmann::json;
  std::string raw;
  const auto visit = [&](int /*depth*/, Json::parse_event_t event, Json& item) {
    const bool key = event == Json::parse_event_t::key;
    if (key && item.get<std::string>().starts_with("CL_")) raw += "\n" + item.get<std::string>();
    if (key && item.get<std::string>().starts_with("__opencl_c_")) raw += " " + item.get<std::string>();
    if (event == Json::parse_event_t::value)
      raw += " " + (item.is_string() ? item.get<std::string>() : item.dump());
    return true;
  };
  const size_t start = text.rfind('{', std::min(text.find("\"platforms\""), text.find("\"devices\"")));
  const Json whole = Json::parse(text.substr(start == std::string_view::npos ? 0 : start), visit, false);
  return raw;
}

// Without Markdown's marks, --raw's "[NV/0]" and runs of spaces.
std::string PlainClinfoLine(std::string_view line) {
  std::string text(line);
  for (const char* mark : {"\xc2\xa0", "&nbsp;", "<br>", "|", "`", "**"}) text = ReplaceAll(text, mark, " ");
  std::erase(text, '\\');
  text.erase(0, text.find_first_not_of(" \t>*-+"));
  if (text.starts_with('[') && Contains(text, "]")) text.erase(0, text.find(']') + 1);
  return Join(SplitWords(text), " ");
}

// The keys and the value, where the line has a label that is known.
std::pair<std::string, std::string> SplitClinfoLine(const std::string& line) {
  const std::string lower = Lowercase(line);
  const auto value_after = [&](size_t label) {
    return line.substr(std::min(line.find_first_not_of(": ", label), line.size()));
  };
  for (const auto& [label, keys] : kClinfoLabels) {
    if (lower.starts_with(label)) return {std::string(keys), value_after(label.size())};
  }
  if (!line.starts_with("CL_DEVICE_")) return {};
  const size_t end = std::min(line.find_first_of(" :"), line.size());
  return {lower.substr(10, end - 10), value_after(end)};
}

// The numbers that a value starts with: "256x256x64", "1024 1024 64", "32768 (32KiB)".
std::vector<int64_t> LeadingNumbers(std::string_view value) {
  std::vector<int64_t> numbers;
  const char* end = value.data() + value.size();
  for (const char* at = value.data(); at < end; ++at) {
    int64_t number = 0;
    const auto [next, error] = std::from_chars(at, end, number);
    if (error != std::errc() || number < 0) break;
    at = next;
    if (at != end && *at != ' ' && *at != 'x' && !std::string_view(at, end).starts_with(", ")) break;  // Cut.
    numbers.push_back(number);
    if (at == end) break;
  }
  return numbers;
}

class ClinfoReader {
 public:
  explicit ClinfoReader(std::string_view text) {
    const std::vector<std::string_view> lines = SplitLines(text);
    for (const std::string_view line : lines) {
      if (line.size() > widest_) widest_lines_ = 0;
      widest_ = std::max(widest_, line.size());
      if (line.size() == widest_ && !Contains(line, "latform")) ++widest_lines_;
    }
    for (const std::string_view line : lines) Read(line);
    Close();
  }

  std::vector<Profile> Take() { return std::move(devices_); }

 private:
  void Read(std::string_view original) {
    const std::string line = PlainClinfoLine(original);
    auto [keys, value] = SplitClinfoLine(line);
    if (keys.empty()) {
      ReadFloatMode(Lowercase(line));
      if (!listing_.empty() && Contains(line, "cl") && Contains(line, "_")) {
        fields_[listing_] += " " + line;  // The list was wrapped, or has a line for each name.
      } else {
        listing_.clear();
      }
      return;
    }
    const bool amd = Contains(line.substr(0, line.size() - value.size()), ":");
    const bool figure = !LeadingNumbers(value).empty() && !keys.ends_with("version");
    // A second figure for one limit belongs to a device whose first lines are missing.
    const bool ends = keys == "end" || keys == "platform";
    if (ends || keys == (amd ? "type" : "name") || (figure && fields_.contains(keys))) Close();
    if (keys == "platform") platform_ = value;
    listing_ = keys.starts_with("extensions") || keys == "opencl_c_features" ? keys : "";
    float_modes_ = keys == "fp32" ? "single_fp_config" : keys == "fp16" ? "half_fp_config" : "";
    if (keys == "extensions" && original.size() == widest_ && widest_lines_ > 1 && widest_ < 300)
      value += "...";
    if (figure || !Contains(keys, "_size")) fields_.emplace(keys, value);
  }

  void ReadFloatMode(const std::string& line) {
    for (const auto& [name, label, amd_label] : kFloatModes) {
      if (float_modes_.empty() || !(line.starts_with(label) || line.starts_with(amd_label))) continue;
      if (!line.ends_with("yes") && !line.ends_with("no")) continue;
      fields_[float_modes_] += (line.ends_with("yes") ? " listed " : " listed -") + std::string(name);
    }
  }

  void Close() {
    Profile device;
    device.platform = platform_;
    for (const auto& query : kTextQueries) device.*query.field = fields_[std::string(query.key)];
    if (!device.profile.empty())
      device.profile = device.profile[0] == 'E' ? "EMBEDDED_PROFILE" : "FULL_PROFILE";
    for (const auto& [keys, value] : fields_) ReadNumbers(SplitWords(keys), value, device);
    device.max_work_item_sizes = LeadingNumbers(fields_["max_work_item_sizes"]);
    if (device.max_work_item_sizes.empty()) {
      device.max_work_item_sizes =
          LeadingNumbers(fields_["item0"] + " " + fields_["item1"] + " " + fields_["item2"]);
    }
    if (device.max_work_item_sizes.size() < 3) device.max_work_item_sizes.clear();
    if (const std::string& type = fields_["type"]; !type.empty()) {
      device.type = (Contains(type, "CPU") ? 2 : 0) | (Contains(type, "GPU") ? 4 : 0);
    }
    if (const std::string images = Lowercase(fields_["image_support"]); !images.empty()) {
      if (images == "no" || images.ends_with("false")) device.image_support = 0;
      if (images == "yes" || images.ends_with("true")) device.image_support = 1;
    }
    ReadExtensions(device);
    ReadArithmetic(device);
    ReadSubGroupSizes(device);
    if (device.max_work_group_size || device.local_mem_size || !device.max_work_item_sizes.empty()) {
      devices_.push_back(std::move(device));
    }
    fields_.clear();
  }

  static void ReadNumbers(const std::vector<std::string>& keys, const std::string& value, Profile& device) {
    const std::vector<int64_t> numbers = LeadingNumbers(value);
    for (size_t i = 0; i < std::min(keys.size(), numbers.size()); ++i) {
      for (const auto& query : kNumberQueries) {
        if (query.key == keys[i]) device.*query.field = numbers[i];
      }
      // Only --json gives these as numbers, and all forms must give one profile.
      if (keys[i].ends_with("_type")) continue;
      for (const auto& query : kHintQueries) {
        if (query.key == keys[i]) device.hints[keys[i]] = numbers[i];
      }
    }
    if (keys == std::vector<std::string>{"vendor_id"}) {
      // "0x1002", AMD's "1002h" or JSON's 4098.
      const bool hex = value.starts_with("0x") || value.ends_with('h');
      device.hints["vendor_id"] = std::strtoll(value.c_str(), nullptr, hex ? 16 : 10);
    }
  }

  void ReadArithmetic(Profile& device) {
    device.single_fp_config = FloatConfig(fields_["single_fp_config"]);
    device.half_fp_config = FloatConfig(fields_["half_fp_config"]);
    for (const std::string& word : SplitWords(fields_["opencl_c_features"])) {
      const std::string name = word.substr(0, word.find(':'));
      if (!name.starts_with("__opencl_c_") || !IsIdentifier(name)) continue;
      if (!device.opencl_c_features) device.opencl_c_features.emplace();
      device.opencl_c_features->push_back(name);
    }
  }

  void ReadSubGroupSizes(Profile& device) {
    std::vector<int64_t> sizes = LeadingNumbers(ReplaceAll(fields_["sub_group_sizes_intel"], ",", ""));
    if (sizes.empty()) sizes = LeadingNumbers(fields_["wavefront_width_amd"]);
    const std::vector<int64_t> most = LeadingNumbers(fields_["max_num_sub_groups"]);
    if (sizes.empty() && !most.empty() && most[0] > 1 && device.max_work_group_size) {
      // The most sub-groups fit at the narrowest width. Qualcomm's "full" is twice its "half".
      sizes = {*device.max_work_group_size / most[0]};
      if (Contains(fields_["extensions"], "cl_qcom_reqd_sub_group_size")) sizes.push_back(2 * sizes[0]);
    }
    if (std::ranges::all_of(sizes, IsSubGroupSize)) device.sub_group_sizes = sizes;
  }

  void ReadExtensions(Profile& device) {
    const std::string& list = fields_["extensions"];
    std::vector<std::string> names;
    for (std::string name : SplitWords(list + " " + fields_["extensions_with_version"])) {
      name = name.substr(0, name.find(':'));
      const bool fresh = std::count(names.begin(), names.end(), name) == 0;
      if (name.starts_with("cl") && IsIdentifier(name) && fresh && names.size() < 1000) names.push_back(name);
    }
    const auto listed = [&](const std::string& name) {
      return std::count(names.begin(), names.end(), name) > 0;
    };
    const std::vector<std::string> words = SplitWords(list);
    // Every device since OpenCL 1.1 lists cl_khr_byte_addressable_store.
    bool whole = !words.empty() && std::all_of(words.begin(), words.end(), listed) &&
                 listed("cl_khr_byte_addressable_store") && !EndsInMidName(words.back());
    for (const std::string width : {"fp16", "fp64"}) {
      if (Contains(fields_[width], "cl_khr_") && !listed("cl_khr_" + width)) whole = false;
    }
    if (!names.empty()) device.extensions = names;
    if (!whole) device.lacks.emplace();
    for (const std::string width : {"fp16", "fp64"}) {
      const std::string& support = fields_[width];
      if (Contains(support, "cl_khr_") || support == "(n/a)")
        NoteExtension(device, "cl_khr_" + width, support != "(n/a)");
    }
  }

  static bool EndsInMidName(const std::string& last) {
    for (const std::string& name : SplitWords(
             "cl_khr_fp16 cl_khr_fp64 cl_khr_global_int32_base_atomics cl_khr_global_int32_extended_atomics "
             "cl_khr_local_int32_base_atomics cl_khr_local_int32_extended_atomics cl_khr_int64_base_atomics "
             "cl_khr_int64_extended_atomics cl_khr_3d_image_writes cl_khr_icd cl_khr_gl_sharing "
             "cles_khr_int64")) {
      if (name != last && name.starts_with(last)) return true;
    }
    return last.ends_with('_');
  }

  std::vector<Profile> devices_;
  std::map<std::string, std::string> fields_;  // Of the device being read, by keys.
  std::string listing_;                        // The list of extensions that the next line may continue.
  std::string float_modes_;                    // The configuration whose modes the next lines give.
  std::string platform_;
  // Several lines of the greatest width mean that a terminal cut them there.
  size_t widest_ = 0;
  int widest_lines_ = 0;
};

}  // namespace

std::vector<Profile> ParseClinfo(std::string_view text) {
  return ClinfoReader(Contains(text, "\"CL_DEVICE_") ? RawFromJson(text) : text).Take();
}

void NoteExtension(Profile& profile, const std::string& name, bool present) {
  if (profile.extensions && !profile.lacks) return;
  if (!profile.extensions) profile.extensions.emplace();
  if (!profile.lacks) profile.lacks.emplace();
  for (const auto* names : {&*profile.extensions, &*profile.lacks}) {
    if (std::count(names->begin(), names->end(), name) > 0) return;
  }
  (present ? profile.extensions : profile.lacks)->push_back(name);
}

}  // namespace kcheck
