#pragma once

#include <cmath>
#include <optional>
#include <string>

#include "matching/rules/rule.hpp"
#include "muster/bounds.hpp"

namespace muster::matching {

/// An item of a list is known by the 64-bit hash of its text.
[[nodiscard]] inline std::uint64_t hash_of_item(std::string_view text) {
  return std::hash<std::string_view>{}(text);
}

/// Reads one attribute for a rule. This is the one place that knows what a missing value means, and
/// how the values of a party combine. "rating" and "player" are read as if they were attributes.
class AttributeReader {
 public:
  enum class Type : std::uint8_t { number, list };

  /// What `reading` leaves open is as in `usual`.
  AttributeReader(std::string name, Type type, const AttributeReading& reading,
                  const AttributeReading& usual, bool knows_built_ins = false);

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] IfMissing if_missing() const { return if_missing_; }
  [[nodiscard]] std::optional<Objection> objection_to(const TicketRecord& ticket) const;

  /// The player's own, or else the default.
  [[nodiscard]] std::string_view text_of(const TicketRecord& ticket, std::size_t player) const;
  /// What the player counts with. Empty if that is no number.
  [[nodiscard]] std::optional<double> number_of(const TicketRecord& ticket,
                                                std::size_t player) const;
  /// Appends the items that the player counts with, each once, in the order of the party's lists.
  /// False if the player is left out.
  [[nodiscard]] bool append_items(const TicketRecord& ticket, std::size_t player,
                                  CompiledValues& items) const;

 private:
  [[nodiscard]] std::optional<double> own_number(const TicketRecord& ticket,
                                                 std::size_t player) const;
  [[nodiscard]] std::optional<CompiledValues> own_items(const TicketRecord& ticket,
                                                        std::size_t player) const;

  std::string name_;
  Type type_;
  PartyValue party_;
  IfMissing if_missing_;
  std::string default_value_;
  bool is_rating_;
  bool is_player_;
};

}  // namespace muster::matching
