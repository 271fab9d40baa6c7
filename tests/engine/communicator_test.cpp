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

}  // namespace
}  // namespace cosift
