#include "matching/ticket/ticket_record.hpp"

#include "matching/ticket/record_strings.hpp"

namespace muster::matching {

std::span<const PlayerId> TicketRecord::recent() const {
  return avoid_lists_of(*this).recent;
}

std::span<const PlayerId> TicketRecord::blocked() const {
  return avoid_lists_of(*this).blocked;
}

Player TicketRecord::player(std::size_t index) const {
  Player player{
      .id = players()[index],
      .rating = from_points(player_ratings()[index]),
      .payload = has_payloads ? RecordStrings{*this, 1 + index}.next() : std::string_view{}};
  if (!has_details) return player;
  std::size_t pings_before = 0;
  for (const PlayerDetails& other : details().first(index)) pings_before += other.ping_count;
  player.roles = details()[index].roles();
  player.pings = pings().subspan(pings_before, details()[index].ping_count);
  player.streak = details()[index].streak;
  return player;
}

std::string_view TicketRecord::payload() const {
  return has_payloads ? RecordStrings{*this, 0}.next() : std::string_view{};
}

std::string_view TicketRecord::attribute(std::string_view name,
                                         std::optional<std::size_t> player) const {
  return RecordStrings::of_attributes(*this).value_of(name, player);
}

std::vector<Attribute> TicketRecord::attributes() const {
  std::vector<Attribute> all;
  for (RecordStrings strings = RecordStrings::of_attributes(*this); !strings.empty();) {
    all.push_back(strings.next_attribute());
  }
  return all;
}

TicketRequest RequestViews::of(const TicketRecord& record) {
  attributes_.clear();
  for (RecordStrings strings = RecordStrings::of_attributes(record); !strings.empty();)
    attributes_.push_back(strings.next_attribute());
  players_.resize(record.party_size);
  for (std::size_t at = 0; at < players_.size(); ++at) players_[at] = record.player(at);
  return {.mode = record.mode,
          .players = players_,
          .attributes = attributes_,
          .ranked = record.ranked,
          .ignore_window = record.ignores_window,
          .queued_at = record.queued_at,
          .party = record.party,
          .trace = record.view().trace(),
          .payload = record.payload(),
          .recent = record.recent(),
          .blocked = record.blocked(),
          .no_fill = record.no_fill};
}

}  // namespace muster::matching
