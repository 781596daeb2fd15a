#include "matching/answers/wait_estimator.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace muster::matching {
namespace {

constexpr std::size_t most_samples_of_a_tick = 256;
constexpr std::size_t most_samples_of_a_mode = 4096;
constexpr std::size_t neighbours = 21;
/// A sample that is a whole ring older counts as this many points further away.
constexpr double points_per_ring = 100;

}  // namespace

void WaitEstimator::observe(std::span<const std::span<const Slot>> lists, const TicketStore& store,
                            Time now) {
  std::size_t ended = 0;
  for (const std::span<const Slot> slots : lists) ended += slots.size();
  const std::size_t stride = 1 + ended / most_samples_of_a_tick;
  std::size_t skip = 0;
  for (const std::span<const Slot> slots : lists) {
    // Steps of uneven length, so that they do not always meet the same seat of a match.
    for (; skip < slots.size(); skip += 1 + buckets::hash_key(skip) % (2 * stride - 1)) {
      const TicketRecord& ticket = store[slots[skip]];
      add(ticket, store.mode_of(ticket), now);
    }
    skip -= slots.size();
  }
}

void WaitEstimator::add(const TicketRecord& ticket, const Mode& mode, Time now) {
  Sample sample{now - ticket.queued_at, ticket.rating, ticket.party_size};
  if (!mode.roles().empty() && !ticket.roles_of(0).empty())
    sample.role = ticket.roles_of(0).front();

  const auto number = static_cast<std::size_t>(ticket.mode);
  if (histories_.size() <= number) histories_.resize(number + 1);
  History& history = histories_[number];
  if (history.samples.size() < most_samples_of_a_mode) history.samples.emplace_back();
  history.samples[history.added++ % most_samples_of_a_mode] = sample;
}

std::optional<WaitEstimate> WaitEstimator::estimate(const WaitQuery& query) const {
  const auto number = static_cast<std::size_t>(query.mode);
  if (number >= histories_.size() || std::isnan(query.rating)) return std::nullopt;
  const History& history = histories_[number];

  std::vector<std::pair<double, Duration>> alike;  // By distance.
  for (std::size_t age = 0; age < history.samples.size(); ++age) {
    const Sample& sample = history.samples[(history.added - 1 - age) % most_samples_of_a_mode];
    if (sample.party_size != query.party_size || (query.role && sample.role != query.role))
      continue;
    const double staleness = points_per_ring * static_cast<double>(age) / most_samples_of_a_mode;
    alike.emplace_back(std::abs(from_points(sample.rating) - query.rating) + staleness,
                       sample.wait);
  }
  if (alike.empty()) return std::nullopt;

  const std::size_t count = std::min(alike.size(), neighbours);
  std::ranges::nth_element(alike, alike.begin() + static_cast<std::ptrdiff_t>(count - 1));
  alike.resize(count);
  std::ranges::sort(alike, {}, &std::pair<double, Duration>::second);
  return WaitEstimate{
      .median = alike[count / 2].second, .p90 = alike[count * 9 / 10].second, .samples = count};
}

}  // namespace muster::matching
