#pragma once

#include <chrono>
#include <cstddef>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "muster/matchmaker.hpp"
#include "traffic/vocabulary.hpp"

namespace muster::cli {

/// The figures of a simulation, by mode. A `mode` past those of the rules is an unknown one.
class Summary {
 public:
  struct Rejections {
    std::size_t tickets = 0;
    std::string first_reason{};
  };

  struct Figures {
    std::string name;
    std::size_t tickets = 0;
    std::size_t matched = 0;
    std::size_t timed_out = 0;
    std::size_t timed_out_at_the_end = 0;  ///< After the last arrival, so perhaps for that reason.
    std::size_t cancelled = 0;
    std::size_t rejected = 0;
    std::size_t withdrawn = 0;
    std::size_t backfilled = 0;
    std::size_t with_bots = 0;
    std::size_t parties_against_solos = 0;  ///< Matches.
    std::size_t ended_before_this_tick = 0;
    std::map<Code, Rejections> rejections{};
    Rejections refused_changes{};
    std::vector<double> waits_s{};
    std::vector<double> estimate_errors_s{};
    std::vector<double> spreads{};
    std::vector<double> team_gaps{};
    std::vector<double> role_gaps{};
    std::vector<double> pings_over_best_ms{};
    std::vector<double> ticks_ms{};

    [[nodiscard]] std::size_t ended() const {
      return matched + timed_out + cancelled + rejected + withdrawn;
    }
  };

  explicit Summary(const Vocabulary& vocabulary);

  void arrived(std::size_t mode);
  /// A ticket that counted for its first mode has a match in this one.
  void moved(std::size_t from, std::size_t to);
  void change_refused(std::size_t mode, std::string_view reason);
  void matched(const Match& match, const Matchmaker& names);
  void backfilled(const Match& newcomers);
  /// A ticket that was given an estimate has been matched or has timed out.
  void estimated(std::size_t mode, Duration estimate, Duration wait);
  void failed(std::size_t mode, Code cause, bool is_after_the_last_arrival);
  void rejected(std::size_t mode, Code code, std::string_view reason);

  /// Modes share a tick, so its whole time counts for each mode that had tickets in it.
  void ticked(Time now, std::chrono::duration<double, std::milli> took);

  [[nodiscard]] std::size_t ended() const;
  [[nodiscard]] const std::vector<Figures>& modes() const { return modes_; }
  [[nodiscard]] std::string render() const;

 private:
  Figures& seated(const Match& match);
  [[nodiscard]] Figures& of(std::size_t mode);

  std::vector<Figures> modes_;  // The last is for unknown modes.
  Time now_;
};

}  // namespace muster::cli
