// NumPy's .npy format. A file may be packed with zstd, and its name then says so.
#pragma once

#include <string>
#include <string_view>

#include "core/files.h"
#include "core/tensor.h"

namespace kcheck {

// Either byte order, C or Fortran order; bool becomes uchar. Throws InputError, without a place.
Tensor ParseNpy(std::string_view bytes);
Tensor ReadNpy(const Path& path);
// Checks the file without reading its data.
TensorType ReadNpyType(const Path& path);

// Version 1.0, little-endian, C order.
std::string FormatNpy(const Tensor& tensor);

inline constexpr std::string_view kPackedExtension = ".zst";
std::string PackNpy(std::string_view npy);

// Throws InputError, without a place, where the file has not `count` elements, as the buffer `name` does.
void RequireNpyFits(const Path& npy, const std::string& name, int64_t count);

}  // namespace kcheck
