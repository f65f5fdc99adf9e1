// Every overload that clang's own header declares must get a well-formed body, or be known to be lacking.
#include <gmock/gmock.h>
#include <llvm/IR/LLVMContext.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Verifier.h>
#include <llvm/IRReader/IRReader.h>
#include <llvm/Support/Regex.h>
#include <llvm/Support/SourceMgr.h>

#include <filesystem>
#include <set>

#include "devices/emulator/builtins/signature.h"
#include "devices/emulator/builtins_contract.h"

namespace kcheck::emulator {
namespace {

// clang emits only the declarations that are used, so they are compiled as empty definitions.
std::unique_ptr<llvm::Module> AllDeclarations(const std::string& target, llvm::LLVMContext& context) {
  const std::string file = testing::TempDir() + "builtins-" + target + std::to_string(getpid()) + ".bc";
  const std::string clang =
      KCHECK_CLANG " -w -x cl -cl-std=CL3.0 -cl-no-stdinc -target " + target +
      " -Xclang -cl-ext=-cl_intel_device_side_avc_motion_estimation,-cl_khr_gl_msaa_sharing,"
      "-cl_khr_mipmap_image,-cl_khr_mipmap_image_writes,-cl_intel_bfloat16_conversions";
  const std::string command = clang +
                              " -E -P -include opencl-c.h -Dcl_arm_integer_dot_product_int8 "
                              "-Dcl_arm_integer_dot_product_accumulate_int16"
                              " -Dcl_arm_integer_dot_product_accumulate_saturate_int8 /dev/null"
                              " | sed -E '/atomic_u?intptr_t/d; /overloadable/s/\\) *;/){}/g' | " +
                              clang + " -O0 -c -emit-llvm - -o " + file;
  EXPECT_EQ(std::system(command.c_str()), 0);
  llvm::SMDiagnostic error;
  std::unique_ptr<llvm::Module> module = llvm::parseIRFile(file, error, context);
  std::filesystem::remove(file);
  if (module == nullptr) return nullptr;
  for (llvm::Function& function : *module) {
    function.deleteBody();
    function.setAttributes({});
  }
  return module;
}

class EveryOverload : public testing::TestWithParam<const char*> {};

TEST_P(EveryOverload, GetsAWellFormedBody) {
  llvm::LLVMContext context;
  const std::unique_ptr<llvm::Module> module = AllDeclarations(GetParam(), context);
  ASSERT_NE(module, nullptr);
  ASSERT_GT(module->size(), 10000U);
  DefineBuiltins(*module);
  EXPECT_FALSE(llvm::verifyModule(*module, &llvm::errs()));

  const llvm::Regex engines(
      "^get_(global|local|group|num|work|enqueued|max_sub|sub_group_(size|id|local_id))|barrier|fence");
  const llvm::Regex lacking(
      "^amd_|^clock_read|^ndrange_|_event|^enqueue_marker|^get_default_queue|reserve_id|^intel_sub_group_"
      "block_");
  std::set<std::string> missing;
  for (const llvm::Function& function : *module) {
    const std::optional<builtins::Signature> signature = builtins::Demangle(function.getName());
    if (!function.isDeclaration() || !signature) continue;
    if (!engines.match(signature->name) && !lacking.match(signature->name))
      missing.insert(function.getName().str());
  }
  EXPECT_THAT(missing, testing::IsEmpty());
}

INSTANTIATE_TEST_SUITE_P(BothAddressWidths, EveryOverload, testing::Values("spir", "spir64"));

}  // namespace
}  // namespace kcheck::emulator
