#include "harness/importers/inference.h"

#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <csignal>
#include <deque>

#include "core/error.h"

namespace kcheck::importers {
namespace {

constexpr unsigned kInferenceSeconds = 5;

// One end of the link. Each call throws ToolError once the other end has gone.
class InferenceLink {
 public:
  explicit InferenceLink(const Descriptor& end) : end_(end.get()) {}

  void PutNumber(int64_t number) { unsent_.append(reinterpret_cast<const char*>(&number), sizeof number); }
  void PutText(const std::string& text) {
    PutNumber(std::ssize(text));
    unsent_ += text;
  }
  void PutType(const TensorType* type) {
    PutNumber(type != nullptr ? std::ssize(type->shape) : -1);
    if (type == nullptr) return;
    PutNumber(static_cast<int64_t>(type->element));
    for (const int64_t size : type->shape) PutNumber(size);
  }
  void Send() {
    Transfer(unsent_.data(), unsent_.size(), true);
    unsent_.clear();
  }

  int64_t Number() const {
    int64_t number = 0;
    Transfer(reinterpret_cast<char*>(&number), sizeof number, false);
    return number;
  }
  std::string Text() const {
    std::string text(Number(), '\0');
    Transfer(text.data(), text.size(), false);
    return text;
  }
  std::optional<TensorType> Type() const {
    const int64_t rank = Number();
    if (rank < 0) return std::nullopt;
    TensorType type = {static_cast<ElementType>(Number()), Shape(rank)};
    for (int64_t& size : type.shape) size = Number();
    return type;
  }

 private:
  void Transfer(char* bytes, size_t size, bool sending) const {
    for (size_t done = 0; done < size;) {
      const ssize_t count = sending ? send(end_, bytes + done, size - done, MSG_NOSIGNAL)
                                    : recv(end_, bytes + done, size - done, 0);
      if (count == 0 || (count < 0 && errno != EINTR)) throw ToolError("shape inference has ended");
      if (count > 0) done += count;
    }
  }

  int end_;
  std::string unsent_;
};

void AnswerOneRequest(InferenceLink& link) {
  const int64_t opset = link.Number();
  const Node node = {
      .type = link.Text(), .outputs = std::vector<std::string>(link.Number()), .encoded = link.Text()};
  std::deque<Tensor> tensors;
  std::vector<const Tensor*> inputs(link.Number());
  for (const Tensor*& input : inputs) {
    if (const std::optional<TensorType> type = link.Type())
      input = &tensors.emplace_back(Tensor{*type, MakeBlob(link.Text())});
  }
  alarm(kInferenceSeconds);
  for (const std::optional<TensorType>& type : InferOutputs(node, opset, inputs))
    link.PutType(type ? &*type : nullptr);
  alarm(0);
  link.Send();
}

}  // namespace

void InferenceProcess::Start() {
  std::array<int, 2> ends = {};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) return;
  link_ = Descriptor(ends[0]);
  const Descriptor far_end(ends[1]);
  child_ = fork();
  if (child_ != 0) return;
  link_.Close();
  const rlimit no_core = {};
  setrlimit(RLIMIT_CORE, &no_core);
  try {
    for (InferenceLink link(far_end);;) AnswerOneRequest(link);
  } catch (...) {
    _exit(0);
  }
}

void InferenceProcess::Stop() {
  link_.Close();
  if (child_ > 0) kill(child_, SIGKILL);
  while (child_ > 0 && waitpid(child_, nullptr, 0) < 0 && errno == EINTR) {
  }
  child_ = -1;
}

std::vector<std::optional<TensorType>> InferenceProcess::Infer(const Node& node, int64_t opset,
                                                               const std::vector<const Tensor*>& inputs) {
  std::vector<std::optional<TensorType>> types(node.outputs.size());
  if (types.empty() || node.encoded.empty() || !IsKnownToOnnx(node, opset)) return types;
  if (!link_.is_open()) Start();
  InferenceLink link(link_);
  link.PutNumber(opset);
  link.PutText(node.type);
  link.PutNumber(std::ssize(types));
  link.PutText(node.encoded);
  link.PutNumber(std::ssize(inputs));
  for (const Tensor* input : inputs) {
    link.PutType(input != nullptr ? &input->type : nullptr);
    if (input != nullptr) link.PutText(input->type.count() <= kMostInferredValues ? *input->data : "");
  }
  try {
    link.Send();
    for (std::optional<TensorType>& type : types) type = link.Type();
  } catch (const ToolError&) {
    Stop();
    types.assign(types.size(), std::nullopt);
  }
  return types;
}

}  // namespace kcheck::importers
