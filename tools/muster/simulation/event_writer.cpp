#include "simulation/event_writer.hpp"

#include <algorithm>
#include <cerrno>
#include <chrono>
#include <system_error>
#include <utility>

#include <nlohmann/json.hpp>

namespace muster::cli {

EventWriter::EventWriter(std::string path, const Traffic& traffic)
    : path_{std::move(path)},
      traffic_{traffic},
      file_{path_ == "-" ? stdout : std::fopen(path_.c_str(), "wb"),
            path_ == "-" ? &std::fflush : &std::fclose} {
  if (!file_) fail();
}

void EventWriter::match(const Match& match) {
  begin("match", match.time);
  raw(R"(,"mode":)");
  string(traffic_.mode_names[static_cast<std::size_t>(match.mode)]);
  raw(R"(,"teams":)");
  for (std::string_view before_team = "[["; const Team& team : match.teams) {
    raw(std::exchange(before_team, "],["));
    for (std::string_view before_player; const Ticket& ticket : team.tickets) {
      for (const PlayerId player : ticket.players()) {
        raw(std::exchange(before_player, ","));
        name(player);
      }
    }
  }
  fmt::format_to(fmt::appender{buffer_}, R"(]],"ranked":{},"id":{})", match.ranked,
                 fmt::underlying(match.id));
  end();
}

void EventWriter::failed(Time time, const Arrival& arrival, Code cause) {
  begin(cause == Code::cancelled ? "cancelled" : "timeout", time);
  players(arrival);
  if (cause != Code::cancelled) {
    fmt::format_to(fmt::appender{buffer_}, R"(,"code":{})", fmt::underlying(cause));
  }
  end();
}

void EventWriter::rejected(Time time, const Arrival& arrival, Code code, std::string_view reason) {
  begin("rejected", time);
  players(arrival);
  fmt::format_to(fmt::appender{buffer_}, R"(,"code":{},"reason":)", fmt::underlying(code));
  string(reason);
  end();
}

void EventWriter::finish() {
  flush();
  if (file_.get_deleter()(file_.release()) != 0) fail();
}

// The time is written from whole nanoseconds, so that a tick of 0.1 s gives 0.3, exactly.
void EventWriter::begin(std::string_view type, Time time) {
  const auto seconds = std::chrono::floor<std::chrono::seconds>(time.time_since_epoch());
  fmt::format_to(fmt::appender{buffer_}, R"({{"type":"{}","time":{})", type, seconds.count());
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
  for (std::string_view before; const Player& player : traffic_.players_of(arrival)) {
    raw(std::exchange(before, ","));
    name(player.id);
  }
  raw("]");
}

void EventWriter::name(PlayerId player) {
  string(traffic_.player_names[static_cast<std::size_t>(player)]);
}

void EventWriter::string(std::string_view text) {
  const auto is_plain = [](unsigned char byte) {
    return byte >= ' ' && byte != '"' && byte != '\\';
  };
  if (!std::ranges::all_of(text, is_plain)) return raw(nlohmann::json(text).dump());
  raw("\"");
  raw(text);
  raw("\"");
}

void EventWriter::flush() {
  if (std::fwrite(buffer_.data(), 1, buffer_.size(), file_.get()) != buffer_.size()) fail();
  buffer_.clear();
}

void EventWriter::fail() const {
  throw std::system_error{errno, std::generic_category(), path_ + ": cannot write the events"};
}

}  // namespace muster::cli
