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
  if (offsets_.size() > 0) offsets += offsets_;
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
      []<class Own>(const Own& own) -> kernels::RowRule {
        if constexpr (requires { &Own::terms; }) {
          return [&own](const kernels::Batch& batch) { return own.terms(batch); };
        } else {
          return {};
        }
      },
      likelihood_);
}

Loss Family::at(Matrix margins) const {
  const Index rows = margins.rows();
  Loss loss{0, {}, std::move(margins), Matrix(rows, columns())};
  std::visit(
      [&]<class Own>(const Own& own) {
        if constexpr (requires { &Own::evaluate; }) {
          own.evaluate(loss);
        } else {
          const kernels::RowRule terms = rule();
          kernels::RuleRunner runner(terms, rows, columns(), loss.margins.data(),
                                     loss.residuals.data());
          loss.value = comm_.sum(runner.run({0, rows}));
        }
      },
      likelihood_);
  return loss;
}

Loss Family::in_two_passes(const Design& design, const Matrix& coefficients, Matrix offsets) const {
  offsets += design.times(coefficients);
  Loss loss = at(std::move(offsets));
  loss.gradient = design.transpose_times(loss.residuals);
  return loss;
}

Loss Family::at(const Design& design, const Matrix& coefficients) const {
  Matrix offsets = offsets_;
  if (offsets.size() == 0) offsets.setZero(design.local_samples(), columns());
  if (const kernels::RowRule terms = rule())
    return design.fused_pass(coefficients, std::move(offsets), terms);
  return in_two_passes(design, coefficients, std::move(offsets));
}

void Family::step(const Design& design, Loss& loss, const Matrix& step) const {
  if (const kernels::RowRule terms = rule()) {
    design.fused_step(loss, step, terms);
  } else {
    loss = in_two_passes(design, step, std::move(loss.margins));
  }
}

MarginHessian Family::hessian(const Loss& loss) const {
  return std::visit(
      [&]<class Own>(const Own& own) -> MarginHessian {
        if constexpr (requires { &Own::hessian; }) {
          return own.hessian(loss);
        } else {
          return [z = Vector(own.curvatures(loss))](const Matrix& change) -> Matrix {
            return z.asDiagonal() * change;
          };
        }
      },
      likelihood_);
}

double Family::curvature_along(const Loss& loss, const Matrix& change) const {
  const auto* softmax = std::get_if<Softmax>(&likelihood_);
  return comm_.sum(softmax != nullptr ? softmax->curvature_along(loss, change)
                                      : hessian(loss)(change).cwiseProduct(change).sum());
}

Matrix Family::curvatures(const Loss& loss) const {
  return std::visit([&](const auto& own) { return own.curvatures(loss); }, likelihood_);
}

}  // namespace cosift
