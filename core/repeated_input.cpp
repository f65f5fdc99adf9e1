#include "core/repeated_input.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>

#include <array>
#include <climits>
#include <cstring>
#include <future>

#include "core/error.h"
#include "core/process.h"

namespace kcheck {
namespace {

ToolError CannotKeepInput() {
  return ToolError(
      fmt::format("cannot keep the program's input for the next device: {}", std::strerror(errno)));
}

// False once `stop` is closed.
bool AwaitStream(int stream, short events, const Descriptor& stop) {
  std::array<pollfd, 2> streams{{{stream, events, 0}, {stop.get(), POLLIN, 0}}};
  while (poll(streams.data(), streams.size(), -1) < 0) {
  }
  return streams[1].revents == 0;
}

}  // namespace

RepeatedInput::RepeatedInput(size_t runs) {
  // A person types again.
  if (runs < 2 || isatty(STDIN_FILENO) != 0) return;
  start_ = lseek(STDIN_FILENO, 0, SEEK_CUR);
  if (start_ >= 0 || errno != ESPIPE) return;
  const TemporaryFolder folder;
  kept_ = Descriptor(open((folder.path() / "input").c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600));
  if (!kept_.is_open()) throw CannotKeepInput();
}

void RepeatedInput::Feed(const Descriptor& to, const Descriptor& stop) {
  // A pipe that has room takes this much without blocking.
  std::array<char, PIPE_BUF> piece;
  for (off_t sent = 0; AwaitStream(to.get(), POLLOUT, stop);) {
    if (sent == kept_bytes_) {
      if (!AwaitStream(STDIN_FILENO, POLLIN, stop)) return;
      const ssize_t got = read(STDIN_FILENO, piece.data(), piece.size());
      if (got <= 0) return;
      if (!kept_.WriteAll({piece.data(), static_cast<size_t>(got)})) throw CannotKeepInput();
      kept_bytes_ += got;
    }
    const ssize_t size = pread(kept_.get(), piece.data(), piece.size(), sent);
    if (size <= 0 || !to.WriteAll({piece.data(), static_cast<size_t>(size)})) throw CannotKeepInput();
    sent += size;
  }
}

void RepeatedInput::Give(const std::function<void(const Descriptor&)>& run) {
  if (start_ >= 0) lseek(STDIN_FILENO, start_, SEEK_SET);
  if (!kept_.is_open()) return run(Descriptor());
  Pipe input = MakePipe(), stop = MakePipe();
  std::future<void> feeding =
      std::async(std::launch::async, [&] { Feed(Descriptor(std::move(input.write_end)), stop.read_end); });
  {
    const Descriptor stops_feeding = std::move(stop.write_end);
    run(input.read_end);
  }
  feeding.get();
}

}  // namespace kcheck
