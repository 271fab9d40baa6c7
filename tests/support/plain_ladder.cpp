#include "tests/support/plain_ladder.h"

#include <Eigen/Cholesky>
#include <algorithm>
#include <cmath>
#include <functional>
#include <utility>

namespace cosift::test {
namespace {

using Eigen::indexing::all;

Matrix standardised(Matrix columns, const Vector& weights) {
  for (auto column : columns.colwise()) {
    column.array() -= column.dot(weights) / weights.sum();
    const double deviation = std::sqrt(column.cwiseAbs2().dot(weights) / weights.sum());
    if (deviation > 0) column /= deviation;
  }
  return columns;
}

double smoothed_loss(const WholeCohort& cohort, const Matrix& margins) {
  const double rows = real(margins.rows());
  const double n = std::pow(cohort.weights.sum(), 2) / cohort.weights.squaredNorm();
  if (cohort.outcome == OutcomeKind::continuous)
    return n / 2 * std::log(2 * cohort.loss(margins) / rows);
  if (cohort.outcome == OutcomeKind::survival) return cohort.loss(margins) * n / rows;
  double loss = 0;
  for (Index i = 0; i < margins.rows(); ++i) {
    const Vector y = Vector::Unit(cohort.classes, cohort.labels[i]);
    const Vector logs = margins.row(i).array() - std::log(margins.row(i).array().exp().sum());
    loss -= cohort.weights[i] * logs.dot(y + 2 / n * (class_shares(cohort).transpose() - y));
  }
  return loss * n / rows;
}

double least_point(const std::function<double(double)>& loss, double high) {
  double low = 0;
  while (high - low > 1e-8) {
    const double third = (high - low) / 3;
    loss(low + third) <= loss(high - third) ? high -= third : low += third;
  }
  return low;
}

}  // namespace

Eigen::RowVectorXd class_shares(const WholeCohort& cohort) {
  Eigen::RowVectorXd shares = Eigen::RowVectorXd::Zero(cohort.classes);
  for (Index i = 0; i < cohort.x.rows(); ++i) shares[cohort.labels[i]] += cohort.weights[i];
  return shares / shares.sum();
}

std::vector<WholeCohort> with_outliers(std::vector<WholeCohort> cohorts) {
  for (WholeCohort& cohort : cohorts) {
    cohort.x(3, 1) = 9;
    cohort.x(5, 7) = -500;
    // Even its zeros are beyond the limits.
    cohort.x.col(8).tail(cohort.x.rows() - 2).array() += 40;
    cohort.x.col(8).head(2).setZero();
  }
  return cohorts;
}

PlainDescent::PlainDescent(const WholeCohort& cohort, const Indices& own_rows, const Indices& lower)
    : rows(own_rows), own(cohort.rows(own_rows)) {
  const Index n = cohort.x.rows();
  const Index p = cohort.x.cols();
  const Index covariates = cohort.covariates.cols();
  const double limit = std::max(2.5, std::sqrt(n) / 6);
  columns.setOnes(n, p + covariates + (cohort.outcome == OutcomeKind::survival ? 0 : 1));
  columns.leftCols(p) = standardised(cohort.x, Vector::Ones(n)).cwiseMin(limit).cwiseMax(-limit);
  for (Index j = 0; j < p; ++j) columns.col(j).array() -= columns(rows, j).mean();
  columns.middleCols(p, covariates) = standardised(cohort.covariates, Vector::Ones(n));
  fixed = sequence({p, columns.cols()});
  null.setZero(n, std::max(own.classes, 1));
  if (own.classes > 0) {
    null.rowwise() = Eigen::RowVectorXd(class_shares(own).array().log());
    c = 1.0 / own.classes;
  } else if (own.outcome == OutcomeKind::continuous) {
    null.setConstant(own.weights.dot(own.values) / own.weights.sum());
    c = 0.5;
  }
  if (covariates > 0) null += product(columns(all, fixed), solve({}, {}, 1));

  Indices genes = sequence(p);
  Array s = Array::Ones(p);
  for (Index k = 0; k < 4 + std::ssize(lower); ++k) {
    genes.resize(k < 4 ? p : lower[k - 4]);
    const Matrix b = k < 4 ? solve(genes, Array::Ones(p), std::pow(8, k - 3))
                           : solve(genes, s(genes).pow(0.75), 1);
    margins.push_back(product(columns(all, concatenated(genes, fixed)), b));
    s(genes) = b.topRows(std::ssize(genes)).rowwise().norm().array();
    std::ranges::sort(genes, std::greater(), [&](Index j) { return s[j]; });
    orders.push_back(genes);
  }
}

Matrix PlainDescent::solve(const Indices& genes, const Array& shares, double level) const {
  const Indices used = concatenated(genes, fixed);
  Vector gamma = Vector::Constant(std::ssize(used), 100);
  gamma.head(shares.size()) = level * std::sqrt(shares.size()) / (8 * c) * shares / shares.sum();
  return own.ridge(columns(rows, used), gamma, null(rows, all));
}

Matrix PlainDescent::solve_evenly(const Indices& genes) const {
  return product(columns(all, concatenated(genes, fixed)),
                 solve(genes, Array::Ones(std::ssize(genes)), 0.5));
}

template <class MarginsOf>
Matrix PlainLadder::pooled(MarginsOf margins_of) const {
  Matrix found = descents[0].null;
  for (std::size_t fold = 0; fold < splits.size(); ++fold) {
    const Matrix margins = margins_of(descents[fold]);
    found(splits[fold].held_out, all) = margins(splits[fold].held_out, all);
  }
  return found;
}

PlainLadder::PlainLadder(WholeCohort whole, const std::vector<int>& fold_of, const Indices& lower)
    : cohort(std::move(whole)) {
  for (int fold = 0; fold < 5; ++fold)
    descents.emplace_back(cohort, splits.emplace_back(Split::of(fold_of, fold)).training, lower);
  descents.emplace_back(cohort, sequence(cohort.x.rows()), lower);
  null_loss = smoothed_loss(cohort, pooled([](const PlainDescent& d) { return d.null; }));
  weights.resize(4 + std::ssize(lower));
  for (Index k = 0; k < weights.size(); ++k) {
    scores.push_back(score(pooled([&](const PlainDescent& d) { return d.margins[k]; })));
    weights[k] = std::exp(-scores[k].loss / 2) / (k < 4 ? 4 : real(lower.size()));
  }
  weights = (weights / weights.sum() < 0.01).select(0, weights).eval();
  weights /= weights.sum();
}

PlainScore PlainLadder::score(const Matrix& margins) const {
  const Matrix null = pooled([](const PlainDescent& d) { return d.null; });
  const auto loss = [&](double slope) { return smoothed_loss(cohort, null + slope * margins); };
  const double slope =
      least_point(loss, 32 / std::sqrt((margins.array() - margins.mean()).square().mean()));
  return {slope, loss(slope), null + slope * margins};
}

Matrix PlainLadder::sum(const PlainDescent& descent) const {
  Matrix total = 0 * descent.null;
  for (Index k = 0; k < weights.size(); ++k)
    total += weights[k] * scores[k].slope * descent.margins[k];
  return total;
}

Indices PlainLadder::panel(const PlainDescent& descent, Index size) const {
  const Vector& w = descent.own.weights;
  const Matrix residuals = -descent.own.residuals(descent.null(descent.rows, all));
  const Matrix target = standardised(sum(descent)(descent.rows, all), w) +
                        standardised(residuals.array().colwise() / w.array().max(1e-300), w);
  const auto explained = [&](const Indices& genes) {
    const Matrix a = descent.columns(descent.rows, concatenated(genes, descent.fixed));
    const Matrix weighted = (w.asDiagonal() * a).transpose();
    Matrix gram = product(weighted, a);
    gram.diagonal().head(std::ssize(genes)).array() += 100;
    const Matrix products = product(weighted, target);
    return products.cwiseProduct(gram.ldlt().solve(products)).sum();
  };
  Indices chosen;
  Indices left = sequence(cohort.x.cols());
  while (std::ssize(chosen) < size) {
    chosen.push_back(
        std::ranges::max(left, {}, [&](Index j) { return explained(concatenated(chosen, {j})); }));
    std::erase(left, chosen.back());
  }
  return chosen;
}

PlainScore PlainLadder::panel_score(Index size) const {
  return score(pooled([&](const PlainDescent& d) { return d.solve_evenly(panel(d, size)); }));
}

}  // namespace cosift::test
