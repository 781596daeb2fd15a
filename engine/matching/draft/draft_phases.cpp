#include "matching/draft/draft_phases.hpp"

#include <algorithm>

namespace muster::matching {
namespace {

/// The steps that a pass over a pool may spend on failing in its long lanes. A band gets the least.
constexpr std::int64_t patience_of_a_pool = 256'000;

Allowance unrationed(const Scope& scope) {
  return {.datacenters = scope.mode->uses_ping() ? scope.venue->open_datacenters : all_datacenters};
}

}  // namespace

// False if the supply rules out all of `formations`.
bool DraftPhases::load(const Scope& scope, std::span<const Formation> formations) {
  table_.load(scope);
  table_.count(supply_);
  return std::ranges::any_of(formations, [this](const Formation& formation) {
    return supply_.may_fill(formation) &&
           (!formation.is_open() || supply_.most_packed() >= formation.least_seats);
  });
}

void DraftPhases::serve(const Scope& pool, std::span<const Formation> formations,
                        Duration least_wait, Allowance& allowance, DraftList& matches) {
  if (load(pool, formations)) serve_loaded(formations, least_wait, allowance, matches);
}

// False if nobody has waited long enough.
bool DraftPhases::serve_loaded(std::span<const Formation> formations, Duration least_wait,
                               Allowance& allowance, DraftList& matches) {
  if (!formations.front().is_complete()) {
    least_wait = std::max(least_wait, std::ranges::min(formations, {}, &Formation::after).after);
  }
  if (table_.longest_wait() < least_wait) return false;
  rounds_.run(table_,
              {.formations = formations,
               .least_wait = least_wait,
               .patience = patience_of_a_pool,
               .is_last = true},
              allowance, matches);
  table_.finish();
  return true;
}

bool DraftPhases::serve_partly(const Scope& nearby, buckets::Seniority anchor, DraftList& matches) {
  const std::span<const Formation> formations = nearby.mode->partial_formations();
  if (!load(nearby, formations)) return false;
  for (Lane& lane : table_.lanes()) {
    // Only its own lane is dealt.
    const auto entry =
        std::ranges::lower_bound(lane.undealt, anchor, {}, &buckets::Entry::seniority);
    if (entry == lane.undealt.end() || entry->seniority != anchor) continue;
    const Card* card = table_.first(lane);
    while (card->seniority != anchor) card = table_.after(*card);
    scout_.start_afresh();
    if (!scout_.find(table_, *card, formations, all_datacenters)) return false;
    matches.add(*nearby.mode, scout_.proposal(), all_datacenters);
    for (const Seat& seat : scout_.proposal().seats) table_.remove(*seat.card);
    table_.finish();
    return true;
  }
  return false;
}

void DraftPhases::match_within(const Scope& band, DraftList& matches) {
  // A policy is owed the whole window to choose from.
  if (band.mode->rules().plugins.policy || !load(band, band.mode->complete_formations())) return;
  Allowance allowance = unrationed(band);
  for (const Formation& formation : band.mode->complete_formations()) {
    if (!formation.within_band) break;
    if (!supply_.may_fill(formation)) continue;
    rounds_.run(table_,
                {.formations = {&formation, 1},
                 .leads = leads_of(formation),
                 .is_last = is_last(formation)},
                allowance, matches);
    table_.count(supply_);
  }
  table_.finish();
}

bool DraftPhases::match_across(const Scope& pool, DraftList& matches) {
  const Mode& mode = *pool.mode;
  const bool has_policy = mode.rules().plugins.policy != nullptr;
  if (!load(pool, has_policy ? mode.formations() : mode.complete_formations())) return false;
  bool is_in_doubt = false;
  std::size_t gave_up_after = 0;
  Allowance allowance = unrationed(pool);
  for (const Formation& formation : mode.complete_formations()) {
    if (!has_policy && (formation.after > table_.longest_wait() || !supply_.may_fill(formation)))
      continue;
    const std::size_t matches_before = matches.size();
    rounds_.run(table_,
                {.formations = {&formation, 1},
                 .leads = has_policy ? nullptr : leads_of(formation),
                 .patience = patience_of_a_pool,
                 .is_serial = false,
                 .is_last = is_last(formation)},
                allowance, matches);
    is_in_doubt = is_in_doubt || rounds_.is_in_doubt();
    gave_up_after = std::max(gave_up_after, rounds_.gave_up_after());
    if (has_policy) break;  // It chooses among all formations at once.
    if (matches.size() > matches_before) table_.count(supply_);
  }
  table_.finish();
  pool.notes->resume_at += gave_up_after;
  return is_in_doubt;
}

bool DraftPhases::match_partly(const Scope& pool, DraftList& matches) {
  const std::span<const Formation> formations = pool.mode->partial_formations();
  if (pool.mode->rules().plugins.policy || !load(pool, formations)) return false;
  Allowance allowance = unrationed(pool);
  if (!serve_loaded(formations, {}, allowance, matches)) return false;
  pool.notes->resume_at += rounds_.gave_up_after();
  return rounds_.is_in_doubt();
}

bool DraftPhases::is_last(const Formation& formation) const {
  const std::span<const Formation> all = table_.mode().complete_formations();
  return &formation == &all.back();
}

bool DraftPhases::may_ever_match(const Scope& pool) {
  return load(pool, pool.mode->formations());
}

bool DraftPhases::would_match(const Scope& pool) {
  // Counting is exact for the complete matches of a pool without shelves.
  const std::span<const Formation> formations =
      pool.has_keyed() ? pool.mode->formations() : pool.mode->partial_formations();
  return load(pool, formations) && rounds_.would_match(table_,
                                                       {.formations = formations,
                                                        .patience = patience_of_a_pool,
                                                        .is_serial = false,
                                                        .is_last = true},
                                                       unrationed(pool).datacenters);
}

// Every match has a party of the formation's largest size, and a player for each role and each
// faction. Whichever of these is rarest gives the fewest anchors, and the fewest that fail.
std::function<bool(Kind)> DraftPhases::leads_of(const Formation& formation) {
  struct Lead {
    std::size_t size = 0;
    RoleSet roles = 0;
    FactionSet factions = 0;

    bool operator()(Kind kind) const {
      return kind.seats == size || (kind.roles & roles) != 0 || (kind.factions & factions) != 0;
    }
  };
  const Mode& mode = table_.mode();
  Lead best{.factions = mode.layout().any()};
  std::size_t fewest = table_.tickets() + 1;
  const auto weigh = [&](Lead lead) {
    std::size_t anchors = 0;
    for (const Lane& lane : table_.lanes()) {
      if (lane.leads_queue && lead(lane.kind) && formation.most[lane.kind.seats] > 0)
        anchors += lane.queue->size();
    }
    if (anchors < fewest) best = lead;
    fewest = std::min(fewest, anchors);
  };
  if (!formation.is_open()) weigh({.size = formation.lead_size});
  for (std::size_t role = 0; role < mode.roles().size(); ++role)
    weigh({.roles = static_cast<RoleSet>(1U << role)});
  if (mode.layout().has_named_factions()) {
    for (const Layout::Team& team : mode.layout().teams()) weigh({.factions = team.bit});
  }
  return [best, &formation](Kind kind) { return best(kind) && formation.most[kind.seats] > 0; };
}

}  // namespace muster::matching
