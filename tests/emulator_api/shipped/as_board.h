// Runs a test's body with the emulator as a shipped board. A process is one device, so each gets a child.
#pragma once

#include <sys/wait.h>
#include <unistd.h>

#include <cstdlib>
#include <functional>

#include "core/files.h"
#include "core/profile_json.h"
#include "harness/loading/profile_file.h"
#include "tests/emulator_api/device.h"

namespace kcheck {

class AsBoard : public OnDevice {
 protected:
  void SetUp() override {}

  static Profile Shipped(const std::string& name) { return FindProfile(name).value_or(Profile()); }

  // "emulator" is the generous device.
  void As(const std::string& name, const std::function<void()>& body) {
    AsProfile(name == kEmulatorName ? "" : ProfileToJson(Shipped(name)), name, body);
  }
  void As(const Profile& board, const std::function<void()>& body) {
    AsProfile(ProfileToJson(board), board.name, body);
  }

  template <typename Function>
  Function Extension(const char* name) {
    return reinterpret_cast<Function>(clGetExtensionFunctionAddressForPlatform(platform, name));
  }

  cl_int BuildCode(const char* options, const char* text = "kernel void f() {}") {
    return clBuildProgram(Source(text), 0, nullptr, options, nullptr, nullptr);
  }

 private:
  void AsProfile(const std::string& json, const std::string& name, const std::function<void()>& body) {
    const TemporaryFolder folder;
    std::fflush(nullptr);
    const pid_t child = fork();
    if (child == 0) {
      setenv(KC_EMULATOR_PROFILE, json.c_str(), 1);
      setenv(KC_EMULATOR_REPORT, (folder.path() / "report").c_str(), 1);
      const auto* result = testing::UnitTest::GetInstance()->current_test_info()->result();
      const int earlier_failures = result->total_part_count();
      OnDevice::SetUp();
      body();
      std::fflush(nullptr);
      _exit(result->total_part_count() > earlier_failures ? 1 : 0);
    }
    int status = -1;
    waitpid(child, &status, 0);
    EXPECT_EQ(status, 0) << "as " << name;
  }
};

#define KCHECK_EXTENSION(name) Extension<decltype(&(name))>(#name)

}  // namespace kcheck
