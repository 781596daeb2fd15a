#include "matching/answers/explainer.hpp"

#include <algorithm>

#include "matching/answers/wording.hpp"

namespace muster::matching {
namespace {

constexpr std::size_t most_examined = 1024;
/// In a larger pool, so that one long queue does not hide the others.
constexpr std::size_t most_examined_in_a_queue = 32;
constexpr std::size_t most_own_answers = 64;

void count(Explanation& explanation, std::string_view rule, std::size_t tickets) {
  if (tickets == 0) return;
  auto removal = std::ranges::find(explanation.removed, rule, &Explanation::Removal::rule);
  if (removal == explanation.removed.end())
    removal = explanation.removed.insert(removal, {std::string{rule}});
  removal->tickets += tickets;
}

/// The others that may meet the ticket. The rest are counted against their rules.
std::vector<const Card*> sift(const Mode& mode, Neighbourhood& around, Explanation& explanation) {
  const Card& ticket = around.ticket();
  std::vector<const Card*> kept;
  for (const Card* other : around.others()) {
    const std::string_view rule = rule_between(mode, ticket, *other);
    rule.empty() ? kept.push_back(other) : count(explanation, rule, 1);
  }

  Opinions opinions{around.fault()};
  for (const auto& plugin : mode.rules().plugins.dimensions) {
    const std::size_t removed = std::erase_if(kept, [&](const Card* other) {
      const std::array pair{&ticket, other};
      opinions.start({&plugin, 1}, pair);
      return !opinions.accepts(0, 1) || !opinions.accepts(1, 0);
    });
    count(explanation, plugin->name(), removed);
  }
  return kept;
}

}  // namespace

Explanation Explainer::explain(Slot slot, Time now) {
  return diagnose(slot, crowd_around(slot), now, false);
}

void Explainer::start_timeouts(std::span<const Slot> slots, Time now) {
  timed_out_ = slots;
  timed_out_at_ = now;
  pool_end_ = 0;
}

Explanation Explainer::explain_timeout(std::size_t position) {
  if (position >= pool_end_) turn_to_pool_at(position);
  const Slot slot = timed_out_[position];
  const TicketRecord& ticket = store_[slot];
  const Mode& mode = store_.mode_of(ticket);
  const std::pair likeness{mode.band_of(ticket.rating, ticket.ignores_window),
                           mode.kind_of(ticket).key()};
  if (const auto shared = shared_.find(likeness);
      ++explained_ > most_own_answers && shared != shared_.end()) {
    shared->second.wait = timed_out_at_ - ticket.queued_at;
    return shared->second;
  }

  Crowd crowd = crowd_around(slot);
  crowd.in_pool += by_rating_.size() - 1;
  const auto place = std::ranges::lower_bound(by_rating_, ticket.rating, {},
                                              [this](Slot other) { return store_[other].rating; });
  const auto span = static_cast<std::ptrdiff_t>(most_examined);
  const auto first = place - std::min(place - by_rating_.begin(),
                                      std::max(span / 2, span - (by_rating_.end() - place)));
  std::remove_copy(first, first + std::min(span, by_rating_.end() - first),
                   std::back_inserter(crowd.nearest), slot);
  return shared_[likeness] = diagnose(slot, std::move(crowd), timed_out_at_, true);
}

void Explainer::turn_to_pool_at(std::size_t position) {
  const auto is_in_pool = [&](std::size_t at) {
    return store_[timed_out_[at]].pool == store_[timed_out_[position]].pool;
  };
  std::size_t begin = position;
  while (begin > 0 && is_in_pool(begin - 1)) --begin;
  pool_end_ = position + 1;
  while (pool_end_ < timed_out_.size() && is_in_pool(pool_end_)) ++pool_end_;

  const std::span<const Slot> slots = timed_out_.subspan(begin, pool_end_ - begin);
  by_rating_.assign(slots.begin(), slots.end());
  std::ranges::stable_sort(by_rating_, {}, [this](Slot slot) { return store_[slot].rating; });
  explained_ = 0;
  shared_.clear();
}

// Of those that wait now.
Explainer::Crowd Explainer::crowd_around(Slot slot) {
  store_.flush_queues();
  const TicketRecord& ticket = store_[slot];
  const Mode& mode = store_.mode_of(ticket);
  buckets::PoolKey key;
  mode.write_pool_key(ticket, key);
  buckets::Pool* const pool = store_.pools().find(key);
  const std::size_t in_pool = pool == nullptr ? 0 : pool->tickets;
  Crowd crowd{.nearest = {},
              .in_pool = in_pool - (store_.records().holds(slot) ? 1 : 0),
              .in_other_pools = store_.counter().of(ticket.mode).tickets - in_pool};
  if (pool == nullptr) return crowd;

  std::vector<buckets::Band*> bands;
  for (buckets::Band& band : pool->bands.all()) bands.push_back(&band);
  std::ranges::sort(bands, {},
                    [home = mode.band_of(ticket.rating, false)](const buckets::Band* band) {
                      return std::pair{std::abs(std::int64_t{band->key()} - home), band->key()};
                    });
  std::size_t queues = 0;
  for (buckets::Band* band : bands) queues += band->queues().size() + band->keyed_queues().size();
  const std::size_t depth =
      crowd.in_pool <= most_examined
          ? in_pool
          : std::max({most_examined_in_a_queue, mode.seats(), most_examined / queues + 1});
  const auto examine = [&](buckets::Queue& queue) {
    for (const buckets::Entry& entry : queue.oldest(depth)) {
      if (entry.slot != slot && crowd.nearest.size() < most_examined)
        crowd.nearest.push_back(entry.slot);
    }
  };
  for (buckets::Band* band : bands) {
    if (crowd.nearest.size() == most_examined) break;
    for (buckets::Queue& queue : band->queues()) examine(queue);
    for (buckets::KeyedQueue& keyed_queue : band->keyed_queues()) examine(keyed_queue.queue);
  }
  return crowd;
}

Explanation Explainer::diagnose(Slot slot, Crowd crowd, Time now, bool has_ended) const {
  const TicketRecord& ticket = store_[slot];
  const Mode& mode = store_.mode_of(ticket);
  Explanation explanation;
  explanation.pool = pool_name(mode, ticket);
  explanation.wait = now - ticket.queued_at;
  if (!ticket.ignores_window) explanation.window = from_points(mode.window(explanation.wait));
  if (mode.uses_ping()) explanation.ping_limit = mode.ping_limit(explanation.wait);
  explanation.unexamined = crowd.in_pool - crowd.nearest.size();
  count(explanation, "same", crowd.in_other_pools);

  Neighbourhood around{store_, slot, std::move(crowd.nearest),
                       active_rules_.availability().open_datacenters()};
  around.look_at(now);
  std::vector<const Card*> compatible = sift(mode, around, explanation);
  explanation.candidates = compatible.size();
  compatible.push_back(&around.ticket());
  explanation.summary = summarise(around, compatible, now, has_ended, explanation);
  return explanation;
}

// It also fills in `matches_in`.
std::string Explainer::summarise(Neighbourhood& around, std::span<const Card* const> compatible,
                                 Time now, bool has_ended, Explanation& explanation) const {
  const TicketRecord& ticket = *around.ticket().record;
  const Mode& mode = store_.mode_of(ticket);
  if (const std::string_view reason = stoppage(around.ticket()); !reason.empty())
    return std::string{reason};
  if (around.match() != nullptr) {
    if (has_ended)
      return "it had a match, but a cap on matches or a bound on the search passed it over";
    if (active_rules_.availability()
            .allowance(ticket.mode, mode, store_.counter().of(ticket.mode).players)
            .binds)
      return "has a match, which is made as soon as the caps on matches allow";
    explanation.matches_in = Duration{};
    return "matches in the next tick";
  }

  std::string lack;
  if (around.others().empty()) {
    const std::string values = shared_values(mode, ticket);
    lack = "nobody else in " + (values.empty() ? explanation.pool : values);
  } else {
    lack = shortage(mode, compatible);
    const auto most =
        std::ranges::max_element(explanation.removed, {}, [](const Explanation::Removal& removal) {
          return removal.rule == "same" ? 0 : removal.tickets;
        });
    if (most != explanation.removed.end() && most->rule != "same")
      lack += "; " + most->rule + " removes " + std::to_string(most->tickets);
    if (explanation.unexamined > 0)
      lack += " (of " + std::to_string(around.others().size()) + " examined)";
  }

  const std::optional<Time> due = has_ended ? std::nullopt : around.forecast(now);
  const Proposal* const future = due ? around.match() : nullptr;
  if (future == nullptr) return lack;
  explanation.matches_in = *due - now;
  Dealer dealer;
  dealer.start(mode, now,
               std::ranges::max(future->seats, {}, [](const Seat& seat) { return seat.card->wait; })
                       .card->wait -
                   (*due - now),
               active_rules_.availability().open_datacenters());
  std::vector<const Card*> members;
  members.reserve(future->seats.size());
  for (const Seat& seat : future->seats)
    members.push_back(&dealer.deal(*seat.card->record, seat.card->kind));
  return prospect(mode, *due - now, *future->formation, members);
}

// What keeps the ticket from any match, whoever else waits.
std::string_view Explainer::stoppage(const Card& ticket) const {
  const AvailabilityTable& availability = active_rules_.availability();
  const Mode& mode = store_.mode_of(*ticket.record);
  if (AvailabilityTable::cap_of(availability.of(ticket.record->mode)) == 0)
    return "the mode is paused";
  if (!mode.uses_ping()) return {};
  const DatacenterSet ever =
      mode.reach_of(*ticket.record, std::max(mode.rules().max_wait, ticket.wait));
  if ((ever & availability.open_datacenters()) != 0) return {};
  return (ever & availability.unclosed_datacenters()) != 0
             ? "every data centre within its ping limit is paused"
             : "no data centre is within the ping limit of all its players";
}

}  // namespace muster::matching
