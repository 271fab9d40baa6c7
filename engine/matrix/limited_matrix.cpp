#include "engine/matrix/limited_matrix.h"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <utility>

#include "engine/base/rounding.h"

namespace cosift {
namespace {

using Operand = LimitedMatrix::Operand;

constexpr double vector_base = kernels::integer::largest_entry;
constexpr int moment_bits = 24;

// No sample then has more than about 1/36 of a gene's variance.
double limit_for(Index samples) {
  return std::max(2.5, std::sqrt(real(samples)) / 6);
}

// The power of two in which a vector's largest entry just fits a digit.
double unit_for(double largest) {
  constexpr int least_exponent = -900;
  int exponent = 0;
  std::frexp(with_bits(largest, moment_bits), &exponent);
  return std::ldexp(1, std::max(exponent, least_exponent)) / vector_base;
}

// Rounds `values` to so many digits of `unit`, and calls `take` with each of those digits.
template <class Take>
void round_to_digits(Array& values, double unit, Index digits, Take take) {
  // Adding this leaves no bit for a fraction.
  constexpr double shift = 0x1.8p52;
  Array whole = (values * (1 / unit) + shift) - shift;
  take(0, whole);
  if (digits > 1) {
    const Array rest = ((values * (1 / unit) - whole) * vector_base + shift) - shift;
    take(1, rest);
    whole += rest / vector_base;
  }
  values = whole * unit;
}

// The inverse: a vector from its digits, which are neighbouring columns.
void join_digits(Matrix& products, Index first, Index digits) {
  if (digits > 1) products.col(first) += products.col(first + 1) / vector_base;
}

Index vectors_in(std::span<const Operand> operands) {
  Index count = 0;
  for (const Operand& operand : operands) count += operand.vectors->cols();
  return count;
}

// Where each of `some` stands in `all`; or nothing, if they are the same.
Indices places_in(const Indices& all, const Indices& some) {
  if (all.size() == some.size()) return {};
  Indices places(some.size());
  for (Index k = 0, found = 0; found < std::ssize(some); ++k) {
    places[found] = k;
    found += all[k] == some[found] ? 1 : 0;
  }
  return places;
}

// Calls `pass` with all operands and all their genes, or with each alone if that is cheaper.
template <class Pass>
void in_passes(std::span<const Operand> operands, Pass pass) {
  // Reading a gene costs about as much as multiplying it by so many vectors.
  constexpr Index reading = 4;
  std::vector<const CentredGenes*> lists;
  Index apart = 0;
  for (const auto& [genes, vectors] : operands) {
    lists.push_back(genes);
    apart += genes->size() * (reading + vectors->cols());
  }
  const Indices all = union_of(lists);
  if (std::ssize(all) * (reading + vectors_in(operands)) <= apart) return pass(operands, all);
  for (const Operand& operand : operands) pass(std::span(&operand, 1), operand.genes->columns);
}

}  // namespace

Indices union_of(std::span<const CentredGenes* const> lists) {
  Indices all;
  for (const CentredGenes* genes : lists) {
    if (all == genes->columns) continue;
    Indices wider;
    wider.reserve(all.size() + genes->columns.size());
    std::ranges::set_union(all, genes->columns, std::back_inserter(wider));
    all = std::move(wider);
  }
  return all;
}

LimitedMatrix::LimitedMatrix(const Samples& samples, const ColumnMoments& moments, int digits)
    : comm_(samples.comm), local_samples_(samples.local_count()) {
  const double limit = limit_for(comm_.sum(local_samples_));
  const Indices varying = moments.varying();
  Array means = Array::Zero(moments.mean.size());
  Array deviations = Array::Ones(means.size());
  low_ = high_ = means;
  for (const Index j : varying) {
    deviations[j] = with_bits(moments.deviation[j], moment_bits);
    const double grain = std::ldexp(deviations[j], -moment_bits);
    means[j] = std::round(moments.mean[j] / grain) * grain;
    low_[j] = means[j] - limit * deviations[j];
    high_[j] = means[j] + limit * deviations[j];
  }
  const auto grid = std::make_shared<const IntegerGrid>(IntegerGrid::of(samples, low_, high_));
  steps_ = 1 / (grid->per_unit * deviations);
  origins_ = (grid->origin - means) / deviations;
  for (int digit = 0; digit < digits; ++digit) digits_.emplace_back(samples, grid, digit);
  hold(varying);
}

void LimitedMatrix::hold(const Indices& columns) {
  for (IntegerMatrix& digit : digits_) digit.hold(columns);
}

std::vector<CentredGenes> LimitedMatrix::centred(const Indices& columns, Matrix marks) const {
  const CentredGenes about_means{columns, Vector::Zero(std::ssize(columns))};
  const Matrix sums = transpose_times({{{&about_means, &marks}}})[0];
  std::vector<CentredGenes> lists;
  for (Index k = 0; k < marks.cols(); ++k)
    lists.push_back({columns, sums.col(k) / comm_.sum(marks.col(k).sum())});
  return lists;
}

// What a centred gene is where its whole number is zero.
Vector LimitedMatrix::offsets(const CentredGenes& genes) const {
  return origins_(genes.columns) - genes.centres.array();
}

std::vector<Matrix> LimitedMatrix::times(std::span<const Operand> operands,
                                         int least_digits) const {
  std::vector<Matrix> products;
  in_passes(operands, [&](std::span<const Operand> some, const Indices& columns) {
    add_times(some, columns, std::max<Index>(least_digits, std::ssize(digits_)), products);
  });
  return products;
}

std::vector<Matrix> LimitedMatrix::transpose_times(std::span<const Operand> operands,
                                                   int least_digits) const {
  std::vector<Matrix> products;
  in_passes(operands, [&](std::span<const Operand> some, const Indices& columns) {
    add_transpose_times(some, columns, std::max<Index>(least_digits, std::ssize(digits_)),
                        products);
  });
  return products;
}

void LimitedMatrix::add_times(std::span<const Operand> operands, const Indices& columns,
                              Index digits, std::vector<Matrix>& products) const {
  const Index count = vectors_in(operands);
  ShortMatrix whole = IntegerMatrix::vectors(std::ssize(columns), count * digits);
  Array units(count);
  Array constants(count);
  Index next = 0;
  for (const auto& [genes, vectors] : operands) {
    const Indices places = places_in(columns, genes->columns);
    const Array steps = steps_(genes->columns);
    const Array per_step = steps.inverse();
    const Vector at_zero = offsets(*genes);
    Array scaled;
    for (auto vector : vectors->colwise()) {
      scaled = vector.array() * steps;
      units[next] = unit_for(scaled.matrix().lpNorm<Eigen::Infinity>());
      round_to_digits(scaled, units[next], digits, [&](Index digit, const Array& values) {
        auto to = whole.col(next * digits + digit);
        if (places.empty()) to.head(values.size()) = values.cast<std::int16_t>();
        if (!places.empty()) to(places) = values.cast<std::int16_t>();
      });
      vector = scaled * per_step;
      constants[next++] = at_zero.dot(vector);
    }
  }
  Matrix sums = digits_[0].times(columns, whole);
  if (digits_.size() > 1) sums += digits_[1].times(columns, whole) / IntegerGrid::base;
  next = 0;
  for (const Operand& operand : operands) {
    for (auto product : products.emplace_back(local_samples_, operand.vectors->cols()).colwise()) {
      join_digits(sums, next * digits, digits);
      product = sums.col(next * digits).array() * units[next] + constants[next];
      ++next;
    }
  }
}

void LimitedMatrix::add_transpose_times(std::span<const Operand> operands, const Indices& columns,
                                        Index digits, std::vector<Matrix>& products) const {
  const Index count = vectors_in(operands);
  Array units(count);
  Index next = 0;
  for (const Operand& operand : operands) {
    for (const auto vector : operand.vectors->colwise())
      units[next++] = -vector.lpNorm<Eigen::Infinity>();
  }
  comm_.min(entries(units));
  ShortMatrix whole = IntegerMatrix::vectors(local_samples_, count * digits);
  Array totals(count);
  next = 0;
  for (const Operand& operand : operands) {
    for (auto vector : operand.vectors->colwise()) {
      Array values = vector;
      units[next] = unit_for(-units[next]);
      round_to_digits(values, units[next], digits, [&](Index digit, const Array& rounded) {
        whole.col(next * digits + digit).head(local_samples_) = rounded.cast<std::int16_t>();
      });
      vector = values;
      totals[next++] = values.sum();
    }
  }
  comm_.sum(entries(totals));
  // Each digit is summed over the ranks while it is still whole.
  const auto reduced = [&](const IntegerMatrix& digit) {
    Matrix part = digit.transpose_times(columns, whole);
    comm_.sum(entries(part));
    return part;
  };
  Matrix sums = reduced(digits_[0]);
  if (digits_.size() > 1) sums += reduced(digits_[1]) / IntegerGrid::base;
  next = 0;
  for (const auto& [genes, vectors] : operands) {
    const Indices places = places_in(columns, genes->columns);
    const Array steps = steps_(genes->columns);
    const Array at_zero = offsets(*genes);
    for (auto product : products.emplace_back(genes->size(), vectors->cols()).colwise()) {
      join_digits(sums, next * digits, digits);
      const auto finish = [&](const auto& own) {
        product = own.array() * units[next] * steps + totals[next] * at_zero;
      };
      const auto all = sums.col(next * digits);
      places.empty() ? finish(all.head(genes->size())) : finish(all(places));
      ++next;
    }
  }
}

Vector LimitedMatrix::column(const CentredGenes& genes, Index position) const {
  const Index j = genes.columns[position];
  Vector whole = digits_[0].column(j);
  if (digits_.size() > 1) whole += digits_[1].column(j) / IntegerGrid::base;
  return whole.array() * steps_[j] + (origins_[j] - genes.centres[position]);
}

}  // namespace cosift
