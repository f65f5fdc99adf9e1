#include "core/profile_json.h"

#include <nlohmann/json.hpp>

#include "core/error.h"

namespace kcheck {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(RegisterStep, registers, work_items)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(OfflineCompiler, tool, target, command, folder, install, optional)

namespace {

// The one list of fields, for both directions.
template <typename SomeProfile, typename Visitor>
void VisitProfileFields(SomeProfile& profile, const Visitor& visit) {
  for (const auto& query : kTextQueries) visit(query.key, profile.*query.field);
  for (const auto& query : kNumberQueries) visit(query.key, profile.*query.field);
  for (const auto& [key, field] : kOtherTexts) visit(key, profile.*field);
  for (const auto& [key, field] : kOtherNumbers) visit(key, profile.*field);
  visit("max_work_item_sizes", profile.max_work_item_sizes);
  visit("extensions", profile.extensions);
  visit("hints", profile.hints);
  visit("sub_group_sizes", profile.sub_group_sizes);
  visit("opencl_c_features", profile.opencl_c_features);
  visit("image_formats", profile.image_formats);
  visit("extension_versions", profile.extension_versions);
  visit("platform_lists_extensions", profile.platform_lists_extensions);
  visit("lacks", profile.lacks);
  visit("description", profile.description);
  visit("sources", profile.sources);
  visit("assumed", profile.assumed);
  visit("register_bytes", profile.register_bytes);
  visit("register_steps", profile.register_steps);
  visit("register_fit", profile.register_fit);
  visit("family", profile.family);
  visit("compiler", profile.compiler);
}

template <typename Field>
concept OptionalField = requires(Field field) {
  field.has_value();
};

}  // namespace

std::string ProfileToJson(const Profile& profile) {
  nlohmann::json object;
  VisitProfileFields(profile, [&]<typename Field>(std::string_view key, const Field& field) {
    if constexpr (!OptionalField<Field>) {
      object[std::string(key)] = field;
    } else if (field) {
      object[std::string(key)] = *field;
    }
  });
  return object.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

Profile ProfileFromJson(std::string_view text) {
  nlohmann::json object = nlohmann::json::parse(text, nullptr, false);
  if (!object.is_object()) throw InputError("this is not a profile in JSON");
  Profile profile;
  VisitProfileFields(profile, [&]<typename Field>(std::string_view key, Field& field) {
    const auto value = object.find(key);
    if (value == object.end()) return;
    try {
      if constexpr (OptionalField<Field>) {
        value->get_to(field.emplace());
      } else {
        value->get_to(field);
      }
    } catch (const nlohmann::json::exception&) {
      throw InputError("the profile's '" + std::string(key) + "' has the wrong type");
    }
    object.erase(value);
  });
  if (!object.empty()) throw InputError("a profile has no key '" + object.begin().key() + "'");
  return profile;
}

}  // namespace kcheck
