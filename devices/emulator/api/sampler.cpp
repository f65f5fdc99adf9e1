#include "devices/emulator/api/sampler.h"

#include "devices/emulator/api/extensions.h"
#include "devices/emulator/api/platform.h"

namespace kcheck::emulator::api {
namespace {

std::shared_ptr<Sampler> NewSampler(cl_context context, cl_ulong normalized, cl_ulong addressing,
                                    cl_ulong filter) {
  auto sampler = Sampler::New();
  sampler->context = Context::From(context);
  Require(Board::Get().has_images(), CL_INVALID_OPERATION, "the board has no images");
  Require(addressing >= CL_ADDRESS_NONE && addressing <= CL_ADDRESS_MIRRORED_REPEAT, CL_INVALID_VALUE,
          "{:#x} is no addressing mode", addressing);
  Require(filter == CL_FILTER_NEAREST || filter == CL_FILTER_LINEAR ||
              ExtensionDefines(Place::kSamplerFilter, filter),
          CL_INVALID_VALUE, "{:#x} is no filter mode", filter);
  sampler->normalized = normalized != CL_FALSE;
  sampler->addressing = addressing;
  sampler->filter = filter;
  return sampler;
}

Info SamplerInfo(const Sampler& sampler, cl_sampler_info name) {
  switch (name) {
    case CL_SAMPLER_REFERENCE_COUNT:
      return sampler.references();
    case CL_SAMPLER_CONTEXT:
      return sampler.context->handle();
    case CL_SAMPLER_NORMALIZED_COORDS:
      return sampler.normalized;
    case CL_SAMPLER_ADDRESSING_MODE:
      return sampler.addressing;
    case CL_SAMPLER_FILTER_MODE:
      return sampler.filter;
    case CL_SAMPLER_PROPERTIES:
      return sampler.properties.given();
    default:
      throw Refusal{CL_INVALID_VALUE};
  }
}

}  // namespace

extern "C" {

cl_sampler clCreateSampler(cl_context context, cl_bool normalized, cl_addressing_mode addressing,
                           cl_filter_mode filter, cl_int* code) {
  return Create(code, [&] { return NewSampler(context, normalized, addressing, filter)->Retain(); });
}

cl_sampler clCreateSamplerWithProperties(cl_context context, const cl_sampler_properties* list,
                                         cl_int* code) {
  return Create(code, [&] {
    RequireVersion(200);
    const auto given = ReadProperties(
        Place::kSamplerProperty, list,
        {CL_SAMPLER_NORMALIZED_COORDS, CL_SAMPLER_ADDRESSING_MODE, CL_SAMPLER_FILTER_MODE}, CL_INVALID_VALUE);
    const auto sampler = NewSampler(context, given.Get(CL_SAMPLER_NORMALIZED_COORDS, CL_TRUE),
                                    given.Get(CL_SAMPLER_ADDRESSING_MODE, CL_ADDRESS_CLAMP),
                                    given.Get(CL_SAMPLER_FILTER_MODE, CL_FILTER_NEAREST));
    sampler->properties = given;
    return sampler->Retain();
  });
}

cl_int clRetainSampler(cl_sampler sampler) {
  return Call([&] { Sampler::From(sampler)->Retain(); });
}

cl_int clReleaseSampler(cl_sampler sampler) {
  return Call([&] { Sampler::From(sampler)->Release(); });
}

cl_int clGetSamplerInfo(cl_sampler sampler, cl_sampler_info name, size_t room, void* value, size_t* size) {
  return Call([&] { SamplerInfo(*Sampler::From(sampler), name).Give(room, value, size); });
}

}  // extern "C"

}  // namespace kcheck::emulator::api
