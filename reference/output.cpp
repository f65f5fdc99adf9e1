#include "reference/output.h"

#include <cstring>

#include "reference/blas.h"

namespace kcheck::reference {
namespace {

std::pair<Wide, Wide> IntegerLimits(ElementType type) {
  const Wide values = Wide{1} << (8 * SizeOf(type));
  return IsUnsigned(type) ? std::pair{Wide{0}, values - 1} : std::pair{-values / 2, values / 2 - 1};
}

// Hosts are little-endian, so the first bytes are the value wrapped round.
void StoreInteger(ElementType type, char* data, int64_t index, Wide value) {
  std::memcpy(data + index * SizeOf(type), &value, SizeOf(type));
}

// To the format's digits, with no overflow.
double RoundDigits(const FloatFormat& format, double value, double (*round)(double)) {
  if (!std::isfinite(value) || value == 0) return value;
  const int exponent = std::ilogb(std::fmax(std::fabs(value), format.least_normal)) + 1 - format.digits;
  return std::ldexp(round(std::ldexp(value, -exponent)), exponent);
}

KCHECK_VECTORIZED void NarrowToFloats(std::span<const double> values, float* floats) {
  for (size_t i = 0; i < values.size(); ++i) floats[i] = static_cast<float>(values[i]);
}

}  // namespace

Wide IntegerAt(const Tensor& tensor, int64_t index) {
  const char* data = tensor.data->data();
  if (tensor.type.element == ElementType::kLong) return reinterpret_cast<const int64_t*>(data)[index];
  if (tensor.type.element == ElementType::kUlong) return reinterpret_cast<const uint64_t*>(data)[index];
  return static_cast<int64_t>(tensor.at(index));
}

Output::Output(ElementType element, int64_t count, const Arithmetic& arithmetic,
               const std::optional<Tolerance>& tolerance)
    : element_(element),
      count_(count),
      arithmetic_(arithmetic),
      tolerance_(tolerance),
      plain_(!tolerance &&
             (!IsFloat(element) || !(arithmetic.flushes_denormals || arithmetic.rounds_to_zero ||
                                     arithmetic.finite_only || arithmetic.method.half_storage ||
                                     arithmetic.method.half_arithmetic || element == ElementType::kHalf))),
      plain_float_(plain_ && element == ElementType::kFloat) {}

void Output::SplitEnds() {
  if (low_.empty()) {
    high_.resize(count_ * SizeOf(element_));
  } else {
    high_ = low_;
  }
}

// Rounding is monotone, so the ends of a range give the ends of what may be stored.
Range Output::Stored(Range range, ElementType type) const {
  const FloatFormat format = FormatOf(type);
  const bool half = type == ElementType::kHalf;
  // Any device may truncate when it writes a half image.
  if (half || (arithmetic_.rounds_to_zero && type == ElementType::kFloat)) {
    range = {
        RoundDigits(
            format, range.low,
            range.low > 0 ? +[](double x) { return std::floor(x); } : +[](double x) { return std::rint(x); }),
        RoundDigits(
            format, range.high, range.high < 0 ? +[](double x) { return std::ceil(x); } : +[](double x) {
              return std::rint(x);
            })};
    if (type == element_ && std::isfinite(range.low)) range.low = std::min(range.low, format.largest);
    if (type == element_ && std::isfinite(range.high)) range.high = std::max(range.high, -format.largest);
  }
  if (half ? arithmetic_.half_flushes_denormals : arithmetic_.flushes_denormals) {
    if (range.low > 0 && range.low < format.least_normal) range.low = 0;
    if (range.high < 0 && range.high > -format.least_normal) range.high = 0;
  }
  return range;
}

void Output::PutRounded(int64_t index, Range range) {
  if (tolerance_) {
    const auto slack = [&](double end) {
      return tolerance_->absolute + tolerance_->relative * std::fabs(end);
    };
    range = {Near(range.low, slack(range.low)).low, Near(range.high, slack(range.high)).high};
  }
  if (!IsFloat(element_)) {
    const auto [least, most] = IntegerLimits(element_);
    const auto whole = [](double end) { return static_cast<Wide>(std::clamp(end, -0x1p100, 0x1p100)); };
    if (tolerance_ && !std::isnan(range.low)) {
      const Wide low = whole(std::min(std::ceil(range.low), std::trunc(range.high)));
      const Wide high = std::max(low, whole(std::floor(range.high)));
      return PutIntegers(index, std::clamp(low, least, most), std::clamp(high, least, most));
    }
    // OpenCL leaves the conversion of a value that does not fit to the device.
    if (std::isnan(range.low) || whole(range.low) < least || whole(range.high) > most) {
      return PutIntegers(index, least, most);
    }
    return PutIntegers(index, whole(range.low), whole(range.high));
  }
  // An overflow in half is not admitted where the buffer itself could hold the value.
  if (!tolerance_ && (arithmetic_.method.half_storage || arithmetic_.method.half_arithmetic)) {
    range = Stored(range, ElementType::kHalf);
  }
  range = Stored(range, element_);
  if (arithmetic_.finite_only &&
      !(std::isfinite(RoundTo(element_, range.low)) && std::isfinite(RoundTo(element_, range.high)))) {
    range = kAnything;
  }
  KcStore(ToPortable(element_), Low(), index, range.low);
  KcStore(ToPortable(element_), High(), index, range.high);
}

void Output::Put(int64_t first, std::span<const double> low, std::span<const double> high) {
  if (plain_float_) {
    NarrowToFloats(high, reinterpret_cast<float*>(High()) + first);
    NarrowToFloats(low, reinterpret_cast<float*>(Low()) + first);
    return;
  }
  for (int64_t i = 0; i < std::ssize(low); ++i) PutRounded(first + i, {low[i], high[i]});
}

void Output::PutExact(int64_t first, std::span<const float> values) {
  if (plain_float_ && high_.empty()) {
    std::ranges::copy(values, reinterpret_cast<float*>(Low()) + first);
    return;
  }
  for (int64_t i = 0; i < std::ssize(values); ++i) Put(first + i, Exactly(values[i]));
}

void Output::PutIntegers(int64_t index, Wide low, Wide high) {
  StoreInteger(element_, High(), index, high);
  StoreInteger(element_, Low(), index, low);
}

void Output::PutInteger(int64_t index, Wide value) {
  if (element_ == ElementType::kFloat && plain_) return Put(index, Exactly(static_cast<float>(value)));
  if (IsFloat(element_)) return Put(index, Exactly(static_cast<double>(value)));
  if (!tolerance_) return PutIntegers(index, value, value);
  const auto [least, most] = IntegerLimits(element_);
  const Wide wrapped = ((value - least) & (most - least)) + least;
  const double allowed =
      tolerance_->absolute + tolerance_->relative * std::fabs(static_cast<double>(wrapped));
  const auto slack = static_cast<Wide>(std::fmin(allowed, 0x1p100));
  PutIntegers(index, std::max(least, wrapped - slack), std::min(most, wrapped + slack));
}

void Output::PutAll(const Tensor& values) {
  if (plain_ && values.type.element == element_) {
    whole_ = values.data;
  } else if (IsFloat(values.type.element)) {
    for (int64_t i = 0; i < count_; ++i) Put(i, Exactly(values.at(i)));
  } else {
    for (int64_t i = 0; i < count_; ++i) PutInteger(i, IntegerAt(values, i));
  }
}

Accepted Output::Finish() {
  const Blob low = whole_ ? whole_ : MakeBlob(std::move(low_));
  return {low, high_.empty() ? low : MakeBlob(std::move(high_))};
}

}  // namespace kcheck::reference
