#include "harness/loading/profile_file.h"

#include <fmt/format.h>
#include <fnmatch.h>

#include <algorithm>

#include "core/embedded.h"
#include "core/features.h"
#include "core/image_formats.h"
#include "core/text.h"
#include "harness/loading/clinfo.h"
#include "harness/loading/yaml.h"

namespace kcheck {

EmbeddedFiles ShippedProfileFiles();
EmbeddedFiles FamilyFiles();

namespace {

std::vector<std::string> ProfileKeys() {
  // The second group are queries that limit no job. They may stand in a profile, and are not read.
  std::vector<std::string> keys = SplitWords(
      "format like description sources assumed max_work_item_sizes extensions lacks double_fp_config "
      "sub_group_sizes opencl_c_features image_formats register_bytes register_steps register_pool "
      "register_fit family "
      "compiler extension_versions platform_lists_extensions "
      "max_work_item_dimensions error_correction_support endian_little available compiler_available "
      "linker_available min_data_type_align_size printf_buffer_size execution_capabilities built_in_kernels");
  for (const auto& text : kOtherTexts) keys.emplace_back(text.first);
  for (const auto& number : kOtherNumbers) keys.emplace_back(number.first);
  for (const auto& query : kHintQueries) keys.emplace_back(query.key);
  for (const auto& query : kTextQueries) keys.emplace_back(query.key);
  for (const auto& query : kNumberQueries) keys.emplace_back(query.key);
  return keys;
}

int64_t ProfileFigure(const Yaml& value, int64_t least) {
  const int64_t number = value.Integer();
  if (number < least) value.FailAsNot(fmt::format("{} or more", least));
  return number;
}

int64_t ProfileNumber(std::string_view key, const Yaml& value) {
  if (key.ends_with("_support")) return value.Boolean() ? 1 : 0;
  if (key == "type" && !value.TryInteger()) {
    return int64_t{2} << value.OneOf("device type", {"cpu", "gpu", "accelerator"});
  }
  return ProfileFigure(value, key == "max_work_group_size" ? 1 : 0);
}

// A list, or one text with spaces between the names, as the query gives it.
std::vector<std::string> ExtensionNames(const Yaml& value) {
  std::vector<std::string> names = SplitWords(ReplaceAll(Join(value.Texts(), " "), ",", " "));
  for (const std::string& name : names) {
    if (!IsIdentifier(name)) value.Fail(fmt::format("'{}' is not the name of an extension", Printable(name)));
  }
  return names;
}

void ReadProfileExtensions(const Yaml& file, Profile& profile) {
  if (const auto value = file.Find("extensions")) profile.extensions = ExtensionNames(*value);
  if (const auto value = file.Find("lacks")) profile.lacks = ExtensionNames(*value);
  for (const auto& [key, name] :
       {std::pair{"half_fp_config", "cl_khr_fp16"}, {"double_fp_config", "cl_khr_fp64"}}) {
    if (const auto value = file.Find(key)) NoteExtension(profile, name, ProfileFigure(*value, 0) != 0);
  }
}

// What only the emulator reads.
void ReadEmulatedFacts(const Yaml& file, Profile& profile) {
  for (const auto& query : kHintQueries) {
    // Some are pasted from clinfo as words, such as "Global".
    const auto value = file.Find(query.key);
    if (const auto number = value ? value->TryInteger() : std::nullopt)
      profile.hints[std::string(query.key)] = *number;
  }
  if (const auto value = file.Find("opencl_c_features")) profile.opencl_c_features = ExtensionNames(*value);
  if (const auto value = file.Find("platform_lists_extensions"))
    profile.platform_lists_extensions = value->Boolean();
  if (const auto versions = file.Find("extension_versions")) {
    for (const Yaml::Entry& entry : versions->Entries()) {
      if (!IsIdentifier(entry.key))
        throw InputError(entry.where,
                         fmt::format("'{}' is not the name of an extension", Printable(entry.key)));
      if (!ExtensionVersion(entry.value.Text())) entry.value.FailAsNot("a version, such as 0.9.4");
      profile.extension_versions[entry.key] = entry.value.Text();
    }
  }
  if (const auto sizes = file.Find("sub_group_sizes")) {
    profile.sub_group_sizes.clear();
    for (const Yaml& item : sizes->Items()) {
      const int64_t size = item.Integer();
      if (!IsSubGroupSize(size)) item.FailAsNot("a power of two up to 128");
      profile.sub_group_sizes.push_back(size);
    }
  }
  if (const auto formats = file.Find("image_formats")) {
    for (const Yaml& item : formats->Items()) {
      if (!ParseImageFormat(item.Text())) item.FailAsNot("an image format, such as RGBA/HALF_FLOAT");
    }
    profile.image_formats = formats->Texts();
  }
}

std::string MesaGpu(const Yaml& value) {
  const std::vector<std::string> gpus = SplitWords("mali-t860 mali-g52 mali-g610 adreno-660 adreno-750 v3d");
  return gpus[value.OneOf("GPU of Mesa's", gpus)];
}

OfflineCompiler ReadOfflineCompiler(const Yaml& map, const Path& folder) {
  map.AllowKeys({"tool", "target", "command", "install", "optional"});
  if (map.Has("tool") == map.Has("command")) map.Fail("a compiler needs either 'tool' or 'command'");
  OfflineCompiler compiler{.folder = folder};
  if (const auto tool = map.Find("tool")) {
    const std::vector<std::string> tools = {"ptxas", "amdgcn", "ocloc", "mesa"};
    compiler.tool = tools[tool->OneOf("tool", tools)];
    compiler.target = compiler.tool == "mesa" ? MesaGpu(map.Get("target")) : map.Get("target").Text();
  } else {
    const Yaml command = map.Get("command");
    if (!command.IsList()) command.FailAsNot("a list, such as [malioc, \"${SOURCE}\"]");
    compiler.command = command.Texts();
    if (!Contains(Join(compiler.command, " "), "${SOURCE}")) {
      command.Fail("the command must hold ${SOURCE}, the path of the source to compile");
    }
  }
  if (const auto install = map.Find("install")) compiler.install = install->Text();
  if (const auto optional = map.Find("optional")) compiler.optional = optional->Boolean();
  return compiler;
}

std::vector<RegisterStep> ReadRegisterSteps(const Yaml& list) {
  std::vector<RegisterStep> steps;
  for (const Yaml& item : list.Items()) {
    item.AllowKeys({"registers", "work_items"});
    const RegisterStep step{ProfileFigure(item.Get("registers"), 1),
                            ProfileFigure(item.Get("work_items"), 1)};
    if (!steps.empty() &&
        (step.registers <= steps.back().registers || step.work_items > steps.back().work_items)) {
      item.Fail("each step must have more registers, and no more work-items, than the one before");
    }
    steps.push_back(step);
  }
  return steps;
}

// A work-group shares the pool, in whole waves.
std::vector<RegisterStep> StepsOfPool(const Yaml& map) {
  constexpr int64_t kMostRegisters = 64;  // An Adreno spills before that.
  map.AllowKeys({"registers", "wave"});
  const int64_t pool = ProfileFigure(map.Get("registers"), 1), wave = ProfileFigure(map.Get("wave"), 1);
  std::vector<RegisterStep> steps;
  for (int64_t registers = 1; registers <= kMostRegisters; ++registers) {
    const int64_t work_items = std::max<int64_t>(1, pool / registers / wave) * wave;
    if (!steps.empty() && steps.back().work_items == work_items) steps.pop_back();
    steps.push_back({registers, work_items});
  }
  return steps;
}

void ReadRegisterRule(const Yaml& file, Profile& profile) {
  if (const auto value = file.Find("register_bytes")) {
    // Counts that were inherited are in another unit.
    if (value->Integer() != profile.register_bytes) profile.register_fit.clear();
    profile.register_bytes = ProfileFigure(*value, 1);
    if (profile.register_fit.empty()) profile.registers_from.clear();
  }
  if (const auto value = file.Find("register_steps")) profile.register_steps = ReadRegisterSteps(*value);
  if (const auto value = file.Find("register_pool")) {
    if (file.Has("register_steps")) value->Fail("give either 'register_pool' or 'register_steps'");
    profile.register_steps = StepsOfPool(*value);
  }
  if (const auto value = file.Find("registers_from")) profile.registers_from = MesaGpu(*value);
  if (const auto list = file.Find("register_fit")) {
    if (list->Items().size() != 3) list->FailAsNot("a list of three numbers");
    profile.register_fit.clear();
    for (const Yaml& share : list->Items()) profile.register_fit.push_back(share.Real());
  }
  profile.family = file.Has("family") ? file.Get("family").Texts() : std::vector<std::string>();
}

Profile ReadProfile(const Yaml& file, const Path& path);

// Those without a profile of their own come first, since a profile may take all the rest of a vendor's GPUs.
std::vector<Profile> Families() {
  std::vector<Profile> families;
  for (const EmbeddedFile& file : FamilyFiles()) {
    for (const Yaml& entry : Yaml::Parse(std::string(file.text), std::string(file.name)).Items())
      families.push_back(ReadProfile(entry, file.name));
  }
  std::ranges::move(ShippedProfiles(), std::back_inserter(families));
  return families;
}

// A device that states no rule for registers gets that of its family.
Profile WithFamilysRule(Profile device) {
  if (!device.register_steps.empty() || device.registers_per_block_nv || device.is_cpu()) return device;
  if (device.compiler && device.compiler->tool == "mesa") return device;  // It gives each kernel's own limit.
  const std::string names =
      Join({device.device_name.empty() ? device.name : device.device_name, device.version}, " ");
  for (const Profile& kin : Families()) {
    const auto matches = [&](const std::string& pattern) {
      // A pattern ends where a number does, so that the G31's does not take in the G310.
      return fnmatch(fmt::format("*{}[!0-9]*", pattern).c_str(), (names + " ").c_str(), 0) == 0;
    };
    if (std::ranges::none_of(kin.family, matches)) continue;
    device.register_bytes = kin.register_bytes;
    device.register_steps = kin.register_steps;
    device.register_fit = kin.register_fit;
    device.registers_from = kin.registers_from;
    if (!device.watchdog_milliseconds) device.watchdog_milliseconds = kin.watchdog_milliseconds;
    if (std::ranges::count(kin.assumed, "register_steps") > 0) device.assumed.emplace_back("register_steps");
    if (!device.max_work_group_size_amd) device.max_work_group_size_amd = kin.max_work_group_size_amd;
    break;
  }
  return device;
}

std::vector<std::string> ShippedProfileNames() {
  std::vector<std::string> names;
  for (const EmbeddedFile& file : ShippedProfileFiles()) names.push_back(Path(file.name).stem());
  return names;
}

Profile ShippedProfile(size_t index) {
  const EmbeddedFile& file = ShippedProfileFiles()[index];
  return ReadProfile(Yaml::Parse(std::string(file.text), std::string(file.name)), file.name);
}

Profile ReadProfile(const Yaml& file, const Path& path) {
  if (!file.IsMap())
    file.Fail("this is neither a profile, with keys such as 'local_mem_size', nor clinfo output");
  const std::vector<std::string> keys = ProfileKeys();
  file.AllowKeys(keys);
  if (const auto format = file.Find("format"); format && format->Integer() != 1) format->FailAsNot("1");
  Profile profile;
  if (const auto like = file.Find("like"))
    profile = ShippedProfile(like->OneOf("profile", ShippedProfileNames()));
  std::erase_if(profile.assumed, [&](const std::string& key) { return file.Has(key); });
  profile.name = path.stem();
  for (const auto& query : kTextQueries) {
    if (const auto value = file.Find(query.key)) profile.*query.field = value->Text();
  }
  for (const auto& query : kNumberQueries) {
    if (const auto value = file.Find(query.key)) profile.*query.field = ProfileNumber(query.key, *value);
  }
  if (const auto value = file.Find("profile")) {
    const std::vector<std::string> kinds = {"FULL_PROFILE", "EMBEDDED_PROFILE"};
    profile.profile = kinds[value->OneOf("profile", kinds)];
  }
  if (const auto sizes = file.Find("max_work_item_sizes")) {
    if (sizes->Items().size() < 3) sizes->FailAsNot("a list of three sizes");
    profile.max_work_item_sizes.clear();
    for (const Yaml& size : sizes->Items()) profile.max_work_item_sizes.push_back(ProfileFigure(size, 1));
  }
  ReadProfileExtensions(file, profile);
  ReadEmulatedFacts(file, profile);
  for (const auto& [key, field] : kOtherTexts) {
    if (const auto value = file.Find(key)) profile.*field = value->Text();
  }
  if (const auto value = file.Find("description")) profile.description = value->Text();
  if (const auto value = file.Find("sources")) profile.sources = value->Texts();
  if (const auto value = file.Find("assumed")) {
    for (const Yaml& key : value->Items()) profile.assumed.push_back(keys[key.OneOf("key", keys)]);
  }
  for (const auto& [key, field] : kOtherNumbers) {
    if (const auto value = file.Find(key)) profile.*field = ProfileFigure(*value, 1);
  }
  ReadRegisterRule(file, profile);
  if (const auto value = file.Find("compiler")) {
    profile.compiler = ReadOfflineCompiler(*value, std::filesystem::absolute(path).parent_path());
  }
  return profile;
}

Profile ChooseListedDevice(const std::vector<Profile>& devices, const std::string& path,
                           const std::string& choice) {
  std::vector<const Profile*> fitting;
  std::string choices;
  for (size_t i = 0; i < devices.size(); ++i) {
    const Profile& device = devices[i];
    choices += fmt::format("\n  {}#{}  {}", path, i + 1, Printable(device.name));
    const bool fits = choice.empty() ? devices.size() == 1 || (device.is_gpu() && !device.is_cpu())
                                     : choice == std::to_string(i + 1);
    if (fits && (fitting.empty() || ProfileYaml(*fitting[0]) != ProfileYaml(device)))
      fitting.push_back(&device);
  }
  if (fitting.size() == 1) return *fitting[0];
  const std::string fault = choice.empty() ? fmt::format("it lists {}", Counted(std::ssize(fitting), "GPU"))
                                           : fmt::format("it has no device '{}'", Printable(choice));
  throw InputError({path}, fmt::format("{}; choose with --device and one of:{}", fault, choices));
}

}  // namespace

std::vector<Profile> ShippedProfiles() {
  std::vector<Profile> profiles;
  for (size_t i = 0; i < ShippedProfileFiles().size(); ++i) profiles.push_back(ShippedProfile(i));
  return profiles;
}

std::optional<Profile> FindProfile(const std::string& name) {
  const std::vector<std::string> shipped = ShippedProfileNames();
  if (const auto found = std::find(shipped.begin(), shipped.end(), Lowercase(name)); found != shipped.end()) {
    return ShippedProfile(found - shipped.begin());
  }
  const auto is_file = [](const std::string& path) {
    std::error_code ignored;
    return std::filesystem::exists(path, ignored) && !std::filesystem::is_directory(path, ignored);
  };
  const std::string path = is_file(name) ? name : name.substr(0, name.rfind('#'));
  if (!is_file(path)) return std::nullopt;
  const std::string text = At({path}, [&] { return ReadTextFile(path); });
  if (text.find('\0') != std::string::npos)
    throw InputError({path}, "this is not UTF-8 text; save it as UTF-8");
  std::vector<Profile> devices = ParseClinfo(text);
  for (Profile& device : devices) {
    if (device.name.empty()) device.name = Path(path).stem();
  }
  const std::string extension = Lowercase(Path(path).extension().string());
  if (devices.empty() && !extension.ends_with("ml") && !Contains(text, "_size:") &&
      !Contains(text, "_size\":")) {
    throw InputError({path}, "this is neither a profile nor clinfo output that shows a device's limits");
  }
  if (devices.empty()) devices = {ReadProfile(Yaml::Parse(text, path), path)};
  return WithFamilysRule(
      ChooseListedDevice(devices, path, name.substr(std::min(path.size() + 1, name.size()))));
}

std::string ProfileYaml(const Profile& profile) {
  std::string text = "format: 1\n";
  for (const auto& query : kTextQueries) {
    const std::string& value = profile.*query.field;
    if (!value.empty()) text += fmt::format("{}: {}\n", query.key, QuoteYaml(Trim(value)));
  }
  for (const auto& [key, field] : kOtherTexts) {
    if (!(profile.*field).empty()) text += fmt::format("{}: {}\n", key, QuoteYaml(Trim(profile.*field)));
  }
  for (const auto& query : kNumberQueries) {
    if (const auto& value = profile.*query.field) text += fmt::format("{}: {}\n", query.key, *value);
  }
  for (const auto& [key, field] : kOtherNumbers) {
    if (const auto& value = profile.*field) text += fmt::format("{}: {}\n", key, *value);
  }
  for (const auto& [key, value] : profile.hints) text += fmt::format("{}: {}\n", key, value);
  if (profile.platform_lists_extensions) text += "platform_lists_extensions: true\n";
  if (!profile.extension_versions.empty()) text += "extension_versions:\n";
  for (const auto& [name, version] : profile.extension_versions)
    text += fmt::format("  {}: {}\n", name, version);
  if (!profile.sub_group_sizes.empty())
    text += fmt::format("sub_group_sizes: [{}]\n", fmt::join(profile.sub_group_sizes, ", "));
  if (profile.image_formats) text += fmt::format("image_formats: [{}]\n", Join(*profile.image_formats, ", "));
  if (!profile.max_work_item_sizes.empty()) {
    text += fmt::format("max_work_item_sizes: [{}]\n", fmt::join(profile.max_work_item_sizes, ", "));
  }
  if (!profile.assumed.empty()) text += fmt::format("assumed: [{}]\n", Join(profile.assumed, ", "));
  if (!profile.register_steps.empty())
    text += fmt::format("register_bytes: {}\nregister_steps:\n", profile.register_bytes);
  for (const RegisterStep& step : profile.register_steps) {
    text += fmt::format("  - {{registers: {}, work_items: {}}}\n", step.registers, step.work_items);
  }
  if (!profile.register_fit.empty())
    text += fmt::format("register_fit: [{}]\n", fmt::join(profile.register_fit, ", "));
  // A command with a path in it is of this machine alone.
  if (const auto& compiler = profile.compiler;
      compiler && compiler->tool.empty() && !Contains(Join(compiler->command, " "), "/")) {
    std::vector<std::string> words;
    for (const std::string& word : compiler->command) words.push_back(QuoteYaml(word));
    text += fmt::format("compiler: {{command: [{}], optional: {}}}\n", Join(words, ", "), compiler->optional);
  } else if (compiler && !compiler->tool.empty()) {
    text += fmt::format("compiler: {{tool: {}, target: {}, optional: {}}}\n", compiler->tool,
                        QuoteYaml(compiler->target), compiler->optional);
  }
  for (const auto& [key, names] : {std::pair{"extensions", profile.extensions},
                                   {"lacks", profile.lacks},
                                   {"opencl_c_features", profile.opencl_c_features}}) {
    if (!names) continue;
    text += fmt::format("{}:{}\n", key, names->empty() ? " []" : "");
    for (const std::string& name : *names) {
      if (IsIdentifier(name)) text += fmt::format("  - {}\n", name);
    }
  }
  return text;
}

}  // namespace kcheck
