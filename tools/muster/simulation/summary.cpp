#include "simulation/summary.hpp"

#include <algorithm>
#include <string_view>

#include <fmt/format.h>

#include "base/numbers.hpp"
#include "base/platform/clocks.hpp"
#include "simulation/distribution.hpp"
#include "simulation/match_quality.hpp"

namespace muster::cli {
namespace {

std::string distribution_row(std::string_view label, const std::vector<double>& samples) {
  if (samples.empty()) return {};
  Distribution distribution{samples};
  std::string row = fmt::format("  {:<16}{:>10.2f}", label, distribution.mean());
  for (const double share : {0.5, 0.9, 0.99, 1.0})
    row += fmt::format(" {:>9.2f}", distribution.percentile(share));
  return row + '\n';
}

}  // namespace

Summary::Summary(const Vocabulary& vocabulary) {
  for (const Vocabulary::Mode& mode : vocabulary.modes) modes_.push_back({.name = mode.name});
  modes_.push_back({.name = "(unknown modes)"});
}

void Summary::arrived(std::size_t mode) {
  ++of(mode).tickets;
}

void Summary::moved(std::size_t from, std::size_t to) {
  --of(from).tickets;
  ++of(to).tickets;
}

void Summary::change_refused(std::size_t mode, std::string_view reason) {
  Rejections& refused = of(mode).refused_changes;
  if (refused.tickets++ == 0) refused.first_reason = reason;
}

Summary::Figures& Summary::seated(const Match& match) {
  Figures& figures = of(static_cast<std::size_t>(match.mode));
  figures.matched += match.tickets.size();
  for (const Ticket& ticket : match.tickets) {
    figures.waits_s.push_back(net::seconds_of(match.time - ticket.queued_at()));
    if (match.datacenter)
      figures.pings_over_best_ms.push_back(ping_over_best(ticket, *match.datacenter));
  }
  return figures;
}

void Summary::matched(const Match& match, const Matchmaker& names) {
  Figures& figures = seated(match);
  figures.spreads.push_back(range_of(match.tickets, &Ticket::rating));
  figures.team_gaps.push_back(range_of(match.teams, &Team::rating));
  if (const std::optional<double> gap = role_gap(match, names)) figures.role_gaps.push_back(*gap);
  if (has_party_against_solos(match)) ++figures.parties_against_solos;
  if (std::ranges::any_of(match.teams, [](const Team& team) { return !team.bots.empty(); }))
    ++figures.with_bots;
}

void Summary::backfilled(const Match& newcomers) {
  seated(newcomers).backfilled += newcomers.tickets.size();
}

void Summary::estimated(std::size_t mode, Duration estimate, Duration wait) {
  of(mode).estimate_errors_s.push_back(net::seconds_of(std::chrono::abs(estimate - wait)));
}

void Summary::failed(std::size_t mode, Code cause, bool is_after_the_last_arrival) {
  Figures& figures = of(mode);
  if (cause == Code::match_timeout) {
    ++figures.timed_out;
    if (is_after_the_last_arrival) ++figures.timed_out_at_the_end;
  } else {
    ++(cause == Code::cancelled ? figures.cancelled : figures.withdrawn);
  }
}

void Summary::rejected(std::size_t mode, Code code, std::string_view reason) {
  ++of(mode).rejected;
  Rejections& alike = of(mode).rejections[code];
  if (alike.tickets++ == 0) alike.first_reason = reason;
}

void Summary::ticked(Time now, std::chrono::duration<double, std::milli> took) {
  now_ = now;
  for (Figures& figures : modes_) {
    if (figures.tickets > figures.ended_before_this_tick) figures.ticks_ms.push_back(took.count());
    figures.ended_before_this_tick = figures.ended();
  }
}

std::size_t Summary::ended() const {
  std::size_t count = 0;
  for (const Figures& figures : modes_) count += figures.ended();
  return count;
}

std::string Summary::render() const {
  std::string text = fmt::format("Simulated {} tickets over {} s.\n", ended(),
                                 net::seconds_of(now_.time_since_epoch()));
  for (const Figures& mode : modes_) {
    if (mode.tickets == 0 && mode.refused_changes.tickets == 0) continue;
    text += fmt::format(
        "\n{}: {} tickets, {} matches\n  matched {}, timed out {}, cancelled {}, rejected {}",
        mode.name, mode.tickets, mode.spreads.size(), mode.matched, mode.timed_out, mode.cancelled,
        mode.rejected);
    if (mode.withdrawn > 0) text += fmt::format(", withdrawn {}", mode.withdrawn);
    if (mode.backfilled > 0) text += fmt::format("; backfilled {}", mode.backfilled);
    if (mode.with_bots > 0) text += fmt::format("; matches with bots {}", mode.with_bots);
    text += '\n';
    if (mode.timed_out_at_the_end > 0)
      text += fmt::format("  {} timed out after the last arrival\n", mode.timed_out_at_the_end);
    if (mode.parties_against_solos > 0)
      text +=
          fmt::format("  {} matches had a party against only solos\n", mode.parties_against_solos);
    for (const auto& [code, alike] : mode.rejections)
      text += fmt::format("  {} rejected, such as for: {}\n", alike.tickets, alike.first_reason);
    if (const auto& [changes, reason] = mode.refused_changes; changes > 0)
      text += fmt::format("  {} changes refused, such as for: {}\n", changes, reason);
    if (mode.rejected == mode.tickets) continue;
    text += fmt::format("{:>28}{:>10}{:>10}{:>10}{:>10}\n", "mean", "p50", "p90", "p99", "max");
    text += distribution_row("wait (s)", mode.waits_s);
    text += distribution_row("estimate error", mode.estimate_errors_s);
    text += distribution_row("rating spread", mode.spreads);
    text += distribution_row("team gap", mode.team_gaps);
    text += distribution_row("role gap", mode.role_gaps);
    text += distribution_row("ping over best", mode.pings_over_best_ms);
    text += distribution_row("tick time (ms)", mode.ticks_ms);
  }
  return text;
}

Summary::Figures& Summary::of(std::size_t mode) {
  return modes_[std::min(mode, modes_.size() - 1)];
}

}  // namespace muster::cli
