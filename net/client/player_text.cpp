#include "client/player_text.hpp"

#include <cstring>

#include <fmt/format.h>

#include "base/crypto.hpp"
#include "base/numbers.hpp"

namespace muster::net {
namespace {

std::string other_tickets(std::uint64_t count) {
  return fmt::format("{} other {}", count, count == 1 ? "ticket" : "tickets");
}

std::string obstacle_of(const std::string& rule) {
  if (rule == "same") return "they queue apart, as in another region or for casual games";
  if (rule == "window") return "the ratings are too far apart";
  if (rule == "ping") return "no data centre is near enough to both";
  if (rule == "block") return "one player has blocked another";
  if (rule == "recent") return "they were recent opponents";
  if (rule == "solos_apart") return "solos and parties play apart";
  return "the rule on " + rule + " keeps them apart";
}

// The lines below it say the same more plainly.
std::string without_removals(const std::string& summary) {
  const std::size_t end = summary.find("; ");
  const bool has_removal = summary.find(" removes ", end) != std::string::npos;
  return has_removal && summary.find(" | ") == std::string::npos ? summary.substr(0, end) : summary;
}

std::string past_of(const wire::Location& where) {
  if (!where.last_ticket) {
    return where.has_profile ? "They have a profile, but no recent ticket."
                             : "The server does not know this id. It has no profile and no recent "
                               "ticket.";
  }
  const wire::LastTicket& last = *where.last_ticket;
  const std::string when = fmt::format("{} ago, after waiting {:.1f} s in {}",
                                       span_in_words(last.ago_s), last.waited_ms / 1e3, last.mode);
  if (last.code == Code::ok)
    return fmt::format("They were matched {}. That was match {}.", when, number_of(last.match));
  if (last.code == Code::cancelled) return "Their ticket was cancelled " + when + ".";
  return fmt::format("Their ticket {} {}{}{}",
                     last.code == Code::match_timeout ? "timed out" : "was withdrawn", when,
                     last.reason.empty() ? "." : ": ", without_removals(last.reason));
}

}  // namespace

std::optional<PlayerId> plain_number_in(std::string_view id) {
  const auto number = parse_number<std::uint64_t>(id);
  if (!number || (id.starts_with('0') && id.size() > 1)) return std::nullopt;
  return PlayerId{*number};
}

PlayerId hash_of_id(std::string_view id, int further) {
  thread_local HmacSha256 first{"player"};
  const auto hash = further == 0 ? first(id) : HmacSha256{"player " + std::to_string(further)}(id);
  PlayerId number{};
  std::memcpy(&number, hash.data(), sizeof number);
  return number;
}

std::string span_in_words(double seconds) {
  if (seconds < 120) return fmt::format("{:.0f} s", seconds);
  if (seconds < 2 * 3600) return fmt::format("{:.0f} minutes", seconds / 60);
  if (seconds < 2 * 86400) return fmt::format("{:.0f} hours", seconds / 3600);
  return fmt::format("{:.0f} days", seconds / 86400);
}

std::vector<std::string> in_words(const wire::Explanation& why) {
  std::vector lines{fmt::format("has waited {:.1f} s in {}: {}", why.waited_ms / 1e3, why.pool,
                                without_removals(why.summary))};
  const auto add = [&lines](const std::string& line) { lines.push_back("  " + line); };
  if (why.window) add(fmt::format("It accepts ratings within {:.0f} points.", *why.window));
  if (why.ping_limit_us)
    add(fmt::format("It accepts a ping of up to {:.0f} ms.", *why.ping_limit_us / 1e3));
  add(why.candidates == 0 ? "It cannot play with any other ticket now."
                          : "It could play with " + other_tickets(why.candidates) + ".");
  for (const auto& [rule, tickets] : why.removed)
    add(fmt::format("It cannot meet {}: {}.", other_tickets(tickets), obstacle_of(rule)));
  if (why.unexamined > 0)
    add("The server has not looked at " + other_tickets(why.unexamined) + ".");
  if (why.matches_in_ms)
    add(fmt::format("If nothing changes, it has a match in {:.1f} s.", *why.matches_in_ms / 1e3));
  return lines;
}

std::vector<std::string> in_words(const wire::Location& where) {
  const std::uint64_t match = number_of(where.match);
  switch (where.place) {
    case Whereabouts::Place::ready_check:
      return {where.must_answer ? fmt::format("is in the ready check of match {}", match)
                                : fmt::format("is in match {}, which has not started yet", match)};
    case Whereabouts::Place::assigned:
      return {fmt::format("is assigned to match {}", match)};
    case Whereabouts::Place::playing:
      return {fmt::format("is playing in match {}", match)};
    case Whereabouts::Place::cooldown:
      return {"is on cooldown for " +
              span_in_words(std::max<double>(where.cooldown_ms / 1e3, where.cooldown_s))};
    default:
      return {"is not queued", "  " + past_of(where)};
  }
}

std::string in_words(const wire::Restriction& restriction, std::uint64_t now_us) {
  std::vector<std::string> states;
  if (restriction.status == Availability::Status::paused) states.emplace_back("drained");
  if (restriction.status == Availability::Status::closed) states.emplace_back("closed");
  if (const auto cap = restriction.max_matches_per_tick)
    states.push_back(fmt::format("capped at {} {} a tick", *cap, *cap == 1 ? "match" : "matches"));
  std::string words =
      fmt::format("{} {}{} was {} by an administrator",
                  restriction.mode.empty() ? "The data centre" : "The mode", restriction.mode,
                  restriction.datacenter, fmt::join(states, " and "));
  if (restriction.since_us != 0 && restriction.since_us <= now_us)
    words += fmt::format(" {} ago",
                         span_in_words(static_cast<double>(now_us - restriction.since_us) / 1e6));
  return words + (restriction.reason.empty() ? "." : ": " + restriction.reason);
}

std::string in_words(const wire::Outage& outage) {
  return fmt::format("{}{}{} is paused, as no game server can be had for it. See the log.",
                     outage.mode, outage.datacenter.empty() ? "" : " in ", outage.datacenter);
}

}  // namespace muster::net
