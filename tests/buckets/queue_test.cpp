#include "buckets/queue.hpp"

#include <iterator>
#include <map>

#include "buckets/block_cache.hpp"
#include "support/property.hpp"

namespace muster::test {
namespace {

using buckets::Entry;
using buckets::Seniority;

void expect_same(buckets::Queue& queue, const std::map<Seniority, Entry>& model) {
  const auto count = between<std::size_t>(0, model.size() + 1);
  const std::span<const Entry> oldest = queue.oldest(count);
  RC_ASSERT(oldest.size() == std::min(count, model.size()));
  for (auto expected = model.begin(); const Entry& entry : oldest) {
    RC_ASSERT(entry.slot == (expected++)->second.slot);
    RC_ASSERT(queue.lowest_rating() <= entry.rating && entry.rating <= queue.highest_rating());
  }
}

RC_GTEST_PROP(Queue, BehavesLikeASortedMap, ()) {
  buckets::BlockCache memory{between<std::size_t>(0, 1000)};
  buckets::Queue queue{memory};
  std::map<Seniority, Entry> model;
  for (std::uint32_t step = 0; step < 80; ++step) {
    if (const int action = model.empty() ? 0 : between(0, 9); action < 6) {
      const Entry entry{{one_in(4) ? between(0, 20) : 20, step}, between(-50, 50), step};
      queue.push(entry);
      model[entry.seniority] = entry;
    } else if (action < 8) {
      const auto victim =
          std::next(model.begin(), between<std::ptrdiff_t>(0, std::ssize(model) - 1));
      queue.erase(victim->first);
      if (one_in(3)) {
        queue.push(victim->second);  // As when a cap undoes its match.
      } else {
        model.erase(victim);
      }
    } else if (action == 8) {
      queue.pop(1);
      model.erase(model.begin());
    } else {
      expect_same(queue, model);
    }
    RC_ASSERT(queue.size() == model.size());
  }
}

}  // namespace
}  // namespace muster::test
