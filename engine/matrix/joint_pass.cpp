#include "engine/matrix/joint_pass.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <optional>
#include <type_traits>
#include <utility>
#include <vector>

#include "engine/base/algebra.h"
#include "engine/matrix/block_products.h"
#include "engine/matrix/row_rule.h"

namespace cosift::kernels {
namespace {

template <class F>
using Buffer = Eigen::Matrix<F, Eigen::Dynamic, 1>;

// Subnormal numbers slow some processors a hundredfold.
template <class F>
F rounded(double value) {
  return std::is_same_v<F, float> && std::abs(value) < 1e-25 ? 0 : static_cast<F>(value);
}

// Vectors with an entry for each column, laid out as the block products want them.
template <class F>
class Table {
 public:
  Table(const Rows& a, Index vectors) : columns_(a.columns), is_sparse_(a.offsets != nullptr) {
    constexpr Index least = sparse::least_row_bytes / sizeof(F);
    constexpr Index most = sparse::most_row_bytes / sizeof(F);
    while (width_ < vectors) {
      const auto rounded_up = static_cast<Index>(std::bit_ceil<std::size_t>(vectors - width_));
      const Index count = is_sparse_ ? std::clamp(rounded_up, least, most) : vectors;
      parts_.push_back({width_, count, Buffer<F>::Zero(count * dense::vector_stride(columns_))});
      width_ += count;
    }
  }

  // The vectors, and the padding after them.
  Index width() const { return width_; }

  void fill_from(const std::vector<const double*>& vectors) {
    each_entry(std::ssize(vectors),
               [&](Index v, Index j, F& entry) { entry = rounded<F>(vectors[v][j]); });
  }

  // Leaves zeros.
  void add_to(const std::vector<double*>& vectors) {
    each_entry(std::ssize(vectors),
               [&](Index v, Index j, F& entry) { vectors[v][j] += std::exchange(entry, 0); });
  }

  void apply(BlockProduct product, const Rows& block, F* by_row, Index row_stride) {
    for (Part& part : parts_) {
      (is_sparse_ ? sparse::block_product : dense::block_product)(
          product, block,
          BlockArrays<F>{part.count, part.entries.data(), by_row + part.first * row_stride,
                         row_stride});
    }
  }

 private:
  struct Part {
    Index first;
    Index count;
    Buffer<F> entries;
  };

  // A few columns at a time, so that a row-major part is transposed in cache.
  template <class Visit>
  void each_entry(Index vectors, Visit visit) {
    constexpr Index stretch = 128;
    for (Part& part : parts_) {
      const Index column_step = is_sparse_ ? part.count : 1;
      const Index vector_step = is_sparse_ ? 1 : dense::vector_stride(columns_);
      for (Index first = 0; first < columns_; first += stretch) {
        const Index end = std::min(first + stretch, columns_);
        for (Index v = part.first; v < std::min(part.first + part.count, vectors); ++v) {
          F* const entries = part.entries.data() + (v - part.first) * vector_step;
          for (Index j = first; j < end; ++j) visit(v, j, entries[j * column_step]);
        }
      }
    }
  }

  Index columns_;
  bool is_sparse_;
  Index width_ = 0;
  std::vector<Part> parts_;
};

// One pass's share of the present block.
struct Member {
  Pass& pass;
  Index first_vector;
  Indices places;  // Where each of its rows stands in the block.
  Range own = {};  // Their positions in its list of rows.
  std::optional<RuleRunner> rule = {};

  Index rows() const { return std::ssize(pass.a.rows); }

  // All members together have more streams than the processor follows.
  void read_ahead() const {
    constexpr Index line = 8;
    for (Index i = own.begin; i < std::min(own.end + line, own.begin + 3 * line); i += line) {
      __builtin_prefetch(pass.a.rows.data() + i + 2 * line);
      for (Index v = 0; v < pass.vectors && rule; ++v) {
        __builtin_prefetch(pass.margins + v * rows() + i);
        __builtin_prefetch(pass.residuals + v * rows() + i);
      }
    }
  }

  // Calls `visit` with each of its entries of a block's array, and the entry's place in its own.
  template <class F, class Visit>
  void each_entry(F* by_row, Index row_stride, Visit visit) const {
    const Index count = own.size();
    if (count == 0) return;
    const bool is_unbroken = places[count - 1] - places.front() + 1 == count;
    for (Index v = 0; v < pass.vectors; ++v) {
      F* const entries = by_row + (first_vector + v) * row_stride;
      const Index first = v * rows() + own.begin;
      if (is_unbroken) {
        F* const stretch = entries + places.front();
        for (Index i = 0; i < count; ++i) visit(stretch[i], first + i);
      } else {
        for (Index i = 0; i < count; ++i) visit(entries[places[i]], first + i);
      }
    }
  }
};

// What the blocks are cut by. Only the matrix's own numbers are the same in any company.
enum class Cut : bool { by_position, by_row_number };

template <class F>
class JointPass {
 public:
  JointPass(std::span<Pass* const> passes, Cut cut)
      : kind_(passes[0]->kind),
        block_(passes[0]->a),
        cut_(cut),
        height_(block_.offsets != nullptr ? sparse::block_height : dense::block_height) {
    for (Pass* pass : passes) {
      Member& member = members_.emplace_back(Member{*pass, vectors_, Indices(height_)});
      if (pass->rule != nullptr)
        member.rule.emplace(*pass->rule, member.rows(), pass->vectors, pass->margins,
                            pass->residuals);
      vectors_ += pass->vectors;
    }
  }

  void run() {
    std::optional<Table<F>> coefficients;
    std::optional<Table<F>> sums;
    if (has_coefficients())
      coefficients.emplace(block_, vectors_).fill_from(columns_of(&Pass::coefficients));
    if (kind_ != PassKind::product) sums.emplace(block_, vectors_);
    if (sums) {
      by_row_.resize(height_ * sums->width());
    } else if (coefficients) {
      by_row_.resize(height_ * coefficients->width());
    } else {
      return;
    }
    // Sums in single precision go to double after so many rows; sparse ones add to few of them.
    const Index rows_a_sum = (block_.offsets != nullptr ? 128 : 32) * height_;
    for (Index first = 0; take_block(first); first += height_) {
      if (coefficients && !block_.rows.empty()) add_margins(*coefficients);
      if (sums && !block_.rows.empty()) add_gradients(*sums);
      if (sums && std::is_same_v<F, float> && (first + height_) % rows_a_sum == 0)
        sums->add_to(columns_of(&Pass::gradient));
    }
    if (sums) sums->add_to(columns_of(&Pass::gradient));
  }

 private:
  // Most fits begin at zero.
  bool has_coefficients() const {
    return std::ranges::any_of(members_, [&](const Member& member) {
      const Pass& pass = member.pass;
      return pass.coefficients != nullptr &&
             std::any_of(pass.coefficients, pass.coefficients + pass.vectors * block_.columns,
                         [](double value) { return value != 0; });
    });
  }

  template <class T>
  std::vector<T*> columns_of(T* Pass::* array) const {
    std::vector<T*> columns;
    for (const Member& member : members_) {
      for (Index v = 0; v < member.pass.vectors; ++v)
        columns.push_back(member.pass.*array + v * block_.columns);
    }
    return columns;
  }

  // Moves on to the rows from `first` that any member lists. False once there are none left.
  bool take_block(Index first) {
    if (std::ranges::all_of(members_, [](const Member& m) { return m.own.end == m.rows(); }))
      return false;
    constexpr Index unused = -1;
    slots_.assign(height_, unused);
    for (Member& member : members_) {
      const std::span<const Index> rows = member.pass.a.rows;
      Index* const places = member.places.data();
      const Index begin = member.own.end;
      Index end = begin;
      for (; end < std::ssize(rows); ++end) {
        const Index slot = (cut_ == Cut::by_position ? end : rows[end]) - first;
        if (slot >= height_) break;
        slots_[slot] = rows[end];
        places[end - begin] = slot;
      }
      member.own = {begin, end};
      member.read_ahead();
    }
    rows_.clear();
    for (Index& slot : slots_) {
      if (slot != unused) rows_.push_back(std::exchange(slot, std::ssize(rows_)));
    }
    block_.rows = rows_;
    if (std::ssize(rows_) == height_) return true;
    for (Member& member : members_) {
      for (Index& place : std::span(member.places).first(member.own.size())) place = slots_[place];
    }
    return true;
  }

  void add_margins(Table<F>& coefficients) {
    coefficients.apply(BlockProduct::multiply, block_, by_row_.data(), height_);
    for (const Member& member : members_) {
      double* const margins = member.pass.margins;
      member.each_entry(by_row_.data(), height_,
                        [=](F product, Index i) { margins[i] += product; });
    }
  }

  // A member's factor is zero in the rows that it does not list.
  void add_gradients(Table<F>& sums) {
    by_row_.setZero();
    if (kind_ == PassKind::step) before_.resize(by_row_.size());
    for (Member& member : members_) {
      const double* const factors = member.rule ? member.pass.residuals : member.pass.weights;
      if (kind_ == PassKind::step)
        member.each_entry(before_.data(), height_, [=](double& old, Index i) { old = factors[i]; });
      if (member.rule) member.pass.loss += member.rule->run(member.own);
      F* const by_row = by_row_.data();
      const double* const before = before_.data();
      member.each_entry(by_row, height_, [=](F& factor, Index i) {
        if constexpr (std::is_same_v<F, float>) {
          factor = rounded<F>(factors[i] - before[&factor - by_row]);
        } else {
          factor = factors[i];
        }
      });
    }
    sums.apply(
        kind_ == PassKind::squares ? BlockProduct::add_squares : BlockProduct::add_transposed,
        block_, by_row_.data(), height_);
  }

  PassKind kind_;
  Rows block_;
  Cut cut_;
  Index height_;
  Index vectors_ = 0;
  std::vector<Member> members_;
  Indices slots_;
  Indices rows_;
  Buffer<F> by_row_;
  Vector before_;  // The residuals that a step starts from.
};

void run(std::span<Pass* const> passes, Cut cut) {
  if (passes[0]->kind == PassKind::step) {
    JointPass<float>(passes, cut).run();
  } else {
    JointPass<double>(passes, cut).run();
  }
}

}  // namespace

double run_alone(Pass pass) {
  run(std::array{&pass}, Cut::by_position);
  return pass.loss;
}

void run_jointly(std::span<Pass* const> passes) {
  run(passes, Cut::by_row_number);
}

}  // namespace cosift::kernels
