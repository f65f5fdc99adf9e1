#include "devices/capture/snapshot.h"

namespace kcheck::capture {
namespace {

cl_int StatusOf(cl_event event) {
  return Query<cl_int>(Driver().clGetEventInfo, event, CL_EVENT_COMMAND_EXECUTION_STATUS);
}

}  // namespace

bool HasEnded(cl_event event) { return StatusOf(event) <= CL_COMPLETE; }

cl_int AwaitEvent(cl_event event) {
  const cl_int code = Driver().clWaitForEvents(1, &event);
  const cl_int status = StatusOf(event);
  return status < 0 ? status : code;
}

Snapshot::Snapshot(cl_command_queue queue, const std::vector<Region>& regions, cl_uint wait_count,
                   const cl_event* waits) {
  uint64_t bytes = 0;
  for (const Region& region : regions) bytes += region.size;
  too_large_ = bytes > DataLimit();
  if (!too_large_) ReadAll(queue, regions, wait_count, waits);
}

Snapshot::Snapshot(cl_command_queue queue, const std::vector<Region>& regions, cl_uint wait_count,
                   const cl_event* waits, std::vector<std::string> room)
    : contents_(std::move(room)) {
  ReadAll(queue, regions, wait_count, waits);
}

void Snapshot::ReadAll(cl_command_queue queue, const std::vector<Region>& regions, cl_uint wait_count,
                       const cl_event* waits) {
  // All memory is claimed before the first read is under way.
  contents_.resize(std::max(contents_.size(), regions.size()));
  size_t views = 0;
  for (size_t i = 0; i < regions.size(); ++i) {
    contents_[i].resize(std::max(contents_[i].size(), regions[i].size));
    views += regions[i].views.size();
  }
  reads_.reserve(views);
  for (size_t i = 0; i < regions.size(); ++i) {
    for (const MemoryView& view : regions[i].views) {
      if (code_ != CL_SUCCESS) return;
      Read(queue, view, contents_[i].data() + (view.offset - regions[i].offset), wait_count, waits);
    }
  }
}

Snapshot::~Snapshot() { Await(); }

void Snapshot::Read(cl_command_queue queue, const MemoryView& view, char* into, cl_uint wait_count,
                    const cl_event* waits) {
  const cl_icd_dispatch& driver = Driver();
  const bool image = view.type != CL_MEM_OBJECT_BUFFER;
  const std::array<size_t, 3> origin{};
  const auto flags = Query<cl_mem_flags>(driver.clGetMemObjectInfo, view.memory, CL_MEM_FLAGS);
  cl_event read = nullptr;
  if ((flags & (CL_MEM_HOST_NO_ACCESS | CL_MEM_HOST_WRITE_ONLY)) == 0) {
    code_ = image ? driver.clEnqueueReadImage(queue, view.memory, CL_FALSE, origin.data(), view.extent.data(),
                                              0, 0, into, wait_count, waits, &read)
                  : driver.clEnqueueReadBuffer(queue, view.memory, CL_FALSE, 0, view.size, into, wait_count,
                                               waits, &read);
  } else {
    cl_context context = Query<cl_context>(driver.clGetMemObjectInfo, view.memory, CL_MEM_CONTEXT);
    cl_mem copy = driver.clCreateBuffer(context, CL_MEM_READ_WRITE, view.size, nullptr, &code_);
    if (copy == nullptr) return;
    cl_event copied = nullptr;
    code_ = image ? driver.clEnqueueCopyImageToBuffer(queue, view.memory, copy, origin.data(),
                                                      view.extent.data(), 0, wait_count, waits, &copied)
                  : driver.clEnqueueCopyBuffer(queue, view.memory, copy, 0, 0, view.size, wait_count, waits,
                                               &copied);
    if (code_ == CL_SUCCESS) {
      code_ = driver.clEnqueueReadBuffer(queue, copy, CL_FALSE, 0, view.size, into, 1, &copied, &read);
      driver.clReleaseEvent(copied);
    }
    driver.clReleaseMemObject(copy);
  }
  if (code_ == CL_SUCCESS) reads_.push_back(read);
}

bool Snapshot::Ready() const { return std::all_of(reads_.begin(), reads_.end(), HasEnded); }

cl_event Snapshot::MarkerBehind(cl_command_queue queue, cl_event launch) const {
  std::vector<cl_event> before = reads_;
  before.push_back(launch);
  cl_event marker = nullptr;
  Driver().clEnqueueMarkerWithWaitList(queue, before.size(), before.data(), &marker);
  return marker;
}

void Snapshot::Await() {
  for (cl_event read : std::exchange(reads_, {})) {
    const cl_int code = AwaitEvent(read);
    if (code_ == CL_SUCCESS) code_ = code;
    Driver().clReleaseEvent(read);
  }
}

void Snapshot::Store(const char* event, uint64_t number) {
  Await();
  if (too_large_) return Note(event, {{"number", number}, {"code", code_}});
  NoteContents(event, number, code_, std::exchange(contents_, {}));
}

cl_int Snapshot::MoveTo(std::vector<std::string>& contents) {
  Await();
  contents = std::exchange(contents_, {});
  return code_;
}

void NoteContents(const char* event, uint64_t number, cl_int code, const std::vector<std::string>& contents) {
  Json fields = {{"number", number}, {"code", code}};
  Json blobs = Json::array();
  for (const std::string& region : contents) {
    const auto blob = code == CL_SUCCESS ? StoreData(region) : std::nullopt;
    if (!blob) break;
    blobs.push_back(*blob);
  }
  if (code == CL_SUCCESS && blobs.size() == contents.size()) fields["blobs"] = blobs;
  Note(event, fields);
}

}  // namespace kcheck::capture
