

#include <fmt/format.h>

// UCMAUFS with its p×p system, on the program's own BLAS. Prints the best 50 genes.
#include "drivers/run/blas.h"
#include "engine/base/ranking.h"
#include "io/formats/open_source.h"
#include "io/source/source.h"
#include "tests/support/literal_ucmaufs.h"

int main(int argc, char** argv) {
  using namespace cosift;
  if (argc != 2) return 2;
  configure_blas();
  const Source source = open_source(argv[1], {});
  const RowMatrix stored =
      source.read(sequence(source.samples()), sequence(source.features())).widened();
  const Matrix x = Eigen::Map<const RowMajorMatrix>(stored.values<double>().data(), stored.rows(),
                                                    stored.columns());
  const Vector scores = test::literal_ucmaufs(x).weights.rowwise().norm();
  for (const std::string& name :
       pick(source.feature_names.values(), first_of(best_first(entries(scores)), 50)))
    fmt::print("{}\n", name);
}
