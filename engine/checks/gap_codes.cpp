#include "engine/checks/gap_codes.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <span>

#include "engine/base/algebra.h"
#include "engine/base/text.h"

namespace cosift {
namespace {

// As a float32 shows it.
std::string code_text(double value) {
  return value == std::round(value) && std::abs(value) < 1e15 ? fmt::format("{:.0f}", value + 0.0)
                                                              : fmt::format("{:.7g}", value);
}

// `others` rise. A value that looks like a code need be neither as far off nor repeated.
bool is_far(double value, Index count, Index total, std::span<const double> others) {
  const bool is_code = looks_like_code(value);
  if (others.size() < 2) {
    return is_code && value < -100 && (others.empty() || others[0] > value / 10);
  }
  const double gap = std::max(others.front() - value, value - others.back());
  const double spread = std::max(
      {others.back() - others.front(), std::abs(others.front()) / 2, std::abs(others.back()) / 2});
  if (is_code && (count > 1 || value < 0 || value > 100)) {
    const bool may_be_measured = value < 0 ? others.front() < 0 : value < 10;
    if (gap >= (may_be_measured ? 5 : 1.5) * spread) return true;
  }
  if (value == 0 || others.size() < 5) return false;
  const bool is_lone_negative = value < 0 && others.front() >= 0 && value == std::round(value);
  if (is_lone_negative && (count > 1 || is_code))
    return gap >= 1.25 * (others[4] - others[0]) || others.back() >= -50 * value;
  // A few levels may be doses, and a common value the day on which a study ended.
  const bool may_be_designed = others.size() < 10 || 4 * count >= total;
  return count > 1 && gap >= (may_be_designed ? 1000 : 10) * spread;
}

// Collective. Whether the least or the largest value is worth a closer look, and the largest.
std::pair<bool, double> glance_at_extremes(const Communicator& comm, const RowMatrix& matrix) {
  Matrix ends = Matrix::Zero(matrix.rows(), 2);  // Each row's least, and its largest negated.
  for (Index i = 0; i < matrix.rows(); ++i) {
    matrix.with_row(i, [&]<class T>(std::span<T> values) {
      if (values.empty()) return;
      const Eigen::Map<const Eigen::ArrayX<T>> row(values.data(), std::ssize(values));
      ends(i, 0) = std::fmin(row.template minCoeff<Eigen::PropagateNumbers>(), 0);
      ends(i, 1) = std::fmin(-row.template maxCoeff<Eigen::PropagateNumbers>(), 0);
    });
  }
  std::array<double, 2> extremes{};
  if (matrix.rows() > 0) extremes = {ends.col(0).minCoeff(), ends.col(1).minCoeff()};
  comm.min(extremes);
  const auto is_suspect = [&](int end) {
    return comm.sum((ends.col(end).array() == extremes[end]).count()) > 1 ||
           looks_like_code(extremes[end]) || std::isinf(extremes[end]);
  };
  return {(extremes[0] < 0 && is_suspect(0)) || (extremes[1] <= -9 && is_suspect(1)), -extremes[1]};
}

struct Occurrence {
  double value = 0;
  Index count = 0;
  Index first_gene = 0;
  bool is_in_one_gene = true;

  void add(const Occurrence& more) {
    if (count == 0) first_gene = more.first_gene;
    value = more.value;
    count += more.count;
    is_in_one_gene = is_in_one_gene && more.is_in_one_gene && first_gene == more.first_gene;
  }
};

// Collective. The lowest and the highest few values, rising.
std::vector<Occurrence> extreme_values(const Communicator& comm, const RowMatrix& matrix) {
  constexpr Index at_each_end = 8;
  std::map<double, Occurrence> kept;
  double low = INFINITY;  // Between these two, no value is kept.
  double high = -low;
  const auto keep = [&](const Occurrence& seen) {
    kept[seen.value].add(seen);
    if (std::ssize(kept) <= 2 * at_each_end) return;
    const auto above = kept.erase(std::next(kept.begin(), at_each_end));
    high = above->first;
    low = std::prev(above)->first;
  };
  if (matrix.is_sparse()) keep({0, 1});
  for (Index i = 0; i < matrix.rows(); ++i) {
    matrix.for_each_stored(i, [&](Index j, double value) {
      if ((value <= low || value >= high) && std::abs(value) < largest_value) keep({value, 1, j});
    });
  }
  const auto listed = [&] {
    std::vector<Occurrence> list;
    for (const auto& entry : std::exchange(kept, {})) list.push_back(entry.second);
    return list;
  };
  const std::vector<Occurrence> mine = listed();
  std::ranges::for_each(comm.all_gather(std::span(mine)), keep);
  return listed();
}

// Collective. The zeros, if nearly all other values are at least `floor`. Counts never are. A
// sample with nothing but zeros is another matter.
Index zeros_among_intensities(const Communicator& comm, const RowMatrix& matrix, float floor) {
  Index small = 0;
  Index large = 0;
  Index zeros = 0;
  for (Index i = 0; i < matrix.rows(); ++i) {
    matrix.with_row(i, [&](auto values) {
      int own_small = 0;
      int own_large = 0;
      int nonzero = 0;
      for (const auto value : values) {
        nonzero += int{value != 0};
        own_small += int{value != 0} & int{value < floor};
        own_large += int{value >= floor};
      }
      small += own_small;
      large += own_large;
      zeros += nonzero > 0 ? matrix.columns() - nonzero : 0;
    });
  }
  constexpr Index least_values = 20;
  large = comm.sum(large);
  return large >= least_values && 100 * comm.sum(small) < large ? comm.sum(zeros) : 0;
}

}  // namespace

bool looks_like_code(double value) {
  std::string digits = code_text(std::abs(value));
  std::erase(digits, '.');
  if (digits == "2147483647" || digits == "2147483648") return true;
  const std::size_t same = std::min(digits.find_first_not_of(digits[0]), digits.size());
  if (digits[0] == '9') return same + 1 >= digits.size() && digits.back() >= '7';
  return digits[0] >= '6' && digits[0] < '9' && same == digits.size() && same > 1;
}

std::vector<double> gap_codes(const std::map<double, Index>& occurrences, Index total) {
  std::vector<double> values;
  values.reserve(occurrences.size());
  for (const auto& entry : occurrences) values.push_back(entry.first);
  // A survey may have a code for "refused" and another for "not known", at either end.
  constexpr Index most_at_an_end = 2;
  for (Index low = most_at_an_end; low >= 0; --low) {
    for (Index high = most_at_an_end; high >= 0; --high) {
      if (low + high > std::ssize(values)) continue;
      const std::span<const double> others(values.begin() + low, values.end() - high);
      std::vector<double> codes(values.begin(), values.begin() + low);
      codes.insert(codes.end(), values.end() - high, values.end());
      const auto is_code = [&](double code) {
        return is_far(code, occurrences.at(code), total, others);
      };
      if (!codes.empty() && std::ranges::all_of(codes, is_code)) return codes;
    }
  }
  return {};
}

std::vector<GapCode> matrix_gap_codes(const Communicator& comm, const RowMatrix& matrix) {
  const auto [is_suspect, largest] = glance_at_extremes(comm, matrix);
  std::map<double, Index> found;
  if (is_suspect) {
    std::map<double, Index> occurrences;
    // One gene with a large constant value is no sign of a code.
    for (const Occurrence& seen : extreme_values(comm, matrix))
      occurrences[seen.value] =
          seen.is_in_one_gene && !looks_like_code(seen.value) ? 1 : seen.count;
    // No genotype is 9, however near to 2 that is.
    if (std::ranges::equal(occurrences, std::array{0, 1, 2, 9}, {},
                           [](const auto& entry) { return entry.first; }) &&
        occurrences[9] > 2)
      found[9] = occurrences[9];
    // In one sample's few counts, the largest may be 999 by chance.
    const Index total = comm.sum(matrix.rows()) * matrix.columns();
    for (const double code : gap_codes(occurrences, total)) {
      if (total >= 1000 || code < 0 || occurrences[code] > 1) found[code] = occurrences[code];
    }
  }
  // Counts per million stop at a million. Its logarithm is 20.
  if (largest > 1e6 || (largest > 20 && largest < 45)) {
    const Index zeros = zeros_among_intensities(comm, matrix, largest > 1e6 ? 1000 : 10);
    if (zeros > 0) found[0] = zeros;
  }
  std::vector<GapCode> codes;
  for (const auto& [code, count] : found) {
    codes.push_back(
        {code,
         fmt::format(
             "the matrix has the value {} in {}, {}", code_text(code), counted(count, "place"),
             code == 0
                 ? "among intensities in the millions or their logarithms, so zero means not "
                   "measured"
                 : "far from all its other values, so it seems to stand for a missing value")});
  }
  return codes;
}

RowMatrix with_blanks(RowMatrix matrix, const std::vector<double>& codes) {
  const Indices columns = sequence(matrix.columns());
  if (matrix.is_sparse() && std::ranges::count(codes, 0) > 0) {
    const double growth = 8 * real(matrix.rows() * matrix.columns()) / real(matrix.bytes() + 1);
    matrix = matrix.changed(growth, [&](const RowMatrix& sparse) {
      RowMatrix dense = RowMatrix::allocate<double>(sparse.rows(), sparse.columns());
      for (Index i = 0; i < sparse.rows(); ++i)
        sparse.read(i, columns, &dense.values<double>()[i * sparse.columns()]);
      return dense;
    });
  } else if (matrix.is_borrowed()) {
    matrix = matrix.packed(sequence(matrix.rows()), columns);
  }
  for (Index i = 0; i < matrix.rows(); ++i) {
    matrix.for_each_stored(i, [&](Index /*column*/, auto& value) {
      // The model and the file may hold a code in different precisions.
      for (const double code : codes)
        value = value == code || value == static_cast<float>(code) ? NAN : value;
    });
  }
  return matrix;
}

Findings blank_gap_codes(const Communicator& comm, RowMatrix& matrix,
                         const std::vector<double>& real_values, bool allows_missing) {
  Findings findings;
  std::vector<double> codes;
  for (const auto& [code, cause] : matrix_gap_codes(comm, matrix)) {
    const std::string text = code_text(code);
    if (std::ranges::count(real_values, text, code_text) > 0) continue;
    if (!allows_missing) {
      throw input_error(
          "{}. Add ⟦impute=mean⟧ to fill the gaps, or ⟦not-missing={}⟧ if it is real.", cause,
          text);
    }
    codes.push_back(code);
    findings.push_back(
        {Finding::Kind::gap_code, text, Finding::Action::made_missing,
         fmt::format("{}. It was taken as missing; add ⟦not-missing={}⟧ if it is real.", cause,
                     text)});
  }
  if (!codes.empty()) comm.agree([&] { matrix = with_blanks(matrix, codes); });
  return findings;
}

std::vector<double> gap_codes_in(const Findings& findings) {
  std::vector<double> codes;
  for (const Finding& finding : findings) {
    if (finding.kind == Finding::Kind::gap_code)
      codes.push_back(parse_number(finding.subject).value_or(NAN));
  }
  return codes;
}

}  // namespace cosift
