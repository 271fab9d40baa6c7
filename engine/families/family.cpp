#include "engine/families/family.h"

#include <utility>

#include "engine/matrix/row_rule.h"

namespace cosift {

Family::Family(Communicator comm, Likelihood likelihood)
    : comm_(std::move(comm)), likelihood_(std::move(likelihood)) {
  std::visit(
      [](auto& own) {
        if (own.weights.size() == 0) own.weights.setOnes(own.samples());
      },
      likelihood_);
}

Family Family::subset(const Indices& positions) const {
  Family part(comm_,
              std::visit([&](const auto& own) -> Likelihood { return own.subset(positions); },
                         likelihood_));
  if (offsets_.size() > 0) part.offsets_ = offsets_(positions, Eigen::indexing::all);
  return part;
}

Family Family::with_offsets(Matrix offsets) const {
  Family moved = *this;
  moved.offsets_ = std::move(offsets);
  return moved;
}

Traits Family::traits() const {
  return std::visit([](const auto& own) { return own.traits(); }, likelihood_);
}

const Vector& Family::weights() const {
  return std::visit([](const auto& own) -> const Vector& { return own.weights; }, likelihood_);
}

Vector Family::null_margins() const {
  return std::visit([&](const auto& own) { return own.null_margins(comm_); }, likelihood_);
}

kernels::RowRule Family::rule() const {
  return std::visit(
      [](const auto& own) -> kernels::RowRule {
        return [&own](const kernels::Batch& batch) { return own.terms(batch); };
      },
      likelihood_);
}

Loss Family::at(Matrix margins) const {
  const Index rows = margins.rows();
  Loss loss{0, {}, std::move(margins), Matrix(rows, columns())};
  const kernels::RowRule terms = rule();
  kernels::RuleRunner runner(terms, rows, columns(), loss.margins.data(), loss.residuals.data());
  loss.value = comm_.sum(runner.run({0, rows}));
  return loss;
}

Loss Family::at(const Design& design, const Matrix& coefficients) const {
  Matrix offsets = offsets_;
  if (offsets.size() == 0) offsets.setZero(design.local_samples(), columns());
  return design.fused_pass(coefficients, std::move(offsets), rule());
}

void Family::step(const Design& design, Loss& loss, const Matrix& step) const {
  design.fused_step(loss, step, rule());
}

Matrix Family::curvatures(const Loss& loss) const {
  return std::visit([&](const auto& own) { return own.curvatures(loss); }, likelihood_);
}

}  // namespace cosift
