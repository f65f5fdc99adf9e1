#include "core/magnitudes.h"

#include <algorithm>
#include <utility>

namespace kcheck {

void Magnitudes::Add(const Point& point) {
  const auto place = [&](const Point& each) { return (each.launch - 1) / launches_per_point; };
  // Launches of several queues may end out of order.
  const auto at = std::ranges::lower_bound(points, place(point), {}, place);
  if (at == points.end() || place(*at) != place(point)) {
    points.insert(at, point);
  } else if (at->largest < point.largest) {
    *at = point;
  }
  if (points.size() <= kMostPoints) return;
  launches_per_point *= 2;
  for (const Point& each : std::exchange(points, {})) Add(each);
}

const Magnitudes::Point& Magnitudes::Highest() const {
  return *std::ranges::max_element(points, {}, &Point::largest);
}

}  // namespace kcheck
