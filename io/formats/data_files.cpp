#include "io/formats/data_files.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <string>
#include <string_view>

#include "engine/base/error.h"
#include "io/formats/tenx_folder.h"
#include "io/text/foreign_formats.h"

namespace cosift {
namespace {

std::filesystem::path without_gzip(const std::filesystem::path& name) {
  return name.extension() == ".gz" ? name.stem() : name;
}

bool is_named_like_data(const std::string& name) {
  const Names suffixes{".h5ad", ".h5",  ".hdf5", ".loom", ".mat",  ".csv", ".tsv",
                       ".txt",  ".tab", ".gct",  ".soft", ".xlsx", ".raw", ".traw"};
  return std::ranges::count(suffixes, without_gzip(lower_case(name)).extension().string()) > 0;
}

// Cell Ranger, STARsolo and Parse write the same cells before and after filtering, and in two
// formats.
void refuse_twins(const std::string& folder, const Names& names) {
  std::map<std::string, std::string> seen;
  for (const std::string& name : names) {
    std::string key = is_named_like_data(name) ? without_gzip(name).stem().string() : name;
    for (const std::string_view word : {"unfiltered", "filtered", "raw"}) {
      if (const auto at = key.rfind(word); at != std::string::npos) key.erase(at, word.size());
    }
    if (const auto [first, is_new] = seen.emplace(key, name); !is_new) {
      throw input_error(
          "'{}' holds {} and {}, which seem to be two forms of the same samples. Name the files or "
          "folders that you want.",
          folder, first->second, name);
    }
  }
}

// Nothing if the folder is for the reader of 10x folders, to open or to refuse.
Names inputs_in(const std::string& folder, const Names& not_data, Names& warnings) {
  const std::filesystem::path base(folder);
  const bool has_matrices = !matrices_in(base).empty();
  Names inputs = matrices_of_own_cells(base);
  if (has_matrices && inputs.size() < 2) return {};
  refuse_foreign_folder(folder);
  Names others;
  for (const std::string& name : files_in(base)) {
    std::error_code ignored;
    if (std::ranges::any_of(not_data, [&](const std::string& other) {
          return std::filesystem::equivalent(base / name, other, ignored);
        }))
      continue;
    const bool is_input = std::filesystem::is_directory(base / name, ignored)
                              ? !matrices_in(base / name).empty()
                              : is_named_like_data(name);
    // Beside matrices, text files are their lists of names.
    const Names of_matrices{".mtx", ".tsv", ".txt", ".csv"};
    if (has_matrices &&
        std::ranges::count(of_matrices, without_gzip(name).extension().string()) > 0)
      continue;
    (is_input ? inputs : others).push_back(name);
  }
  inputs = sorted(inputs);
  refuse_twins(folder, inputs);
  if (!inputs.empty() && !others.empty()) {
    warnings.push_back(
        fmt::format("passed over {} in '{}'. If any is part of the cohort, name the files instead.",
                    list_names(others, 5), folder));
  }
  for (std::string& name : inputs) name = base / name;
  return inputs;
}

}  // namespace

Names data_files(const Names& paths, const Names& not_data, Names& warnings) {
  Names files;
  std::error_code ignored;
  for (const std::string& path : paths) {
    const Names inner = std::filesystem::is_directory(path, ignored)
                            ? inputs_in(path, not_data, warnings)
                            : Names();
    files = concatenated(std::move(files), inner.empty() ? Names{path} : inner);
  }
  std::map<std::filesystem::path, std::string> seen;
  for (const std::string& file : files) {
    const auto place = std::filesystem::canonical(file, ignored);
    if (const auto [first, is_new] = seen.emplace(place.empty() ? file : place.string(), file);
        !is_new)
      throw input_error("'{}' and '{}' are the same input. Give it once.", first->second, file);
  }
  return files;
}

Names short_names(const Names& files) {
  std::vector<Names> steps;
  std::size_t most = 0;
  for (const std::string& file : files) {
    Names& own =
        steps.emplace_back(split(std::filesystem::absolute(file).lexically_normal().string(), '/'));
    std::erase(own, "");
    most = std::max(most, own.size());
  }
  Names names(files.size());
  for (std::size_t depth = 1; depth <= most; ++depth) {
    for (std::size_t f = 0; f < files.size(); ++f) {
      if (depth <= steps[f].size())
        names[f] = steps[f][steps[f].size() - depth] + (depth > 1 ? "/" : "") + names[f];
    }
    if (repeated_names(names).empty()) break;
  }
  return names;
}

}  // namespace cosift
