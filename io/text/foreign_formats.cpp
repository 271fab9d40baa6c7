#include "io/text/foreign_formats.h"

#include <algorithm>
#include <array>
#include <filesystem>

#include "engine/base/error.h"
#include "engine/base/text.h"

namespace cosift {

namespace {

using namespace std::string_view_literals;

constexpr std::string_view r_object =
    "an R object (RDS). Export it in R with write.csv(as.matrix(readRDS(FILE)), \"table.csv\"); "
    "take exprs() or assay() of a Bioconductor object first, and save single cells as .h5ad";
constexpr std::string_view r_workspace =
    "an R workspace (RData). In R, print(load(FILE)) names its objects; export one with "
    "write.csv(as.matrix(OBJECT), \"table.csv\")";
constexpr std::string_view parquet =
    "in Parquet format. Convert it in Python with pandas.read_parquet(FILE).to_csv(\"table.csv\")";
constexpr std::string_view tar = "a tar archive. Unpack it with tar -xf, and name what it holds";

struct Signature {
  std::string_view bytes;
  std::string_view what;
  std::size_t offset = 0;
};

// None can begin a table: PAR1 alone is also a gene.
constexpr std::array signatures{
    Signature{"X\n\0\0\0"sv, r_object},
    Signature{"B\n\2\0\0\0"sv, r_object},
    Signature{"B\n\3\0\0\0"sv, r_object},
    Signature{"A\n2\n", r_object},
    Signature{"A\n3\n", r_object},
    Signature{"RDX2\nX\n", r_workspace},
    Signature{"RDX3\nX\n", r_workspace},
    Signature{"RDA2\nA\n", r_workspace},
    Signature{"RDA3\nA\n", r_workspace},
    Signature{"PAR1\x15", parquet},
    Signature{"ARROW1\0\0"sv,
              "in Feather format. Convert it in Python with "
              "pandas.read_feather(FILE).to_csv(\"table.csv\")"},
    Signature{"\x93NUMPY", "a NumPy array, which has no names. Save it as CSV or .h5ad with them"},
    Signature{"\xD0\xCF\x11\xE0",
              "an old Excel workbook (.xls), or one with a password. Save it as .xlsx without "
              "one, or as CSV UTF-8"},
    Signature{"\x89HDF\n",
              "an HDF5 file, gzipped or given where a table belongs. Unpack it with gunzip, and "
              "give it as DATA"},
    Signature{"ustar\0"sv, tar, 257},
    Signature{"ustar  \0"sv, tar, 257}};

// R also saves with these, and then only the name tells.
constexpr std::array compressions{Signature{"1AY&SY", "bzip2", 4}, Signature{"\xFD\x37zXZ", "xz"},
                                  Signature{"\x28\xB5\x2F\xFD", "zstd"}};

[[noreturn]] void refuse(const std::string& file, std::string_view what) {
  throw input_error("'{}' is {}.", file, what);
}

}  // namespace

void require_text(const std::string& file, std::string_view start) {
  const auto matches = [&](const Signature& signature) {
    return start.substr(std::min(signature.offset, start.size())).starts_with(signature.bytes);
  };
  for (const Signature& signature : signatures) {
    if (matches(signature)) refuse(file, signature.what);
  }
  for (const Signature& compression : compressions) {
    if (!matches(compression)) continue;
    const std::string suffix = lower_case(std::filesystem::path(file).extension().string());
    if (suffix == ".rds") refuse(file, r_object);
    if (suffix == ".rda" || suffix == ".rdata") refuse(file, r_workspace);
    refuse(file,
           fmt::format("compressed with {0}. Unpack it with {0} -d; only gzip is read as it is",
                       compression.what));
  }
  if (start.find('\0') != std::string_view::npos) {
    refuse(file,
           "neither an HDF5 file nor UTF-8 text. If it is a table in UTF-16, save it as UTF-8");
  }
}

void refuse_foreign_folder(const std::string& folder) {
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator(folder, ignored)) {
    const std::string name = entry.path().filename().string();
    if (name == ".zgroup" || name == ".zarray" || name == "zarr.json") {
      refuse(folder,
             "a zarr store. Convert it in Python with "
             "anndata.read_zarr(FOLDER).write_h5ad(\"cohort.h5ad\")");
    }
    if (name.starts_with("part") && name.ends_with(".parquet")) refuse(folder, parquet);
  }
}

}  // namespace cosift
