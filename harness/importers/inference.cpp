#include "harness/importers/inference.h"

#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

namespace kcheck::importers {
namespace {

constexpr unsigned kInferenceSeconds = 5;

// A type in memory that both processes see, which starts as zeros.
struct SharedType {
  bool known;
  ElementType element;
  size_t rank;
  std::array<int64_t, kMaxModelRank> shape;
};

}  // namespace

std::vector<std::optional<TensorType>> InferOutputsApart(const Node& node, int64_t opset,
                                                         const std::vector<const Tensor*>& inputs) {
  std::vector<std::optional<TensorType>> types(node.outputs.size());
  if (types.empty() || !IsKnownToOnnx(node, opset)) return types;
  const size_t bytes = types.size() * sizeof(SharedType);
  void* memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) throw std::bad_alloc();
  const std::span shared(static_cast<SharedType*>(memory), types.size());
  const pid_t child = fork();
  if (child == 0) {
    const rlimit no_core = {};
    setrlimit(RLIMIT_CORE, &no_core);
    alarm(kInferenceSeconds);
    types = InferOutputs(node, opset, inputs);
    for (size_t i = 0; i < types.size(); ++i) {
      const TensorType type = types[i].value_or(TensorType());
      shared[i] = {types[i].has_value(), type.element, type.shape.size(), {}};
      std::ranges::copy(type.shape, shared[i].shape.begin());
    }
    _exit(0);
  }
  int status = -1;
  while (child > 0 && waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  for (size_t i = 0; i < types.size() && status == 0; ++i) {
    const auto& [known, element, rank, shape] = shared[i];
    if (known) types[i] = {element, {shape.begin(), shape.begin() + rank}};
  }
  munmap(memory, bytes);
  return types;
}

}  // namespace kcheck::importers
