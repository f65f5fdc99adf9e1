#include "harness/loading/clinfo_lines.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <nlohmann/json.hpp>

#include "core/text.h"

namespace kcheck {
namespace {

// Each label, in lower case, and the profile keys that its numbers go to. Those that end in a colon are
// AMD's.
constexpr auto kClinfoLabels = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"platform name", "platform"},
    {"cl_platform_name", "platform"},
    {"platform version", "platform_version"},
    {"cl_platform_version", "platform_version"},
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
    {"preferred work group size multiple (kernel)", "preferred_work_group_size_multiple"},
    {"preferred work group size multiple", "preferred_work_group_size_multiple"},
    {"kernel preferred work group size multiple", "preferred_work_group_size_multiple"},
    {"profiling timer resolution", "profiling_timer_resolution"},
    {"shared virtual memory (svm) capabilities", "svm_capabilities"},
    {"svm capabilities:", "svm_capabilities"},
    {"queue properties (on device)", "queue_on_device_properties"},
    {"queue on device properties", "queue_on_device_properties"},
    {"queue properties", "queue_properties"},
    {"queue on host properties", "queue_properties"},
    {"cl_device_queue_on_host_properties", "queue_properties"},
    {"max clock frequency", "max_clock_frequency"},
    {"global memory cache size", "global_mem_cache_size"},
    {"cache size:", "global_mem_cache_size"},
    {"global memory cache line size", "global_mem_cacheline_size"},
    {"global memory cache line", "global_mem_cacheline_size"},
    {"global memory cache type", "global_mem_cache_type"},
    {"cache type:", "global_mem_cache_type"},
    {"local memory type", "local_mem_type"},
    {"unified memory for host and device", "host_unified_memory"},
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
    {"non-uniform work-groups", "non_uniform_work_group_support"},
    {"max work group size (amd)", "max_work_group_size_amd"},
    {"max number of samplers per kernel", "max_samplers"},
    {"max samplers within kernel", "max_samplers"},
    {"alignment of base address", "mem_base_addr_align"},
    {"alignment (bits) of base address", "mem_base_addr_align"},
    {"registers per block (nv)", "registers_per_block_nv"},
});

struct ClinfoWord {
  std::string_view key;
  std::string_view words;  // In lower case: clinfo's, AMD's and the constant's name.
  int64_t number;
};
constexpr auto kClinfoWords = std::to_array<ClinfoWord>({
    {"global_mem_cache_type", "none cl_none", 0},
    {"global_mem_cache_type", "read-only read cl_read_only_cache", 1},
    {"global_mem_cache_type", "read/write cl_read_write_cache", 2},
    {"local_mem_type", "local scratchpad cl_local", 1},
    {"local_mem_type", "global cl_global", 2},
    {"", "no false cl_false", 0},
    {"", "yes true cl_true", 1},
});

// "char 16 / 4", or AMD's "Native vector width char: 4".
ClinfoLine VectorWidthLine(const std::string& lower) {
  const std::vector<std::string> words = SplitWords(ReplaceAll(lower, ":", " "));
  if (words.size() == 5 && words[1] == "vector" && words[2] == "width")
    return {fmt::format("{}_vector_width_{}", words[0], words[3]), words[4]};
  if (words.size() < 4 || words[2] != "/") return {};
  return {fmt::format("preferred_vector_width_{0} native_vector_width_{0}", words[0]),
          lower.substr(words[0].size() + 1)};
}

// "4 KB", "341MB" or "1.5 GiB". Tools that print a device's memory count in powers of two.
std::optional<int64_t> BytesWithUnit(std::string_view value) {
  const size_t digits = std::min(value.find_first_not_of("0123456789."), value.size());
  const std::vector<std::string> rest = SplitWords(Lowercase(value.substr(digits)));
  double number = 0;
  if (rest.empty() ||
      std::from_chars(value.data(), value.data() + digits, number).ptr != value.data() + digits)
    return std::nullopt;
  const std::string unit = rest[0].substr(0, rest[0].find_first_of(",.;()"));
  const size_t power = unit.empty() ? std::string_view::npos : std::string_view("kmgt").find(unit[0]);
  if (digits == 0 || power == std::string_view::npos ||
      (unit.size() > 1 && std::ranges::count(SplitWords("b i ib byte bytes"), unit.substr(1)) == 0))
    return std::nullopt;
  constexpr double kMostBytes = 0x1p62;
  return static_cast<int64_t>(std::min(std::ldexp(number, 10 * static_cast<int>(power + 1)), kMostBytes));
}

}  // namespace

std::string RawClinfoFromJson(std::string_view text) {
  using Json = nlohmann::json;
  std::string raw;
  std::vector<std::string> platforms;  // Their devices come later, in one list for each.
  size_t lists = 0;
  std::string last_key;
  const auto visit = [&](int /*depth*/, Json::parse_event_t event, Json& item) {
    if (event == Json::parse_event_t::key) {
      last_key = item.get<std::string>();
      if (last_key == "online" && lists < platforms.size()) raw += "\nCL_PLATFORM_NAME " + platforms[lists++];
      if (last_key.starts_with("CL_")) raw += "\n" + last_key;
      if (last_key.starts_with("__opencl_c_")) raw += " " + last_key;
    } else if (event == Json::parse_event_t::value) {
      const std::string value = item.is_string() ? item.get<std::string>() : item.dump();
      if (last_key == "CL_PLATFORM_NAME") platforms.push_back(value);
      raw += " " + value;
    }
    return true;
  };
  const size_t start = text.rfind('{', std::min(text.find("\"platforms\""), text.find("\"devices\"")));
  const Json whole = Json::parse(text.substr(start == std::string_view::npos ? 0 : start), visit, false);
  return raw;
}

std::string PlainClinfoLine(std::string_view line) {
  std::string text(line);
  for (const char* mark : {"\xc2\xa0", "&nbsp;", "<br>", "|", "`", "**"}) text = ReplaceAll(text, mark, " ");
  std::erase(text, '\\');
  text.erase(0, text.find_first_not_of(" \t>*-+"));
  if (text.starts_with('[') && Contains(text, "]")) text.erase(0, text.find(']') + 1);
  return Join(SplitWords(text), " ");
}

ClinfoLine SplitClinfoLine(const std::string& plain_line) {
  const std::string lower = Lowercase(plain_line);
  const auto value_after = [&](size_t label) {
    return plain_line.substr(std::min(plain_line.find_first_not_of(":= ", label), plain_line.size()));
  };
  for (const auto& [label, keys] : kClinfoLabels) {
    if (lower.starts_with(label)) return {std::string(keys), value_after(label.size())};
  }
  if (!plain_line.starts_with("CL_DEVICE_")) return VectorWidthLine(lower);
  const size_t end = std::min(plain_line.find_first_of(" :="), plain_line.size());
  return {lower.substr(10, end - 10), value_after(end)};
}

std::vector<int64_t> LeadingNumbers(std::string_view text) {
  if (const std::optional<int64_t> bytes = BytesWithUnit(text)) return {*bytes};
  std::string value(text);
  for (const char* mark : {" / ", ", ", "MHz", "Mhz", "ns"}) value = ReplaceAll(value, mark, " ");
  if (value.starts_with('[') && value.ends_with(']')) value = Trim(value.substr(1, value.size() - 2));
  std::vector<int64_t> numbers;
  const char* end = value.data() + value.size();
  for (const char* at = value.data(); at < end; ++at) {
    int64_t number = 0;
    const auto [next, error] = std::from_chars(at, end, number);
    if (error != std::errc() || number < 0) break;
    at = next;
    if (at != end && *at != ' ' && *at != 'x') break;  // Cut.
    numbers.push_back(number);
    if (at == end) break;
  }
  return numbers;
}

std::optional<int64_t> NumberOfClinfoWord(std::string_view key, std::string_view value) {
  const std::vector<std::string> given = SplitWords(Lowercase(value));
  for (const ClinfoWord& row : kClinfoWords) {
    if (given.empty() || !(row.key.empty() || row.key == key)) continue;
    if (std::ranges::count(SplitWords(row.words), given[0]) > 0) return row.number;
  }
  return std::nullopt;
}

}  // namespace kcheck
