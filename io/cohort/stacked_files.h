#pragma once

#include <string>
#include <vector>

#include "engine/parallel/communicator.h"
#include "io/source/source.h"

namespace cosift {

/// What is needed to read one of a cohort's files, without having it open.
struct FilePart {
  struct Shape {
    Index samples = 0;
    Index features = 0;
    SamplesIn samples_in = SamplesIn::rows;
    Index value_bytes = 4;
    Index sparse_values = -1;  ///< Negative if it is dense.
  };

  std::string path;
  Shape shape;
  Indices places = {};  ///< For each gene of the cohort, its feature in this file.
};

/// Collective. As the root has them.
std::vector<FilePart> parts_from_root(const Communicator& comm, std::vector<FilePart> parts);

/// The files' samples in turn. It is sparse if most samples are stored so. A file is opened when
/// its rows are read, and only one is open at a time.
StoredMatrix stacked_files(std::vector<FilePart> parts, ReadOptions options);

}  // namespace cosift
