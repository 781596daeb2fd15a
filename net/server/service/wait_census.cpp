#include "server/service/wait_census.hpp"

#include <algorithm>
#include <ranges>
#include <utility>

#include "muster/attributes.hpp"

namespace muster::net {

void WaitCensus::advance(Time now, const Matchmaker& matchmaker) {
  constexpr std::size_t tickets_per_look = 4096;
  if (tickets_left_ == 0) {
    if (now < began_at_ + std::chrono::seconds{1}) return;
    began_at_ = now;
    last_ = {};
    tickets_left_ = matchmaker.counts().tickets;
  }
  const std::size_t wanted = std::min(tickets_left_, tickets_per_look);
  const std::vector<Ticket> tickets = matchmaker.tickets_after(last_, wanted);
  for (const Ticket& ticket : tickets) {
    const std::string_view several = ticket.attribute(attributes::modes);
    if (several.empty()) count(ticket, matchmaker.name_of(ticket.mode()), now, matchmaker);
    for (const auto mode : std::views::split(several, '|'))
      count(ticket, {mode.begin(), mode.end()}, now, matchmaker);
    last_ = ticket.id();
  }
  tickets_left_ = tickets.size() < wanted ? 0 : tickets_left_ - wanted;
  if (tickets_left_ == 0) finished_ = std::exchange(open_, {});
}

void WaitCensus::count(const Ticket& ticket, std::string_view mode, Time now,
                       const Matchmaker& names) {
  const auto entry_in = [](auto& map, std::string_view key) -> auto& {
    const auto entry = map.find(key);
    return entry != map.end() ? entry->second : map[std::string{key}];
  };
  if (!open_.contains(mode) && !names.find_mode(mode)) return;
  Mode& figures = entry_in(open_, mode);
  const Duration wait = now - ticket.queued_at();
  const auto* const range = std::ranges::upper_bound(range_ends_s, wait / std::chrono::seconds{1});
  ++figures.by_wait.at(static_cast<std::size_t>(range - range_ends_s.begin()));

  const std::span pings = ticket.player(0).pings;
  const auto nearest = std::ranges::min_element(pings, {}, &Ping::time);
  Duration& longest =
      entry_in(figures.longest, pings.empty() ? "" : names.name_of(nearest->datacenter));
  longest = std::max(longest, wait);
}

}  // namespace muster::net
