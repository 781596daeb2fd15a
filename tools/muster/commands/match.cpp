#include "commands/match.hpp"

#include <algorithm>
#include <array>

#include <fmt/chrono.h>
#include <fmt/format.h>

#include "base/numbers.hpp"
#include "base/platform/clocks.hpp"
#include "client/player_text.hpp"
#include "files/input_error.hpp"
#include "files/text_table.hpp"
#include "remote/figures.hpp"

namespace muster::cli {
namespace {

std::string heading_of(const wire::PastMatch& match) {
  const auto time = static_cast<std::time_t>(match.time_us / 1'000'000);
  const double age = static_cast<double>(net::wall_us()) / 1e6 - static_cast<double>(time);
  return fmt::format(
      "Match {}: {}{}{}, made {} ago at {:%F %T} UTC{}", net::number_of(match.id), match.mode,
      match.is_casual ? " (casual)" : "", match.datacenter.empty() ? "" : " in " + match.datacenter,
      net::span_in_words(std::max(age, 0.0)), fmt::gmtime(time),
      match.rules_version == 0 ? "" : fmt::format(", under rules version {}", match.rules_version));
}

std::string result_in_words(const wire::Result& result) {
  if (result.kind == GameResult::Kind::win) return fmt::format("Team {} won.", result.winner);
  if (result.kind == GameResult::Kind::draw) return "It was a draw.";
  if (result.kind == GameResult::Kind::placements)
    return fmt::format("The teams' places, from team 0 on, were {}.",
                       fmt::join(result.places, ", "));
  return "It has no result.";
}

std::string ending_in_words(const wire::PastMatch& match) {
  using enum wire::PastMatch::Ending;
  if (match.is_running) return "It has not ended yet.";
  if (match.ending == unknown) return "No result has been reported.";
  if (match.ending == never_began)
    return "The game never began: the ready check failed, or it got no game server.";
  constexpr auto endings = std::to_array<std::string_view>(
      {"was played to the end", "ended with a surrender", "was aborted", "was abandoned",
       "ran out of time", "lost its game server"});
  const std::size_t ending = net::number_of(match.ending) - 1;
  return fmt::format("The game {}. {}", ending < endings.size() ? endings.at(ending) : "has ended",
                     result_in_words(match.result));
}

std::string limits_in_words(const std::vector<wire::RelaxedLimit>& limits) {
  std::vector<std::string> parts;
  for (const auto& [name, start, value] : limits) {
    const std::string label = name == "recent" ? "recent opponents" : name;
    parts.push_back(value ? fmt::format("{} from {:.4g} to {:.4g}", label, start, *value)
                          : label + " no longer counted");
  }
  return fmt::to_string(fmt::join(parts, ", "));
}

void add_rows(std::size_t number, const wire::PastTeam& team, bool has_details,
              std::vector<TableRow>& rows) {
  const auto detail = [&](const std::string& text) { return has_details ? text : ""; };
  for (const wire::PastTicket& ticket : team.tickets) {
    const bool is_party = ticket.players.size() > 1;
    for (const wire::PastPlayer& player : ticket.players) {
      rows.push_back(
          {std::to_string(number), player.id.empty() ? "(erased)" : player.id,
           detail(fmt::format("{:.0f}", player.rating)),
           player.rating_change ? fmt::format("{:+.1f}", *player.rating_change) : "", player.role,
           detail(is_party ? fmt::format("ticket {}", net::number_of(ticket.id)) : "solo"),
           player.ping_us ? fmt::format("{:.0f} ms", *player.ping_us / 1e3) : "",
           detail(fmt::format("{:.1f} s", ticket.waited_ms / 1e3)),
           ticket.is_backfill ? "late, by backfill" : "", limits_in_words(ticket.relaxed)});
    }
  }
  for (const wire::Bot& bot : team.bots)
    rows.push_back(
        {std::to_string(number), "(bot)", detail(fmt::format("{:.0f}", bot.rating)), "", bot.role});
}

void print_fairness(const wire::PastMatch& match) {
  std::vector<double> ratings;
  for (std::size_t number = 0; const wire::PastTeam& team : match.teams) {
    fmt::print("Team {} was rated {:.0f}{}.\n", number++, team.rating,
               team.odds > 0 ? fmt::format(", with a {:.0f}% chance to win", 100 * team.odds) : "");
    for (const wire::PastTicket& ticket : team.tickets) {
      if (!ticket.is_backfill) ratings.push_back(ticket.rating);
    }
  }
  if (match.rules_version == 0 || ratings.empty())
    return fmt::print("An earlier release stored this match, and kept no more than this.\n");
  const auto [weakest, strongest] = std::ranges::minmax(match.teams, {}, &wire::PastTeam::rating);
  fmt::print(
      "The teams were {:.0f} points apart. The highest and lowest tickets were {:.0f} apart.\n",
      strongest.rating - weakest.rating, std::ranges::max(ratings) - std::ranges::min(ratings));
  const auto has_relaxed = [](const wire::PastTeam& team) {
    return std::ranges::any_of(team.tickets,
                               [](const auto& each) { return !each.relaxed.empty(); });
  };
  if (!match.has_limits) {
    fmt::print(
        "The server no longer has those rules, so it cannot say which limits had relaxed.\n");
  } else if (!match.relaxed.empty()) {
    fmt::print("Relaxed for the whole match: {}.\n", printable(limits_in_words(match.relaxed)));
  } else if (std::ranges::none_of(match.teams, has_relaxed)) {
    fmt::print("No limit had relaxed.\n");
  }
}

void print_match(const wire::PastMatch& match) {
  std::vector<TableRow> rows{{"Team", "Player", "Rating", "Change", "Role", "Party", "Ping", "Wait",
                              "Joined", "Relaxed limits"}};
  for (std::size_t team = 0; team < match.teams.size(); ++team)
    add_rows(team, match.teams[team], match.rules_version != 0, rows);
  fmt::print("{}\n{}\n\n{}\n", printable(heading_of(match)), ending_in_words(match),
             text_table(rows, "llrrllrrll"));
  print_fairness(match);
}

// The server searches only so far for each request.
std::vector<wire::PastMatch> matches_of(const MatchArguments& arguments, Client& client) {
  constexpr std::size_t most_in_a_page = 100;
  std::vector<wire::PastMatch> matches;
  wire::FindMatches request{*arguments.player};
  do {
    request.most =
        static_cast<std::uint32_t>(std::min(arguments.last - matches.size(), most_in_a_page));
    wire::PastMatches page = value_of(client.call(request));
    std::ranges::move(page.matches, std::back_inserter(matches));
    request.before = page.next;
  } while (request.before != MatchId{} && matches.size() < arguments.last);
  return matches;
}

}  // namespace

void show_matches(const MatchArguments& arguments) {
  if (!arguments.id && !arguments.player) throw InputError{"match needs an ID, or --player P"};
  Client client = connect(arguments.remote);
  if (arguments.id) {
    const wire::PastMatch match = value_of(client.call(wire::GetMatch{MatchId{*arguments.id}}));
    return arguments.as_json ? fmt::print("{}\n", json_of(match)) : print_match(match);
  }
  const wire::PastMatches found{matches_of(arguments, client)};
  if (arguments.as_json) return fmt::print("{}\n", json_of(found));
  if (found.matches.empty())
    fmt::print("The history has no match with {}.\n", printable(*arguments.player));
  for (std::string_view gap; const wire::PastMatch& match : found.matches) {
    fmt::print("{}", std::exchange(gap, "\n\n"));
    print_match(match);
  }
}

}  // namespace muster::cli
