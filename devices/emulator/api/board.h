// The one device: a profile with every gap filled, or the generous device.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "devices/emulator/api/call.h"
#include "devices/emulator/engine.h"

namespace kcheck::emulator::api {

class Board {
 public:
  // The generous device.
  Board();
  // A limit that `given` leaves out is the generous device's.
  explicit Board(Profile given);

  // As the environment asks. Throws InputError for a bad profile.
  static const Board& Get();

  const Profile& profile() const { return profile_; }
  bool generous() const { return generous_; }
  int version() const { return version_; }  // 120 for OpenCL 1.2.
  const std::vector<cl_image_format>& image_formats() const { return image_formats_; }

  const std::vector<std::string>& extensions() const { return extensions_; }
  const std::vector<std::string>& features() const { return features_; }
  bool Has(std::string_view extension) const;
  bool HasFeature(std::string_view feature) const;  // Without "__opencl_c_".
  bool has_images() const { return profile().image_support != 0; }
  bool has_sub_groups() const { return !profile_.sub_group_sizes.empty(); }
  // Its sub-groups are real ones, whose widths are known.
  bool has_lockstep() const { return has_lockstep_; }
  // The platform's, where that is later. It decides which entry points the library has.
  int library_version() const { return library_version_; }
  cl_command_queue_properties queue_flags() const { return queue_flags_; }
  cl_bitfield svm_capabilities() const { return svm_capabilities_; }
  // Whether its profile leaves its image formats out, so that image_formats() may hold more than it has.
  bool guesses_formats() const { return !generous_ && !profile_.image_formats; }
  // `otherwise`, where the profile leaves that key of kHintQueries out.
  int64_t Hint(const std::string& key, int64_t otherwise) const;
  // Of a work-group's size, for a kernel that requires no width of sub-groups.
  size_t PreferredMultiple() const;
  size_t Limit(std::optional<int64_t> Profile::*field) const { return (profile().*field).value_or(0); }

 private:
  void FillTexts();
  void FillExtensions();
  void FillLimits();
  void FillCapabilities();
  void FillFeatures();
  void FillImageFormats();

  Profile profile_;
  bool generous_ = false;
  bool has_lockstep_ = false;
  int version_ = 0;
  int library_version_ = 0;
  cl_command_queue_properties queue_flags_ = 0;
  cl_bitfield svm_capabilities_ = 0;
  std::vector<std::string> extensions_;
  std::vector<std::string> features_;
  std::vector<cl_image_format> image_formats_;
};

}  // namespace kcheck::emulator::api
