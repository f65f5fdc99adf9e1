// Computes a check once for all the variants and devices that can share it.
#pragma once

#include <future>
#include <list>
#include <mutex>

#include "harness/oracles/oracle.h"
#include "reference/reference.h"

namespace kcheck {

// Safe to use from many threads.
class CheckCache {
 public:
  // `oracle`, which is the variant's, as one that keeps its checks here.
  std::unique_ptr<Oracle> Caching(const Variant& variant, std::unique_ptr<Oracle> oracle);
  // Frees what was kept for a test that is done.
  void Forget(const Test& test);

 private:
  class CachingOracle;
  struct Entry {
    const Test* test;
    std::string identity;
    reference::Arithmetic arithmetic;
    int64_t bytes;
    std::shared_future<Check> check;
  };

  // The entry that is like `wanted`, or else that one, and whether it is new.
  std::pair<std::shared_future<Check>, bool> FindOrKeep(Entry wanted);

  std::mutex mutex_;
  std::list<Entry> entries_;  // The last used first.
};

}  // namespace kcheck
