// checking_launch FILE KERNEL OPTIONS WIDTH HEIGHT LOCAL_WIDTH LOCAL_HEIGHT FLOATS_PER_ITEM LAUNCHES
// Launches a kernel of two arguments on the first OpenCL device, and prints its times as JSON.
#define CL_HPP_ENABLE_EXCEPTIONS
#define CL_HPP_TARGET_OPENCL_VERSION 120
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#include <fmt/format.h>

#include <CL/opencl.hpp>
#include <chrono>
#include <ctime>
#include <fstream>
#include <numeric>
#include <random>

namespace {

// Seconds on the clock and of the processor, as a JSON list.
template <typename Work>
std::string Timed(const Work& work) {
  const auto start = std::chrono::steady_clock::now();
  const std::clock_t ticks = std::clock();
  work();
  return fmt::format("[{}, {}]",
                     std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count(),
                     static_cast<double>(std::clock() - ticks) / CLOCKS_PER_SEC);
}

void Run(const std::vector<std::string>& words) {
  std::ifstream file(words.at(1));
  const std::string source(std::istreambuf_iterator<char>(file), {});
  const auto number = [&](size_t index) { return std::stoul(words.at(index)); };
  const size_t width = number(4);
  const size_t height = number(5);
  std::vector<float> x(width * height * number(8));
  std::minstd_rand random(1);
  for (float& value : x) value = std::uniform_real_distribution<float>()(random);
  std::vector<float> y(x.size());

  const cl::Context context(CL_DEVICE_TYPE_ALL);
  const cl::CommandQueue queue(context);
  cl::Program program(context, source);
  program.build(words.at(3).c_str());
  cl::Kernel kernel(program, words.at(2).c_str());
  const bool images = words[2].starts_with("image");
  const cl::ImageFormat format(CL_RGBA, CL_FLOAT);
  std::vector<cl::Memory> memories;
  for (std::vector<float>* values : {&x, &y}) {
    if (images) {
      memories.push_back(
          cl::Image2D(context, CL_MEM_COPY_HOST_PTR, format, width, height, 0, values->data()));
    } else {
      memories.push_back(
          cl::Buffer(context, CL_MEM_COPY_HOST_PTR, values->size() * sizeof(float), values->data()));
    }
    kernel.setArg(memories.size() - 1, memories.back());
  }

  std::vector<std::string> times;
  double sum = 0;
  for (size_t launch = 0; launch < number(9); ++launch) {
    times.push_back(Timed([&] {
      queue.enqueueNDRangeKernel(kernel, cl::NullRange, {width, height}, {number(6), number(7)});
      queue.finish();
    }));
    if (launch != 0) continue;
    if (images) {
      queue.enqueueReadImage(cl::Image2D(memories[1](), true), CL_TRUE, {0, 0, 0}, {width, height, 1}, 0, 0,
                             y.data());
    } else {
      queue.enqueueReadBuffer(cl::Buffer(memories[1](), true), CL_TRUE, 0, y.size() * sizeof(float),
                              y.data());
    }
    sum = std::accumulate(y.begin(), y.end(), 0.0);
  }
  fmt::print("{{\"launches\": [{}], \"sum\": {}}}\n", fmt::join(times, ", "), sum);
}

}  // namespace

int main(int count, char** words) {
  try {
    Run({words, words + count});
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "checking_launch: %s\n", error.what());
    return 1;
  }
}
