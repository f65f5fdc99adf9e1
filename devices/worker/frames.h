// The worker's wire format. A frame is kFrameMark, the length of a JSON object in four bytes (low first),
// that object, and then the blobs whose sizes its "blobs" list gives.
//
// The worker starts with "devices". It answers a job with "built" and then "done"; meanwhile its supervisor
// sends "alive" now and then, and "ended" if the process that holds the driver dies or overstays a deadline.
// On the emulator, "report" carries all that it has found so far.
#pragma once

#include <cstdint>
#include <functional>
#include <nlohmann/json.hpp>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace kcheck {

inline constexpr std::string_view kFrameMark = "\x01kc1";
inline constexpr uint32_t kLargestFrameHeader = uint32_t{64} << 20;

struct Frame {
  nlohmann::json header;
  std::vector<std::string> blobs;
};

class BrokenStream : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// Each moves all the bytes or throws BrokenStream.
using ReadBytes = std::function<void(char*, size_t)>;
using WriteBytes = std::function<void(std::string_view)>;

inline void WriteFrame(const WriteBytes& write, nlohmann::json header,
                       const std::vector<std::string_view>& blobs = {}) {
  header["blobs"] = nlohmann::json::array();
  for (const std::string_view blob : blobs) header["blobs"].push_back(blob.size());
  const std::string text = header.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
  std::string start(kFrameMark);
  for (int shift = 0; shift < 32; shift += 8) start += static_cast<char>(text.size() >> shift);
  write(start + text);
  for (const std::string_view blob : blobs) write(blob);
}

// Up to `noise` bytes may come first: a board's login scripts can print before the worker starts.
inline Frame ReadFrame(const ReadBytes& read, size_t noise = 0) {
  // In pieces, so that a damaged size cannot claim memory that no data follows.
  const auto take = [&](uint64_t size) {
    std::string bytes;
    while (bytes.size() < size) {
      const size_t done = bytes.size();
      bytes.resize(std::min<uint64_t>(size, std::max<uint64_t>(4 * uint64_t{done}, 1 << 20)));
      read(bytes.data() + done, bytes.size() - done);
    }
    return bytes;
  };
  for (std::string mark = take(kFrameMark.size()); mark != kFrameMark; mark = mark.substr(1) + take(1)) {
    if (noise-- == 0) throw BrokenStream("something else wrote to the worker's channel");
  }
  uint32_t length = 0;
  for (const char byte : take(4)) length = length >> 8 | uint32_t{static_cast<unsigned char>(byte)} << 24;
  if (length > kLargestFrameHeader) throw BrokenStream("a message is too long");

  Frame frame{nlohmann::json::parse(take(length), nullptr, false), {}};
  if (!frame.header.is_object() || !frame.header["blobs"].is_array())
    throw BrokenStream("a message is damaged");
  for (const nlohmann::json& size : frame.header["blobs"]) {
    if (!size.is_number_unsigned()) throw BrokenStream("a message is damaged");
    frame.blobs.push_back(take(size.get<uint64_t>()));
  }
  return frame;
}

}  // namespace kcheck
