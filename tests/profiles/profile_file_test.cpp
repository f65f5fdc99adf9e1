// Profile files and saved clinfo output, clean and as people paste them.
#include "harness/loading/profile_file.h"

#include <gmock/gmock.h>

#include <random>

#include "core/error.h"
#include "core/features.h"
#include "core/files.h"
#include "core/profile_json.h"
#include "core/text.h"
#include "harness/loading/clinfo.h"

namespace kcheck {
namespace {

using testing::HasSubstr;

constexpr std::string_view kPlainListing = R"(Number of platforms                               1
  Platform Name                                   Example
Number of devices                                 2
  Device Name                                     Host
  Device Type                                     CPU
  Max work group size                             4096
  Device Name                                     Tiny
  Device Vendor                                   Example
  Device Vendor ID                                0x1234
  Device Version                                  OpenCL 1.2
  Device Type                                     GPU
  Single-precision Floating-point support         (core)
    Denormals                                     No
    Infinity and NANs                             Yes
    Round to nearest                              Yes
  Max work item sizes                             128x64x32
  Max work group size                             128
  Max work group size (AMD)                       1024
  Half-precision Floating-point support           (cl_khr_fp16)
  Double-precision Floating-point support         (n/a)
  Address bits                                    32, Little-Endian
  Image support                                   Yes
    Max 2D image size                             4096x2048 pixels
  Local memory size                               16384 (16KiB)
  Local memory size per CU (AMD)                  65536 (64KiB)
  Device Extensions                               cl_khr_byte_addressable_store cl_khr_icd cl_khr_fp16

NULL platform behavior
    Device Name                                   Host
)";

constexpr std::string_view kRawListing = R"([EX/*]  CL_PLATFORM_NAME  Example
[EX/*]  #DEVICES   1
[EX/0]    CL_DEVICE_NAME                    Tiny
[EX/0]    CL_DEVICE_VENDOR                  Example
[EX/0]    CL_DEVICE_VERSION                 OpenCL 1.2
[EX/0]    CL_DEVICE_VENDOR_ID               0x1234
[EX/0]    CL_DEVICE_SINGLE_FP_CONFIG        CL_FP_INF_NAN | CL_FP_ROUND_TO_NEAREST
[EX/0]    CL_DEVICE_TYPE                    CL_DEVICE_TYPE_GPU
[EX/0]    CL_DEVICE_MAX_WORK_ITEM_SIZES     128 64 32
[EX/0]    CL_DEVICE_MAX_WORK_GROUP_SIZE     128
[EX/0]    CL_DEVICE_ADDRESS_BITS            32
[EX/0]    CL_DEVICE_IMAGE_SUPPORT           CL_TRUE
[EX/0]    CL_DEVICE_IMAGE2D_MAX_HEIGHT      2048
[EX/0]    CL_DEVICE_IMAGE2D_MAX_WIDTH       4096
[EX/0]    CL_DEVICE_MAX_SAMPLERS            <printDeviceInfo:1: get CL_DEVICE_MAX_SAMPLERS : error -30>
[EX/0]    CL_DEVICE_LOCAL_MEM_SIZE          16384
[EX/0]    CL_DEVICE_EXTENSIONS              cl_khr_byte_addressable_store cl_khr_icd cl_khr_fp16
)";

constexpr std::string_view kJsonListing =
    R"({"platforms": [{"CL_PLATFORM_NAME": "Example"}], "devices": [{"online": [
{"CL_DEVICE_NAME": "Tiny", "CL_DEVICE_VENDOR": "Example", "CL_DEVICE_VERSION": "OpenCL 1.2",
 "CL_DEVICE_VENDOR_ID": 4660,
 "CL_DEVICE_SINGLE_FP_CONFIG": {"raw": 6, "config": ["CL_FP_INF_NAN", "CL_FP_ROUND_TO_NEAREST"]},
 "CL_DEVICE_TYPE": {"raw": 4, "type": ["CL_DEVICE_TYPE_GPU"]}, "CL_DEVICE_MAX_WORK_ITEM_SIZES": [128, 64, 32],
 "CL_DEVICE_MAX_WORK_GROUP_SIZE": 128, "CL_DEVICE_ADDRESS_BITS": 32, "CL_DEVICE_IMAGE_SUPPORT": true,
 "CL_DEVICE_IMAGE2D_MAX_HEIGHT": 2048, "CL_DEVICE_IMAGE2D_MAX_WIDTH": 4096, "CL_DEVICE_LOCAL_MEM_SIZE": 16384,
 "CL_DEVICE_EXTENSIONS": "cl_khr_byte_addressable_store cl_khr_icd cl_khr_fp16"}]}]})";

constexpr std::string_view kAmdListing = R"(  Platform Name:		Example
Number of devices:		1
  Device Type:			CL_DEVICE_TYPE_GPU
  Vendor ID:			1234h
  Single precision floating point capability
    Denorms:			No
    Quiet NaNs:			Yes
    Round to nearest even:	Yes
    Max work items[0]:		128
    Max work items[1]:		64
    Max work items[2]:		32
  Max work group size:		128
  Address bits:			32
  Image support:		Yes
  Max image 2D width:		4096
  Max image 2D height:		2048
  Local memory size:		16384
  Name:				Tiny
  Vendor:			Example
  Version:			OpenCL 1.2
  Extensions:			cl_khr_byte_addressable_store cl_khr_icd cl_khr_fp16
)";

constexpr std::string_view kTinyProfile = R"(format: 1
name: "Tiny"
vendor: "Example"
version: "OpenCL 1.2"
platform: "Example"
type: 4
address_bits: 32
max_work_group_size: 128
local_mem_size: 16384
image_support: 1
image2d_max_width: 4096
image2d_max_height: 2048
single_fp_config: 6
vendor_id: 4660
max_work_item_sizes: [128, 64, 32]
extensions:
  - cl_khr_byte_addressable_store
  - cl_khr_icd
  - cl_khr_fp16
)";

Profile Saved(std::string_view text, const std::string& name = "board.txt", const std::string& choice = "") {
  const TemporaryFolder folder;
  WriteFile(folder.path() / name, text);
  return FindProfile((folder.path() / name).string() + choice).value_or(Profile{});
}

auto Refused(const std::string& part) { return testing::ThrowsMessage<InputError>(HasSubstr(part)); }

TEST(Clinfo, EveryFormGivesOneProfileHoweverItIsPasted) {
  for (const std::string_view form : {kPlainListing, kRawListing, kJsonListing, kAmdListing}) {
    const std::string text(form);
    for (const std::string& pasted :
         {text, "\xEF\xBB\xBF" + ReplaceAll(text, "\n", "\r\n"),
          "It fails {sometimes}.\nVersion: 0.5\n```\n$ clinfo\n" + text + "\n```\nThanks"}) {
      EXPECT_EQ(ProfileYaml(Saved(pasted)), kTinyProfile) << pasted;
    }
  }
  EXPECT_EQ(ProfileYaml(Saved("> " + ReplaceAll(ReplaceAll(kPlainListing, "  ", " "), "\n", "\n> "))),
            kTinyProfile);
  EXPECT_EQ(ProfileYaml(Saved(ReplaceAll(kPlainListing, "store ", "store\n"))), kTinyProfile);
  EXPECT_EQ(ProfileYaml(Saved(kTinyProfile, "tiny.yaml")), kTinyProfile);
}

TEST(Clinfo, WhatIsCutOffIsUnknownNotAbsent) {
  EXPECT_EQ(HasExtension(Saved(kPlainListing), "cl_khr_int64_base_atomics"), false);
  for (const char* cut : {"cl_khr_i", "cl_khr_icd ...", "cl_khr_icd"}) {
    const Profile board = Saved(ReplaceAll(kPlainListing, "cl_khr_icd cl_khr_fp16", cut));
    EXPECT_EQ(HasExtension(board, "cl_khr_int64_base_atomics"), std::nullopt) << cut;
    EXPECT_EQ(HasExtension(board, "cl_khr_fp16"), true);
    EXPECT_EQ(HasExtension(board, "cl_khr_fp64"), false);
  }
  EXPECT_EQ(Saved(ReplaceAll(kPlainListing, "16384 (16KiB)", "163...")).local_mem_size, std::nullopt);
  EXPECT_EQ(Saved(kJsonListing.substr(0, kJsonListing.find("cl_khr_icd"))).local_mem_size, 16384);
}

TEST(Clinfo, GivesSubGroupWidthsAndFeatures) {
  const auto with = [](const std::string& lines) {
    return Saved(ReplaceAll(kPlainListing, "  Address bits", lines + "  Address bits"));
  };
  EXPECT_THAT(with("").sub_group_sizes, testing::IsEmpty());
  EXPECT_THAT(with("Max sub-groups per work group 8\n").sub_group_sizes, testing::ElementsAre(16));
  EXPECT_THAT(with("Max sub-groups per work group 16\nSub-group sizes (Intel) 8, 16, 32\n").sub_group_sizes,
              testing::ElementsAre(8, 16, 32));
  EXPECT_THAT(with("Device OpenCL C features __opencl_c_int64 0xc00000 (3.0.0)\n__opencl_c_images 0xc00000\n")
                  .opencl_c_features,
              testing::Optional(testing::ElementsAre("__opencl_c_int64", "__opencl_c_images")));
  EXPECT_EQ(Saved(ReplaceAll(kPlainListing, "Denormals", "")).single_fp_config, std::nullopt);
}

TEST(Clinfo, GivesQueuesSharedMemoryAndVersions) {
  const std::string plain =
      "Preferred work group size multiple (device) 64\nPreferred work group size multiple (kernel) 32\n"
      "Shared Virtual Memory (SVM) capabilities (core)\nCoarse-grained buffer sharing Yes\n"
      "Fine-grained buffer sharing Yes\nFine-grained system sharing No\nAtomics No\n"
      "Queue properties (on host)\nOut-of-order execution No\nProfiling Yes\n"
      "Queue properties (on device)\nOut-of-order execution Yes\nProfiling Yes\n"
      "Profiling timer resolution 1000ns\nDevice Extensions with Version cl_khr_icd 0x400000 (1.0.0)\n"
      "cl_khr_command_buffer 0x9005 (0.9.5)\n";
  const std::string raw =
      "CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE 32\n"
      "CL_DEVICE_SVM_CAPABILITIES CL_DEVICE_SVM_COARSE_GRAIN_BUFFER | CL_DEVICE_SVM_FINE_GRAIN_BUFFER\n"
      "CL_DEVICE_QUEUE_ON_HOST_PROPERTIES CL_QUEUE_PROFILING_ENABLE\nCL_DEVICE_PROFILING_TIMER_RESOLUTION "
      "1000\n"
      "CL_DEVICE_EXTENSIONS_WITH_VERSION cl_khr_icd:0x400000 cl_khr_command_buffer:0x9005\n";
  const auto with = [](const std::string& lines) { return Saved("Local memory size 16384\n" + lines); };
  using testing::Pair;
  for (const Profile& board : {with(plain), with(raw), Saved(ProfileYaml(with(plain)), "b.yaml")}) {
    EXPECT_THAT(board.hints, testing::ElementsAre(Pair("preferred_work_group_size_multiple", 32),
                                                  Pair("profiling_timer_resolution", 1000),
                                                  Pair("queue_properties", 2), Pair("svm_capabilities", 3)));
    EXPECT_THAT(board.extension_versions, testing::ElementsAre(Pair("cl_khr_command_buffer", "0.9.5")));
  }
  EXPECT_FALSE(with(ReplaceAll(plain, "Out-of-order execution No\n", "")).hints.contains("queue_properties"));
}

TEST(Clinfo, EveryFormGivesWordsWidthsAndTheRightPlatform) {
  for (const char* text :
       {"Platform Name A\nPlatform Version OpenCL 1.2 a\nPlatform Name B\nPlatform Version OpenCL 3.0 b\n"
        "Platform Name A\nDevice Name X\nMax work item sizes 8x4x2\nPreferred / native vector sizes\n"
        "char 16 / 4\nUnified memory for Host and Device Yes\nGlobal Memory cache type Read/Write\n"
        "Local memory type Global\nImage support No\n",
        "Platform Version: OpenCL 1.2 a\nPlatform Name: A\nPlatform Version: OpenCL 3.0 b\nPlatform Name: B\n"
        "Platform Name: A\nMax work items[0]: 8\nMax work items[1]: 4\nMax work items[2]: 2\n"
        "Preferred vector width char: 16\nNative vector width char: 4\nImage support: No\n"
        "Cache type: Read/Write\nLocal memory type: Global\nUnified memory for Host and Device: 1\nName: X\n",
        "CL_PLATFORM_NAME: A\nCL_PLATFORM_VERSION: OpenCL 1.2 a\nCL_DEVICE_MAX_WORK_ITEM_SIZES: [8, 4, 2]\n"
        "CL_DEVICE_PREFERRED_VECTOR_WIDTH_CHAR == 16\nCL_DEVICE_NATIVE_VECTOR_WIDTH_CHAR=4\n"
        "CL_DEVICE_HOST_UNIFIED_MEMORY CL_TRUE\nCL_DEVICE_GLOBAL_MEM_CACHE_TYPE CL_READ_WRITE_CACHE\n"
        "CL_DEVICE_LOCAL_MEM_TYPE: 2\nCL_DEVICE_IMAGE_SUPPORT: 0\nCL_DEVICE_NAME: X\n",
        R"({"platforms": [{"CL_PLATFORM_NAME": "A", "CL_PLATFORM_VERSION": "OpenCL 1.2 a"},
          {"CL_PLATFORM_NAME": "B", "CL_PLATFORM_VERSION": "OpenCL 3.0 b"}], "devices": [{"online": [
          {"CL_DEVICE_NAME": "X", "CL_DEVICE_MAX_WORK_ITEM_SIZES": [8, 4, 2], "CL_DEVICE_IMAGE_SUPPORT": false,
           "CL_DEVICE_PREFERRED_VECTOR_WIDTH_CHAR": 16, "CL_DEVICE_NATIVE_VECTOR_WIDTH_CHAR": 4,
           "CL_DEVICE_HOST_UNIFIED_MEMORY": true, "CL_DEVICE_GLOBAL_MEM_CACHE_TYPE": "CL_READ_WRITE_CACHE",
           "CL_DEVICE_LOCAL_MEM_TYPE": "CL_GLOBAL"}]}, {"online": []}]})"}) {
    SCOPED_TRACE(text);
    const Profile board = Saved(text);
    EXPECT_EQ(board.name + ", " + board.platform + ", " + board.platform_version, "X, A, OpenCL 1.2 a");
    EXPECT_THAT(board.max_work_item_sizes, testing::ElementsAre(8, 4, 2));
    EXPECT_EQ(board.image_support, 0);
    EXPECT_EQ(board.hints, (std::map<std::string, int64_t>{{"preferred_vector_width_char", 16},
                                                           {"native_vector_width_char", 4},
                                                           {"host_unified_memory", 1},
                                                           {"global_mem_cache_type", 2},
                                                           {"local_mem_type", 2}}));
  }
  EXPECT_EQ(Saved("Local memory size 64\nMax clock frequency 800MHz\n").hints.at("max_clock_frequency"), 800);
  EXPECT_EQ(Saved("CL_DEVICE_LOCAL_MEM_SIZE: 64\nCL_DEVICE_SINGLE_FP_CONFIG: 14\n").single_fp_config, 14);
}

TEST(Clinfo, ASizeWithAUnitIsInBytes) {
  for (const auto& [text, bytes] : {std::pair<std::string, int64_t>{"4 KB", 4096},
                                    {"32KiB", 32768},
                                    {"32.00 kB", 32768},
                                    {"341 MB", 341 << 20},
                                    {"1.5 GiB", 3 << 29},
                                    {"4096 (4KiB)", 4096},
                                    {"512 bytes", 512}})
    EXPECT_EQ(Saved("Local memory size   " + text + "\n").local_mem_size, bytes) << text;
  EXPECT_EQ(Saved("Local memory size 1\nAlignment of base address 128 bytes\n").mem_base_addr_align, 1024);
  EXPECT_THAT([] { Saved("local_mem_size: 4 KB\n", "b.yaml"); }, Refused("b.yaml:1"));
}

TEST(Clinfo, SeveralGpusNeedAChoice) {
  const std::string two = ReplaceAll(kPlainListing, " CPU", " GPU");
  EXPECT_THAT([&] { Saved(two); }, Refused("board.txt#2  Tiny"));
  EXPECT_EQ(Saved(two, "board.txt", "#1").name, "Host");
  EXPECT_THAT([&] { Saved(two, "board.txt", "#3"); }, Refused("no device '3'"));
  EXPECT_THAT([&] { Saved("Number of platforms 0\n"); }, Refused("board.txt:1: this is neither"));
}

TEST(Clinfo, LosingLinesNeverInventsAFigure) {
  std::mt19937 random(3);
  for (int trial = 0; trial < 300; ++trial) {
    std::string text;
    for (const std::string_view line : SplitLines(trial % 2 == 0 ? kPlainListing : kAmdListing)) {
      if (random() % 4 != 0) text.append(line).push_back('\n');
    }
    for (const Profile& device : ParseClinfo(text)) {
      EXPECT_EQ(device.local_mem_size.value_or(16384), 16384) << text;
      if (device.name == "Tiny") {
        EXPECT_EQ(device.max_work_group_size.value_or(128), 128) << text;
      }
    }
  }
}

TEST(ProfileFile, SaysWhereItIsWrong) {
  EXPECT_THAT([] { Saved("name: x\nlocal_mem_sise: 1\n", "b.yaml"); },
              Refused("b.yaml:2: unknown key 'local_mem_sise'; did you mean 'local_mem_size'?"));
  EXPECT_THAT([] { Saved("local_mem_size: -1\n", "b.yaml"); }, Refused("0 or more"));
  EXPECT_THAT([] { Saved("compiler: {command: [cc]}\n", "b.yaml"); }, Refused("${SOURCE}"));
  EXPECT_THAT([] { Saved("sub_group_sizes: [48]\n", "b.yaml"); }, Refused("a power of two"));
  EXPECT_THAT([] { Saved("image_formats: [RGBA/HALF]\n", "b.yaml"); }, Refused("RGBA/HALF_FLOAT"));
  EXPECT_THAT([] { Saved("extension_versions: {cl_khr_icd: 1.0}\n", "b.yaml"); }, Refused("such as 0.9.4"));
  EXPECT_THAT([] { ProfileFromJson(R"({"local_mem_size": "big"})"); }, Refused("'local_mem_size'"));
  EXPECT_EQ(FindProfile("no-such-board"), std::nullopt);
}

TEST(ProfileFile, MayStartFromAShippedOne) {
  const Profile board = Saved("like: powervr-g6230\nlocal_mem_size: 8192\nhalf_fp_config: 6\n", "mine.yaml");
  EXPECT_EQ(board.name, "mine");
  EXPECT_EQ(board.local_mem_size, 8192);
  EXPECT_EQ(board.max_work_group_size, 512);
  EXPECT_EQ(HasExtension(board, "cl_khr_fp16"), true);
  EXPECT_THAT(board.assumed, testing::Not(testing::Contains("local_mem_size")));
}

TEST(ProfileFile, EveryShippedOneHasItsSources) {
  ASSERT_GE(ShippedProfiles().size(), 8);
  for (const Profile& board : ShippedProfiles()) {
    EXPECT_FALSE(board.sources.empty() || board.description.empty()) << board.name;
    EXPECT_EQ(ProfileYaml(Saved(ProfileYaml(board), "again.yaml")), ProfileYaml(board));
    const Profile again = ProfileFromJson(ProfileToJson(board));
    EXPECT_EQ(ProfileYaml(again), ProfileYaml(board));
    EXPECT_EQ(ProfileToJson(again), ProfileToJson(board));
    EXPECT_EQ(FindProfile(board.name).value_or(Profile{}).name, board.name);
  }
}

}  // namespace
}  // namespace kcheck
