#pragma once

#include "engine/base/algebra.h"

namespace cosift::test {

struct LiteralSystem {
  Matrix p;
  Vector lambdas;
  Matrix u;  ///< X'(I + 2βL)X + D.
};

/// For the neighbours in Z, at the default β and k.
LiteralSystem literal_system(const Matrix& x, const Matrix& z, const Vector& d);

struct LiteralUcmaufs {
  Matrix x;  ///< Centred and scaled.
  double alpha = 0;
  Matrix weights = {};
  double objective = 0;
};

/// UCMAUFS at its defaults as the paper has it: serial, with a p×p system in every iteration.
LiteralUcmaufs literal_ucmaufs(const Matrix& raw);

}  // namespace cosift::test
