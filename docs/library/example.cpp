// Each rank makes 100 samples whose classes differ in genes 0 and 1, and both methods find those.
#include <cosift/cosift.h>

#include <iostream>
#include <random>

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);

  const int samples = 100;
  const int genes = 200;
  std::mt19937 random(rank);
  std::normal_distribution<float> noise;
  std::vector<float> values;
  std::vector<int> labels;
  for (int i = 0; i < samples; ++i) {
    labels.push_back(i % 2);
    for (int j = 0; j < genes; ++j)
      values.push_back(noise(random) + (j < 2 && i % 2 == 1 ? 4.0F : 0.0F));
  }

  const cosift::RowBlock rows{values.data(), samples, genes};
  const auto model = cosift::fit(MPI_COMM_WORLD, rows, labels).models[0];
  const auto validation = cosift::cross_validate(MPI_COMM_WORLD, rows, labels);
  const auto ranking =
      cosift::select_genes(MPI_COMM_WORLD, rows, {"ucmaufs", {{"dimensions", "1"}}});
  if (rank == 0) {
    std::cout << "ladder: " << model.genes[0] << ' ' << model.genes[1] << '\n'
              << "ucmaufs: " << ranking.genes[0] << ' ' << ranking.genes[1] << '\n'
              << "AUC: " << validation.metrics.at("auc").value << '\n';
    for (const std::string& warning : validation.warnings) std::cerr << warning << '\n';
  }
  MPI_Finalize();
}
