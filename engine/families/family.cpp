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
  return {comm_, std::visit([&](const auto& own) -> Likelihood { return own.subset(positions); },
                            likelihood_)};
}

Family Family::part(Range samples) const {
  return {Communicator::self(), subset(sequence(samples)).likelihood_};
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

Loss Family::before_any_pass(const Design& design) const {
  const Matrix zero = Matrix::Zero(design.local_samples(), columns());
  return {0, Matrix::Zero(design.columns(), columns()), zero, zero};
}

void Family::add_product(Precision precision, const Design& design, const Matrix& v,
                         Loss& loss) const {
  if (const kernels::RowRule terms = rule()) return design.add_pass(precision, v, terms, loss);
  loss = at(loss.margins + design.times(v));
  loss.gradient = design.transpose_times(loss.residuals);
}

Loss Family::at(const Design& design, const Matrix& coefficients) const {
  Loss loss = before_any_pass(design);
  add_product(Precision::full, design, coefficients, loss);
  return loss;
}

void Family::step(const Design& design, Loss& loss, const Matrix& step) const {
  add_product(Precision::single, design, step, loss);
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
