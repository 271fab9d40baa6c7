#include "engine/solvers/coupled_shares.h"

#include <algorithm>

#include "engine/matrix/gram.h"
#include "engine/matrix/partition.h"
#include "engine/solvers/decompositions.h"
#include "engine/solvers/hessian.h"

namespace cosift {
namespace {

// X'ZX, a few columns at a time so that no copy of X is held.
Matrix coupled_gram(const Design& design, const MarginHessian& z, StopToken stop) {
  constexpr Index width = 10;
  Matrix gram(design.columns(), design.columns());
  for (Index first = 0; first < design.columns(); first += width) {
    stop.check(design.comm());
    const Range columns{first, std::min(first + width, design.columns())};
    RowMajorMatrix panel(design.local_samples(), columns.size());
    design.copy_block({0, panel.rows()}, columns, panel.data());
    gram.middleCols(first, columns.size()) = design.transpose_times(z(panel));
  }
  return gram;
}

}  // namespace

Vector coupled_shares(const RidgePoint& point, HessianForm form, StopToken stop) {
  const RidgeProblem& problem = point.problem();
  const Design& design = problem.design;
  const MarginHessian z = problem.family.hessian(point.loss());
  if (form == HessianForm::primal) {
    Hessian hessian(problem, form);
    hessian.factor_from(coupled_gram(design, z, stop));
    return hessian.determined_shares();
  }
  // diag(ΓX'(I + ZXΓX')⁻¹ZX)
  const Range mine = local_range(design.comm(), design.local_samples());
  const auto identity = Matrix::Identity(design.samples(), design.samples());
  const Matrix whole =
      gather_samples(design.comm(), z(identity.middleRows(mine.begin, mine.size())));
  const Matrix middle =
      solve_square(identity + whole * sample_gram(design, problem.variances), whole);
  return problem.variances.cwiseProduct(column_quadratics(design, middle));
}

}  // namespace cosift
