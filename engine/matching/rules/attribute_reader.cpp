#include "matching/rules/attribute_reader.hpp"

#include <algorithm>

#include "matching/ticket/item_list.hpp"

namespace muster::matching {

AttributeReader::AttributeReader(std::string name, Type type, const AttributeReading& reading,
                                 const AttributeReading& usual, bool knows_built_ins)
    : name_{std::move(name)},
      type_{type},
      party_{reading.party.value_or(usual.party.value())},
      if_missing_{reading.missing.value_or(usual.missing.value())},
      default_value_{reading.default_value.value_or("")},
      is_rating_{knows_built_ins && name_ == "rating"},
      is_player_{knows_built_ins && name_ == "player"} {}

std::optional<Objection> AttributeReader::objection_to(const TicketRecord& ticket) const {
  for (std::size_t player = 0; player < ticket.party_size && !is_rating_ && !is_player_; ++player) {
    const std::string_view text = text_of(ticket, player);
    if (text.empty() ? if_missing_ != IfMissing::reject : type_ == Type::list || number_in(text))
      continue;
    return Objection{Code::invalid_attribute, std::string{"every player needs a "} +
                                                  (type_ == Type::number ? "number" : "value") +
                                                  " in " + name_};
  }
  return std::nullopt;
}

std::string_view AttributeReader::text_of(const TicketRecord& ticket, std::size_t player) const {
  const std::string_view text = ticket.attribute(name_, player);
  return text.empty() ? default_value_ : text;
}

std::optional<double> AttributeReader::own_number(const TicketRecord& ticket,
                                                  std::size_t player) const {
  if (is_rating_) return from_points(ticket.player_ratings()[player]);
  return number_in(text_of(ticket, player));
}

std::optional<double> AttributeReader::number_of(const TicketRecord& ticket,
                                                 std::size_t player) const {
  if (party_ != PartyValue::mean && party_ != PartyValue::least && party_ != PartyValue::most)
    return own_number(ticket, player);
  std::optional<double> combined;
  double count = 0;
  for (std::size_t member = 0; member < ticket.party_size; ++member) {
    const std::optional<double> own = own_number(ticket, member);
    if (!own) continue;
    const double before = combined.value_or(*own);
    combined = party_ == PartyValue::least  ? std::min(before, *own)
               : party_ == PartyValue::most ? std::max(before, *own)
                                            : before + (*own - before) / ++count;
  }
  return combined;
}

std::optional<CompiledValues> AttributeReader::own_items(const TicketRecord& ticket,
                                                         std::size_t player) const {
  if (is_player_) {
    const auto id = static_cast<std::uint64_t>(ticket.players()[player]);
    return CompiledValues{hash_of_item(std::to_string(id))};
  }
  const std::string_view list = text_of(ticket, player);
  if (list.empty() && if_missing_ == IfMissing::any) return std::nullopt;
  CompiledValues items;
  for_each_item(list, [&](std::string_view item) {
    if (std::ranges::count(items, hash_of_item(item)) == 0) items.push_back(hash_of_item(item));
  });
  return items;
}

bool AttributeReader::append_items(const TicketRecord& ticket, std::size_t player,
                                   CompiledValues& items) const {
  if (type_ == Type::number) {
    const std::optional<double> number = number_of(ticket, player);
    if (number) items.push_back(to_word(*number));
    return number.has_value();
  }
  std::optional<CompiledValues> combined;
  for (std::size_t member = 0; member < ticket.party_size; ++member) {
    if (party_ == PartyValue::own && member != player) continue;
    std::optional<CompiledValues> own = own_items(ticket, member);
    if (!own) continue;
    if (!combined) {
      combined = std::move(own);
    } else if (party_ == PartyValue::common_items) {
      std::erase_if(*combined, [&](auto item) { return std::ranges::count(*own, item) == 0; });
    } else {
      std::erase_if(*own, [&](auto item) { return std::ranges::count(*combined, item) > 0; });
      combined->insert(combined->end(), own->begin(), own->end());
    }
  }
  if (combined) items.insert(items.end(), combined->begin(), combined->end());
  return combined.has_value();
}

}  // namespace muster::matching
