// One method on a simulated cohort held in memory, for SimGrid's SMPI. Prints, as JSON, the
// simulated seconds and one rank's collectives.
// Usage: simulated_cluster METHOD DESIGN ROWS COLUMNS [survival]
#include <mpi.h>

#include <cmath>
#include <cstdlib>

#include "engine/methods/catalogue.h"
#include "engine/models/pipeline.h"
#include "engine/parallel/mpi_runtime.h"
#include "engine/simulate/simulation.h"

int main(int argc, char** argv) {
  using namespace cosift;
  if (argc != 5 && argc != 6) return 2;
  const MpiRuntime runtime;
  const Communicator comm = Communicator::world();
  const SimulationDesign& design = find_simulation_design(argv[2]);
  const Index columns = std::strtol(argv[4], nullptr, 10);
  const bool is_survival = argc == 6;
  Params params(design.params);
  if (is_survival) params.set("outcome", argv[5]);
  const Simulation simulation = design.make(columns, params, 1);
  const Range mine = comm.share_of(std::strtol(argv[3], nullptr, 10));
  TrainingSet data{Samples::all_of(comm, RowMatrix::allocate<float>(mine.size(), columns)),
                   is_survival ? Outcome{OutcomeKind::survival} : Outcome::of_labels({})};
  std::vector<double> row(columns);
  for (Index i = 0; i < mine.size(); ++i) {
    const int label = simulation.draw(mine.begin + i, row);
    std::ranges::copy(row, data.samples.matrix.values<float>().begin() + i * columns);
    if (!is_survival) {
      data.outcome.labels.push_back(label);
      continue;
    }
    // In whole days, as cohorts record them: so the event times do not multiply with the samples.
    const auto [years, event] = simulation.measure(mine.begin + i, row);
    data.outcome.times.push_back(std::ceil(365 * years));
    data.outcome.events.push_back(event);
  }
  comm.sum(0.0);
  const double began = MPI_Wtime();
  const Setting setting = default_setting(argv[1]);
  setting.method->is_unsupervised() ? void(rank_features(data.samples, setting, {}, 1))
                                    : void(fit_model(data, setting));
  if (comm.is_root())
    fmt::print("{{\"seconds\": {}, \"calls\": {}, \"bytes\": {}}}\n", MPI_Wtime() - began,
               comm.traffic().calls, comm.traffic().bytes);
}
