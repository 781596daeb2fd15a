#include "matching/answers/diagnosis.hpp"

#include <algorithm>
#include <array>
#include <cassert>

#include "matching/answers/shortage.hpp"
#include "matching/answers/wording.hpp"

namespace muster::matching {
namespace {

using Cause = Explanation::Cause;

/// For the counts in `removed` only. Every search sees the whole pool.
constexpr std::size_t most_examined = 1024;
/// In a larger pool, so that one long queue does not hide the others.
constexpr std::size_t most_examined_in_a_queue = 32;
/// Bounds tell nearly all tickets apart, so their timeouts cannot share answers. Once those of a
/// pool have taken this, the rest get none that needs a search.
constexpr std::size_t most_steps_over_bounds = 250'000;

void count(Explanation& why, std::string_view rule, std::size_t tickets) {
  if (tickets == 0) return;
  auto removal = std::ranges::find(why.removed, rule, &Explanation::Removal::rule);
  if (removal == why.removed.end()) removal = why.removed.insert(removal, {std::string{rule}});
  removal->tickets += tickets;
}

}  // namespace

void Diagnosis::look_at(const Scope& pool, std::size_t tickets_in_other_pools,
                        std::size_t players_in_mode) {
  tickets_in_other_pools_ = tickets_in_other_pools;
  players_in_mode_ = players_in_mode;
  without_.clear();
  steps_ = 0;
  view_.load(pool);
  by_band_.clear();
  view_.for_each_queue([this](QueueView& queue) { by_band_.push_back(&queue); });
  std::ranges::sort(by_band_, {}, [](const QueueView* queue) {
    return std::pair{queue->band_floor, queue->entries.front().seniority.id};
  });
}

Explanation Diagnosis::explain(const TicketRecord& record, bool has_timed_out) {
  const Mode& mode = view_.mode();
  const TicketTerms* const ticket = view_.find(record);
  assert(ticket != nullptr);
  Explanation why;
  why.pool = pool_name(mode, record);
  why.wait = ticket->wait;
  const double factor = mode.window().factor_of(record.rating, record.rating);
  if (!record.ignores_window)
    why.window = from_points(mode.window().after(why.wait, factor, mode.window().extra_of(record)));
  if (mode.ping()) why.ping_limit = mode.ping()->of(record, why.wait);
  count_removals(*ticket, why);

  if (explain_stoppage(*ticket, why)) return why;
  if (has_timed_out && mode.has_bounds() && steps_ > most_steps_over_bounds) {
    why.cause = Cause::players;
    why.summary = "no match was found, and too many timed out with it to look for the cause";
    return why;
  }
  if (explain_delay(record, has_timed_out, why)) return why;
  if (!has_timed_out) why.matches_in = forecast(record);
  why.matches_in ? explain_forecast(why) : explain_shortage(*ticket, why);
  return why;
}

void Diagnosis::count_removals(const TicketTerms& ticket, Explanation& why) {
  const Mode& mode = view_.mode();
  count(why, SameAttributes::name(), tickets_in_other_pools_);
  list_nearest(ticket);
  why.unexamined = view_.tickets() - 1 - nearest_.size();
  std::erase_if(nearest_,
                [&](const TicketTerms* other) { return other->record->id == ticket.record->id; });
  is_alone_ = nearest_.empty();
  bounds_.start(mode, view_.scope().open_datacenters, view_.longest_wait());

  constraints_.reset(mode.group_rules(), view_.scope().open_datacenters);
  constraints_.add(ticket);
  avoid_index_.clear(mode.avoid_lists(), 1);
  avoid_index_.push(ticket);
  std::erase_if(nearest_, [&](const TicketTerms* other) {
    const std::string_view rule = rule_between(ticket, *other);
    count(why, rule, rule.empty() ? 0 : 1);
    return !rule.empty();
  });
  PluginRule rule{search_.fault()};
  for (const auto& plugin : mode.rules().plugins.dimensions) {
    const std::size_t removed = std::erase_if(nearest_, [&](const TicketTerms* other) {
      const std::array pair{&ticket, other};
      rule.start({&plugin, 1}, pair);
      return !rule.accepts(0, 1) || !rule.accepts(1, 0);
    });
    count(why, plugin->name(), removed);
  }
  why.candidates = nearest_.size();
}

void Diagnosis::list_nearest(const TicketTerms& ticket) {
  const std::size_t depth = view_.tickets() <= most_examined + 1
                                ? view_.tickets()
                                : std::max({most_examined_in_a_queue, view_.mode().seats(),
                                            most_examined / by_band_.size() + 1});
  const Points home = ViewTicket::of(ticket).queue->band_floor;
  nearest_.clear();
  auto above = std::ranges::lower_bound(by_band_, home, {}, &QueueView::band_floor);
  for (auto below = above;
       nearest_.size() < most_examined && (below != by_band_.begin() || above != by_band_.end());) {
    const bool goes_up =
        below == by_band_.begin() ||
        (above != by_band_.end() && (*above)->band_floor - home <= home - below[-1]->band_floor);
    const std::size_t end = std::min(nearest_.size() + depth, most_examined);
    for (const ViewTicket* other = view_.first(goes_up ? **above++ : **--below);
         other != nullptr && nearest_.size() < end; other = view_.after(*other)) {
      if (other->slot != ticket.slot) nearest_.push_back(other);
    }
  }
}

// The name of the first built-in rule that keeps the two from any match together, or nothing.
std::string_view Diagnosis::rule_between(const TicketTerms& ticket, const TicketTerms& other) {
  const Mode& mode = view_.mode();
  // Under `oldest`, a third ticket could bring a wider window. This judges the two by themselves.
  if (!mode.window().is_mutual()) {
    constraints_.reset(mode.group_rules(), view_.scope().open_datacenters,
                       mode.window().max_spread(std::max(ticket.wait, other.wait)));
    constraints_.add(ticket);
  }
  std::string_view name = constraints_.rule_against(other);
  if (!name.empty()) return name;
  avoid_index_.for_each_conflict(other, [&](std::size_t /*member*/, AvoidLists::List list) {
    if (!AvoidLists::allows_allies(list, mode.layout(), other,
                                   mode.team_size() - ticket.kind.seats))
      name = AvoidLists::name(list);
    return name.empty() || list == AvoidLists::List::recent;
  });
  const TicketTerms* const anchor = &ticket;
  if (name.empty() && mode.has_bounds() && !bounds_.may_meet({&anchor, 1}, &other))
    return bounds_.broken_rule();
  return name;
}

// What keeps the ticket from any match, whoever else waits.
bool Diagnosis::explain_stoppage(const TicketTerms& ticket, Explanation& why) const {
  const Mode& mode = view_.mode();
  const ModeId id = ticket.record->mode;
  const std::string_view outage = ", as no game server can be had";
  if (availability_.cap_of(id) == 0) {
    why.cause = Cause::paused;
    why.summary =
        availability_.is_refiling(id) ? "new rules are being applied" : "the mode is paused";
    if (availability_.has_outage(id)) why.summary += outage;
    return true;
  }
  if (!mode.ping()) return false;
  const DatacenterSet ever =
      mode.ping()->reach_of(*ticket.record, std::max(mode.rules().max_wait, ticket.wait));
  if ((ever & availability_.open_datacenters(id)) != 0) return false;
  if ((ever & availability_.unclosed_datacenters()) != 0) {
    why.cause = Cause::paused;
    why.summary = "every data centre within its ping limit is paused";
    if ((ever & availability_.datacenters_with_outage(id)) != 0) why.summary += outage;
  } else {
    why.cause = Cause::rule;
    why.rule = PingLimit::name();
    why.summary = "no data centre is within the ping limit of all its players";
  }
  return true;
}

// For a ticket that has a match now.
bool Diagnosis::explain_delay(const TicketRecord& record, bool has_timed_out, Explanation& why) {
  if (!has_match(view_, record)) return false;
  if (has_timed_out) {
    why.cause = Cause::cap;
    why.summary = "it had a match, but a cap on matches or a bound on the search passed it over";
  } else if (availability_.allowance(record.mode, view_.mode(), players_in_mode_).binds) {
    why.cause = Cause::cap;
    why.summary = "has a match, which is made as soon as the caps on matches allow";
  } else if (view_.mode().is_patient() && why.wait < view_.mode().patience()) {
    why.cause = Cause::patience;
    why.matches_in = view_.mode().patience() - why.wait;
    why.summary = "waits for a better match, for at most " + in_seconds(*why.matches_in) +
                  " more; the mode aims at a wait of " +
                  in_seconds(view_.mode().rules().target_wait.value());
  } else {
    why.matches_in = Duration{};
    why.summary = "matches in the next tick";
  }
  return true;
}

// The first millisecond with a match for the ticket, among those who have not timed out by then.
// Rules only relax, so for given tickets that is a bisection. If one of them would be gone by then,
// it tries again without those who are. The search is left with that match.
std::optional<Duration> Diagnosis::forecast(const TicketRecord& record) {
  using std::chrono::milliseconds;
  constexpr int most_tries = 16;
  Scope scope = view_.scope();
  const Time now = scope.now;
  const Duration max_wait = scope.mode->rules().max_wait;
  const auto has_match_in = [&](milliseconds delay) {
    later_.load(scope.at(now + delay));
    return has_match(later_, record);
  };

  milliseconds too_soon{0};
  const auto left = std::chrono::floor<milliseconds>(record.queued_at + max_wait - now);
  for (int attempt = 0; attempt < most_tries && left > too_soon && has_match_in(left); ++attempt) {
    milliseconds enough = left;
    while (enough - too_soon > milliseconds{1}) {
      const milliseconds middle = too_soon + (enough - too_soon) / 2;
      (has_match_in(middle) ? enough : too_soon) = middle;
    }
    scope.queued_since = now + enough - max_wait;
    if (has_match_in(enough)) return enough;
  }
  return std::nullopt;
}

// Holds the match that was foreseen against the rules as they are now.
void Diagnosis::explain_forecast(Explanation& why) {
  const Mode& mode = view_.mode();
  Proposal proposal = search_.proposal();
  std::vector<const TicketTerms*> group;
  group.reserve(proposal.seats.size());
  for (Seat& seat : proposal.seats) group.push_back(seat.ticket = view_.find(*seat.ticket->record));
  const Duration longest_wait = std::ranges::max(group, {}, &TicketTerms::wait)->wait;
  constraints_.reset(mode.group_rules(), view_.scope().open_datacenters,
                     mode.window().max_spread(longest_wait));

  std::string relaxation = "as the rules relax";
  const auto blame = [&](std::string_view rule, std::string words) {
    why.cause = rule.empty() ? Cause::wait : Cause::rule;
    why.rule = rule;
    relaxation = std::move(words);
  };
  const Formation& formation = *proposal.formation;
  const auto blame_rule = [&](const auto& rule) { blame(rule.name(), rule.relaxation()); };
  if (longest_wait < formation.after ||
      std::ranges::min(group, {}, &TicketTerms::wait)->wait < formation.all_after) {
    blame({}, formation.relaxation());
  } else if (!constraints_.with_broken_rule(group, blame_rule)) {
    why.cause = Cause::wait;  // For a plug-in's dimension, if it is none of these.
    if (const auto list = MatchCheck{}.broken_list(mode, proposal.seats)) {
      blame(AvoidLists::name(*list), AvoidLists::relaxation(*list));
    } else if (bounds_.shortfall(formation, proposal.seats) > 0) {
      blame(bounds_.broken_rule(), Bounds::relaxation(bounds_.broken_rule()));
    }
  }
  const std::string when = in_seconds(*why.matches_in) + " " + relaxation;
  why.summary = "matches in " + when;
  if (!mode.is_patient() || longest_wait + *why.matches_in >= mode.patience()) return;
  why.summary = "has a match in " + when + ", and may then wait for a better one";
  why.matches_in = mode.patience() - why.wait;
}

// Roles are blamed first: where one is short, nearly any other rule removes somebody who plays it.
void Diagnosis::explain_shortage(const TicketTerms& ticket, Explanation& why) {
  const Mode& mode = view_.mode();
  const TicketRecord& record = *ticket.record;
  Formation fullest = mode.formations().open();
  fullest.fill = Formation::Fill::unfinished;
  fullest.least_seats = ticket.kind.seats;
  --fullest.most_seats;
  const Seat alone{&ticket, 0};
  const bool has_company = search_.find(view_, ticket, {&fullest, 1},
                                        view_.scope().open_datacenters, MatchSearch::Goal::best);
  why.needs = needs_of(mode, has_company ? search_.proposal().seats : std::span{&alone, 1});

  if (explain_own_fault(ticket, why)) return;
  if (is_alone_) {
    const std::string values = mode.same().describe(record);
    why.cause = Cause::alone;
    why.summary = "nobody else in " + (values.empty() ? why.pool : values);
    return;
  }
  why.summary = in_words(why.needs, mode);
  if (has_match_without(Roles::name(), record)) {
    why.cause = Cause::roles;
    return;
  }
  for (const std::string& rule : rules_to_blame(why)) {
    if (!has_match_without(rule, record)) continue;
    why.cause = Cause::rule;
    why.rule = rule;
    why.summary += "; " + removal_in_words(why);
    return;
  }
  nearest_.push_back(&ticket);
  const bool lacks_sizes = fail_by_their_sizes(mode, nearest_);
  why.cause = lacks_sizes ? Cause::party_sizes : Cause::players;
  if (lacks_sizes) why.summary = "needs parties of other sizes to fill the teams";
}

bool Diagnosis::explain_own_fault(const TicketTerms& ticket, Explanation& why) {
  const Mode& mode = view_.mode();
  for (std::size_t team = 0; team < mode.team_count(); ++team) {
    const Seat alone{&ticket, team};
    if (!mode.has_bounds() || bounds_.shortfall_so_far({&alone, 1}) == 0) return false;
  }
  if (bounds_.broken_rule().empty()) return false;
  why.cause = Cause::rule;
  why.rule = bounds_.broken_rule();
  why.summary = "its own players break " + why.rule + ", whoever joins them";
  return true;
}

// Those that remove the most come first. One that removes nobody may still keep the others apart.
std::vector<std::string> Diagnosis::rules_to_blame(const Explanation& why) const {
  const Mode& mode = view_.mode();
  std::vector<std::string> rules;
  mode.group_rules().for_each([&](const auto& rule) { rules.emplace_back(rule.name()); });
  for (const AvoidLists::List list : AvoidLists::all_lists)
    rules.emplace_back(AvoidLists::name(list));
  for (const std::size_t node : mode.bounds().required())
    rules.push_back(mode.bounds().nodes()[node].name);
  for (const auto& plugin : mode.rules().plugins.team_rules) rules.emplace_back(plugin->name());
  if (mode.formations().size_stages().all.front().sizes.binds())
    rules.emplace_back(TeamSizes::name());
  for (const auto& plugin : mode.rules().plugins.dimensions) rules.emplace_back(plugin->name());
  std::ranges::stable_sort(rules, std::greater{},
                           [&](const std::string& rule) { return removed_by(why, rule); });
  if (mode.bounds().required().size() > 1) rules.emplace_back(Bounds::name());
  return rules;
}

bool Diagnosis::has_match_without(std::string_view rule, const TicketRecord& record) {
  const Mode& mode = view_.mode();
  if (rule == Roles::name() && mode.roles().empty() && !mode.layout().has_named_factions())
    return false;
  const auto [entry, is_new] = without_.try_emplace(std::string{rule}, mode, rule);
  Without& without = entry->second;
  if (is_new) {
    Scope scope = view_.scope();
    scope.mode = &without.mode;
    without.view.load(scope);
  }
  return has_match(without.view, record);
}

bool Diagnosis::has_match(PoolView& view, const TicketRecord& record) {
  const TicketTerms& ticket = *view.find(record);
  const DatacenterSet open = view.scope().open_datacenters;
  if (!view.mode().rules().plugins.policy) {
    const bool has_one =
        search_.find(view, ticket, view.mode().formations().all(), open, MatchSearch::Goal::any);
    steps_ += search_.steps();
    return has_one;
  }
  return policy_search_.find(view, ticket, open, search_.proposal()) &&
         std::ranges::count(search_.proposal().seats, &ticket, &Seat::ticket) > 0;
}

}  // namespace muster::matching
