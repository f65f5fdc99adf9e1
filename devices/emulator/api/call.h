// What every entry point shares: refusing with a code, and answering a query.
#pragma once

#include <CL/cl_icd.h>
#include <fmt/core.h>

#include <cstring>
#include <exception>
#include <new>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "devices/emulator/host/call_site.h"
#include "devices/emulator/host/exit.h"
#include "devices/emulator/host/lasting.h"
#include "devices/emulator/host/refusals.h"

namespace kcheck::emulator::api {

inline void Require(bool condition, cl_int code) {
  if (!condition) throw Refusal{code};
}

template <typename... Figures>
void Require(bool condition, cl_int code, fmt::format_string<Figures...> reason, Figures&&... figures) {
  if (!condition) throw Refusal{code, fmt::format(reason, std::forward<Figures>(figures)...)};
}

// The code for the exception that is being handled. A fault of our own is reported as one.
cl_int CodeOfException() noexcept;

// The body of a function that returns a code.
template <typename Body>
cl_int Call(const Body& body, const char* function = __builtin_FUNCTION()) noexcept {
  const ApiCall call(function);
  try {
    NoteCallBeforeExit();
    body();
    return CL_SUCCESS;
  } catch (...) {
    return CodeOfException();
  }
}

// The body of a function that returns a handle or a pointer, and its code through `code`.
template <typename Body>
auto Create(cl_int* code, const Body& body, const char* function = __builtin_FUNCTION()) noexcept {
  decltype(body()) made = nullptr;
  const cl_int result = Call([&] { made = body(); }, function);
  if (code != nullptr) *code = result;
  return made;
}

// The bytes that answer a clGet*Info call.
// NOLINTBEGIN(google-explicit-constructor, bugprone-sizeof-expression): each `case` returns a plain value.
class Info {
 public:
  template <typename Value>
  requires std::is_trivially_copyable_v<Value> Info(const Value& value)
      : bytes_(reinterpret_cast<const char*>(&value), sizeof(Value)) {}
  template <typename Item>
  Info(const std::vector<Item>& items)
      : bytes_(reinterpret_cast<const char*>(items.data()), items.size() * sizeof(Item)) {}
  Info(const std::string& text) : bytes_(text + '\0') {}
  Info(const char* text) : Info(std::string(text)) {}
  Info(bool truth) : Info(truth ? cl_bool{CL_TRUE} : cl_bool{CL_FALSE}) {}

  void Give(size_t room, void* value, size_t* size) const {
    Require(value == nullptr || room >= bytes_.size(), CL_INVALID_VALUE);
    if (value != nullptr) bytes_.copy(static_cast<char*>(value), bytes_.size());
    if (size != nullptr) *size = bytes_.size();
  }

 private:
  std::string bytes_;
};
// NOLINTEND(google-explicit-constructor, bugprone-sizeof-expression)

// A list of names and values that ends with 0, as given: with its 0, or empty for null.
template <typename Property>
class Properties {
 public:
  Properties() = default;
  // Refuses with `code` a name that is not `known`, or comes twice.
  Properties(const Property* list, const std::vector<Property>& known, cl_int code) {
    if (list == nullptr) return;
    for (; *list != 0; list += 2) {
      bool is_known = false;
      for (const Property name : known) is_known |= name == *list;
      Require(is_known && Find(*list) == nullptr, code);
      given_.insert(given_.end(), list, list + 2);
    }
    given_.push_back(0);
  }

  const Property* Find(Property name) const {
    for (size_t i = 0; i + 1 < given_.size(); i += 2) {
      if (given_[i] == name) return &given_[i + 1];
    }
    return nullptr;
  }
  Property Get(Property name, Property otherwise) const {
    const Property* value = Find(name);
    return value != nullptr ? *value : otherwise;
  }
  const std::vector<Property>& given() const { return given_; }

 private:
  std::vector<Property> given_;
};

// Sizes come from the caller, so their arithmetic must not wrap.
inline size_t Times(size_t a, size_t b, cl_int code = CL_INVALID_VALUE) {
  Require(!__builtin_mul_overflow(a, b, &a), code);
  return a;
}
inline size_t Plus(size_t a, size_t b, cl_int code = CL_INVALID_VALUE) {
  Require(!__builtin_add_overflow(a, b, &a), code);
  return a;
}

}  // namespace kcheck::emulator::api
