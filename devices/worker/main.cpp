// kcheck-worker [LIBRARY]: the only program that loads a driver. It talks over its standard streams
// (frames.h). With --load-failures first, it only prints why drivers do not load.
#include <cstdio>
#include <map>

#include "job_server.h"
#include "load_failures.h"
#include "queries.h"
#include "supervisor.h"

namespace kcheck::worker {
namespace {

constexpr double kStartSeconds = 120;

void ServeHost(const std::string& library) {
  Watch({KC_SETUP, "clGetPlatformIDs", CL_SUCCESS, -1, -1, -1}, 0, kStartSeconds);
  const std::vector<cl_device_id> devices = FindDevices(library);
  nlohmann::json descriptions = nlohmann::json::array();
  for (cl_device_id device : devices) descriptions.push_back(DescribeDevice(device));
  Send({{"is", "devices"}, {"devices", descriptions}});

  std::map<size_t, JobServer> servers;
  for (bool trusted = true; trusted;) {
    Frame request = Receive();
    const size_t index = request.header.at("device");
    trusted = servers.try_emplace(index, devices.at(index)).first->second.Serve(std::move(request));
  }
}

}  // namespace
}  // namespace kcheck::worker

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape): Supervise catches a broken stream.
  const char* library = argc > 1 ? argv[1] : "";
  if (std::string_view(library) == "--load-failures") {
    kcheck::worker::PrintLoadFailures(argc > 2 ? argv[2] : "");
    return 0;
  }
  // NVIDIA makes contexts one at a time, each with eight hardware queues unless told otherwise. We use one.
  setenv("CUDA_DEVICE_MAX_CONNECTIONS", "1", 0);
  return kcheck::worker::Supervise([library] {
    try {
      kcheck::worker::ServeHost(library);
    } catch (const kcheck::BrokenStream&) {
      throw;
    } catch (const std::bad_alloc&) {
      kcheck::worker::Send({{"is", "unable"}, {"why", "the worker ran out of memory"}});
    } catch (const std::exception& error) {
      kcheck::worker::Send({{"is", "unable"}, {"why", error.what()}});
    }
  });
}
