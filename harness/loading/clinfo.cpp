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
    {"platform name", "end"},
    {"cl_platform_name", "end"},
    {"number of devices", "end"},
    {"null platform behavior", "end"},
    {"device name", "name"},
    {"name:", "name"},
    {"device vendor id", "vendor_id"},
    {"device vendor", "vendor"},
    {"vendor:", "vendor"},
    {"device version", "version"},
    {"version:", "version"},
    {"driver version", "driver_version"},
    {"cl_driver_version", "driver_version"},
    {"device opencl c version", "opencl_c_version"},
    {"device profile", "profile"},
    {"profile:", "profile"},
    {"device type", "type"},
    {"device extensions with version", "extensions_with_version"},
    {"device extensions", "extensions"},
    {"extensions:", "extensions"},
    {"half-precision floating-point support", "fp16"},
    {"double-precision floating-point support", "fp64"},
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

// clinfo's JSON in its --raw form. Values are taken as they are read, so text that is cut short still gives
// some.
std::string RawFromJson(std::string_view text) {
  using Json = nlohmann::json;
  std::string raw;
  const auto visit = [&](int /*depth*/, Json::parse_event_t event, Json& item) {
    const bool key = event == Json::parse_event_t::key;
    if (key && item.get<std::string>().starts_with("CL_")) raw += "\n" + item.get<std::string>();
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
    if (keys == "end" || keys == (amd ? "type" : "name") || (figure && fields_.contains(keys))) Close();
    listing_ = keys.starts_with("extensions") ? keys : "";
    if (keys == "extensions" && original.size() == widest_ && widest_lines_ > 1 && widest_ < 300)
      value += "...";
    if (figure || !Contains(keys, "_size")) fields_.emplace(keys, value);
  }

  void Close() {
    Profile device;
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
    if (device.max_work_group_size || device.local_mem_size || !device.max_work_item_sizes.empty()) {
      devices_.push_back(std::move(device));
    }
    fields_.clear();
  }

  static void ReadNumbers(const std::vector<std::string>& keys, const std::string& value, Profile& device) {
    const std::vector<int64_t> numbers = LeadingNumbers(value);
    for (size_t i = 0; i < std::min(keys.size(), numbers.size()); ++i) {
      for (const auto& query : kNumberQueries) {
        // Only --json gives the floating-point modes as numbers, and all forms must give one profile.
        if (query.key == keys[i] && !query.key.ends_with("fp_config")) device.*query.field = numbers[i];
      }
    }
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
