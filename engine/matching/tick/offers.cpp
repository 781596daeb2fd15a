#include "matching/tick/offers.hpp"

#include <algorithm>
#include <stdexcept>

#include "matching/search/match_search.hpp"

namespace muster::matching {
namespace {

DatacenterSet place_of(const RunningMatch& match, const Mode& mode) {
  return mode.ping() ? set_of(*match.datacenter()) : all_datacenters;
}

}  // namespace

struct Offers::Worker {
  PoolView view;
  Formation formation;
  std::vector<const TicketTerms*> playing;
  std::vector<std::size_t> teams;
  MatchSearch search;
  MatchList newcomers;
  std::vector<MatchId> matches;  // One for each of those.
  std::vector<Outcome::Fault> faults;
};

Offers::Offers(TicketStore& store, const ActiveRules& active_rules, const Tasks& tasks,
               std::size_t most_offers)
    : store_{store}, active_rules_{active_rules}, tasks_{tasks}, most_offers_{most_offers} {}

Offers::~Offers() = default;

Result<std::uint64_t> Offers::accept(const Offer& offer) {
  const auto known = entries_.find(offer.match);
  if (known != entries_.end() && known->second.revision != offer.revision) {
    return Refusal{Code::stale_offer,
                   "the match has had newcomers or another offer since that revision"};
  }
  if (!offer.teams.empty()) {
    if (const auto refusal = RunningMatch::check(offer, active_rules_)) return *refusal;
  }
  if (known == entries_.end() && entries_.size() >= most_offers_) {
    return Refusal{Code::too_many_offers, "the limit of Options::max_offers is reached"};
  }

  Entry& entry = entries_[offer.match];
  unlist(offer.match, entry);
  entry.revision = offer.revision + 1;
  entry.lifetime = offer.lifetime;
  entry.is_asleep = false;
  if (entry.match.emplace(offer).all_open_seats() == 0) {
    entry.match.reset();
    entry.since.reset();
  }
  unstarted_.insert(offer.match);
  return entry.revision;
}

void Offers::keep_time(Time now, Reporter& reporter) {
  for (const MatchId id : std::exchange(unstarted_, {})) {
    Entry& entry = entries_.at(id);
    if (entry.match) entry.since = entry.since.value_or(now);
    list(id, entry, now + (entry.match ? entry.lifetime : memory));
  }
  // What the listener offers meanwhile is unstarted, so this ends.
  while (!deadlines_.empty() && deadlines_.begin()->first < now) {
    const MatchId id = deadlines_.begin()->second;
    if (entries_.at(id).match) {
      close(id, now);
      reporter.report(&Listener::on_offer_ended, {now, id, Code::offer_expired});
    } else {
      restore(OfferForgotten{id});
      if (store_.journal()) store_.journal()(OfferForgotten{id});
    }
  }
}

void Offers::review(Time now, Reporter& reporter) {
  std::vector<OfferEnded> ended;
  for (auto& [id, entry] : entries_) {
    if (!entry.match) continue;
    std::optional<Refusal> refusal;
    entry.match->as_offer(
        [&](const Offer& offer) { refusal = RunningMatch::check(offer, active_rules_); });
    if (refusal) {
      close(id, now);
      const bool is_closure =
          refusal->code == Code::mode_closed || refusal->code == Code::datacenter_closed;
      ended.push_back({now, id, is_closure ? refusal->code : Code::rules_changed});
    } else if (entry.since) {
      entry.match->prepare(active_rules_.modes()[static_cast<std::size_t>(entry.match->mode())],
                           *entry.since);
    }
  }
  for (const OfferEnded& event : ended) reporter.report(&Listener::on_offer_ended, event);
}

std::span<const Offers::Filled> Offers::fill(Time now, std::vector<Outcome::Fault>& faults) {
  filled_.clear();
  const std::vector<PoolOffers> all = by_pool();
  constexpr std::size_t most_workers = 16;
  const std::size_t runs = std::min(all.size(), most_workers);
  while (workers_.size() < runs) workers_.push_back(std::make_unique<Worker>());
  tasks_.for_each(runs, [&](std::size_t run) {
    Worker& worker = *workers_[run];
    worker.newcomers.clear();
    worker.matches.clear();
    for (std::size_t at = all.size() * run / runs; at < all.size() * (run + 1) / runs; ++at)
      serve(all[at], now, worker);
  });

  for (const auto& worker : std::span{workers_}.first(runs)) {
    for (std::size_t at = 0; at < worker->matches.size(); ++at)
      seat(worker->matches[at], worker->newcomers[at], now);
    std::ranges::move(std::exchange(worker->faults, {}), std::back_inserter(faults));
  }
  return filled_;
}

// The open offers that have a pool to draw on, pool by pool.
std::vector<Offers::PoolOffers> Offers::by_pool() {
  std::vector<PoolOffers> all;
  std::map<buckets::PoolId, std::size_t> places;
  buckets::PoolKey key;
  for (const auto& [since, id] : open_) {
    Entry& entry = entries_.at(id);
    const TicketRecord& first = *entry.match->parties().front().record;
    store_.mode_of(first).write_backfill_key(first, key);
    buckets::Pool* const pool = store_.pools().find(key);
    if (pool == nullptr || (entry.is_asleep && !pool->changed)) continue;
    entry.is_asleep = false;
    const auto [place, is_new] = places.try_emplace(pool->id, all.size());
    if (is_new) all.push_back({pool, {}});
    all[place->second].matches.push_back(id);
  }
  return all;
}

// A task. It leaves the tickets in their queues, and writes only to the entries of its pool.
void Offers::serve(const PoolOffers& offers, Time now, Worker& worker) {
  load(offers, now, worker);
  const Mode& mode = worker.view.mode();
  std::vector<Entry*> unfilled;
  for (const MatchId id : offers.matches) {
    Entry& entry = entries_.at(id);
    if (!search(*entry.match, worker)) {
      unfilled.push_back(&entry);
      continue;
    }
    worker.newcomers.add(mode, worker.search.proposal(), place_of(*entry.match, mode));
    worker.matches.push_back(id);
    for (const Seat& seat :
         std::span{worker.search.proposal().seats}.subspan(worker.playing.size()))
      worker.view.set_aside(ViewTicket::of(*seat.ticket));
  }
  if (std::string reason = worker.search.fault().take(); !reason.empty()) {
    worker.faults.push_back({Mode::id_of(*offers.pool), std::move(reason)});
  }
  if (unfilled.empty() || offers.pool->changed || mode.has_plugins()) return;

  // Rules only relax, so an offer that nobody fits at its deadline can sleep.
  load(offers, std::ranges::max(unfilled, {}, &Entry::deadline)->deadline, worker);
  for (Entry* entry : unfilled)
    entry->is_asleep = !search(*entry->match, worker) && !worker.search.is_in_doubt();
}

void Offers::load(const PoolOffers& offers, Time time, Worker& worker) const {
  const Mode& mode = store_.modes()[static_cast<std::size_t>(Mode::id_of(*offers.pool))];
  worker.formation = mode.formations().open();
  worker.formation.fill = Formation::Fill::backfill;
  worker.view.load({&mode, &store_.records(), store_.bands_of(*offers.pool), time});
}

bool Offers::search(const RunningMatch& match, Worker& worker) {
  worker.playing.clear();
  worker.teams.clear();
  std::size_t taken = 0;
  for (const RunningMatch::Party& party : match.parties()) {
    taken += worker.playing.emplace_back(&worker.view.playing(*party.record))->kind.seats;
    worker.teams.push_back(party.team);
  }
  const Mode& mode = worker.view.mode();
  worker.formation.sizes = mode.formations().size_stages().for_backfill(
      mode.layout(), worker.playing.front()->wait, match.open_seats());
  worker.formation.least_seats = taken + 1;
  worker.formation.most_seats = taken + match.all_open_seats();
  return worker.search.backfill(worker.view, worker.formation, worker.playing, worker.teams,
                                match.open_seats(), place_of(match, mode));
}

void Offers::seat(MatchId id, const MatchList::View& newcomers, Time now) {
  // Another offer has taken another variant of a ticket. This one tries again in the next tick.
  if (!std::ranges::all_of(newcomers.slots,
                           [this](Slot slot) { return store_.records().holds(slot); }))
    return;
  Entry& entry = entries_.at(id);
  std::span<const RoleId> roles = newcomers.roles;
  for (std::size_t at = 0; const Slot slot : newcomers.slots) {
    const std::size_t cast = std::min<std::size_t>(roles.size(), store_[slot].party_size);
    store_.withdraw(slot);
    entry.match->add(store_.shown(store_[slot]).view(), newcomers.teams[at++], roles.first(cast));
    roles = roles.subspan(cast);
  }
  filled_.push_back({id, ++entry.revision, entry.match->all_open_seats(), newcomers});
  if (filled_.back().open_seats == 0) return close(id, now);
  list(id, entry, entry.deadline);
}

void Offers::unlist(MatchId id, Entry& entry) {
  unstarted_.erase(id);
  deadlines_.erase({entry.deadline, id});
  if (entry.since) open_.erase({*entry.since, id});
}

void Offers::list(MatchId id, Entry& entry, Time deadline) {
  entry.deadline = deadline;
  deadlines_.emplace(deadline, id);
  if (entry.match) {
    entry.match->prepare(active_rules_.modes()[static_cast<std::size_t>(entry.match->mode())],
                         *entry.since);
    open_.emplace(*entry.since, id);
  }
  if (store_.journal()) report(id, entry, store_.journal());
}

void Offers::close(MatchId id, Time now) {
  Entry& entry = entries_.at(id);
  unlist(id, entry);
  entry.match.reset();
  entry.since.reset();
  list(id, entry, now + memory);
}

void Offers::report(MatchId id, const Entry& entry, const Journal& journal) {
  const auto write = [&](Offer offer) {
    offer.match = id;
    offer.revision = entry.revision;
    journal(OfferChanged{offer, entry.since.value_or(Time{}), entry.deadline});
  };
  entry.match ? entry.match->as_offer(write) : write({});
}

void Offers::snapshot(const Journal& journal) const {
  for (const auto& [deadline, id] : deadlines_) report(id, entries_.at(id), journal);
}

void Offers::restore(const OfferChanged& change) {
  const Offer& offer = change.offer;
  const bool is_open = !offer.teams.empty();
  if (const auto refusal = is_open ? RunningMatch::check(offer, active_rules_) : std::nullopt) {
    throw std::invalid_argument{"cannot restore an offer: " + std::string{refusal->message}};
  }
  restore(OfferForgotten{offer.match});
  Entry& entry = entries_[offer.match] = {.revision = offer.revision};
  if (is_open) {
    entry.match.emplace(offer);
    entry.since = change.since;
  }
  list(offer.match, entry, change.deadline);
}

void Offers::restore(const OfferForgotten& change) {
  const auto entry = entries_.find(change.match);
  if (entry == entries_.end()) return;
  unlist(change.match, entry->second);
  entries_.erase(entry);
}

}  // namespace muster::matching
