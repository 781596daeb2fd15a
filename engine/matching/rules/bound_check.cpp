#include "matching/rules/bound_check.hpp"

#include <algorithm>

namespace muster::matching {
namespace {

/// By how much `value` is certainly over `limit`, as a share of that. Decimal fractions are not
/// exact in binary, so what is very near the limit counts as being on it.
double excess_over(double value, double limit, bool is_strict) {
  constexpr double rounding = 1e-9;
  const double excess = (value - limit) / (1 + std::abs(limit));
  if (is_strict) return std::max(excess + rounding, 0.0);
  return excess > rounding ? excess : 0;
}

Interval compared(Interval value, Interval reference, Bound::Kind kind) {
  if (kind != Bound::Kind::difference && kind != Bound::Kind::distance) return value;
  const Interval difference{value.low - reference.high, value.high - reference.low};
  if (kind == Bound::Kind::difference) return difference;
  return {std::max({difference.low, -difference.high, 0.0}),
          std::max(difference.high, -difference.low)};
}

}  // namespace

void BoundCheck::start(const Mode& mode, DatacenterSet datacenters, Duration longest_wait) {
  mode_ = &mode;
  longest_in_pool_ = longest_wait;
  offered_ = {};
  excused_.clear();
  choose(nullptr, datacenters);
  forget_supply();
}

void BoundCheck::excuse(std::span<const Seat> playing, std::span<const std::size_t> offered) {
  offered_ = offered;
  look_at(playing, true);
  subject_.datacenter = first_of(datacenters_);
  excused_.assign(mode_->bounds().nodes().size(), 0);
  for (const std::size_t node : mode_->bounds().required())
    excused_[node] = shortfall_of(mode_->bounds().nodes()[node]);
}

std::span<const Bounds::Alternative> BoundCheck::alternatives() const {
  const std::span<const Bounds::Alternative> all = mode_->bounds().alternatives();
  return all.first(all.size() > 1 && excused_.empty() ? all.size() : 0);
}

void BoundCheck::choose(const Bounds::Alternative* alternative, DatacenterSet datacenters) {
  assert(alternative == nullptr || excused_.empty());
  alternative_ = alternative;
  datacenters_ = datacenters;
}

void BoundCheck::limit_supply(Group tickets, const Formation& formation) {
  measurer_.limit_supply(tickets, formation);
  longest_to_come_ = {};
  for (const TicketTerms* ticket : tickets)
    longest_to_come_ = std::max(longest_to_come_, ticket->wait);
}

void BoundCheck::forget_supply() {
  measurer_.start(*mode_);
  longest_to_come_ = longest_in_pool_;
}

void BoundCheck::look_at(const Measurer::Subject& subject) {
  subject_ = subject;
  broken_teams_.reset();
  is_final_ = std::ranges::all_of(subject.open_seats, [](std::size_t open) { return open == 0; });
  waits_ = {.longest = is_final_ ? Duration{} : longest_to_come_};
  if (!is_final_ && alternative_ != nullptr) waits_.shortest = alternative_->until - Duration{1};
  for (const Seat& seat : subject.seats) waits_.add(seat.ticket->wait);
}

void BoundCheck::look_at(std::span<const Seat> seats, bool has_open_seats) {
  if (!has_open_seats) return look_at({.seats = seats});
  open_seats_.assign(offered_.begin(), offered_.end());
  for (const Layout::Team& team : mode_->layout().teams().subspan(offered_.size()))
    open_seats_.push_back(team.size);
  for (const auto [ticket, team] : seats)
    open_seats_[team] -=
        ticket->is_playing ? 0 : std::min<std::size_t>(open_seats_[team], ticket->kind.seats);
  look_at({seats, open_seats_});
}

template <class Visit>
void BoundCheck::in_each_datacenter(const Visit& visit) {
  if (!mode_->bounds().reads_ping()) return visit();
  DatacenterSet left = datacenters_;
  for (const Seat& seat : subject_.seats) left &= seat.ticket->datacenters;
  for (; left != 0; left &= left - 1) {
    subject_.datacenter = first_of(left);
    visit();
  }
}

double BoundCheck::shortfall(const Formation& formation, std::span<const Seat> seats) {
  look_at(seats, formation.keeps_seats_open());
  return shortfall_with_plugins();
}

double BoundCheck::shortfall_so_far(std::span<const Seat> seats) {
  look_at(seats, true);
  return shortfall_with_plugins();
}

double BoundCheck::shortfall_with_plugins() {
  const double least = least_shortfall();
  return least > 0 || mode_->rules().plugins.team_rules.empty() ? least : refused_teams();
}

bool BoundCheck::may_meet(Group group, const TicketTerms* one_more) {
  if (mode_->bounds().names_factions() &&
      has_no_faction(one_more != nullptr ? *one_more : *group.front()))
    return false;
  seats_.clear();
  for (const TicketTerms* ticket : group) seats_.push_back({ticket});
  if (one_more != nullptr) seats_.push_back({one_more});
  const auto is_too_new = [this](const Seat& seat) {
    return seat.ticket->wait < alternative_->from;
  };
  if (alternative_ != nullptr && std::ranges::any_of(seats_, is_too_new)) return false;
  const auto has_one_faction = [](const Seat& seat) {
    return std::has_single_bit(seat.ticket->kind.factions);
  };
  if (mode_->bounds().names_factions() && std::ranges::all_of(seats_, has_one_faction)) {
    seat_by_faction();
    look_at({.seats = seats_, .open_seats = open_seats_, .known = Measurer::Known::factions});
  } else {
    open_seats_.assign(1, mode_->seats());
    look_at({.seats = seats_, .open_seats = open_seats_, .known = Measurer::Known::nothing});
  }
  return least_shortfall() == 0;
}

bool BoundCheck::may_keep_counts(Group tickets, std::size_t least_seats) {
  const Waits waits{.shortest = tickets.front()->wait, .longest = longest_in_pool_};
  return !excused_.empty() || std::ranges::all_of(conjunction(), [&](std::size_t number) {
    const Bounds::Node& node = mode_->bounds().nodes()[number];
    if (node.kind != Bound::Kind::value) return true;
    const CompiledMeasure& measure = mode_->bounds().measures()[node.measure];
    if (measure.statistic != Statistic::count || measure.between_teams ||
        measure.factions != mode_->layout().any())
      return true;
    const auto [counted, others] = measurer_.counted_and_not(tickets, measure);
    const auto teams = static_cast<double>(measure.per_team ? mode_->team_count() : 1);
    const auto lacking = static_cast<double>(least_seats) - static_cast<double>(others);
    if (node.at_most && excess_over(lacking / teams, node.at_most->for_match(waits), false) > 0)
      return false;
    const bool needs_all = least_seats == mode_->seats();
    return !node.at_least || !needs_all ||
           excess_over(node.at_least->for_match(waits), static_cast<double>(counted) / teams,
                       false) == 0;
  });
}

// What it is barred from is only a hint, as an explanation may have waived the bound that bars it.
bool BoundCheck::has_no_faction(const TicketTerms& ticket) {
  if (ticket.is_playing || !mode_->compiles(*ticket.record) ||
      (ticket.kind.factions & ~CompiledHead::of(ticket.values).barred_factions) != 0)
    return false;
  for (std::size_t team = 0; const Layout::Team& plan : mode_->layout().teams()) {
    const Seat alone{&ticket, team++};
    if (plan.size < ticket.kind.seats || (plan.bit & ticket.kind.factions) == 0) continue;
    look_at({&alone, 1}, true);
    if (least_shortfall() == 0) return false;
  }
  return true;
}

// The first team of each faction stands for all of them.
void BoundCheck::seat_by_faction() {
  const std::span<const Layout::Team> teams = mode_->layout().teams();
  const auto first_team_of = [&](FactionSet faction) {
    return static_cast<std::size_t>(std::ranges::find(teams, faction, &Layout::Team::bit) -
                                    teams.begin());
  };
  open_seats_.assign(teams.size(), 0);
  for (const Layout::Team& team : teams) open_seats_[first_team_of(team.bit)] += team.size;
  for (auto& [ticket, team] : seats_) {
    team = first_team_of(ticket->kind.factions);
    open_seats_[team] -= std::min<std::size_t>(open_seats_[team], ticket->kind.seats);
  }
}

double BoundCheck::least_shortfall() {
  double least = infinity;
  in_each_datacenter([&] { least = least > 0 ? std::min(least, shortfall_here()) : 0; });
  return least;
}

DatacenterSet BoundCheck::datacenters_for(const Formation& formation, std::span<const Seat> seats) {
  if (!mode_->bounds().reads_ping()) return datacenters_;
  look_at(seats, formation.keeps_seats_open());
  DatacenterSet kept = 0;
  in_each_datacenter([&] { kept |= shortfall_here() == 0 ? set_of(subject_.datacenter) : 0; });
  return kept;
}

double BoundCheck::cost(std::span<const Seat> seats) {
  look_at(seats, false);
  double least = infinity;
  in_each_datacenter([&] {
    double sum = 0;
    for (const auto [measure, weight] : mode_->bounds().preferences()) {
      for (const Interval value : measurer_.take(subject_, measure)) sum += weight * value.low;
    }
    least = std::min(least, sum);
  });
  return least;
}

double BoundCheck::shortfall_here() {
  double sum = 0;
  for (const std::size_t number : conjunction()) {
    const Bounds::Node& node = mode_->bounds().nodes()[number];
    const double shortfall = shortfall_of(node) - (excused_.empty() ? 0 : excused_[number]);
    if (shortfall <= 0) continue;
    if (sum == 0) broken_rule_ = node.name;
    sum += shortfall;
  }
  return sum;
}

double BoundCheck::shortfall_of(const Bounds::Node& node) {
  if (node.is_group()) return shortfall_of_group(node);
  const bool is_among = node.kind == Bound::Kind::among;
  Interval reference = Interval::exactly(node.constant);
  if (node.reference && !is_among) {
    const std::span<const Interval> taken = measurer_.take(subject_, *node.reference);
    if (taken.empty() || taken.front().is_unknown()) return 0;
    reference = taken.front();
  }
  const double least = node.at_least ? node.at_least->for_match(waits_) : 0;
  const double most = node.at_most ? node.at_most->for_match(waits_) : 0;
  double sum = 0;
  const std::span<const Interval> taken =
      measurer_.take(subject_, node.measure, is_among ? node.reference : std::nullopt);
  for (std::size_t at = 0; at < taken.size(); ++at) {
    if (taken[at].is_unknown()) continue;
    const Interval value = compared(taken[at], reference, node.kind);
    const double excess = (node.at_least ? excess_over(-value.high, -least, node.is_strict) : 0) +
                          (node.at_most ? excess_over(value.low, most, node.is_strict) : 0);
    if (excess > 0 && !broken_teams_) broken_teams_ = measurer_.teams_behind(at);
    sum += excess;
  }
  return sum;
}

double BoundCheck::shortfall_of_group(const Bounds::Node& node) {
  double sum = 0;
  double least = infinity;
  const bool is_settled = is_final_ && subject_.known == Measurer::Known::teams;
  double holding = 0;  // Until the teams are settled, none is sure to.
  for (const std::size_t member : node.members) {
    const double shortfall = shortfall_of(mode_->bounds().nodes()[member]);
    sum += shortfall;
    least = std::min(least, shortfall);
    holding += shortfall == 0 && is_settled ? 1 : 0;
  }
  if (node.kind == Bound::Kind::all_of) return sum;
  if (node.kind == Bound::Kind::none_of) return holding;
  return node.kind == Bound::Kind::one_of && holding > 1 ? holding - 1 : least;
}

// Each counts as little, so that mending a bound at the price of a refusal is progress.
double BoundCheck::refused_teams() {
  constexpr double of_a_refusal = 1e-12;
  PluginFault unreported;
  PluginFault& fault = fault_ != nullptr ? *fault_ : unreported;
  double sum = 0;
  for (std::size_t team = 0; team < mode_->team_count(); ++team) {
    if (!subject_.open_seats.empty() && subject_.open_seats[team] > 0) continue;
    team_.clear();
    bool is_new = false;
    for (const Seat& seat : subject_.seats) {
      if (seat.team != team) continue;
      team_.push_back(candidate_of(*seat.ticket));
      is_new = is_new || !seat.ticket->is_playing;
    }
    const std::string_view faction = mode_->layout().name_of(mode_->layout().teams()[team]);
    for (const auto& rule : mode_->rules().plugins.team_rules) {
      if (!is_new || fault.guard(rule->name(), [&] { return rule->accept(team_, faction); }))
        continue;
      broken_rule_ = rule->name();
      sum += of_a_refusal;
    }
  }
  return sum;
}

}  // namespace muster::matching
