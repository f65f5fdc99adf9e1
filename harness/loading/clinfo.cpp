#include "harness/loading/clinfo.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <utility>

#include "core/text.h"
#include "harness/loading/clinfo_lines.h"

namespace kcheck {
namespace {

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
  if (const std::vector<int64_t> bits = LeadingNumbers(modes); !bits.empty() && bits[0] != 0) return bits[0];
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

// One bit of a query. A listing has its constant's name beside the key, or a line below it that starts with
// the label and ends in yes or no.
struct ClinfoBit {
  std::string_view key;
  int64_t bit;
  std::string_view constant;
  std::string_view label;
};
constexpr auto kClinfoBits = std::to_array<ClinfoBit>({
    {"queue_properties", 1, "CL_QUEUE_OUT_OF_ORDER", "out of order"},
    {"queue_properties", 2, "CL_QUEUE_PROFILING", "profiling"},
    {"svm_capabilities", 1, "SVM_COARSE_GRAIN_BUFFER", "coarse grain"},
    {"svm_capabilities", 2, "SVM_FINE_GRAIN_BUFFER", "fine grain buffer"},
    {"svm_capabilities", 4, "SVM_FINE_GRAIN_SYSTEM", "fine grain system"},
    {"svm_capabilities", 8, "SVM_ATOMICS", "atomics"},
});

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
      ReadBit(ReplaceAll(ReplaceAll(Lowercase(line), "-", " "), "grained", "grain"));
      if (!listing_.empty() && Contains(line, "cl") && Contains(line, "_")) {
        fields_[listing_] += " " + line;  // The list was wrapped, or has a line for each name.
      } else {
        listing_.clear();
      }
      return;
    }
    if (keys == "platform_version")
      return ReadPlatformVersion(value, Contains(Lowercase(line), "m version:"));
    const bool amd = Contains(line.substr(0, line.size() - value.size()), ":");
    const bool figure = !LeadingNumbers(value).empty() && !keys.ends_with("version");
    // A second figure for one limit belongs to a device whose first lines are missing.
    const bool ends = keys == "end" || keys == "platform";
    if (ends || keys == (amd ? "type" : "name") || (figure && fields_.contains(keys))) Close();
    if (keys == "platform") {
      platform_ = value;
      if (!early_version_.empty()) platform_versions_[platform_] = std::exchange(early_version_, "");
    }
    heading_ = keys;
    listing_ = keys.starts_with("extensions") || keys == "opencl_c_features" ? keys : "";
    float_modes_ = keys == "fp32" ? "single_fp_config" : keys == "fp16" ? "half_fp_config" : "";
    if (keys == "extensions" && original.size() == widest_ && widest_lines_ > 1 && widest_ < 300)
      value += "...";
    if (figure || !Contains(keys, "_size")) fields_.emplace(keys, value);
  }

  // AMD's form gives a platform's version before its name.
  void ReadPlatformVersion(const std::string& version, bool before_name) {
    (before_name ? early_version_ : platform_versions_[platform_]) = version;
  }

  void ReadFloatMode(const std::string& line) {
    for (const auto& [name, label, amd_label] : kFloatModes) {
      if (float_modes_.empty() || !(line.starts_with(label) || line.starts_with(amd_label))) continue;
      if (!line.ends_with("yes") && !line.ends_with("no")) continue;
      fields_[float_modes_] += (line.ends_with("yes") ? " listed " : " listed -") + std::string(name);
    }
  }

  void ReadBit(const std::string& line) {
    for (const ClinfoBit& row : kClinfoBits) {
      if (row.key != heading_ || !line.starts_with(row.label)) continue;
      if (line.ends_with("yes")) fields_[heading_] += fmt::format(" {} ", row.constant);
      if (line.ends_with("no")) fields_[heading_] += fmt::format(" {}-absent ", row.label);
    }
  }

  // A query with a line lost stays unknown, since the bit of that line would count as absent.
  void ReadBits(Profile& device) {
    std::map<std::string, int64_t> figures;
    std::vector<std::string> cut;
    for (const ClinfoBit& row : kClinfoBits) {
      const std::string key(row.key);
      const std::string& said = fields_[key];
      const bool there = Contains(said, row.constant),
                 one_line = Contains(said, "CL_") && !said.ends_with(' ');
      figures[key] |= there ? row.bit : 0;
      if (!there && !one_line && !Contains(said, fmt::format("{}-absent", row.label))) cut.push_back(key);
    }
    for (const std::string& key : cut) figures.erase(key);
    device.hints.merge(figures);
  }

  // clinfo has "NAME 0x9004 (0.9.4)", and its raw form "NAME:0x9004".
  void ReadExtensionVersions(Profile& device) {
    const std::vector<std::string> words =
        SplitWords(ReplaceAll(fields_["extensions_with_version"], ":", " "));
    for (size_t i = 1; i < words.size(); ++i) {
      if (!words[i].starts_with("0x") || !words[i - 1].starts_with("cl") || !IsIdentifier(words[i - 1]))
        continue;
      const auto version = static_cast<uint32_t>(std::strtoul(words[i].c_str(), nullptr, 16));
      const std::string text = fmt::format("{}.{}.{}", version >> 22, version >> 12 & 0x3ff, version & 0xfff);
      if (text != "1.0.0") device.extension_versions[words[i - 1]] = text;
    }
  }

  void Close() {
    Profile device;
    device.platform = platform_;
    device.platform_version = platform_versions_[platform_];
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
    if (const std::string& type = fields_["type"]; !type.empty() && !device.type) {
      device.type = (Contains(type, "CPU") ? 2 : 0) | (Contains(type, "GPU") ? 4 : 0);
    }
    ReadExtensions(device);
    ReadExtensionVersions(device);
    ReadBits(device);
    ReadArithmetic(device);
    ReadSubGroupSizes(device);
    if (device.max_work_group_size || device.local_mem_size || !device.max_work_item_sizes.empty()) {
      devices_.push_back(std::move(device));
    }
    fields_.clear();
  }

  static void ReadNumbers(const std::vector<std::string>& keys, const std::string& value, Profile& device) {
    std::vector<int64_t> numbers = LeadingNumbers(value);
    if (const auto number = NumberOfClinfoWord(keys[0], value)) numbers = {*number};
    // The query counts bits, and some tools print bytes.
    if (const auto words = SplitWords(Lowercase(value)); keys[0] == "mem_base_addr_align" &&
                                                         numbers.size() == 1 && numbers[0] < 1 << 20 &&
                                                         words.size() > 1 && words[1].starts_with("byte"))
      numbers[0] *= 8;
    for (size_t i = 0; i < std::min(keys.size(), numbers.size()); ++i) {
      for (const auto& query : kNumberQueries) {
        if (query.key == keys[i]) device.*query.field = numbers[i];
      }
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
    std::vector<int64_t> sizes = LeadingNumbers(fields_["sub_group_sizes_intel"]);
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
  std::string heading_;                        // The keys of the last line that had any.
  std::string float_modes_;                    // The configuration whose modes the next lines give.
  std::string platform_;
  std::map<std::string, std::string> platform_versions_;  // By name: all come before any device.
  std::string early_version_;
  // Several lines of the greatest width mean that a terminal cut them there.
  size_t widest_ = 0;
  int widest_lines_ = 0;
};

}  // namespace

std::vector<Profile> ParseClinfo(std::string_view text) {
  return ClinfoReader(Contains(text, "\"CL_DEVICE_") ? RawClinfoFromJson(text) : text).Take();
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
