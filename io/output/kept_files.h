#pragma once

#include <map>
#include <string>

#include "io/output/staging.h"
#include "io/output/table.h"

namespace cosift {

/// A run's files in memory, by name.
struct KeptFiles : ResultFiles {
  std::map<std::string, std::string> bytes;
  Tables tables;  ///< The TSV files again, so that nobody has to parse them.

  StagedFile file(const std::string& name) override {
    return {{}, name, &bytes[name], name.ends_with(".tsv") ? &tables[name] : nullptr};
  }
};

}  // namespace cosift
