#include "matching/tick/delivery.hpp"

namespace muster::matching {

/// Walks a list of slots. Their records lie all over the store, so it fetches each well ahead.
class Delivery::Reader {
 public:
  Reader(const TicketStore& store, std::span<const Slot> slots) : store_{store}, rest_{slots} {}

  [[nodiscard]] bool empty() const { return rest_.empty(); }
  [[nodiscard]] const TicketRecord& peek() const { return store_[rest_.front()]; }

  const TicketRecord& next() {
    constexpr std::size_t lead = 24;
    if (rest_.size() > lead) store_.prefetch_record(rest_[lead]);
    const TicketRecord& ticket = peek();
    rest_ = rest_.subspan(1);
    return ticket;
  }

 private:
  const TicketStore& store_;
  std::span<const Slot> rest_;
};

void Delivery::deliver(std::span<const Offers::Filled> backfills, Time now, Reporter& reporter) {
  for (const Offers::Filled& filled : backfills) {
    reporter.report(&Listener::on_backfill_found, {describe(filled.newcomers, filled.match, now),
                                                   filled.revision, filled.open_seats});
  }
}

void Delivery::deliver(const Outcome& outcome, Time now, Reporter& reporter) {
  for (const Outcome::Matches* matches : outcome.matches) {
    deliver(matches->plain, now, reporter);
    deliver(matches->searched, now, reporter);
  }
  time_out(outcome.expired, now, reporter);
  for (const auto& [mode, reason] : outcome.faults)
    reporter.report(&Listener::on_plugin_failed, {now, mode, reason});
}

void Delivery::deliver(const MatchList& matches, Time now, Reporter& reporter) {
  Reader records{store_, matches.slots()};
  for (std::size_t match = 0; match < matches.size(); ++match) {
    const MatchList::View made = matches[match];
    // Only to keep the prefetching ahead: `describe` reads the records itself.
    for (std::size_t ticket = 0; ticket < made.slots.size(); ++ticket) records.next();
    reporter.report(&Listener::on_match_found, describe(made, MatchId{next_match_++}, now));
  }
}

Match Delivery::describe(const MatchList::View& made, MatchId id, Time now) {
  Match match = views_.describe(made);
  match.time = now;
  match.id = id;
  match.rules_version = active_rules_.rules().version;
  return match;
}

void Delivery::time_out(std::span<const Slot> slots, Time now, Reporter& reporter) {
  if (slots.empty()) return;
  explainer_.start_timeouts(slots, now);
  Reader tickets{store_, slots};
  for (std::size_t at = 0; !tickets.empty(); ++at) {
    const TicketRecord& ticket = tickets.next();
    if (!store_.has_ended_as(slots[at])) continue;
    reporter.report(&Listener::on_match_failed,
                    {.time = now,
                     .ticket = store_.shown(ticket).view(),
                     .cause = Code::match_timeout,
                     .explain = [this, at] { return explainer_.explain_timeout(at); }});
  }
}

void Delivery::deliver(const PlainMatchList& matches, Time now, Reporter& reporter) {
  Reader records{store_, matches};
  if (!records.empty() && tickets_.empty()) {
    tickets_.resize(limits::seats, records.peek().view());
    while (teams_.size() < limits::seats) teams_.push_back({.faction = teams_.size()});
  }
  while (!records.empty()) {
    const TicketRecord& first = records.peek();
    const Mode& mode = store_.mode_of(first);
    const std::span<Team> teams = std::span{teams_}.first(mode.team_count());
    const auto team_size = static_cast<Points>(mode.team_size());
    auto ticket = tickets_.begin();
    for (Team& team : teams) {
      const auto team_begin = ticket;
      Points strength = 0;
      for (Points players = 0; players < team_size;) {
        const TicketRecord& record = records.next();
        *ticket++ = record.view();
        players += record.party_size;
        strength += Points{record.rating} * record.party_size;
      }
      team.tickets = {team_begin, ticket};
      team.rating = static_cast<double>(strength) / static_cast<double>(one_point * team_size);
    }
    reporter.report(&Listener::on_match_found, {.time = now,
                                                .id = MatchId{next_match_++},
                                                .mode = first.mode,
                                                .ranked = first.ranked,
                                                .rules_version = active_rules_.rules().version,
                                                .teams = teams,
                                                .tickets = {tickets_.begin(), ticket}});
  }
}

}  // namespace muster::matching
