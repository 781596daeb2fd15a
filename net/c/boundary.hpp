#pragma once

#include <algorithm>
#include <cstring>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

#include "muster/muster.h"
#include "muster/result.hpp"

/// What every function of the C library does with its arguments and its failures.
namespace muster::c {

/// Keeps the message for `muster_last_error`.
muster_code fail(muster_code code, std::string_view message) noexcept;
muster_code code_for_present_exception() noexcept;

inline muster_code fail(const Refusal& refusal) {
  return fail(static_cast<muster_code>(refusal.code), refusal.message);
}

template <class Call>
muster_code without_exceptions(const Call& call) noexcept {
  try {
    return call();
  } catch (...) {
    return code_for_present_exception();
  }
}

// The rest throw `std::invalid_argument`.

template <class Value>
Value& required(Value* pointer) {
  if (pointer == nullptr) throw std::invalid_argument{"a pointer is NULL"};
  return *pointer;
}

inline std::string_view text_of(const char* text) {
  return &required(text);
}

/// Its size in the first release. No caller can have a smaller one, so these never change.
template <class Struct>
inline constexpr std::size_t first_size = 0;
template <>
inline constexpr std::size_t first_size<muster_seat> =
    offsetof(muster_seat, is_bot) + sizeof(muster_seat::is_bot);
template <>
inline constexpr std::size_t first_size<muster_options> =
    offsetof(muster_options, first_match) + sizeof(muster_options::first_match);
template <>
inline constexpr std::size_t first_size<muster_attribute> =
    offsetof(muster_attribute, value) + sizeof(muster_attribute::value);
template <>
inline constexpr std::size_t first_size<muster_ping> =
    offsetof(muster_ping, milliseconds) + sizeof(muster_ping::milliseconds);
template <>
inline constexpr std::size_t first_size<muster_player> =
    offsetof(muster_player, streak) + sizeof(muster_player::streak);
template <>
inline constexpr std::size_t first_size<muster_ticket> =
    offsetof(muster_ticket, flags) + sizeof(muster_ticket::flags);
template <>
inline constexpr std::size_t first_size<muster_event> =
    offsetof(muster_event, seat_count) + sizeof(muster_event::seat_count);
template <>
inline constexpr std::size_t first_size<muster_game_server_options> =
    offsetof(muster_game_server_options, port) + sizeof(muster_game_server_options::port);
template <>
inline constexpr std::size_t first_size<muster_game> =
    offsetof(muster_game, is_casual) + sizeof(muster_game::is_casual);
template <>
inline constexpr std::size_t first_size<muster_figure> =
    offsetof(muster_figure, value) + sizeof(muster_figure::value);
template <>
inline constexpr std::size_t first_size<muster_result> =
    offsetof(muster_result, figure_count) + sizeof(muster_result::figure_count);

template <class Struct>
std::size_t size_of(const Struct* given) {
  static_assert(first_size<Struct> > 0);
  constexpr std::size_t most_bytes = 4096;
  const std::size_t size = required(given).struct_size;
  if (size < first_size<Struct> || size > most_bytes)
    throw std::invalid_argument{"a struct_size is not that of its struct"};
  return size;
}

/// A shorter struct is filled with zeros. A longer one must not ask for anything that is unknown
/// here.
template <class Struct>
Struct read_sized(const void* given, std::size_t size) {
  Struct known{};
  std::memcpy(&known, given, std::min(size, sizeof known));
  const std::string_view bytes{static_cast<const char*>(given), size};
  if (bytes.find_first_not_of('\0', sizeof known) != std::string_view::npos)
    throw std::invalid_argument{"a struct sets a field that needs a later libmuster"};
  return known;
}

template <class Struct>
Struct read(const Struct* given) {
  return read_sized<Struct>(given, size_of(given));
}

template <class Item>
std::span<const Item> items_of(const Item* first, std::size_t count) {
  constexpr std::size_t most_items = 65536;
  if (count > most_items) throw std::invalid_argument{"a list has over 65536 items"};
  return count == 0 ? std::span<const Item>{} : std::span{&required(first), count};
}

template <class Struct>
std::vector<Struct> read_list(const Struct* first, std::size_t count) {
  std::vector<Struct> list(items_of(first, count).size());
  for (std::size_t at = 0; at < count; ++at)
    list[at] = read_sized<Struct>(reinterpret_cast<const char*>(first) + at * size_of(first),
                                  size_of(first));
  return list;
}

/// As much as the caller's struct has room for. Fields that are unknown here become 0.
template <class Struct>
muster_code write(Struct known, Struct* wanted) {
  known.struct_size = size_of(wanted);
  std::memset(wanted, 0, known.struct_size);
  std::memcpy(wanted, &known, std::min(known.struct_size, sizeof known));
  return MUSTER_OK;
}

}  // namespace muster::c
