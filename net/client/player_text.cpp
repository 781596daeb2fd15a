#include "client/player_text.hpp"

#include <cstring>

#include <fmt/format.h>

#include "base/crypto.hpp"
#include "base/numbers.hpp"

namespace muster::net {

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

std::vector<std::string> in_words(const wire::Explanation& why) {
  std::vector lines{
      fmt::format("has waited {:.1f} s in {}: {}", why.waited_ms / 1e3, why.pool, why.summary)};
  if (why.window) lines.push_back(fmt::format("  window: {:.0f} points", *why.window));
  if (why.ping_limit_us)
    lines.push_back(fmt::format("  ping limit: {:.0f} ms", *why.ping_limit_us / 1e3));
  lines.push_back(fmt::format("  candidates: {}", why.candidates));
  for (const auto& [rule, tickets] : why.removed)
    lines.push_back(fmt::format("  kept apart by {}: {}", rule, tickets));
  if (why.unexamined > 0) lines.push_back(fmt::format("  not examined: {}", why.unexamined));
  if (why.matches_in_ms) {
    lines.push_back(
        fmt::format("  matches in {:.1f} s, if nothing changes", *why.matches_in_ms / 1e3));
  }
  return lines;
}

std::string in_words(const wire::Location& where) {
  const std::uint64_t match = number_of(where.match);
  switch (where.place) {
    case Whereabouts::Place::ready_check:
      return fmt::format("is in the ready check of match {}", match);
    case Whereabouts::Place::assigned:
      return fmt::format("is assigned to match {}", match);
    case Whereabouts::Place::playing:
      return fmt::format("is playing in match {}", match);
    case Whereabouts::Place::cooldown:
      return fmt::format("is on cooldown for {:.0f} s", where.cooldown_ms / 1e3);
    default:
      return "is not queued";
  }
}

}  // namespace muster::net
