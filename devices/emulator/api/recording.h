// cl_qcom_recordable_queues. Its entry points are declared in qualcomm.h.
#pragma once

#include "devices/emulator/api/queue.h"

namespace kcheck::emulator::api {

// No listing gives an Adreno's own limit.
inline constexpr cl_uint kMostLaunchesInRecording = 65535;

// Where its queue is recordable, adds the launch to that queue's recording, and so gives true.
bool RecordedInstead(const Command& command, cl_kernel kernel, cl_uint dimensions, const size_t* offset,
                     const size_t* global, const size_t* local);
// Whether a command that has passed its checks must not be enqueued. Refuses work on a recordable queue.
bool IsWithheld(const Event& command);

}  // namespace kcheck::emulator::api
