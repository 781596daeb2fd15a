#include "simulation/event_writer.hpp"

#include <algorithm>
#include <chrono>
#include <utility>

#include <nlohmann/json.hpp>

#include "muster/ratings.hpp"

namespace muster::cli {

namespace {

void append_quoted(std::string_view text, std::string& json) {
  const auto is_plain = [](unsigned char byte) {
    return byte >= ' ' && byte != '"' && byte != '\\';
  };
  if (std::ranges::all_of(text, is_plain)) {
    json += '"';
    json += text;
    json += '"';
  } else {
    json += nlohmann::json(text).dump();
  }
}

}  // namespace

EventWriter::EventWriter(std::string path, const Traffic& traffic)
    : traffic_{traffic}, file_{std::move(path), "the events"} {}

void EventWriter::match(const Match& match, const ModeRules& rules, bool is_backfill) {
  begin("match", match.time);
  raw(R"(,"mode":)");
  string(rules.name);
  teams(match);
  raw(match.ranked ? R"(,"ranked":true,"id":)" : R"(,"ranked":false,"id":)");
  raw(fmt::format_int{fmt::underlying(match.id)}.c_str());
  if (is_backfill) {
    raw(R"(,"backfill":true)");
  } else {
    fmt::format_to(std::back_inserter(buffer_), R"(,"odds":[{:.3f}])",
                   fmt::join(odds(rules, match), ","));
  }
  if (!rules.roles.empty()) roles(match);
  if (match.datacenter) {
    raw(R"(,"datacenter":)");
    string(traffic_.vocabulary.datacenters[static_cast<std::size_t>(*match.datacenter)]);
  }
  if (!rules.factions.empty()) {
    for (std::string_view before = R"(,"factions":[)"; const Team& team : match.teams) {
      raw(std::exchange(before, ","));
      string(rules.factions[team.faction].name);
    }
    raw("]");
  }
  if (!match.shared_items.empty()) {
    nlohmann::ordered_json items;
    for (const Attribute& item : match.shared_items) items[std::string{item.name}] = item.value;
    raw(R"(,"shared":)" + items.dump());
  }
  if (std::ranges::any_of(match.teams, [](const Team& team) { return !team.bots.empty(); }))
    bots(match);
  end();
}

void EventWriter::teams(const Match& match) {
  for (std::string_view before_team = R"(,"teams":[[)"; const Team& team : match.teams) {
    raw(std::exchange(before_team, "],["));
    std::string_view before_player;
    for (const Ticket& ticket : team.tickets) {
      for (const PlayerId player : ticket.players()) {
        raw(std::exchange(before_player, ","));
        name(player);
      }
    }
    for (std::size_t bot = 0; bot < team.bots.size(); ++bot) {
      raw(std::exchange(before_player, ","));
      raw("null");
    }
  }
  raw("]]");
}

void EventWriter::roles(const Match& match) {
  for (std::string_view before = R"(,"roles":{)"; const Team& team : match.teams) {
    for (auto role = team.roles.begin(); const Ticket& ticket : team.tickets) {
      for (const PlayerId player : ticket.players()) {
        raw(std::exchange(before, ","));
        name(player);
        raw(":");
        string(traffic_.vocabulary.roles[static_cast<std::size_t>(*role++)]);
      }
    }
  }
  raw("}");
}

void EventWriter::bots(const Match& match) {
  nlohmann::ordered_json all;
  for (std::size_t team = 0; team < match.teams.size(); ++team) {
    for (const Bot& bot : match.teams[team].bots) {
      all.push_back({{"team", team}, {"rating", bot.rating}});
      if (bot.role)
        all.back()["role"] = traffic_.vocabulary.roles[static_cast<std::size_t>(*bot.role)];
    }
  }
  raw(R"(,"bots":)" + all.dump());
}

void EventWriter::failed(const Arrival& arrival, const MatchFailed& event,
                         const std::optional<Explanation>& why) {
  begin(event.cause == Code::match_timeout ? "timeout" : "cancelled", event.time);
  players(arrival);
  if (event.cause != Code::cancelled) {
    fmt::format_to(std::back_inserter(buffer_), R"(,"code":{},"reason":)",
                   fmt::underlying(event.cause));
    why ? diagnosis(*why) : string(event.reason);
  }
  end();
}

void EventWriter::diagnosis(const Explanation& explanation) {
  string(explanation.summary);
  raw(R"(,"cause":)");
  string(name_of(explanation.cause));
  if (!explanation.rule.empty()) {
    raw(R"(,"rule":)");
    string(explanation.rule);
  }
  raw(R"(,"needs":[)");
  for (std::string_view before; const auto& [players, any_of] : explanation.needs) {
    fmt::format_to(std::back_inserter(buffer_), R"({}{{"players":{},"any_of":[)",
                   std::exchange(before, ","), players);
    for (std::string_view comma; const std::string& name : any_of) {
      raw(std::exchange(comma, ","));
      string(name);
    }
    raw("]}");
  }
  raw(R"(],"pool":)");
  string(explanation.pool);
  fmt::format_to(std::back_inserter(buffer_), R"(,"candidates":{},"removed":{{)",
                 explanation.candidates);
  for (std::string_view before; const auto& [rule, tickets] : explanation.removed) {
    raw(std::exchange(before, ","));
    string(rule);
    fmt::format_to(std::back_inserter(buffer_), ":{}", tickets);
  }
  raw("}");
  if (explanation.unexamined > 0)
    fmt::format_to(std::back_inserter(buffer_), R"(,"unexamined":{})", explanation.unexamined);
}

void EventWriter::rejected(Time time, const Arrival& arrival, Code code, std::string_view reason) {
  begin("rejected", time);
  players(arrival);
  fmt::format_to(std::back_inserter(buffer_), R"(,"code":{},"reason":)", fmt::underlying(code));
  string(reason);
  end();
}

void EventWriter::finish() {
  flush();
  file_.close();
}

// The time is written from whole nanoseconds, so that a tick of 0.1 s gives 0.3, exactly.
void EventWriter::begin(std::string_view type, Time time) {
  const auto seconds = std::chrono::floor<std::chrono::seconds>(time.time_since_epoch());
  raw(R"({"type":")");
  raw(type);
  raw(R"(","time":)");
  raw(fmt::format_int{seconds.count()}.c_str());
  if (const Duration fraction = time.time_since_epoch() - seconds; fraction != Duration::zero()) {
    const std::string digits = fmt::format(".{:09}", fraction.count());
    raw(std::string_view{digits}.substr(0, digits.find_last_not_of('0') + 1));
  }
}

void EventWriter::end() {
  constexpr std::size_t flush_bytes = std::size_t{1} << 16U;
  raw("}\n");
  if (buffer_.size() >= flush_bytes) flush();
}

void EventWriter::players(const Arrival& arrival) {
  raw(R"(,"players":[)");
  for (std::string_view before; const Person& player : traffic_.players_of(arrival)) {
    raw(std::exchange(before, ","));
    name(player.id);
  }
  raw("]");
}

// Names lie all over memory. So each is fetched now, and takes its place when the buffer is
// written.
void EventWriter::name(PlayerId player) {
  const std::string& text = traffic_.player_names[static_cast<std::size_t>(player)];
  __builtin_prefetch(&text);
  names_.emplace_back(buffer_.size(), &text);
}

void EventWriter::string(std::string_view text) {
  append_quoted(text, buffer_);
}

void EventWriter::flush() {
  std::size_t done = 0;
  for (const auto& [place, text] : names_) {
    output_.append(buffer_, done, place - done);
    append_quoted(*text, output_);
    done = place;
  }
  output_.append(buffer_, done);
  file_.write(output_);
  buffer_.clear();
  names_.clear();
  output_.clear();
}

}  // namespace muster::cli
