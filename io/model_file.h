#pragma once

#include "engine/base/text.h"
#include "engine/methods/linear_model.h"
#include "io/output/staging.h"

namespace cosift {

/// All that `predict` needs. The model's features are positions in `features`.
struct StoredModel {
  std::string method;
  std::string params;  ///< A JSON object, kept for the record.
  Names classes;
  Names features;
  LinearModel model;

  /// Keeps only the names that `model` uses, out of those of all the input's features.
  static StoredModel of(std::string method, std::string params, Names classes,
                        const Names& all_features, LinearModel model);
};

void write_model(const StagedFile& file, const StoredModel& stored);

/// Refuses a file that is not a model, is damaged, or is of a newer format.
StoredModel read_model(const std::filesystem::path& file);

}  // namespace cosift
