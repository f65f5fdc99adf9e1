// The entry points for queues and events.
#include "devices/emulator/api/queue.h"

#include "core/portable/emulator_link.h"
#include "devices/emulator/api/extensions.h"
#include "devices/emulator/api/lacks.h"
#include "devices/emulator/api/platform.h"

namespace kcheck::emulator::api {
namespace {

constexpr cl_command_queue_properties kHostQueueFlags =
    CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE;

std::shared_ptr<Queue> NewQueue(cl_context context, cl_device_id device, cl_command_queue_properties flags) {
  auto queue = Queue::New();
  queue->context = Context::From(context);
  RequireDevice(device);
  const cl_command_queue_properties standard = flags & ~ExtensionFlags(Place::kQueueFlag, flags);
  const cl_command_queue_properties absent = standard & ~Board::Get().queue_flags();
  Require(absent == 0, (standard & ~kHostQueueFlags) != 0 ? CL_INVALID_VALUE : CL_INVALID_QUEUE_PROPERTIES,
          "the board has no queues with the properties {:#x}", absent);
  queue->flags = flags;
  return queue;
}

cl_command_queue NewQueueWith(cl_context context, cl_device_id device, const cl_queue_properties* list) {
  const auto properties =
      ReadProperties(Place::kQueueProperty, list, {CL_QUEUE_PROPERTIES, CL_QUEUE_SIZE}, CL_INVALID_VALUE);
  const cl_command_queue_properties flags = properties.Get(CL_QUEUE_PROPERTIES, 0);
  if ((flags & CL_QUEUE_ON_DEVICE) != 0) {
    const Board& board = Board::Get();
    Require(board.version() / 100 == 2 || board.HasFeature("device_enqueue"), CL_INVALID_QUEUE_PROPERTIES);
    RefuseLacking("queues on the device");
  }
  Require(properties.Find(CL_QUEUE_SIZE) == nullptr, CL_INVALID_VALUE);
  const auto queue = NewQueue(context, device, flags);
  queue->properties = properties;
  return queue->Retain();
}

Info QueueInfo(const Queue& queue, cl_command_queue_info name) {
  switch (name) {
    case CL_QUEUE_CONTEXT:
      return queue.context->handle();
    case CL_QUEUE_DEVICE:
      return TheDevice();
    case CL_QUEUE_REFERENCE_COUNT:
      return queue.references();
    case CL_QUEUE_PROPERTIES:
      return queue.flags;
    case CL_QUEUE_PROPERTIES_ARRAY:
      return queue.properties.given();
    case CL_QUEUE_DEVICE_DEFAULT:
      return cl_command_queue{};
    default:
      throw Refusal{name == CL_QUEUE_SIZE ? CL_INVALID_COMMAND_QUEUE : CL_INVALID_VALUE};
  }
}

Info EventInfo(Event& event, cl_event_info name) {
  switch (name) {
    case CL_EVENT_COMMAND_QUEUE:
      return event.queue ? event.queue->handle() : nullptr;
    case CL_EVENT_CONTEXT:
      return event.context->handle();
    case CL_EVENT_COMMAND_TYPE:
      return event.type;
    case CL_EVENT_COMMAND_EXECUTION_STATUS:
      return Poll(event);
    case CL_EVENT_REFERENCE_COUNT:
      return event.references();
    case KC_EVENT_NEW_FINDINGS:
      return event.has_run() ? event.new_findings : std::vector<uint64_t>();
    default:
      Require(event.has_run() && name - KC_EVENT_ARGUMENT_BEFORE < event.arguments_before.size(),
              CL_INVALID_VALUE);
      return event.arguments_before[name - KC_EVENT_ARGUMENT_BEFORE];
  }
}

}  // namespace

extern "C" {

cl_command_queue clCreateCommandQueue(cl_context context, cl_device_id device,
                                      cl_command_queue_properties flags, cl_int* code) {
  return Create(code, [&] { return NewQueue(context, device, flags)->Retain(); });
}

cl_command_queue clCreateCommandQueueWithProperties(cl_context context, cl_device_id device,
                                                    const cl_queue_properties* list, cl_int* code) {
  return Create(code, [&] {
    RequireVersion(200);
    return NewQueueWith(context, device, list);
  });
}

cl_command_queue clCreateCommandQueueWithPropertiesKHR(cl_context context, cl_device_id device,
                                                       const cl_queue_properties* list, cl_int* code) {
  return Create(code, [&] {
    RequireExtension("cl_khr_create_command_queue");
    return NewQueueWith(context, device, list);
  });
}

cl_int clRetainCommandQueue(cl_command_queue queue) {
  return Call([&] { Queue::From(queue)->Retain(); });
}

cl_int clReleaseCommandQueue(cl_command_queue handle) {
  return Call([&] {
    const auto queue = Queue::From(handle);
    Flush(*queue);
    queue->Release();
  });
}

cl_int clGetCommandQueueInfo(cl_command_queue queue, cl_command_queue_info name, size_t room, void* value,
                             size_t* size) {
  return Call([&] { QueueInfo(*Queue::From(queue), name).Give(room, value, size); });
}

cl_int clFlush(cl_command_queue queue) {
  return Call([&] { Flush(*Queue::From(queue)); });
}

cl_int clFinish(cl_command_queue queue) {
  return Call([&] { Command(queue, CL_COMMAND_MARKER, 0, nullptr, nullptr).Submit({}, CL_TRUE); });
}

cl_int clEnqueueMarkerWithWaitList(cl_command_queue queue, cl_uint count, const cl_event* needs,
                                   cl_event* event) {
  return Call([&] { Command(queue, CL_COMMAND_MARKER, count, needs, event).Submit({}); });
}

cl_int clEnqueueBarrierWithWaitList(cl_command_queue queue, cl_uint count, const cl_event* needs,
                                    cl_event* event) {
  return Call([&] { Command(queue, CL_COMMAND_BARRIER, count, needs, event).Submit({}); });
}

cl_int clEnqueueMarker(cl_command_queue queue, cl_event* event) {
  const ApiCall call;
  return event == nullptr ? CL_INVALID_VALUE : clEnqueueMarkerWithWaitList(queue, 0, nullptr, event);
}

cl_int clEnqueueBarrier(cl_command_queue queue) {
  const ApiCall call;
  return clEnqueueBarrierWithWaitList(queue, 0, nullptr, nullptr);
}

cl_int clEnqueueWaitForEvents(cl_command_queue queue, cl_uint count, const cl_event* events) {
  const ApiCall call;
  if (count == 0 || events == nullptr) return CL_INVALID_VALUE;
  const cl_int code = clEnqueueBarrierWithWaitList(queue, count, events, nullptr);
  return code == CL_INVALID_EVENT_WAIT_LIST ? CL_INVALID_EVENT : code;
}

cl_event clCreateUserEvent(cl_context context, cl_int* code) {
  return Create(code, [&] {
    const auto event = Event::New();
    event->context = Context::From(context);
    return event->Retain();
  });
}

cl_int clSetUserEventStatus(cl_event handle, cl_int status) {
  return Call([&] {
    const auto event = Event::From(handle);
    Require(event->queue == nullptr, CL_INVALID_EVENT, "it is a command's event, and no user event");
    Require(status <= CL_COMPLETE, CL_INVALID_VALUE, "the status {} is neither CL_COMPLETE nor an error",
            status);
    EndUserEvent(event, status);
  });
}

cl_int clSetEventCallback(cl_event handle, cl_int status, Event::Callback callback, void* user) {
  return Call([&] {
    const auto event = Event::From(handle);
    Require(callback != nullptr && status >= CL_COMPLETE && status <= CL_SUBMITTED, CL_INVALID_VALUE);
    Listen(event, {status, callback, user, ApiCall::Site()});
  });
}

cl_int clWaitForEvents(cl_uint count, const cl_event* handles) {
  return Call([&] {
    Require(count > 0 && handles != nullptr, CL_INVALID_VALUE, "the list is empty");
    std::vector<std::shared_ptr<Event>> events;
    for (cl_uint i = 0; i < count; ++i) {
      events.push_back(Event::From(handles[i]));
      Require(events[i]->context == events[0]->context, CL_INVALID_CONTEXT, "the events are of two contexts");
    }
    WaitFor(events);
  });
}

cl_int clRetainEvent(cl_event event) {
  return Call([&] { Event::From(event)->Retain(); });
}

cl_int clReleaseEvent(cl_event event) {
  return Call([&] { Event::From(event)->Release(); });
}

cl_int clGetEventInfo(cl_event event, cl_event_info name, size_t room, void* value, size_t* size) {
  return Call([&] { EventInfo(*Event::From(event), name).Give(room, value, size); });
}

cl_int clGetEventProfilingInfo(cl_event handle, cl_profiling_info name, size_t room, void* value,
                               size_t* size) {
  return Call([&] {
    const auto event = Event::From(handle);
    Require(event->queue && (event->queue->flags & CL_QUEUE_PROFILING_ENABLE) != 0 && event->outcome >= 0,
            CL_PROFILING_INFO_NOT_AVAILABLE);
    if (event->order->site != nullptr && ApiCall::IsChecked() && !event->order->awaited()) {
      ReportHostFault(
          {.summary = "clGetEventProfilingInfo asks for the times of a command that was not waited for",
           .calls = {{ApiCall::Site(), "it returned CL_PROFILING_INFO_NOT_AVAILABLE"},
                     {event->order->site, event->order->Name() + " is that command"}}});
      Poll(*event);  // So a program that asks until it gets them goes on.
      throw Refusal{CL_PROFILING_INFO_NOT_AVAILABLE};
    }
    Require(event->has_run(), CL_PROFILING_INFO_NOT_AVAILABLE);
    ExtensionDefines(Place::kProfilingQuery, name);
    Require(name >= CL_PROFILING_COMMAND_QUEUED && name <= CL_PROFILING_COMMAND_COMPLETE, CL_INVALID_VALUE);
    const size_t index =
        std::min<cl_profiling_info>(name, CL_PROFILING_COMMAND_END) - CL_PROFILING_COMMAND_QUEUED;
    Info(event->times[index]).Give(room, value, size);
  });
}

void clOwnCallsKCHECK(cl_bool begin) { ApiCall::SetRecorders(begin != CL_FALSE); }

}  // extern "C"

}  // namespace kcheck::emulator::api
