// Two tasks push to one queue, which the engine must never do. ThreadSanitizer has to report that,
// or its silence about the other tests would mean nothing.

#include "buckets/queue.hpp"
#include "machine/tasks.hpp"

int main() {
  muster::buckets::BlockCache memory{0};
  muster::buckets::Queue queue{memory};
  muster::matching::Tasks{{.threads = 2}}.for_each(
      2, [&](std::size_t task) { queue.push({.seniority = {.id = task}}); });
}
