#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include <fmt/format.h>

#include "files/output_file.hpp"
#include "muster/events.hpp"
#include "traffic/traffic.hpp"

namespace muster::cli {

/// Writes the endings of tickets as JSON Lines. Throws `std::system_error` if the output fails.
class EventWriter {
 public:
  /// "-" is standard output.
  EventWriter(std::string path, const Traffic& traffic);

  void match(const Match& match, const ModeRules& rules, bool is_backfill = false);
  void failed(const Arrival& arrival, const MatchFailed& event,
              const std::optional<Explanation>& why);
  void rejected(Time time, const Arrival& arrival, Code code, std::string_view reason);

  /// Events are only certain to have been written once this has returned.
  void finish();

 private:
  void begin(std::string_view type, Time time);
  void end();
  void teams(const Match& match);
  void roles(const Match& match);
  void bots(const Match& match);
  void diagnosis(const Explanation& explanation);
  void players(const Arrival& arrival);
  void name(PlayerId player);
  void string(std::string_view text);
  void raw(std::string_view json) { buffer_.append(json); }
  void flush();

  const Traffic& traffic_;
  OutputFile file_;
  // The events without the players' names, and those with their places in them.
  std::string buffer_;
  std::vector<std::pair<std::size_t, const std::string*>> names_;
  std::string output_;
};

}  // namespace muster::cli
