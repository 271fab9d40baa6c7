// One method on a simulated cohort held in memory, for SimGrid's SMPI. Prints, as JSON, the
// simulated seconds and one rank's collectives. Usage: simulated_cluster METHOD DESIGN ROWS COLUMNS
#include <mpi.h>

#include <cstdlib>

#include "engine/methods/catalogue.h"
#include "engine/models/pipeline.h"
#include "engine/parallel/mpi_runtime.h"
#include "engine/simulate/simulation.h"

int main(int argc, char** argv) {
  using namespace cosift;
  if (argc != 5) return 2;
  const MpiRuntime runtime;
  const Communicator comm = Communicator::world();
  const SimulationDesign& design = find_simulation_design(argv[2]);
  const Index columns = std::strtol(argv[4], nullptr, 10);
  const Simulation simulation = design.make(columns, Params(design.params), 1);
  const Range mine = comm.share_of(std::strtol(argv[3], nullptr, 10));
  TrainingSet data{Samples::all_of(comm, RowMatrix::allocate<float>(mine.size(), columns)), {}};
  std::vector<double> row(columns);
  for (Index i = 0; i < mine.size(); ++i) {
    data.labels.push_back(simulation.draw(mine.begin + i, row));
    std::ranges::copy(row, data.samples.matrix.values<float>().begin() + i * columns);
  }
  comm.sum(0.0);
  const double began = MPI_Wtime();
  const Setting setting = default_setting(argv[1]);
  setting.method->is_unsupervised() ? void(rank_features(data.samples, setting, {}, 1))
                                    : void(fit_model(data, setting));
  if (comm.is_root())
    fmt::print("{{\"seconds\": {}, \"calls\": {}, \"bytes\": {}}}\n", MPI_Wtime() - began,
               traffic_so_far().calls, traffic_so_far().bytes);
}
