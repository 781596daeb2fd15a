#include "input/ticket_file.hpp"

#include <algorithm>
#include <utility>

#include <absl/container/flat_hash_map.h>
#include <fmt/format.h>

#include "input/input_error.hpp"
#include "input/labels.hpp"
#include "input/moments.hpp"
#include "input/slips.hpp"

namespace muster::cli {
namespace {

using std::chrono::microseconds;

/// Joins the rows of each party into one ticket.
class TicketBuilder {
 public:
  TicketBuilder(const std::string& path, const Vocabulary& vocabulary, const TicketRows& table)
      : path_{path}, vocabulary_{vocabulary}, table_{table} {
    if (!table.has_timestamps) return;
    for (const TicketRow& row : table.rows) {
      if (row.time) origin_ = std::min(origin_.value_or(*row.time), *row.time);
    }
  }

  void build(Traffic& traffic) {
    std::vector<std::size_t> ticket_of_row;
    ticket_of_row.reserve(table_.rows.size());
    arrivals_.reserve(table_.rows.size());
    for (const TicketRow& row : table_.rows) ticket_of_row.push_back(add(row));

    // Players are laid out ticket by ticket, each party in the order of its rows.
    std::size_t players = 0;
    for (Arrival& arrival : arrivals_) {
      arrival.first_player = players;
      players += std::exchange(arrival.party_size, 0);
    }
    traffic.players.resize(players);
    for (std::size_t index = 0; const TicketRow& row : table_.rows) {
      Arrival& arrival = arrivals_[ticket_of_row[index++]];
      traffic.players[arrival.first_player + arrival.party_size++] = {row.player, row.rating,
                                                                      row.extras};
    }
    if (!std::ranges::is_sorted(arrivals_, {}, &Arrival::time)) {
      std::ranges::stable_sort(arrivals_, {}, &Arrival::time);
    }
    traffic.arrivals = std::move(arrivals_);
  }

 private:
  [[noreturn]] void fail(const TicketRow& row, std::string_view cause) const {
    throw InputError{path_, row.line, cause};
  }

  std::size_t add(const TicketRow& row) {
    const Time time = row.time ? time_of(row, *row.time) : Time{};
    const std::size_t ticket = ticket_for(row, time);
    Arrival& arrival = arrivals_[ticket];
    ++arrival.party_size;
    if (row.cancel) {
      const Time cancel = time_of(row, *row.cancel);
      if (cancel < time) fail(row, "cancel is before the ticket's time");
      arrival.cancel = std::min(arrival.cancel.value_or(cancel), cancel);
    }
    return ticket;
  }

  std::size_t ticket_for(const TicketRow& row, Time time) {
    if (row.party) {
      const auto [entry, is_new] = parties_.try_emplace(
          {*row.party, time.time_since_epoch().count()}, Leader{&row, arrivals_.size()});
      if (!is_new) {
        check_agreement(*entry->second.row, row);
        return entry->second.ticket;
      }
    }
    arrivals_.push_back({.time = time,
                         .mode = row.mode,
                         .attributes = row.attributes,
                         .ranked = row.ranked,
                         .ignore_window = row.ignore_window,
                         .no_fill = row.no_fill});
    return arrivals_.size() - 1;
  }

  [[nodiscard]] Time time_of(const TicketRow& row, microseconds offset) const {
    if (!table_.has_timestamps) return Time{offset};
    if (!origin_) fail(row, "cancel is a timestamp, but no ticket has a time to count it from");
    if (std::chrono::abs(offset - *origin_) > Moment::most_seconds) {
      fail(row, fmt::format("a time is over {} seconds from the earliest arrival",
                            Moment::most_seconds.count()));
    }
    return Time{offset - *origin_};
  }

  void check_agreement(const TicketRow& first, const TicketRow& row) const {
    const auto disagree = [&](std::string_view column, std::string_view values = {}) {
      fail(row, fmt::format("party {} disagrees on {} with its member on line {}{}",
                            in_quotes(table_.parties.values()[row.party.value_or(0)]), column,
                            first.line, values));
    };
    if (row.mode != first.mode) disagree("mode");
    if (row.ranked != first.ranked) disagree("ranked");
    if (row.ignore_window != first.ignore_window) disagree("ignore_window");
    if (row.no_fill != first.no_fill) disagree("no_fill");
    const std::vector<std::string>& ours = table_.attributes.values()[row.attributes];
    const std::vector<std::string>& theirs = table_.attributes.values()[first.attributes];
    for (std::size_t at = 0; at < ours.size(); ++at) {
      if (ours[at] != theirs[at]) {
        disagree(vocabulary_.modes[row.mode].ticket_attributes[at],
                 fmt::format(": {} against {}", in_quotes(ours[at]), in_quotes(theirs[at])));
      }
    }
  }

  struct Leader {
    const TicketRow* row;
    std::size_t ticket;
  };

  const std::string& path_;
  const Vocabulary& vocabulary_;
  const TicketRows& table_;
  std::optional<microseconds> origin_;
  std::vector<Arrival> arrivals_;
  absl::flat_hash_map<std::pair<std::size_t, Duration::rep>, Leader> parties_;  // By name and time.
};

}  // namespace

TicketFile read_ticket_file(const TextFile& file, Vocabulary vocabulary, const OnLine& on_line) {
  TicketRows table = read_ticket_rows(file, vocabulary, on_line);
  look_for_slips(file.path, table);
  Traffic traffic{std::move(vocabulary)};
  TicketBuilder{file.path, traffic.vocabulary, table}.build(traffic);
  traffic.extras = std::move(table.extras);
  traffic.player_names = std::move(table.players);
  traffic.mode_names = std::move(table.modes).values();
  traffic.attribute_values = std::move(table.attributes).values();
  std::vector<std::string> notices = std::move(table.notices);
  std::ranges::move(lookalikes_in(traffic), std::back_inserter(notices));
  if (file.is_taken_for_windows_1252)
    notices.emplace_back("it is not UTF-8, so it is read as Windows-1252");
  return {std::move(traffic), std::move(notices), std::move(table.unused_columns),
          std::move(table.missing_columns)};
}

}  // namespace muster::cli
