#pragma once

#include <cstddef>
#include <map>
#include <span>
#include <vector>

#include "matching/answers/diagnosis.hpp"
#include "matching/answers/wording.hpp"
#include "matching/intake/ticket_store.hpp"
#include "matching/tick/delivery.hpp"

namespace muster::matching {

/// Says why a ticket waits, or has timed out. It does nothing until it is asked, and changes
/// nothing that a tick would notice.
class Explainer final : public TimeoutExplainer {
 public:
  explicit Explainer(TicketStore& store) : store_{store}, diagnosis_{store.availability()} {}

  [[nodiscard]] Explanation explain(Slot slot, Time now);

  void start_timeouts(std::span<const Slot> slots, Time now) override;
  /// After 256 from one pool, tickets of one band that the rules cannot tell apart share an answer.
  [[nodiscard]] Explanation explain_timeout(std::size_t position) override;

 private:
  [[nodiscard]] Explanation explain_in_its_pool(std::size_t position);
  void look_at_pool_of(const TicketRecord& ticket, Time now, std::span<buckets::Band> timed_out);
  void file_timeouts_around(std::size_t position);
  [[nodiscard]] std::vector<std::uint64_t> likeness_of(const TicketRecord& ticket) const;

  TicketStore& store_;
  Diagnosis diagnosis_;

  std::span<const Slot> timed_out_;
  Time timed_out_at_;
  std::map<TicketId, std::vector<VariantAnswer>> of_variants_;
  // Of the pool whose timeouts were last asked about.
  std::size_t pool_begin_ = 0;
  std::size_t pool_end_ = 0;
  buckets::BlockCache queue_memory_{0};
  buckets::Bands bands_;
  bool is_looking_at_timeouts_ = false;
  std::size_t explained_ = 0;
  std::map<std::vector<std::uint64_t>, Explanation> shared_;
};

}  // namespace muster::matching
