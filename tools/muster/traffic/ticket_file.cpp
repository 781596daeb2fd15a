#include "traffic/ticket_file.hpp"

#include <algorithm>
#include <map>
#include <tuple>
#include <utility>

#include <absl/container/flat_hash_map.h>
#include <fmt/format.h>

#include "files/input_error.hpp"
#include "traffic/labels.hpp"
#include "traffic/moments.hpp"
#include "traffic/slips.hpp"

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
    if (!changes_.empty()) return separate_changes(traffic);
    if (!std::ranges::is_sorted(arrivals_, {}, &Arrival::time)) {
      std::ranges::stable_sort(arrivals_, {}, &Arrival::time);
    }
    traffic.arrivals = std::move(arrivals_);
  }

 private:
  [[noreturn]] void fail(const TicketRow& row, std::string_view cause) const {
    throw InputError{path_, row.line, cause};
  }

  // A change belongs to the ticket that arrived at its `time` with its first player.
  void separate_changes(Traffic& traffic) {
    for (std::size_t ticket = 0; ticket < arrivals_.size(); ++ticket) {
      if (!changes_.contains(ticket)) traffic.arrivals.push_back(arrivals_[ticket]);
    }
    std::ranges::stable_sort(traffic.arrivals, {}, &Arrival::time);
    absl::flat_hash_map<std::pair<PlayerId, Duration::rep>, std::size_t> by_player;
    for (std::size_t index = 0; const Arrival& arrival : traffic.arrivals) {
      for (const Person& person : traffic.players_of(arrival))
        by_player.try_emplace({person.id, arrival.time.time_since_epoch().count()}, index);
      ++index;
    }
    for (const auto& [ticket, row] : changes_) {
      const Arrival& version = arrivals_[ticket];
      const auto found = by_player.find({row->player, version.time.time_since_epoch().count()});
      if (found == by_player.end())
        fail(*row, "this changes a ticket, but none has its player and its time");
      Arrival& arrival = traffic.arrivals[found->second];
      put_in_order(std::span{traffic.players}.subspan(version.first_player, version.party_size),
                   traffic.players_of(arrival), *row);
      if (version.cancel)
        arrival.cancel = std::min(arrival.cancel.value_or(Time::max()), *version.cancel);
      traffic.changes.push_back({time_of(*row, *row->changed), found->second, version});
      if (traffic.changes.back().time < arrival.time)
        fail(*row, "changed is before the ticket's time");
    }
  }

  void put_in_order(std::span<Person> players, std::span<const Person> order,
                    const TicketRow& row) const {
    if (!std::ranges::is_permutation(players, order, {}, &Person::id, &Person::id))
      fail(row, "a change must have a row for each player of its ticket, and for no other");
    std::ranges::sort(players, {}, [&](const Person& person) {
      return std::ranges::find(order, person.id, &Person::id);
    });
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
      const auto [entry, is_new] =
          parties_.try_emplace({*row.party, time.time_since_epoch().count(),
                                row.changed.value_or(microseconds::min()).count()},
                               Leader{&row, arrivals_.size()});
      if (!is_new) {
        check_agreement(*entry->second.row, row);
        return entry->second.ticket;
      }
    }
    if (row.changed) changes_.emplace(arrivals_.size(), &row);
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
    if (row.modes != first.modes) disagree("mode");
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
  // By name, time and change.
  absl::flat_hash_map<std::tuple<std::size_t, Duration::rep, microseconds::rep>, Leader> parties_;
  std::map<std::size_t, const TicketRow*> changes_;  // Those of `arrivals_`, with their first rows.
};

}  // namespace

TicketFile read_ticket_file(const TextFile& file, Vocabulary vocabulary, const OnLine& on_line,
                            const ColumnNames& renamed) {
  TicketRows table = read_ticket_rows(file, vocabulary, on_line, renamed);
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
