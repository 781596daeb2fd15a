#include "matching/delivery.hpp"

namespace muster::matching {

/// Walks a list of slots. Their records lie all over the store, so it fetches each well ahead.
class Delivery::Reader {
 public:
  Reader(const WaitingRoom& room, std::span<const Slot> slots) : room_{room}, rest_{slots} {}

  [[nodiscard]] bool empty() const { return rest_.empty(); }
  [[nodiscard]] const TicketRecord& peek() const { return room_[rest_.front()]; }

  const TicketRecord& next() {
    constexpr std::size_t lead = 24;
    if (rest_.size() > lead) room_.prefetch_record(rest_[lead]);
    const TicketRecord& ticket = peek();
    rest_ = rest_.subspan(1);
    return ticket;
  }

 private:
  const WaitingRoom& room_;
  std::span<const Slot> rest_;
};

void Delivery::deliver(const Outcome& outcome, Time now, Reporter& reporter) {
  for (const MatchList* matches : outcome.matches) deliver(*matches, now, reporter);
  for (const std::span<const Slot> slots : outcome.expired) {
    for (Reader tickets{room_, slots}; !tickets.empty();) {
      reporter.report(&Listener::on_match_failed,
                      {now, tickets.next().view(), Code::match_timeout});
    }
  }
}

void Delivery::deliver(const MatchList& matches, Time now, Reporter& reporter) {
  Reader records{room_, matches.slots()};
  if (!records.empty() && tickets_.empty()) {
    tickets_.resize(limits::seats, records.peek().view());
    teams_.resize(limits::seats);
  }
  while (!records.empty()) {
    const TicketRecord& first = records.peek();
    const Mode& mode = room_.mode_of(first);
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
      team = {.tickets = {team_begin, ticket},
              .rating = static_cast<double>(strength) / static_cast<double>(one_point * team_size)};
    }
    reporter.report(&Listener::on_match_found, {.time = now,
                                                .id = MatchId{next_match_++},
                                                .mode = first.mode,
                                                .ranked = first.ranked,
                                                .rules_version = rules_version_,
                                                .teams = teams,
                                                .tickets = {tickets_.begin(), ticket}});
  }
}

}  // namespace muster::matching
