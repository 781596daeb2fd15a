#pragma once

#include <string_view>
#include <tuple>

/// Lists a record's members, in their order on the wire. The binary encoding, the JSON and the
/// OpenAPI document are all derived from this one list. Of what it defines, only `fields` is API.
#define MUSTER_FIELDS(...)                                                                  \
  static constexpr std::string_view field_names = #__VA_ARGS__; /* NOLINT: it may be "". */ \
  auto tied() {                                                                             \
    return std::tie(__VA_ARGS__);                                                           \
  }                                                                                         \
  auto tied() const {                                                                       \
    return std::tie(__VA_ARGS__);                                                           \
  }                                                                                         \
  static auto fields(auto& self) {                                                          \
    return self.tied();                                                                     \
  }                                                                                         \
  static_assert(true, "a semicolon follows")
