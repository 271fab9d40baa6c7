#include "engine/parallel/communicator.h"

#include <gtest/gtest.h>

#include "engine/base/error.h"

namespace cosift {
namespace {

TEST(Communicator, SharesCoverEverythingInOrder) {
  const auto comm = Communicator::world();
  for (const Index total : {0, 1, 2, 5, 1001}) {
    const Indices mine = sequence(comm.share_of(total));
    EXPECT_EQ(comm.all_gather(std::span(mine)), sequence(total));
    EXPECT_EQ(comm.gather(std::span(mine)), comm.is_root() ? sequence(total) : Indices());
    EXPECT_EQ(comm.sum(std::ssize(mine)), total);
  }
}

TEST(Communicator, BroadcastsTextOfAnyLength) {
  const auto comm = Communicator::world();
  const int last = comm.size() - 1;
  EXPECT_EQ(comm.from_rank(std::string(comm.rank() + 1, 'x'), last), std::string(last + 1, 'x'));
}

TEST(Communicator, AFailureOfTheLastRankReachesAll) {
  const auto comm = Communicator::world();
  try {
    comm.agree([&] {
      if (comm.rank() == comm.size() - 1) throw input_error("rank {} failed", comm.rank());
    });
    ADD_FAILURE() << "nothing was thrown";
  } catch (const Error& error) {
    EXPECT_EQ(error.what(), fmt::format("rank {} failed", comm.size() - 1));
    EXPECT_EQ(error.kind(), Error::Kind::input);
  }
}

TEST(Communicator, RunningOutOfMemoryBecomesAnAgreedError) {
  EXPECT_THROW(Communicator::world().on_root([] { throw std::bad_alloc(); }), Error);
}

TEST(Communicator, WatchedWorkFailsOnAllRanksWhereverOneFails) {
  const auto comm = Communicator::world();
  for (int culprit = 0; culprit < comm.size(); ++culprit) {
    for (const int moment : {0, 1, 2, 3}) {
      std::string message;
      try {
        comm.watch([&](const Communicator& ranks) {
          const auto may_fail = [&](int now) {
            if (now == moment && ranks.rank() == culprit) throw std::bad_alloc();
          };
          may_fail(0);
          EXPECT_EQ(ranks.sum(Index{1}), ranks.size());
          may_fail(1);
          try {
            ranks.from_root(std::string("text"));
            may_fail(2);
            ranks.agree([] {});
          } catch (const Error&) {
            ADD_FAILURE() << "the work caught another rank's failure";
          }
          may_fail(3);
        });
      } catch (const Error& error) {
        message = error.what();
      }
      EXPECT_TRUE(message.starts_with("out of memory")) << culprit << " at " << moment;
    }
  }
  EXPECT_EQ(comm.sum(Index{1}), comm.size());
}

TEST(Communicator, ThreadsMakeEveryCollective) {
  Communicator::on_threads(3, [](const Communicator& comm) {
    const Indices mine = sequence(comm.share_of(2));  // The root has none.
    EXPECT_EQ(comm.all_gather(std::span(mine)), sequence(2));
    EXPECT_EQ(comm.scatter(comm.is_root() ? sequence(2) : Indices(), std::ssize(mine)), mine);
    std::vector<double> values(5, comm.rank() + 1);
    comm.sum(values);
    EXPECT_EQ(values, std::vector<double>(5, 6));
    EXPECT_EQ(comm.min(Index{5 - comm.rank()}), 3);
    const Index rank = comm.rank();
    EXPECT_EQ(comm.exchange(std::vector<Indices>{{rank}, {10 + rank}, {20 + rank}}),
              (std::vector<Indices>{{10 * rank}, {10 * rank + 1}, {10 * rank + 2}}));
    EXPECT_EQ(comm.split(comm.rank() % 2).sum(rank), rank == 1 ? 1 : 2);
    EXPECT_EQ(comm.shared_from_root(Indices{rank}), Indices{0});
  });
}

TEST(Communicator, NoThreadWaitsForOneThatFailed) {
  const auto work = [](const Communicator& comm) {
    const Communicator part = comm.split(comm.rank() / 2);
    if (comm.rank() == 1) throw std::bad_alloc();
    part.sum(1.0);
    comm.sum(1.0);
  };
  EXPECT_THROW(Communicator::on_threads(3, work), std::bad_alloc);
}

}  // namespace
}  // namespace cosift
