#include "buckets/claims.hpp"

#include <functional>
#include <thread>

#include <gtest/gtest.h>

namespace muster::buckets {
namespace {

TEST(Claims, GoToTheFirstCandidateInOrderWhicheverThreadBidsFirst) {
  constexpr Claims::Candidate tickets = 50'000;
  constexpr Claims::Candidate width = 4;
  Claims claims;
  claims.grow(tickets + width);
  // Candidate n wants tickets n to n + 3, so neighbours are on different threads.
  std::vector<std::jthread> threads;
  for (Claims::Candidate first = 0; first < width; ++first) {
    threads.emplace_back([&claims, first] {
      for (Claims::Candidate candidate = first; candidate < tickets; candidate += width) {
        for (std::size_t seat = 0; seat < width; ++seat) {
          claims.bid(candidate + seat, candidate, std::greater{});
        }
      }
    });
  }
  threads.clear();
  for (Claims::Candidate ticket = 0; ticket < tickets; ++ticket) {
    ASSERT_TRUE(claims.holds(ticket, ticket)) << ticket;
  }
}

}  // namespace
}  // namespace muster::buckets
