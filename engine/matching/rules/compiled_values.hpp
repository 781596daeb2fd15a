#pragma once

#include <array>
#include <bit>
#include <cassert>
#include <cstdint>
#include <cstring>
#include <span>
#include <vector>

#include "matching/rules/kind.hpp"
#include "matching/ticket/points.hpp"

namespace muster::matching {

/// What a mode's rules have worked out of a ticket's text, so that no search has to parse it:
///
///     head | a word for each section, with its place and length | the sections
///
/// Each rule that reads attributes has a section of its own.
using CompiledValues = std::vector<std::uint64_t>;
using Section = std::span<const std::uint64_t>;

struct CompiledHead {
  static constexpr std::size_t words = 3;
  /// With a record of any size, so many still fit the store.
  static constexpr std::size_t most_words = 4096;

  std::uint16_t size = 0;  ///< In words, with all sections.
  FactionSet barred_factions = 0;
  Rating own_rating = 0;  ///< The records of a running match all have its mean instead.
  // What it demands of the others.
  Rating least_rating = -highest_rating;
  Rating most_rating = highest_rating;
  double extra_window = 0;

  [[nodiscard]] static CompiledHead of(const std::uint64_t* values) {
    return std::bit_cast<CompiledHead>(std::array{values[0], values[1], values[2]});
  }
  void write_to(CompiledValues& values) const { std::memcpy(values.data(), this, sizeof *this); }
};
static_assert(sizeof(CompiledHead) == CompiledHead::words * sizeof(std::uint64_t));

/// Makes the words from `begin` on the section `number`.
inline void end_section(CompiledValues& values, std::size_t number, std::size_t begin) {
  assert(begin > CompiledHead::words + number);
  values[CompiledHead::words + number] = begin << 32U | (values.size() - begin);
}

/// One that was never ended is absent, which is not the same as empty.
[[nodiscard]] inline bool has_section(const std::uint64_t* values, std::size_t number) {
  return values[CompiledHead::words + number] != 0;
}

[[nodiscard]] inline Section section_of(const std::uint64_t* values, std::size_t number) {
  const std::uint64_t word = values[CompiledHead::words + number];
  return {values + (word >> 32U), static_cast<std::uint32_t>(word)};
}

[[nodiscard]] inline std::uint64_t to_word(double number) {
  return std::bit_cast<std::uint64_t>(number + 0.0);  // So that 0 and -0 are one item.
}

[[nodiscard]] inline double number_of(std::uint64_t word) {
  return std::bit_cast<double>(word);
}

/// Takes a list that stands behind its length off the front of `rest`.
[[nodiscard]] inline Section take_list(Section& rest) {
  const Section list = rest.subspan(1, rest.front());
  rest = rest.subspan(1 + list.size());
  return list;
}

}  // namespace muster::matching
