#include "engine/matrix/scratch.h"

#include <sys/mman.h>

#include <cstdio>
#include <memory>

#include "engine/base/error.h"
#include "engine/methods/catalogue.h"
#include "engine/models/ladder/curve.h"
#include "engine/models/pipeline.h"
#include "tests/support/whole_cohort.h"

namespace cosift::test {
namespace {

std::shared_ptr<Scratch> scratch_with(Index room) {
  const auto scratch = std::make_shared<Scratch>();
  scratch->new_file = [] {
    const std::shared_ptr<std::FILE> file(std::tmpfile(), std::fclose);
    const auto map = [file] {
      std::fflush(file.get());
      const std::size_t size = std::ftell(file.get());
      void* const memory =
          mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, fileno(file.get()), 0);
      return std::shared_ptr<std::byte>(static_cast<std::byte*>(memory),
                                        [size](std::byte* mapped) { munmap(mapped, size); });
    };
    const auto append = [file](std::span<const std::byte> bytes) {
      if (!bytes.empty()) std::fwrite(bytes.data(), 1, bytes.size(), file.get());
    };
    return Scratch::File{append, map};
  };
  scratch->block_bytes = 7000;
  scratch->room = room;
  return scratch;
}

TrainingSet moved_to(const std::shared_ptr<Scratch>& scratch, TrainingSet set) {
  const RowMatrix held = set.samples.matrix;
  set.samples.matrix = RowMatrix::on_scratch(scratch, held.rows(), 8 * held.columns(),
                                             [&](Range rows) { return held.slice(rows); });
  return set;
}

std::vector<double> gene_weights(const Fit& fit) {
  std::vector<double> weights;
  for (const LinearPredictor& part : fit.model.parts)
    weights = concatenated(std::move(weights), each(part.terms, &Term::weight));
  return weights;
}

TEST(Scratch, ALadderIsTheSameWithAnyRoomInMemory) {
  for (const Index rows : {12, 4100}) {
    for (const WholeCohort& cohort : cohorts_of_each_kind(rows, 30)) {
      for (const bool sparse : {false, true}) {
        const TrainingSet held = cohort.on(Communicator::world(), sparse);
        const std::vector<double> expected =
            gene_weights(fit_model(held, default_setting("ladder")));
        for (const Index room : {0, 70'000, 1'000'000}) {
          const TrainingSet streamed = moved_to(scratch_with(room), held);
          EXPECT_EQ(gene_weights(fit_model(streamed, default_setting("ladder"))), expected);
        }
      }
    }
  }
}

TEST(Scratch, ALateBlockInDoubleWidensAllAndWritesOutlastTheirRelease) {
  constexpr Index rows = 200;
  constexpr Index columns = 50'000;
  const auto scratch = scratch_with(0);
  const RowMatrix matrix = RowMatrix::on_scratch(scratch, rows, 4 * columns, [](Range some) {
    const RowMatrix block = RowMatrix::allocate<float>(some.size(), columns);
    std::ranges::fill(block.values<float>(), static_cast<float>(some.begin));
    return some.begin == 3 ? block.widened() : block;
  });
  ASSERT_TRUE(matrix.is_double());
  for (Index i = 0; i < rows; ++i) matrix.with_row(i, [](auto values) { values.back() += 1; });
  const Index once = scratch->bytes_read;
  for (Index i = 0; i < rows; ++i)
    matrix.with_row(i, [&](auto values) { EXPECT_EQ(values.front() + values.back(), 2 * i + 1); });
  EXPECT_GE(once, matrix.bytes());
  EXPECT_GE(scratch->bytes_read, 2 * matrix.bytes());
}

TEST(Scratch, OneRanksFullDiskIsAnErrorOnAll) {
  const Communicator comm = Communicator::world();
  const auto scratch = scratch_with(0);
  const TrainingSet set = moved_to(scratch, cohorts_of_each_kind(40, 12)[0].on(comm, true));
  if (comm.rank() == comm.size() - 1)
    scratch->new_file = []() -> Scratch::File { throw run_error("the disk is full."); };
  EXPECT_THROW(fit_model(set, default_setting("ladder")), Error);
}

// So many samples that the rungs which only rank are fitted on a sample.
TEST(VeryManySamples, AFitResumesFromEachOfItsSolves) {
  const TrainingSet set =
      WholeCohort::of(OutcomeKind::classes, 4, 50'010, 9).on(Communicator::world());
  const Params params = default_setting("ladder").params;
  CheckpointState state;
  std::vector<SavedSteps> places;
  state.after_saving = [&] { places.push_back(state.by_step); };
  const LadderFit whole = fit_ladder(set, params, {}, {.checkpoint = Checkpoint(state)});
  ASSERT_TRUE(whole.ladder.rungs.back().is_sampled);
  ASSERT_TRUE(state.by_step.contains("/refit/0"));
  for (const std::size_t last : {std::size_t{4}, places.size() - 2, places.size() - 1}) {
    CheckpointState saved{places[last], {}};
    const LadderFit resumed = fit_ladder(set, params, {}, {.checkpoint = Checkpoint(saved)});
    EXPECT_EQ(resumed.order, whole.order);
    const Vector expected = to_vector(gene_weights(whole));
    EXPECT_LT((to_vector(gene_weights(resumed)) - expected).norm(), 1e-4 * expected.norm());
  }
}

}  // namespace
}  // namespace cosift::test
