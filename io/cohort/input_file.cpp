#include "io/cohort/input_file.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <memory>
#include <mutex>
#include <optional>
#include <utility>

#include "engine/base/error.h"
#include "io/cohort/joined_files.h"
#include "io/cohort/sample_sheet.h"
#include "io/formats/data_files.h"
#include "io/formats/open_source.h"
#include "io/text/word_lists.h"

namespace cosift {

namespace {

// 2-Sep, 01-Mar, Sep-02 or 2024-09-02: what a spreadsheet makes of SEPT2 and MARCH1.
bool looks_like_date(const std::string& name) {
  if (name.size() > 11 || name.find_first_of("-/") == std::string::npos) return false;
  const Names parts = split(name, name.find('/') == std::string::npos ? '-' : '/');
  const auto numbers = std::ranges::count_if(
      parts, [](const std::string& part) { return parse_number(part).has_value(); });
  const auto named = std::ranges::count_if(
      parts, [&](const std::string& part) { return word_lists::months.has(lower_case(part)); });
  return numbers + named == std::ssize(parts) && (named == 1 || numbers == 3);
}

void warn_of_thousands(const Annotation& column, Names& warnings) {
  if (const auto example = thousands_point(column.values())) {
    warnings.push_back(fmt::format(
        "in column '{}', took the point of {} for a decimal point. If it separates thousands, save "
        "the numbers without it.",
        column.name, *example));
  }
}

// Threads share the root's open file, and take turns at a reader that is not made for that.
void make_shareable(StoredMatrix& matrix) {
  if (matrix.reads_in_parallel) return;
  matrix.read = [read = std::make_shared<decltype(matrix.read)>(std::move(matrix.read)),
                 turn = std::make_shared<std::mutex>()](const auto&... arguments) {
    const std::scoped_lock lock(*turn);
    return (*read)(arguments...);
  };
}

JoinedFiles join_or_explain(const Names& files, const Names& paths, const InputOptions& options) {
  try {
    return join_files(files, options.read, options.feature_column);
  } catch (const Error& error) {
    if (files == paths || error.kind() != Error::Kind::input) throw;
    throw input_error(
        "{} All data in '{}' is read as one cohort: if that file is no part of it, name the "
        "others, or "
        "give it as ⟦samples⟧ if it is the sample sheet.",
        error.what(), list_names(paths, 3));
  }
}

}  // namespace

std::vector<FilePart> InputFile::open_on_root(const Names& paths, InputOptions& options) {
  const Names in_use = options.read.sample_columns;
  std::optional<SampleSheet> sheet;
  if (!options.sheet.empty())
    sheet.emplace(options.sheet, options.id_column, in_use, missing_).inform(options.read);
  Names passed_over;
  files_ =
      options.read.in_memory != nullptr ? paths : data_files(paths, options.not_data, passed_over);
  JoinedFiles joined;
  if (files_ == Names{path_}) {
    source_ = open_source(path_, options.read);
    name_features_by(source_, options.feature_column, path_);
    // A model of several files may be asked about one.
    if (options.read.in_memory == nullptr && find_name(in_use, file_annotation) &&
        !find_name(names_of(source_.sample_columns), file_annotation)) {
      source_.sample_columns.push_back(
          Annotation::of(file_annotation, Names(source_.samples(), short_names(files_)[0])));
    }
  } else {
    joined = join_or_explain(files_, paths, options);
    source_ = std::move(joined.source);
    source_.warnings = concatenated(passed_over, source_.warnings);
    options.sheet_keys.emplace_back(file_annotation);
  }
  sample_names_ = normalised(source_.sample_names.values());
  feature_names_ = normalised(source_.feature_names.values());
  if (sheet) {
    if (!joined.parts.empty()) sheet->tell_apart(sample_names_, short_names(files_));
    sheet->join(source_, sample_names_, options.sheet_keys, path_);
  }
  judge_columns(in_use, options.copies_all_columns);
  Names dates;
  std::ranges::copy_if(feature_names_, std::back_inserter(dates), looks_like_date);
  if (!dates.empty()) {
    source_.warnings.push_back(
        fmt::format("{} in '{}' look like dates: {}. A spreadsheet may have changed symbols such "
                    "as SEPT2 and MARCH1; restore them.",
                    counted(std::ssize(dates), "gene name"), path_, list_names(dates, 30)));
  }
  return std::move(joined.parts);
}

InputFile::InputFile(const Communicator& comm, const Names& paths, InputOptions options)
    : path_(paths.size() == 1 ? paths[0] : fmt::format("{} … {}", paths.front(), paths.back())),
      sheet_(options.sheet),
      missing_(options.missing),
      letter_case_(options.letter_case) {
  // The root goes first, and tells the others what the sheet settled.
  std::vector<FilePart> parts;
  comm.on_root([&] { parts = open_on_root(paths, options); });
  if (comm.shares_memory()) {
    comm.on_root([&] { make_shareable(source_.matrix); });
    Source shared = comm.shared_from_root(source_);
    if (!comm.is_root()) source_ = std::move(shared);
    return;
  }
  options.read.samples_in = comm.from_root(source_.samples_in);
  options.read.sample_columns =
      split(comm.from_root(fmt::format("{}", fmt::join(options.read.sample_columns, "\n"))), '\n');
  std::erase(options.read.sample_columns, "");
  if (comm.from_root(source_.goes_by_sheet && !options.read.known_samples.empty())) {
    options.read.known_samples =
        split(comm.from_root(fmt::format("{}", fmt::join(options.read.known_samples, "\n"))), '\n');
  }
  parts = parts_from_root(comm, std::move(parts));
  if (!parts.empty()) {
    if (!comm.is_root()) source_.matrix = stacked_files(std::move(parts), options.read);
    return;
  }
  const Indices shape = comm.from_root(Indices{source_.samples(), source_.features()});
  comm.agree([&] {
    if (!comm.is_root()) source_ = open_source(path_, options.read);
    if (shape != Indices{source_.samples(), source_.features()}) {
      throw input_error("'{}' is not the same file on all nodes. Put it on a shared file system.",
                        path_);
    }
  });
}

void InputFile::replace_samples(Source source) {
  source_ = std::move(source);
  written_columns_ = source_.sample_columns;
  if (!sample_names_.empty()) sample_names_ = source_.sample_names.values();
}

std::string InputFile::format() const {
  return source_.matrix.storage.empty() ? source_.format
                                        : source_.format + ", " + source_.matrix.storage;
}

void InputFile::judge_columns(const Names& in_use, bool copies_all) {
  written_columns_ = source_.sample_columns;
  const Names names = names_of(written_columns_);
  Names other_marks;
  Names other_columns;
  for (Index c = 0; c < std::ssize(names); ++c) {
    const Annotation& written = written_columns_[c];
    source_.sample_columns[c].values = [marks = missing_, written] {
      return marks.known_values(written);
    };
    if (std::ranges::any_of(in_use,
                            [&](const auto& name) { return find_name(names, name) == c; })) {
      missing_.explain(written, source_.notes, source_.warnings);
      warn_of_thousands(source_.sample_columns[c], source_.warnings);
    } else if (const Names marks = copies_all ? missing_.found_in(written) : Names();
               !marks.empty()) {
      other_marks = concatenated(other_marks, marks);
      other_columns.push_back(names[c]);
    }
  }
  if (other_marks.empty()) return;
  source_.notes.push_back(
      fmt::format("Took '{}' as missing, in: {}. ⟦not-missing⟧ names real values.",
                  fmt::join(distinct(other_marks), "', '"), list_names(other_columns)));
}

Index InputFile::position_of(const std::string& name) const {
  if (source_.sample_columns.empty()) {
    throw input_error(
        "'{}' has no column '{}', nor any other sample annotation. Give a sample sheet with "
        "⟦samples⟧.",
        path_, name);
  }
  return require_name(
      names_of(source_.sample_columns), name, "column",
      sheet_.empty() ? path_ : fmt::format("{}' with its sheet '{}", path_, sheet_));
}

const Annotation& InputFile::annotation(const std::string& name) const {
  return source_.sample_columns[position_of(name)];
}

Names InputFile::column(const std::string& name) const {
  return annotation(name).values();
}

Names InputFile::missing_marks(const std::string& name) const {
  return missing_.found_in(written_columns_[position_of(name)]);
}

}  // namespace cosift
