#include "io/source/source_subset.h"

#include <memory>
#include <utility>

namespace cosift {

namespace {

void keep(StoredMatrix& matrix, bool of_rows, Annotation& names, std::vector<Annotation>& others,
          const Indices& positions) {
  const auto kept = std::make_shared<const Indices>(positions);
  Index& count = of_rows ? matrix.rows : matrix.columns;
  if (matrix.sparse_values && count > 0)
    matrix.sparse_values =
        Index(real(*matrix.sparse_values) * real(positions.size()) / real(count));
  matrix.is_lent = matrix.is_lent && count == std::ssize(positions);
  count = std::ssize(positions);
  matrix.read = [whole = std::move(matrix.read), of_rows, kept](
                    const Indices& rows, const Indices& columns, bool transposed,
                    const Progress& progress) {
    return whole(of_rows ? pick(*kept, rows) : rows, of_rows ? columns : pick(*kept, columns),
                 transposed, progress);
  };
  const auto narrow = [&](Annotation& annotation) {
    annotation.values = [all = std::move(annotation.values), kept] { return pick(all(), *kept); };
  };
  narrow(names);
  std::ranges::for_each(others, narrow);
}

}  // namespace

void keep_samples(Source& source, const Indices& kept) {
  keep(source.matrix, source.samples_in == SamplesIn::rows, source.sample_names,
       source.sample_columns, kept);
  if (!source.own_samples) return;
  const Indices ends = positions_in(kept, {source.own_samples->begin, source.own_samples->end});
  source.own_samples = {ends[0], ends[1]};
}

void keep_features(Source& source, const Indices& kept) {
  keep(source.matrix, source.samples_in == SamplesIn::columns, source.feature_names,
       source.feature_columns, kept);
}

}  // namespace cosift
