#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <initializer_list>
#include <string_view>

// Names and values have a few bytes. For those, a call into the C library costs more than its work.

namespace muster::buckets {

template <class Word>
[[nodiscard]] inline Word load(const char* bytes) {
  Word word;
  std::memcpy(&word, bytes, sizeof word);
  return word;
}

/// All of up to 8 bytes. Two texts of one length are equal exactly if their words are.
[[nodiscard]] inline std::uint64_t word_of(std::string_view text) {
  const char* const bytes = text.data();
  const std::size_t size = text.size();
  if (size >= 4)
    return std::uint64_t{load<std::uint32_t>(bytes + size - 4)} << 32U | load<std::uint32_t>(bytes);
  if (size == 0) return 0;
  const auto byte = [bytes](std::size_t at) {
    return std::uint64_t{load<std::uint8_t>(bytes + at)};
  };
  return byte(0) | byte(size / 2) << 8U | byte(size - 1) << 16U;
}

/// Calls `visit(word)` with words that together hold all of `text`. The last may overlap another.
template <class Visit>
inline void for_each_word(std::string_view text, const Visit& visit) {
  if (text.size() <= 8) return visit(word_of(text));
  for (std::size_t at = 0; at + 8 < text.size(); at += 8) visit(load<std::uint64_t>(&text[at]));
  visit(load<std::uint64_t>(&text[text.size() - 8]));
}

[[nodiscard]] inline bool are_equal(std::string_view one, std::string_view other) {
  if (one.size() != other.size()) return false;
  return one.size() <= 8 ? word_of(one) == word_of(other) : one == other;
}

/// `size` is from `width` to twice that.
template <std::size_t width>
[[gnu::always_inline]] inline void copy_both_ends(const std::byte* from, std::size_t size,
                                                  std::byte* place) {
  std::memcpy(place, from, width);
  std::memcpy(place + size - width, from + size - width, width);
}

/// Returns the end of the copy.
[[gnu::always_inline]] inline std::byte* copy_bytes(const void* source, std::size_t size,
                                                    std::byte* place) {
  const auto* const from = static_cast<const std::byte*>(source);
  if (size > 64) {
    std::memcpy(place, from, size);
  } else if (size >= 32) {
    copy_both_ends<32>(from, size, place);
  } else if (size >= 16) {
    copy_both_ends<16>(from, size, place);
  } else if (size >= 8) {
    copy_both_ends<8>(from, size, place);
  } else if (size >= 4) {
    copy_both_ends<4>(from, size, place);
  } else if (size > 0) {
    for (const std::size_t at : {std::size_t{0}, size / 2, size - 1}) place[at] = from[at];
  }
  return place + size;
}

}  // namespace muster::buckets
