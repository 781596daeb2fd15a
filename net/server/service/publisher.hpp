#pragma once

#include <functional>

#include "muster/hub.hpp"
#include "muster/wire/events.hpp"
#include "server/service/traffic_observer.hpp"

namespace muster::net {

struct State;

/// Turns what the hub reports into events, metrics, log lines and recorded traffic.
class Publisher final : public HubListener {
 public:
  explicit Publisher(State& state) : state_{state} {}

  void begin_tick() { explanations_left_ = explanations_per_tick; }
  void publish(wire::Event::Body body);

  void on_accepted(const Accepted& event) override;
  void on_rejected(const Rejected& event) override;
  void on_update_answered(const UpdateAnswered& event) override;
  void on_match_found(const Match& match) override;
  void on_match_failed(const MatchFailed& event) override;
  void on_queue_changed(const QueueChanged& event) override;
  void on_backfill_found(const BackfillFound& event) override;
  void on_offer_ended(const OfferEnded& event) override;
  void on_plugin_failed(const PluginFailed& event) override;

  void on_party_changed(const PartyChanged& event) override;
  void on_member_left(const MemberLeft& event) override;
  void on_invitation_changed(const InvitationChanged& event) override;

  void on_instance_command(const InstanceCommand& command) override;
  void on_instance_requested(const InstanceRequested& event) override;
  void on_ready_check_started(const ReadyCheckStarted& event) override;
  void on_assignment(const Assignment& event) override;
  void on_player_released(const PlayerReleased& event) override;
  void on_match_changed(const MatchChanged& event) override;
  void on_match_aborted(const MatchAborted& event) override;
  void on_ticket_returned(const TicketReturned& event) override;
  void on_player_penalised(const PlayerPenalised& event) override;
  void on_bot_replaced(const BotReplaced& event) override;
  void on_game_ended(const GameEnded& event) override;
  void on_outage_changed(const OutageChanged& event) override;
  void on_start_failed(const StartFailed& event) override;
  void on_ratings_changed(const RatingsChanged& event) override;

  // `State::measure` takes these to the metrics, whose counters are too slow for each match.
  std::size_t events = 0;
  std::size_t matches = 0;
  std::size_t matched_tickets = 0;

 private:
  /// Explaining a timeout reads up to a thousand tickets.
  static constexpr std::size_t explanations_per_tick = 100;

  void append(wire::Event& event);
  void end_ticket(const Ticket& ticket, Code cause, std::string reason);
  void count_matched(const Match& match, bool is_backfill);
  [[nodiscard]] TrafficObserver::Moment moment() const;

  State& state_;
  std::size_t explanations_left_ = 0;
  wire::Event match_event_{.body = wire::Match{}};
};

}  // namespace muster::net
