#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>

#include "drivers/run/sample_overlap.h"
#include "engine/study/predict.h"
#include "io/model/model_file.h"
#include "io/output/kept_files.h"

namespace cosift {

/// What stands in for a command's files when a package runs it. An input that is not here is read
/// from its path.
struct InMemory {
  std::optional<Source> data;
  std::shared_ptr<const StoredModel> model;
  std::optional<Tables> run;           ///< The run.h5 of the run that GENES or MODEL names.
  std::map<std::string, Names> lists;  ///< Of genes, by the option or operand that they are for.
  std::string class_type;              ///< For the model that `fit` stores.
  std::function<std::string()> array_print;  ///< Of `data`, as SeenSamples has it.
  /// With the caller's earlier runs that chose these genes.
  std::function<Overlap(const Names& genes, const SeenSamples&)> overlap_with_choosers;

  KeptFiles files;                           ///< On the root.
  bool wants_predictions_only = false;       ///< Then `predict` writes no files.
  std::optional<PredictResult> predictions;  ///< On the root, in that case.
  SeenSamples seen;                          ///< On the root, after a study,
  Index genes_used = 0;                      ///< how many genes it could choose from,
  Names preferred;                           ///< and those that the caller included or favoured.
};

/// Each is null if the input is a file, as all are where `memory` is null.
inline const Source* data_in_memory(const InMemory* memory) {
  return memory != nullptr && memory->data ? &*memory->data : nullptr;
}

inline const Names* list_in_memory(const InMemory* memory, const std::string& name) {
  return memory != nullptr && memory->lists.contains(name) ? &memory->lists.at(name) : nullptr;
}

inline const Tables* run_in_memory(const InMemory* memory) {
  return memory != nullptr && memory->run ? &*memory->run : nullptr;
}

}  // namespace cosift
