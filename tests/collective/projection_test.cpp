#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "engine/matrix/partition.h"
#include "engine/methods/catalogue.h"
#include "engine/models/pipeline.h"
#include "engine/models/projection.h"
#include "engine/solvers/conjugate_gradient.h"
#include "engine/solvers/decompositions.h"
#include "engine/solvers/kmeans.h"
#include "tests/support/fixtures.h"
#include "tests/support/literal_ucmaufs.h"

namespace cosift::test {
namespace {

Matrix clustered(Index rows, Index columns) {
  Matrix x = normal_matrix(rows, columns, 1);
  const Matrix centres = 2 * normal_matrix(4, columns / 3, 2);
  for (Index i = 0; i < rows; ++i) x.row(i).head(centres.cols()) += centres.row(i % 4);
  return x;
}

ProjectionProblem problem_of(const Matrix& x, const Params& params,
                             const Communicator& comm = Communicator::world()) {
  return ProjectionProblem::of(distribute(comm, x), params, 1);
}

Matrix gram_of(const Matrix& a) {
  return product(a.transpose(), a);
}

void expect_descent(const Projection& projection) {
  for (std::size_t k = 1; k < projection.objective.size(); ++k)
    EXPECT_LE(projection.objective[k], projection.objective[k - 1] + 1e-9);
  EXPECT_LT(projection.objective.back(), projection.objective.front() - 1e-3);
}

// The last iteration's result, and the D that it used.
std::pair<Projection, Vector> with_last_penalties(const char* method, Projector project,
                                                  const Matrix& x) {
  Params params = default_setting(method).params;
  const Vector r = project(problem_of(x, params.set("iterations", "7")), {}).reweighting;
  return {project(problem_of(x, params.set("iterations", "8")), {}), r.cwiseInverse()};
}

TEST(Mds, MatchesADenseDecompositionAndStopsAtTheRank) {
  for (const Index rank : {3, 39}) {
    const Design design =
        centred_design(distribute(Communicator::world(),
                                  product(normal_matrix(40, rank, 1), normal_matrix(rank, 150, 2))),
                       false);
    const Mds mds = classical_mds(design, 5);
    ASSERT_EQ(mds.dimensions(), std::min<Index>(rank, 5));
    const EigenPairs pairs = symmetric_eigenpairs(gram_of(whole_of(design).transpose()));
    const Matrix expected = pairs.vectors.rightCols(mds.dimensions()) *
                            pairs.values.tail(mds.dimensions()).cwiseSqrt().asDiagonal();
    EXPECT_TRUE(is_near(gather_samples(design.comm(), mds.coordinates).cwiseAbs(),
                        expected.rowwise().reverse().cwiseAbs(), 1e-9));
  }
}

TEST(ConjugateGradient, SolvesColumnsThatAreZeroTinyOrCopies) {
  const Matrix a = gram_of(normal_matrix(50, 40, 1)) + Matrix::Identity(40, 40);
  Matrix b = normal_matrix(40, 5, 2);
  b.col(1).setZero();
  b.col(2) *= 1e-9;
  b.col(3) = 2 * b.col(0);
  Matrix x = Matrix::Zero(40, 5);
  EXPECT_TRUE(conjugate_gradient(
      Communicator::world(), [&](const Matrix& v) { return product(a, v); }, a.diagonal(), b, x,
      1e-10));
  for (Index k = 0; k < 5; ++k) EXPECT_TRUE(is_near(product(a, x.col(k)), b.col(k), 1e-9)) << k;
}

// With more centres than one product takes, and one run's split between two.
TEST(Kmeans, EndsWithEachCentreAtItsMeanAndEachSampleAtItsNearest) {
  const auto comm = Communicator::world();
  const Matrix x = clustered(150, 6);
  const Design design(distribute(comm, x), sequence(6), Vector::Zero(6), Vector::Ones(6));
  for (const Clustering& run : kmeans(design, 7, 20, 1)) {
    Matrix members = Matrix::Zero(design.local_samples(), 7);
    for (Index i = 0; i < members.rows(); ++i) members(i, run.cluster_of[i]) = 1;
    members = gather_samples(comm, members);
    const Matrix offsets = x - product(members, run.centres.transpose());
    EXPECT_LT(product(members.transpose(), offsets).norm(), 1e-10);
    double least = 0;
    for (const auto& sample : x.rowwise())
      least += (run.centres.colwise() - sample.transpose()).colwise().squaredNorm().minCoeff();
    EXPECT_NEAR(offsets.squaredNorm(), least, 1e-9);
    EXPECT_NEAR(run.spread, least, 1e-9);
  }
}

TEST(Ucmaufs, BothRoutesMatchTheLiteralComputationAndMeetTheConstraint) {
  for (const auto& [rows, columns] : {std::pair{30, 90}, {90, 24}}) {
    const Matrix x = clustered(rows, columns);
    const LiteralUcmaufs literal = literal_ucmaufs(x);
    for (const char* route : {"dual", "cg"}) {
      const Params params = default_setting("ucmaufs").params.set("route", route);
      const Projection fast = project_ucmaufs(problem_of(x, params), {});
      EXPECT_TRUE(fast.converged);
      EXPECT_TRUE(is_near(fast.weights.rowwise().norm(), literal.weights.rowwise().norm(), 1e-6))
          << route;
      EXPECT_NEAR(fast.objective.back(), literal.objective, 1e-6 * literal.objective);

      // U depends on the iteration before, so it is rebuilt from that.
      Params fewer = params;
      const Projection before = project_ucmaufs(problem_of(x, fewer.set("iterations", "14")), {});
      const Matrix u = literal_system(literal.x, product(literal.x, before.weights),
                                      literal.alpha * before.reweighting.cwiseInverse())
                           .u;
      EXPECT_TRUE(is_near(product(fast.weights.transpose(), product(u, fast.weights)),
                          Matrix::Identity(5, 5), 1e-8))
          << route;
    }
  }
}

TEST(MdsAufs, IsStationaryForItsLastGraph) {
  const Matrix x = clustered(30, 90);
  Params params = default_setting("mds-aufs").params;
  const Projection before = project_mds_aufs(problem_of(x, params.set("iterations", "7")), {});
  const ProjectionProblem problem = problem_of(x, params.set("iterations", "8"));
  const Matrix scaled = whole_of(problem.design);
  const Matrix b = product(
      scaled.transpose(),
      std::sqrt(5) * gather_samples(problem.design.comm(), problem.mds.coordinates).normalized());
  const Vector d = 0.2 * b.rowwise().norm().maxCoeff() * before.reweighting.cwiseInverse();
  EXPECT_TRUE(is_near(product(literal_system(scaled, product(scaled, before.weights), d).u,
                              project_mds_aufs(problem, {}).weights),
                      b, 1e-9));
}

TEST(Urafs, MeetsBothConstraints) {
  const Matrix x = clustered(30, 90);
  const auto [result, d] = with_last_penalties("urafs", project_urafs, x);
  const Matrix z = product(whole_of(centred_design(distribute(Communicator::world(), x), false)),
                           result.weights);
  EXPECT_TRUE(is_near(gram_of(z) + gram_of(d.cwiseSqrt().asDiagonal() * result.weights),
                      Matrix::Identity(5, 5), 1e-8));
  EXPECT_TRUE(is_near(gram_of(result.embedding), Matrix::Identity(5, 5), 1e-10));
}

TEST(Udfs, DescendsWithOrthonormalColumns) {
  const Projection result = with_last_penalties("udfs", project_udfs, clustered(30, 90)).first;
  expect_descent(result);
  EXPECT_TRUE(is_near(gram_of(result.weights), Matrix::Identity(5, 5), 1e-8));
}

TEST(NdfsAndJelsr, DescendAndSolveTheirRegression) {
  const Matrix x = clustered(30, 90);
  const Matrix scaled = whole_of(centred_design(distribute(Communicator::world(), x), false));
  const auto ndfs = with_last_penalties("ndfs", project_ndfs, x);
  const auto jelsr = with_last_penalties("jelsr", project_jelsr, x);
  for (const auto& [result, d] : {ndfs, jelsr}) {
    expect_descent(result);
    EXPECT_TRUE(
        is_near(product(scaled.transpose(), result.embedding - product(scaled, result.weights)),
                d.asDiagonal() * result.weights, 1e-9));
  }
  EXPECT_GE(ndfs.first.embedding.minCoeff(), 0);
  EXPECT_TRUE(is_near(gram_of(jelsr.first.embedding), Matrix::Identity(5, 5), 1e-10));
}

TEST(Rankings, AreTheSameOnOneRankAndOnAllAndWhenSparse) {
  const Matrix x = clustered(30, 90).cwiseMax(0);
  for (const Method& method : all_methods()) {
    if (!method.is_unsupervised()) continue;
    const Setting setting = default_setting(method.name);
    const Ranking alone = rank_features(distribute(Communicator::self(), x), setting, {}, 1);
    const Ranking together =
        rank_features(distribute_sparse(Communicator::world(), x), setting, {}, 1);
    EXPECT_EQ(first_of(together.order, 20), first_of(alone.order, 20)) << method.name;
    EXPECT_TRUE(is_near(to_vector(together.scores), to_vector(alone.scores), 1e-7)) << method.name;
  }
}

}  // namespace
}  // namespace cosift::test
