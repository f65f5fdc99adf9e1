// How near a program's launches came to the end of half's range.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace kcheck {

inline constexpr float kLargestHalf = 65504;

// The largest half that each launch stored. Where there are too many launches, a point stands for several
// neighbours, and is the one among them that stored the largest.
struct Magnitudes {
  struct Point {
    int64_t launch = 0;
    std::string kernel;
    float largest = 0;  // Finite.
  };
  static constexpr size_t kMostPoints = 512;

  int64_t launches_per_point = 1;
  std::vector<Point> points;  // By launch.

  void Add(const Point& point);
  // There must be one.
  const Point& Highest() const;
};

}  // namespace kcheck
