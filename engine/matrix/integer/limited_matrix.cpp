#include "engine/matrix/integer/limited_matrix.h"

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "engine/base/rounding.h"

namespace cosift {
namespace {

using Operand = LimitedMatrix::Operand;

constexpr double vector_base = kernels::integer::largest_entry;
constexpr int moment_bits = 24;

// The power of two in which a vector's largest entry just fits a digit.
double unit_for(double largest) {
  constexpr int least_exponent = -900;
  int exponent = 0;
  std::frexp(with_bits(largest, moment_bits), &exponent);
  return std::ldexp(1, std::max(exponent, least_exponent)) / vector_base;
}

// Writes a vector as so many digits of `unit`, in the columns of `whole` from `first` on and at
// some places of them, or else from the row `top` on. Leaves it rounded to those digits.
void round_to_digits(Eigen::Ref<Vector> vector, double unit, Index digits, ShortMatrix& whole,
                     Index first, const Indices& places, Index top = 0) {
  // Adding this leaves no bit for a fraction.
  constexpr double shift = 0x1.8p52;
  const Index count = vector.size();
  const double per_unit = 1 / unit;
  double* const values = vector.data();
  std::vector<std::int16_t> apart(places.empty() ? 0 : count * digits);
  std::int16_t* const high = places.empty() ? whole.col(first).data() + top : apart.data();
  std::int16_t* const low = high + (digits - 1) * (places.empty() ? whole.rows() : count);
  for (Index i = 0; i < count && digits == 1; ++i) {
    const double nearest = (values[i] * per_unit + shift) - shift;
    high[i] = static_cast<std::int16_t>(nearest);
    values[i] = nearest * unit;
  }
  for (Index i = 0; i < count && digits > 1; ++i) {
    const double nearest = (values[i] * per_unit + shift) - shift;
    const double rest = ((values[i] * per_unit - nearest) * vector_base + shift) - shift;
    high[i] = static_cast<std::int16_t>(nearest);
    low[i] = static_cast<std::int16_t>(rest);
    values[i] = (nearest + rest / vector_base) * unit;
  }
  for (Index digit = 0; digit < digits; ++digit) {
    std::int16_t* const column = whole.col(first + digit).data();
    for (Index i = 0; i < std::ssize(places); ++i) column[places[i]] = apart[digit * count + i];
  }
}

// The inverse: a vector from its digits, which are neighbouring columns.
void join_digits(Matrix& products, Index first, Index digits) {
  if (digits > 1) products.col(first) += products.col(first + 1) / vector_base;
}

Index vectors_in(std::span<const Operand> operands) {
  Index count = 0;
  for (const Operand& operand : operands) count += operand.of_samples->columns();
  return count;
}

// Those of so many columns that any of the lists has.
Indices union_of(std::span<const CentredGenes* const> lists, Index columns) {
  std::vector<char> is_listed(columns);
  for (const CentredGenes* genes : lists) {
    for (const Index j : genes->columns) is_listed[j] = 1;
  }
  return where(columns, [&](Index j) { return is_listed[j] != 0; });
}

// Calls `pass` with each run of operands that share a pass, and with its columns.
template <class Pass>
void in_passes(std::span<const Operand> operands, Pass pass) {
  while (!operands.empty()) {
    const CentredGenes& first = *operands[0].genes;
    std::size_t count = 1;
    while (first.pass && count < operands.size() && operands[count].genes->pass == first.pass)
      ++count;
    pass(operands.first(count), first.pass ? *first.pass : first.columns);
    operands = operands.subspan(count);
  }
}

}  // namespace

// No sample then has more than about 1/36 of a gene's variance.
double LimitedMatrix::limit_for(Index samples) {
  return std::max(2.5, std::sqrt(real(samples)) / 6);
}

LimitedMatrix::LimitedMatrix(const Samples& samples, const ColumnMoments& moments, int digits)
    : comm_(samples.comm),
      samples_(comm_.sum(samples.local_count())),
      local_samples_(samples.local_count()) {
  const double limit = limit_for(samples_);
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
  const auto grid =
      std::make_shared<const IntegerGrid>(IntegerGrid::of(samples, low_, high_, digits));
  steps_ = 1 / (grid->steps_per_unit() * deviations);
  origins_ = (grid->origins() - means) / deviations;
  const auto scratch = samples.matrix.scratch();
  // A sample of the rows may be held beside all of them, so each gets its share.
  const double share = real(local_samples_) / real((samples.matrix.rows() + 1) * digits);
  const auto room = static_cast<Index>(scratch ? real(scratch->room) * share : 0);
  comm_.agree([&] {
    for (int digit = 0; digit < digits; ++digit)
      digits_.emplace_back(samples, grid, digit, room).hold(varying);
  });
}

// Single precision has twice the bits of one digit.
SampleTable LimitedMatrix::table(Index columns) const {
  return {local_samples_, columns, digits_.size() == 1 && samples_ * columns >= many_values};
}

void LimitedMatrix::hold(std::span<const CentredGenes* const> lists) {
  const Indices all = union_of(lists, steps_.size());
  for (IntegerMatrix& digit : digits_) digit.hold(all);
}

void LimitedMatrix::share_passes(std::span<CentredGenes* const> lists, Index vectors) const {
  Index apart = 0;
  for (const CentredGenes* genes : lists)
    apart += genes->size() * digits_[0].cost_of_column(vectors);
  const auto all = std::make_shared<const Indices>(union_of(lists, steps_.size()));
  const Index together = std::ssize(*all) * digits_[0].cost_of_column(vectors * std::ssize(lists));
  if (comm_.from_root(together > apart)) return;
  const std::vector<std::int32_t> places = places_among(*all, steps_.size());
  for (CentredGenes* genes : lists) {
    genes->pass = all;
    if (genes->size() < std::ssize(*all))
      genes->places = converted<Index>(pick(places, genes->columns));
  }
}

std::vector<CentredGenes> LimitedMatrix::centred(const Indices& columns,
                                                 const Matrix& marks) const {
  const CentredGenes about_means{columns, {}, steps_(columns), origins_(columns)};
  const Matrix sums = transpose_times(about_means, SampleTable(marks));
  std::vector<CentredGenes> lists(marks.cols(), about_means);
  for (Index k = 0; k < marks.cols(); ++k) {
    lists[k].centres = sums.col(k) / comm_.sum(marks.col(k).sum());
    lists[k].at_zero -= lists[k].centres.array();
  }
  return lists;
}

void LimitedMatrix::times(std::span<const Operand> operands, int least_digits) const {
  in_passes(operands, [&](std::span<const Operand> some, const Indices& columns) {
    pass_times(some, columns, std::max<Index>(least_digits, std::ssize(digits_)));
  });
}

void LimitedMatrix::transpose_times(std::span<const Operand> operands, int least_digits) const {
  in_passes(operands, [&](std::span<const Operand> some, const Indices& columns) {
    pass_transpose_times(some, columns, std::max<Index>(least_digits, std::ssize(digits_)));
  });
}

Matrix LimitedMatrix::transpose_times(const CentredGenes& genes, SampleTable r,
                                      int least_digits) const {
  Matrix products;
  transpose_times({{{&genes, &products, &r}}}, least_digits);
  return products;
}

void LimitedMatrix::pass_times(std::span<const Operand> operands, const Indices& columns,
                               Index digits) const {
  const Index count = vectors_in(operands);
  ShortMatrix whole = IntegerMatrix::vectors(std::ssize(columns), count * digits);
  Array units(count);
  Array constants(count);
  Index next = 0;
  for (const auto& [genes, vectors, products] : operands) {
    const Array per_step = genes->steps.inverse();
    for (auto vector : vectors->colwise()) {
      vector.array() *= genes->steps;
      units[next] = unit_for(vector.lpNorm<Eigen::Infinity>());
      round_to_digits(vector, units[next], digits, whole, next * digits, genes->places);
      vector.array() *= per_step;
      constants[next++] = genes->at_zero.matrix().dot(vector);
    }
  }
  const Matrix finer = digits_.size() > 1 ? digits_[1].times(columns, whole) : Matrix();
  digits_[0].times(columns, whole, [&](Range rows, Matrix& sums) {
    if (digits_.size() > 1) sums += finer.middleRows(rows.begin, rows.size()) / IntegerGrid::base;
    next = 0;
    for (const Operand& operand : operands) {
      Matrix products(rows.size(), operand.of_samples->columns());
      for (auto product : products.colwise()) {
        join_digits(sums, next * digits, digits);
        product = sums.col(next * digits).array() * units[next] + constants[next];
        ++next;
      }
      operand.of_samples->set(rows, products);
    }
  });
}

void LimitedMatrix::pass_transpose_times(std::span<const Operand> operands, const Indices& columns,
                                         Index digits) const {
  const Index count = vectors_in(operands);
  // Calls `visit` with each stretch of each table, and the number of its first vector.
  const auto for_each_stretch = [&](auto visit) {
    Index first = 0;
    for (const Operand& operand : operands) {
      for (const Range rows : operand.of_samples->stretches())
        visit(*operand.of_samples, rows, first);
      first += operand.of_samples->columns();
    }
  };
  Array negated_largest = Array::Zero(count);
  for_each_stretch([&](const SampleTable& table, Range rows, Index first) {
    auto own = negated_largest.segment(first, table.columns());
    own = own.min(-table.get(rows).array().abs().colwise().maxCoeff().transpose());
  });
  comm_.min(entries(negated_largest));
  const Array units = (-negated_largest).unaryExpr(&unit_for);
  ShortMatrix whole = IntegerMatrix::vectors(local_samples_, count * digits);
  Array totals = Array::Zero(count);
  for_each_stretch([&](SampleTable& table, Range rows, Index k) {
    Matrix vectors = table.get(rows);
    for (auto vector : vectors.colwise()) {
      round_to_digits(vector, units[k], digits, whole, k * digits, {}, rows.begin);
      totals[k++] += vector.sum();
    }
    table.set(rows, vectors);
  });
  comm_.sum(entries(totals));
  // Each digit is summed over the ranks while it is still whole.
  const auto reduced = [&](const IntegerMatrix& digit) {
    Matrix part = digit.transpose_times(columns, whole);
    comm_.sum(entries(part));
    return part;
  };
  Matrix sums = reduced(digits_[0]);
  if (digits_.size() > 1) sums += reduced(digits_[1]) / IntegerGrid::base;
  Index next = 0;
  for (const auto& [genes, products, vectors] : operands) {
    const Array& steps = genes->steps;
    const Array& at_zero = genes->at_zero;
    const std::span places(genes->places);
    products->resize(genes->size(), vectors->columns());
    for (auto product : products->colwise()) {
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
  return whole.array() * genes.steps[position] + genes.at_zero[position];
}

}  // namespace cosift
