#include "matching/rules/measurer.hpp"

#include <algorithm>
#include <numeric>

namespace muster::matching {

void Measurer::start(const Mode& mode) {
  mode_ = &mode;
  measures_ = mode.bounds().measures().size();
  supply_.assign(measures_, {});
  first_supply_ = 0;
  formation_ = nullptr;
  knows_teams_ = false;
}

void Measurer::limit_supply(Group tickets, const Formation& formation) {
  formation_ = &formation;
  knows_teams_ = false;
  counts_all_.assign(measures_, true);
  supply_.assign((tickets.size() + 1) * measures_, Interval::none());
  first_supply_ = 0;
  for (std::size_t number = 0; number < measures_; ++number) {
    const CompiledMeasure& measure = mode_->bounds().measures()[number];
    const bool is_known = measure.source != CompiledMeasure::Source::ping;
    Interval supply = is_known ? Interval::none() : Interval{};
    for (std::size_t position = tickets.size(); position-- > 0;) {
      const Kind kind = tickets[position]->kind;
      std::size_t counted = 0;
      if (is_known && (kind.factions & measure.factions) != 0) {
        for_each_player(measure, *tickets[position],
                        [&](double value, Section) { ++counted, supply.include(value); });
        if (counted < kind.seats) counts_all_[number] = false;
      }
      supply_[position * measures_ + number] = supply;
    }
  }
}

template <class Visit>
void Measurer::for_each_player(const CompiledMeasure& measure, const TicketTerms& ticket,
                               const Visit& visit) const {
  const bool has_lists = measure.source == CompiledMeasure::Source::items;
  Section rest = has_lists ? section_of(ticket.values, measure.section) : Section{};
  for (std::size_t player = 0; player < ticket.kind.players; ++player) {
    const std::optional<Section> items = has_lists ? CompiledMeasure::take_items(rest) : Section{};
    if (!items) continue;
    // A ticket waits as variants in which each player either has such a role or cannot get it.
    if (measure.role != 0 && (mode_->roles().empty() || ticket.roles()[player] != measure.role))
      continue;
    const double value =
        has_lists ? static_cast<double>(items->size()) : number_of(measure, ticket, player);
    if (!std::isnan(value)) visit(value, *items);
  }
}

std::pair<std::size_t, std::size_t> Measurer::counted_and_not(
    Group tickets, const CompiledMeasure& measure) const {
  std::size_t counted = 0;
  std::size_t seats = 0;
  for (const TicketTerms* ticket : tickets) {
    seats += ticket->kind.seats;
    for_each_player(measure, *ticket, [&](double items, Section) { counted += items > 0 ? 1 : 0; });
  }
  return {counted, seats - counted};
}

double Measurer::number_of(const CompiledMeasure& measure, const TicketTerms& ticket,
                           std::size_t player) const {
  switch (measure.source) {
    case CompiledMeasure::Source::team_rating:
      return from_points(mode_->rules().balance_on == BalanceOn::players
                             ? ticket.record->player_ratings()[player]
                             : ticket.own_rating());
    case CompiledMeasure::Source::ticket_rating:
      return ticket.ignores_window ? std::nan("") : from_points(ticket.rating);
    case CompiledMeasure::Source::ping:
      return ping_of(*ticket.record, player, subject_->datacenter, measure.party)
          .value_or(std::nan(""));
    default:
      return matching::number_of(section_of(ticket.values, measure.section)[player]);
  }
}

bool Measurer::is_measured(const CompiledMeasure& measure, std::size_t team,
                           std::size_t other) const {
  return team == whole_match ? (mode_->layout().teams()[other].bit & measure.factions) != 0
                             : other == team;
}

std::size_t Measurer::sure_to_come(std::size_t number, std::size_t team) const {
  if (formation_ == nullptr || !counts_all_[number] || chosen_.is_in_use ||
      formation_->sizes.is_packed)
    return 0;
  std::size_t players = 0;
  const std::size_t end = team == whole_match ? whole_match : team + 1;
  for (std::size_t other = team == whole_match ? 0 : team;
       other < std::min(end, subject_->open_seats.size()); ++other) {
    const std::size_t open = subject_->open_seats[other];
    const std::size_t size = mode_->layout().teams()[other].size;
    const std::size_t spare =
        formation_->is_complete() ? 0 : size - formation_->sizes.least_in(other);
    if (is_measured(mode_->bounds().measures()[number], team, other))
      players += open - std::min(open, spare);
  }
  return players;
}

void Measurer::update_teams() {
  const std::span<const Seat> seats = subject_->seats;
  const std::uint64_t version = ++last_version_;
  const auto touch = [&](Team& team) {
    team.seats.clear();
    team.version = version;
  };
  if (!std::exchange(knows_teams_, true)) {
    seats_.clear();
    teams_.resize(mode_->team_count());
    taken_.resize(std::max(taken_.size(), measures_ * teams_.size()));
    std::ranges::for_each(teams_, touch);
  }
  bool has_changed = seats.size() != seats_.size();
  for (std::size_t at = seats.size(); at < seats_.size(); ++at) touch(teams_[seats_[at].team]);
  const std::size_t kept = std::min(seats.size(), seats_.size());
  seats_.resize(seats.size());
  for (std::size_t at = 0; at < seats.size(); ++at) {
    if (at < kept && seats[at] == seats_[at]) continue;
    if (at < kept) touch(teams_[seats_[at].team]);
    touch(teams_[seats[at].team]);
    seats_[at] = seats[at];
    has_changed = true;
  }
  for (const Seat& seat : seats.first(has_changed ? seats.size() : 0)) {
    if (teams_[seat.team].version == version) teams_[seat.team].seats.push_back(seat);
  }
}

void Measurer::take_of_teams(std::size_t number) {
  update_teams();
  const FactionSet factions = mode_->bounds().measures()[number].factions;
  for (std::size_t team = 0; team < teams_.size(); ++team) {
    if ((mode_->layout().teams()[team].bit & factions) == 0) continue;
    const std::size_t open = team < subject_->open_seats.size() ? subject_->open_seats[team] : 0;
    const std::tuple conditions{teams_[team].version, open, open > 0 ? first_supply_ : 0,
                                subject_->datacenter};
    Taken& taken = taken_[number * teams_.size() + team];
    if (taken.conditions != conditions || chosen_.is_in_use) {
      taken.conditions = conditions;
      taken.values.clear();
      take_of(number, team, taken.values);
    }
    for (const Interval value : taken.values) {
      results_.push_back(value);
      result_teams_.push_back(team);
    }
  }
}

std::optional<TeamPair> Measurer::teams_behind(std::size_t interval) const {
  if (extremes_ || result_teams_.empty()) return extremes_;
  return TeamPair{result_teams_[interval], result_teams_[interval]};
}

std::size_t Measurer::gather(const CompiledMeasure& measure, std::size_t team) {
  numbers_.clear();
  items_.clear();
  const std::span<const Seat> seats = team == whole_match ? subject_->seats : teams_[team].seats;
  for (const Seat& seat : seats) {
    if (!is_measured(measure, team, seat.team)) continue;
    for_each_player(measure, *seat.ticket, [this](double value, Section items) {
      const std::size_t before = items_.size();
      for (const std::uint64_t item : items) {
        if (!chosen_.is_in_use || std::ranges::binary_search(chosen_.items, item))
          items_.push_back(item);
      }
      numbers_.push_back(chosen_.is_in_use ? static_cast<double>(items_.size() - before) : value);
    });
  }
  if (team != whole_match)
    return team < subject_->open_seats.size() ? subject_->open_seats[team] : 0;
  std::size_t open = 0;
  for (std::size_t other = 0; other < subject_->open_seats.size(); ++other)
    open += is_measured(measure, team, other) ? subject_->open_seats[other] : 0;
  return open;
}

void Measurer::choose_items(const CompiledMeasure& reference) {
  const bool is_open = gather(reference, whole_match) > 0;
  const bool is_union = reference.statistic == Statistic::distinct;
  std::ranges::sort(items_);
  chosen_.items.clear();
  for (auto item = items_.begin(); item != items_.end();) {
    const auto next = std::upper_bound(item, items_.end(), *item);
    if (is_union || next - item == std::ssize(numbers_)) chosen_.items.push_back(*item);
    item = next;
  }
  chosen_.is_in_use = true;
  chosen_.may_grow = is_open && (is_union || numbers_.empty());
  chosen_.may_shrink = is_open && !is_union;
}

std::span<const Interval> Measurer::take(const Subject& subject, std::size_t measure,
                                         std::optional<std::size_t> among) {
  const std::span<const CompiledMeasure> measures = mode_->bounds().measures();
  const CompiledMeasure& taken = measures[measure];
  const auto is_unknown = [&](const CompiledMeasure& one) {
    return one.is_for_each_team() ||
           (subject.known == Known::nothing && one.factions != mode_->layout().any());
  };
  subject_ = &subject;
  results_.clear();
  result_teams_.clear();
  extremes_.reset();
  if (subject.known != Known::teams &&
      (is_unknown(taken) || (among && is_unknown(measures[*among]))))
    return results_;
  chosen_.is_in_use = chosen_.may_grow = chosen_.may_shrink = false;
  if (among) choose_items(measures[*among]);

  taken.is_for_each_team() ? take_of_teams(measure) : take_of(measure, whole_match, results_);
  if (taken.between_teams) {
    if (*taken.between_teams == Statistic::range && !results_.empty()) {
      const auto [lowest, highest] = std::ranges::minmax_element(results_, {}, &Interval::low);
      extremes_ = {result_teams_.begin()[lowest - results_.begin()],
                   result_teams_.begin()[highest - results_.begin()]};
    }
    result_teams_.clear();
    const std::optional<Interval> all = statistic_of(*taken.between_teams, results_, numbers_);
    results_.assign(all ? 1 : 0, all.value_or(Interval{}));
  }
  return results_;
}

void Measurer::take_of(std::size_t number, std::size_t team, std::vector<Interval>& values) {
  const CompiledMeasure& measure = mode_->bounds().measures()[number];
  const std::size_t open = gather(measure, team);
  const auto add = [&](Interval value) {
    if (chosen_.may_shrink) value.include(0);
    if (chosen_.may_grow) value.high = infinity;
    values.push_back(value);
  };
  const bool may_lack_humans = mode_->rules().pack_teams || mode_->rules().bot_fill_after;
  if (may_lack_humans && team != whole_match && teams_[team].seats.empty()) {
    if (open > 0) values.emplace_back();
    return;
  }
  // Who has a chosen item is not known in advance.
  const Interval supply =
      chosen_.is_in_use ? Interval{0, infinity} : supply_[first_supply_ + number];
  if (measure.statistic == Statistic::each) {
    for (const double value : numbers_) add(Interval::exactly(value));
  } else if (measure.statistic == Statistic::count) {
    const auto count = static_cast<double>(
        std::ranges::count_if(numbers_, [](double items) { return items > 0; }));
    const auto sure = static_cast<double>(supply.low > 0 ? sure_to_come(number, team) : 0);
    add({count + sure, count + (supply.high > 0 ? static_cast<double>(open) : 0)});
  } else if (measure.statistic > Statistic::count) {
    if (measure.statistic != Statistic::common || !numbers_.empty() || open > 0)
      add(count_items(measure.statistic, open));
  } else if (chosen_.may_grow || chosen_.may_shrink) {
    values.emplace_back();
  } else if (const auto value = statistic_of(measure.statistic, numbers_,
                                             {sure_to_come(number, team), open, supply})) {
    add(*value);
  }
}

Interval Measurer::count_items(Statistic statistic, std::size_t open) {
  std::ranges::sort(items_);
  double distinct = 0;
  double common = 0;
  for (auto item = items_.begin(); item != items_.end(); ++distinct) {
    const auto next = std::upper_bound(item, items_.end(), *item);
    common += next - item == std::ssize(numbers_) ? 1 : 0;
    item = next;
  }
  if (statistic == Statistic::common)
    return numbers_.empty() ? Interval{} : Interval{open > 0 ? 0 : common, common};
  const double count =
      statistic == Statistic::distinct ? distinct : static_cast<double>(items_.size()) - distinct;
  return open > 0 ? Interval{count, infinity} : Interval::exactly(count);
}

}  // namespace muster::matching
