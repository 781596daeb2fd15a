#include <algorithm>

#include "base/numbers.hpp"
#include "muster/rules_toml.hpp"
#include "muster/store/inspection.hpp"
#include "server/service/requests.hpp"
#include "server/service/to_wire.hpp"

namespace muster::net {
namespace {

// Each keeps one request to a few milliseconds.
constexpr std::size_t matches_per_search = 8192;
constexpr std::uint64_t events_per_search = 32'768;
constexpr std::size_t most_matches_found = 100;
/// A match's record takes at most about as much, and two fit a frame.
constexpr std::size_t most_bytes_found = std::size_t{512} << 10U;

constexpr MatchId newest_possible{~std::uint64_t{0}};

wire::Outcome unreadable_history() {
  return failure(Code::busy, "the history cannot be read now: see the server's log",
                 std::chrono::seconds{1});
}

std::vector<wire::RelaxedLimit> on_the_wire(const std::vector<store::RelaxedLimit>& limits) {
  std::vector<wire::RelaxedLimit> described;
  described.reserve(limits.size());
  for (const auto& [name, start, value] : limits) described.push_back({name, start, value});
  return described;
}

/// Adds what is not stored, as it follows from the rules and the lobby.
void complete(State& state, wire::PastMatch& match) {
  match.is_running = state.hub.lobby().find(match.id).has_value();
  const std::optional<std::string_view> text = state.rules_of_version(match.rules_version);
  if (!text) return;
  const auto rules = parse_rules(*text);
  if (!rules) return;
  const auto mode = std::ranges::find(rules->modes, match.mode, &ModeRules::name);
  if (mode == rules->modes.end()) return;

  std::vector<wire::PastTicket*> first;
  std::vector<store::MatchedTicket> matched;
  for (wire::PastTeam& team : match.teams) {
    for (wire::PastTicket& ticket : team.tickets) {
      const store::MatchedTicket terms{std::chrono::milliseconds{ticket.waited_ms}, ticket.rating,
                                       ticket.deviation, ticket.ignores_window};
      if (ticket.is_backfill) {
        ticket.relaxed = on_the_wire(store::relaxed_limits(*mode, {&terms, 1}).by_ticket.front());
      } else {
        first.push_back(&ticket);
        matched.push_back(terms);
      }
    }
  }
  const store::RelaxedLimits limits = store::relaxed_limits(*mode, matched);
  for (std::size_t at = 0; at < first.size(); ++at)
    first[at]->relaxed = on_the_wire(limits.by_ticket[at]);
  match.relaxed = on_the_wire(limits.of_match);
  match.has_limits = true;
}

const wire::PastTicket* ticket_of(std::string_view id, const wire::PastMatch& match) {
  const wire::PastTicket* found = nullptr;
  for_each_player(match, [&](std::size_t /*team*/, const auto& ticket, const auto& player) {
    if (player.id == id) found = &ticket;
  });
  return found;
}

/// Empty if the history cannot be read.
std::optional<wire::PastMatches> search(const History& history, const std::string& id,
                                        MatchId newest, std::size_t most) {
  std::string encoded_id;
  wire::detail::Writer{encoded_id}.put(id);
  wire::PastMatches page;
  std::size_t searched = 0;
  std::size_t bytes = 0;
  const bool is_read = history.visit_from(newest, [&](MatchId match, std::string_view record) {
    if (searched++ == matches_per_search || page.matches.size() == most ||
        bytes >= most_bytes_found) {
      page.next = MatchId{number_of(match) + 1};
      return false;
    }
    if (record.find(encoded_id) == std::string_view::npos) return true;
    std::optional<wire::PastMatch> found = wire::decode<wire::PastMatch>(record);
    if (found && ticket_of(id, *found) != nullptr) {
      page.matches.push_back(std::move(*found));
      bytes += record.size();
    }
    return true;
  });
  return is_read ? std::optional{std::move(page)} : std::nullopt;
}

std::optional<wire::LastTicket> ending_in(const wire::Event& event, PlayerId player) {
  const auto has_player = [player](const wire::TicketInfo& ticket) {
    return std::ranges::count(ticket.players, player, &wire::PlayerInfo::id) > 0;
  };
  const auto* const ended = std::get_if<wire::TicketEnded>(&event.body);
  if (ended != nullptr && has_player(ended->ticket))
    return wire::LastTicket{.code = ended->code,
                            .mode = ended->ticket.mode,
                            .waited_ms = ended->ticket.waited_ms,
                            .reason = ended->reason};
  const wire::Match* const match = match_in(event);
  if (match == nullptr) return std::nullopt;
  for (const wire::Team& team : match->teams) {
    const auto ticket = std::ranges::find_if(team.tickets, has_player);
    if (ticket != team.tickets.end())
      return wire::LastTicket{
          .mode = match->mode, .waited_ms = ticket->waited_ms, .match = match->id};
  }
  return std::nullopt;
}

std::uint32_t seconds_since(std::uint64_t time_us, const State& state) {
  return static_cast<std::uint32_t>((state.wall_us - std::min(state.wall_us, time_us)) / 1'000'000);
}

}  // namespace

Answer<wire::PastMatch> answer(State& state, const wire::GetMatch& request) {
  if (!state.history.visit_from(request.match, [](auto&&... /*match*/) { return false; }))
    return unreadable_history();
  std::optional<wire::PastMatch> match = state.history.find(request.match);
  if (!match)
    return failure(Code::no_such_match, state.history.is_kept()
                                            ? "there is no such match, or it is too old"
                                            : "the server keeps no history: see --history-days");
  complete(state, *match);
  return std::move(*match);
}

Answer<wire::PastMatches> answer(State& state, const wire::FindMatches& request) {
  if (!state.history.is_kept()) return invalid("the server keeps no history: see --history-days");
  if (request.most > most_matches_found) return invalid("a page has at most 100 matches");
  check_player_id(request.player);
  const MatchId newest =
      request.before == MatchId{} ? newest_possible : MatchId{number_of(request.before) - 1};
  std::optional<wire::PastMatches> page =
      search(state.history, request.player, newest, request.most == 0 ? 10 : request.most);
  if (!page) return unreadable_history();
  for (wire::PastMatch& match : page->matches) complete(state, match);
  return std::move(*page);
}

std::optional<wire::LastTicket> last_ticket_of(const State& state, PlayerId player,
                                               const std::string& id) {
  std::string number;
  wire::detail::Writer{number}.put(player);
  const EventLog& log = state.events;
  const std::uint64_t first = log.end() - std::min(log.end() - log.first(), events_per_search);
  for (std::uint64_t after = log.end(); after > first; --after) {
    if (log[after - 1].record.find(number) == std::string_view::npos) continue;
    const wire::Event event = log.decode(after - 1);
    if (std::optional<wire::LastTicket> last = ending_in(event, player)) {
      last->ago_s = seconds_since(event.time_us, state);
      return last;
    }
  }
  const std::optional<wire::PastMatches> page = search(state.history, id, newest_possible, 1);
  if (!page || page->matches.empty()) return std::nullopt;
  const wire::PastMatch& match = page->matches.front();
  return wire::LastTicket{.mode = match.mode,
                          .waited_ms = ticket_of(id, match)->waited_ms,
                          .ago_s = seconds_since(match.time_us, state),
                          .match = match.id};
}

}  // namespace muster::net
