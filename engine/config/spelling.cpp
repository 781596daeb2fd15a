#include "spelling.hpp"

#include <algorithm>
#include <cctype>
#include <string>
#include <vector>

#include "muster/limits.hpp"

namespace muster::config {
namespace {

/// So that `teamSize` and `team-size` both read as `team_size` does.
std::string letters_of(std::string_view word) {
  std::string letters;
  for (const char each : word.substr(0, limits::name_bytes)) {
    const auto letter = static_cast<unsigned char>(each);
    if (std::isalnum(letter) != 0) letters += static_cast<char>(std::tolower(letter));
  }
  return letters;
}

/// The fewest letters to add, drop, change or swap with a neighbour.
std::size_t edits_between(std::string_view one, std::string_view other) {
  std::vector edits(one.size() + 1, std::vector<std::size_t>(other.size() + 1));
  for (std::size_t row = 0; row <= one.size(); ++row) {
    for (std::size_t column = 0; column <= other.size(); ++column) {
      std::size_t& least = edits[row][column] = std::max(row, column);
      if (row == 0 || column == 0) continue;
      least = std::min({edits[row - 1][column] + 1, edits[row][column - 1] + 1,
                        edits[row - 1][column - 1] + (one[row - 1] == other[column - 1] ? 0 : 1)});
      if (row > 1 && column > 1 && one[row - 1] == other[column - 2] &&
          one[row - 2] == other[column - 1])
        least = std::min(least, edits[row - 2][column - 2] + 1);
    }
  }
  return edits.back().back();
}

}  // namespace

std::optional<std::string_view> nearest_word(std::string_view written,
                                             std::span<const std::string_view> words) {
  const std::string letters = letters_of(written);
  const std::size_t most_edits = std::max<std::size_t>(1, letters.size() / 3);
  const auto distance = [&](std::string_view word) {
    const std::string known = letters_of(word);
    const std::size_t edits = edits_between(letters, known);
    // Leaving the unit off, as in `max_wait`, is one slip however long the unit is.
    const bool is_cut_short = letters.size() >= 4 && known.starts_with(letters);
    return std::pair{is_cut_short ? std::min<std::size_t>(edits, 1) : edits, edits};
  };
  const auto nearest = std::ranges::min_element(words, {}, distance);
  if (nearest == words.end() || distance(*nearest).first > most_edits) return std::nullopt;
  return *nearest;
}

}  // namespace muster::config
