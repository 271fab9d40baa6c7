#pragma once

#include <string>
#include <vector>

#include "io/cohort/stacked_files.h"

namespace cosift {

/// The annotation that names each sample's file.
constexpr const char* file_annotation = "file";

/// What a sample is called if another file has one of its name.
inline std::string name_in_file(const std::string& file, const std::string& sample) {
  return file + ":" + sample;
}

/// Names the features by one of their annotations, unless `column` is empty.
void name_features_by(Source& source, const std::string& column, const std::string& file);

struct JoinedFiles {
  Source source;
  std::vector<FilePart> parts;  ///< From which another rank can make the matrix.
};

/// Several files as one, with the genes that all of them have. It opens each in turn.
JoinedFiles join_files(const Names& files, const ReadOptions& options,
                       const std::string& feature_column);

}  // namespace cosift
